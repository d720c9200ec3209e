from pathlib import Path

import pytest

from pipeline_planner._base.errors import InputError
from pipeline_planner._pipelines.driver.words import compiler_arguments


def arguments(text, directory=Path()):
    return compiler_arguments(text, ["cc"], directory)


@pytest.mark.parametrize(
    "text",
    [
        "cc in.mlir --a=1 --b",
        "$ X=1 ../build/tools/cc in.mlir \\\n  --a=1 \\  \r\n  --b",
        "```sh\n# Compile it\ncc in.mlir\\\n--a='1' \"--b\"\n```",
        "`cc in.mlir --a=\u201c1\u201d --b`",
        "cc in.mlir\n  --a=1\n  --b\nrun --c",
        "cd build && cc in.mlir 2> log --a=1 --b >out 2>&1 | less --c",
        "C:\\tools\\cc.exe in.mlir ^\n --a=1 `\n --b; run",
        "cc in.mlir --a=\\\n1 --b \\",
    ],
)
def test_a_command_as_it_is_pasted(text):
    assert arguments(text) == ["in.mlir", "--a=1", "--b"]


def test_flags_alone_and_a_pipeline_without_its_quotes():
    assert arguments("--p=m(a, f(b{x=1 y=2})) --d=#dev") == ["--p=m(a, f(b{x=1 y=2}))", "--d=#dev"]


def test_files_of_flags(tmp_path):
    (tmp_path / "outer").write_text("--a\n@inner\n'--c=x y'\n")
    (tmp_path / "inner").write_text("--b 2")
    assert arguments("cc @outer --d", tmp_path) == ["--a", "--b", "2", "--c=x y", "--d"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "is empty"),
        ("opt in.mlir", "does not run cc"),
        ("cc '--a", "no closing quotation"),
        ("cc @absent", "no such file"),
        ("cc @loop", "does one name itself"),
    ],
)
def test_bad_commands(tmp_path, text, message):
    (tmp_path / "loop").write_text("@loop")
    with pytest.raises(InputError, match=message):
        arguments(text, tmp_path)
