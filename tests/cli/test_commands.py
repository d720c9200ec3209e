"""The questions that start from a command line or an error."""

import json

import pytest
from inline_snapshot import snapshot

from pipeline_planner.api import Tree
from tests.pipelines.driver.compiler import COMPILER
from tests.trees import commit, files, path, planner

CARD = "iree-compile in.mlir --iree-hal-target-device=card"
ERROR = "in.mlir:3:5: error: 'func.func' op needs -4096 bytes of scratch space; the limit is 64\n  %0 = foo"
EDITS = {
    "Tile twice": ("~/Stage/Lower.cpp", "pm.addPass(createTilePass());", 2 * "pm.addPass(createTilePass());"),
    "Fuse early": ("~/Stage/Pipelines.cpp", "pm.addPass(createImportPass());", "pm.addPass(createFusePass());"),
    "Emit no more": ("~/Stage/Pipelines.cpp", "pm.addPass(createEmitPass());", ""),
    "Change the other back end": ("compiler/plugins/Targets.cpp", "createUnrollPass", "createFusePass"),
    "Rename a flag": ("~/Stage/Options.h", "iree-const-eval", "iree-fold"),
    "Drop an alias": (
        "~/Stage/Options.h",
        'binder.opt<int>("iree-old-ways", ways, Deprecated("use --iree-ways"));',
        "",
    ),
}


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    root, current = tmp_path_factory.mktemp("compiler"), files(*COMPILER)
    commit(root, current, message="Start")
    for title, (name, old, new) in EDITS.items():
        current[path(name)] = current[path(name)].replace(old.encode(), new.encode())
        commit(root, current, message=title)
    return root


def test_the_default_view(root):
    command = f"{CARD} --iree-opt-level=O2 --iree-old-ways=4 --mlir-timing"
    code, out, err = planner("pipeline", "--command", command, "--rev", "HEAD~6", cwd=root)
    assert (code, err) == (0, "")
    assert out == snapshot("""\
buildIREEVMTransformPassPipeline for gpu: 10 passes run, 4 undecided

Phases
  input         2 passes run
    if legacy   2 undecided
  flow          3 passes run
  hal           2 passes run
    gpu         2 passes run
      if Tiled  1 undecided
      if Wide   1 undecided
  output        1 pass runs

Flags
  iree-hal-target-device  card
  iree-opt-level          O2
  iree-old-ways           4     deprecated for --iree-ways
  mlir-timing                   no known effect on the steps
  iree-strip-all          true  from --iree-opt-level

Differences from the defaults
  flow
    gives iree-split ways=4
    gains iree-strip

--expand lists each pass.
""")


def test_json_and_the_api_list_inner_passes(root):
    answer = json.loads(planner("pipeline", "--command", CARD, "--format", "json", cwd=root).out)
    states = {each["flag"]: (each["state"], each["inside"], each["strategy"]) for each in answer["passes"]}
    assert states["iree-strip"] == ("off", None, "")
    assert states["iree-check"] == ("runs", "iree-translate", "")
    assert states["iree-tile"] == ("undecided", "iree-lower", "Tiled")
    assert Tree(root).command(CARD) == answer


@pytest.mark.parametrize(
    ("flag", "revision", "ending"),
    [
        ("iree-const-eval", "HEAD", "(Rename a flag) renamed it to --iree-fold"),
        ("iree-old-ways", "HEAD", "(Drop an alias) removed it in favour of --iree-ways"),
        ("iree-fold", "HEAD~3", "(Rename a flag)"),
        ("iree-wayss", "HEAD", "did you mean iree-ways"),
    ],
)
def test_a_missing_flag_is_traced_through_history(root, flag, revision, ending):
    err = planner("pipeline", "--command", f"{CARD} --{flag}=0", "--rev", revision, cwd=root).err
    assert err.startswith(f"warning: this revision has no flag --{flag}, so it is ignored")
    assert ending in err


def test_two_commands(root):
    other = "iree-compile in.mlir --iree-hal-target-device=card --iree-ways=3 --iree-fold=false"
    assert planner("diff", "--command", CARD, "--command", other, cwd=root).out == snapshot("""\
Pipelines
  flow
    gives iree-split ways=3
    loses iree-jit
""")
    assert planner("diff", "--command", CARD, "--command", CARD, cwd=root).out.startswith("Both run the same")


def test_one_command_at_two_revisions(root):
    assert planner("diff", "HEAD~6", "HEAD", "--command", CARD, cwd=root).out == snapshot("""\
Pipelines
  input
    gains iree-fuse
    loses iree-import
  hal
    loses iree-emit
  hal > gpu > Tiled
    gains iree-tile
""")
    assert len(Tree(root).diff_commands(CARD, base="HEAD~6", head="HEAD")["differences"]) == 3


def test_an_error_puts_the_changes_on_the_way_to_it_first(root):
    found = Tree(root).suspects("HEAD~6", "HEAD", command=CARD, error=ERROR)
    titles = [suspect["title"] for suspect in found["suspects"]]
    assert (titles, found["reported_by"]) == snapshot(
        (["Tile twice", "Fuse early", "Change the other back end", "Emit no more"], ["iree-check"])
    )


def test_an_error_of_no_pass_of_the_command_is_ignored_aloud(root):
    command = "iree-compile in.mlir --iree-hal-target-backends=cpu"
    code, out, err = planner("suspects", "HEAD~6", "HEAD", "--command", command, "--error", ERROR, cwd=root)
    assert (code, "Change the other back end" in out, "Tile twice" in out) == (0, True, False)
    assert "the command does not run iree-check" in err


@pytest.mark.parametrize("error", [ERROR, "needs 12 bytes of scratch space", "bytes of scratch space; the limit"])
def test_an_error_names_its_pass(root, error):
    assert planner("show", "--error", error, cwd=root) == planner("show", "iree-check", cwd=root)
    assert Tree(root).show_error(error) == Tree(root).show("iree-check")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["show", "--error", "failed to legalize operation 'a.b'"], "no message of this tree matches"),
        (["show", "--error", "needs many bytes of scratch space"], "no message of this tree matches"),
        (["diff", "--command", CARD], "compare two commands"),
        (["diff", "HEAD"], "name two commits"),
        (["pipeline", "iree-twice", "--command", CARD], "takes no pipeline"),
        (["suspects", "HEAD~", "HEAD", "--pass", "iree-check", "--command", CARD], "name either"),
    ],
)
def test_bad_usage(root, arguments, message):
    code, _, err = planner(*arguments, cwd=root)
    assert (code, message in err) == (2, True)
