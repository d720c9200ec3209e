from hypothesis import given
from hypothesis import strategies as st

from pipeline_planner._syntax.cpp.passes.mentions import read_flag_literals, read_pass_makers

PIECES = [b"addPass(", b"createAPass", b"return ", b"make_unique<", b"A::", b'"my-', b'"', b"DEBUG_TYPE ", b"/*", b"\n"]


def test_flag_literals():
    code = b'#define DEBUG_TYPE \\\n "my-debug"\nopt a("my-a-"\n "b", desc("my-a is on")); // opt b("my-b");'
    assert read_flag_literals(code, "my") == (("my-a-b",), ("my-debug",))


def test_pass_makers():
    code = b"""\
std::unique_ptr<OperationPass<ModuleOp>>
createOwnPass() { return std::make_unique<OwnPass>(); }
void build(OpPassManager &pm) {
  pm.addNestedPass<FuncOp>(createAPass());
  pm.addPass(std::make_unique<detail::BPass>());
}"""
    assert read_pass_makers(code) == (("createAPass", 4), ("BPass", 5))


@given(st.lists(st.sampled_from(PIECES) | st.binary(max_size=3), max_size=30).map(b"".join))
def test_any_bytes_are_read(data):
    assert all(flag.startswith("my-") for flags in read_flag_literals(data, "my") for flag in flags)
    assert all(1 <= line <= data.count(b"\n") + 1 for _, line in read_pass_makers(data))
