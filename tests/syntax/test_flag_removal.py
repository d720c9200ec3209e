import pytest

from pipeline_planner._base.locations import Span
from pipeline_planner._syntax.lit.flag_removal import Script


def without_flag(language, text):
    data = text.encode()
    word = Span(start := data.index(b"my-x"), start + 4)
    span = Script(data, language, lambda name: name == "opt").removal(word, Span(0, len(data))) or Span(0, 0)
    return (data[: span.start] + data[span.end :]).decode()


@pytest.mark.parametrize(
    ("language", "before", "after"),
    [
        ("shell", "opt --my-x in.mlir", "opt in.mlir"),
        ("shell", 'build/opt in.mlir --my-x="a=1 b=2" --b', "build/opt in.mlir --b"),
        ("shell", '"$OPT" in.mlir --my-x | grep x', '"$OPT" in.mlir | grep x'),
        ("shell", "opt \\\n  --my-x \\\n  --b\n", "opt \\\n  --b\n"),
        ("shell", "opt --a \\\r\n  --my-x\r\nls\r\n", "opt --a\r\nls\r\n"),
        ("shell", "opt \\\n  --my-x --b\n", "opt \\\n  --b\n"),
        ("shell", 'FLAGS="$FLAGS --my-x"', 'FLAGS="$FLAGS"'),
        ("shell", "FLAGS=(--my-x --b)", "FLAGS=(--b)"),
        ("shell", "--a\n--my-x=1\n--b\n", "--a\n--b\n"),
        ("shell", "flags:\n  - --a\n  - --my-x\n", "flags:\n  - --a\n"),
        ("shell", 'flags: ["--my-x", "--b"]\n', 'flags: ["--b"]\n'),
        ("shell", 'flags: ["--a", "--my-x"]\n', 'flags: ["--a"]\n'),
        ("shell", "run: opt --my-x\n", "run: opt\n"),
        ("shell", "opt --mlir-print-ir-after=my-x --b", "opt --b"),
        ("shell", "opt --mlir-print-ir-before=a,my-x --b", "opt --mlir-print-ir-before=a --b"),
        ("shell", "opt --debug-only=my-x,a", "opt --debug-only=a"),
        ("cmake", 't(\n  FLAGS\n    "--my-x"\n    "--b"\n)', 't(\n  FLAGS\n    "--b"\n)'),
        ("cmake", r't("--p=m\(f\(my-x\),b\)")', r't("--p=m\(b\)")'),
        ("code", '["--my-x=1", "--b"]', '["--b"]'),
        ("code", 'run([opt, "in.mlir", "--my-x"])', 'run([opt, "in.mlir"])'),
        ("code", '[\n  "--a",\n  "--my-x"\n]', '[\n  "--a"\n]'),
        ("code", '[\n  f"--my-x={n}",  # Why.\n  "--b",\n]', '[\n  "--b",\n]'),
        ("code", 'FLAGS = ["--my-x"]', "FLAGS = []"),
        ("code", '"--my-x --b"', '"--b"'),
        ("code", 'os.system("opt --a --my-x")', 'os.system("opt --a")'),
        ("lit", '// RUN: tool \\\n// RUN:   "--my-x=a b" %s', "// RUN: tool \\\n// RUN:   %s"),
        ("lit", "// RUN: tool \\\n// RUN:   --my-x \\\n// RUN:   %s", "// RUN: tool \\\n// RUN:   %s"),
        ("lit", "'m(f(my-x{a=1}, b))'", "'m(f(b))'"),
        ("lit", "'m(f(a,my-x))'", "'m(f(a))'"),
        ("lit", "'m(a, f(g(my-x)), b)'", "'m(a, b)'"),
        ("lit", "'m(f(my-x))'", "'m()'"),
        ("lit", '"m(a, \\\n// RUN:   my-x)"', '"m(a)"'),
        ("lit", "--a-pipeline='my-x,b'", "--a-pipeline='b'"),
    ],
)
def test_a_flag_is_taken_out_with_its_value_and_separator(language, before, after):
    assert without_flag(language, before) == after


@pytest.mark.parametrize(
    ("language", "text"),
    [
        ("shell", "grep -c -- --my-x log.txt"),
        ("shell", "opt a.mlir | grep 'opt --my-x'"),
        ("shell", "grep 'm(a,my-x)' log.txt"),
        ("shell", "echo use opt --my-x"),
        ("shell", "mytool --my-x"),
        ("shell", "opt --my-x 16 in.mlir"),
        ("shell", "opt -Xcompiler --my-x"),
        ("shell", 'if [ "$1" = "--my-x" ]; then'),
        ("shell", "case $1 in\n  --my-x) fold=1 ;;\n  --a|--b) ;;\nesac"),
        ("shell", "case $1 in\n  --a|--my-x) ;;\nesac"),
        ("shell", 'FLAG="--my-x"'),
        ("shell", "FLAG=--my-x"),
        ("shell", "# opt --my-x"),
        ("shell", "flags:\n  - --my-x\n"),
        ("shell", "flags: --my-x\n"),
        ("shell", "see (a, my-x), or `--my-x`"),
        ("cmake", 'if(A STREQUAL "--my-x")'),
        ("cmake", 'set(FLAG "--my-x")'),
        ("code", 'args.append("--my-x")'),
        ("code", 'parser.add_argument("--my-x", action="store_true")'),
        ("code", 'pair = ("--my-x", "--b")'),
        ("code", 'PEEL = "--my-x=peel"'),
        ("code", 'if "--my-x" in flags:'),
        ("code", 'if flag in ["--my-x", "--b"]:'),
        ("code", 'assert "opt --my-x" in log'),
        ("code", 'times["--my-x"] = 1'),
        ("code", '{"--my-x": 1, "--b": 2}'),
        ("code", '{"flag": "--my-x", "b": 2}'),
        ("code", '["--my-x=" + level]'),
        ("code", '["--my-x", "16"]'),
        ("code", '["--my-x" if fold else "--b"]'),
        ("code", '["grep", "--my-x"]'),
        ("code", '[["folding", "--my-x"]]'),
        ("code", 'print("Unknown option --my-x")'),
        ("code", 'print("--my-x is slow")'),
        ("lit", "// RUN: opt %s | grep -- --my-x"),
        ("lit", "// RUN: opt --a-pipeline='my-x' %s"),
    ],
)
def test_a_flag_stays_where_the_rest_would_mean_something_else(language, text):
    assert without_flag(language, text) == text
