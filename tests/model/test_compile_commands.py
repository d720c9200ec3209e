import json

import pytest

from pipeline_planner._model.build.compile_commands import Database
from pipeline_planner._verify.objects import qualified_name


def command_for(root, text):
    (root / "compile_commands.json").write_text(
        json.dumps([{"directory": str(root), "file": "a.cpp", "command": text}])
    )
    return Database(root, root).command("a.cpp")


@pytest.mark.parametrize(
    ("written", "kept"),
    [
        ("c++ -DX='\"a b\"' -o a.o -c a.cpp", ['-DX="a b"']),
        ("ccache c++ -MD -MT a.o -MF a.d -Wp,-MD,a.d -gsplit-dwarf -Wall -c ./a.cpp", ["-Wall"]),
        ("c++ -Iinc -isystem inc -include cstdio a.cpp", ["-I", "/inc", "-isystem", "/inc", "cstdio"]),
        ("c++ -Xclang -include-pch -Xclang a.pch -Xclang -include -Xclang flags a.cpp", ["/flags"]),
        ("c++ -Xclang -fno-pch-timestamp a.cpp", ["-Xclang", "-fno-pch-timestamp"]),
        ("c++ @flags a.cpp", ["-DFROM_FILE"]),
    ],
)
def test_a_command_keeps_its_flags_and_loses_its_outputs(tmp_path, written, kept):
    (tmp_path / "flags").write_text("-DFROM_FILE\n")
    command = command_for(tmp_path, written)
    assert command.compiler == "c++"
    assert [word.removeprefix(str(tmp_path)) for word in (*command.arguments(str), *command.forced_includes)] == kept


def test_a_command_from_windows_keeps_its_backslashes(tmp_path):
    text = r'C:\bin\ccache.exe "C:\Program Files\clang-cl.exe" -DDIR=\"C:\src\" -DCHAR=\'a -c'
    entry = {"directory": "C:/build", "file": str(tmp_path / "a.cpp"), "command": text}
    (tmp_path / "compile_commands.json").write_text(json.dumps([entry]))
    command = Database(tmp_path, tmp_path).command("a.cpp")
    assert (command.compiler, command.takes_gcc_options) == (r"C:\Program Files\clang-cl.exe", False)
    assert command.flags == (r'-DDIR="C:\src"', r"-DCHAR=\'a")


@pytest.mark.parametrize(
    ("symbol", "name"),
    [
        ("?twice@b@a@@YAHH@Z", "a::b::twice"),
        ("public: int const & __cdecl a::B::f(void)", "a::B::f"),
        ("int *a::pointer", "a::pointer"),
        ("a::f(std::vector<int, b::C>)", "a::f"),
        ("std::pair<int, int> a::B<c::D<int> >::f<char>(char) const", "a::B::f"),
        ("a::name[abi:cxx11]()", "a::name"),
        ("vtable for a::B", "a::B"),
        ("a::operator<<(a::S&, int)", "a::operator"),
        ("a::counter", "a::counter"),
    ],
)
def test_the_name_in_a_symbol(symbol, name):
    assert "::".join(qualified_name(symbol)) == name
