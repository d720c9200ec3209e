"""The explorer, as a user meets it in a browser."""

import json
from itertools import product

import pytest
from playwright.sync_api import expect, sync_playwright

from pipeline_planner._pipelines.terms import (
    BINARY_OPERATORS,
    FUNCTIONS,
    Apply,
    Enumerator,
    Ref,
    Unknown,
    substitute,
    truth,
)
from pipeline_planner._render.explorer.origin import web_address
from pipeline_planner._render.explorer.pipelines import term_data
from tests import trees
from tests.sample_tree import sample_repository
from tests.tools import require

FLAG = "<b>odd</b>?#/%"
SUMMARY = """</script><!-- <img src=x onerror="document.title='ran'"> & $title"""
CLONING = "iree-dispatch-creation-clone-producers-into-dispatch-regions"


@pytest.fixture(scope="module")
def tree(tmp_path_factory):
    root = sample_repository(tmp_path_factory.mktemp("sample"))
    trees.commit(root, {"~/Utils/Odd.td": f'def OddPass : Pass<"{FLAG}"> {{ let summary = [{{{SUMMARY}}}]; }}\n'})
    trees.git(root, "remote", "add", "origin", "https://user:secret@example.invalid/me/sample.git")
    return root


def write_report(tree, path, *arguments):
    outcome = trees.planner("report", *arguments, "-o", path, cwd=tree)
    assert (outcome.code, outcome.out) == (0, f"{path}\n"), outcome.err
    return path


@pytest.fixture(scope="module")
def report(tree, tmp_path_factory):
    return write_report(tree, tmp_path_factory.mktemp("report") / "explorer.html")


@pytest.fixture(scope="module")
def browser():
    program = require("chromium", "chromium-browser", "google-chrome")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def visit(browser, report):
    """Opens a view offline. An error in the page, or a request for anything else, fails the test."""
    page = browser.new_page(offline=True, viewport={"width": 1440, "height": 900})
    faults = []
    page.on("pageerror", faults.append)
    page.on("console", faults.append)
    page.on("request", lambda request: request.url.startswith("file:") or faults.append(request.url))

    def go(view, file=report):
        page.goto(f"{file.as_uri()}#/{view}")
        return page

    yield go
    page.close()
    assert faults == []


def test_an_edge_lists_its_includes_with_links_to_the_commit(visit, tree, report):
    page = visit("")
    page.get_by_label("LinalgExt depends on Flow").locator("text").click(force=True)
    link = page.locator("aside a", has_text="Dialect/LinalgExt/Utils/Utils.cpp:3")
    commit = trees.git(tree, "rev-parse", "HEAD")
    source = f"https://example.invalid/me/sample/blob/{commit}/{trees.ROOT}/Dialect/LinalgExt/Utils/Utils.cpp#L3"
    expect(link).to_have_attribute("href", source)
    assert page.url.endswith("#/graph/LinalgExt/Flow") and "secret" not in report.read_text()


def test_a_component_opens_its_passes_and_targets(visit):
    page = visit("graph")
    page.get_by_label("DispatchCreation", exact=True).click()
    expect(page.locator("aside")).to_contain_text("DispatchCreation:PassHeaders")
    page.get_by_role("link", name="CloneProducersIntoDispatchRegionsPass").click()
    expect(page.locator("h1")).to_have_text(CLONING)
    page.go_back()
    expect(page.locator("h1")).to_have_text("DispatchCreation")


def test_a_switch_turns_a_pass_off_and_its_link_can_be_shared(visit):
    page = visit("pipelines/iree-dispatch-creation-pipeline")
    expect(page.locator(".step.off")).to_have_count(0)
    page.get_by_role("switch", name="enable-cloning").uncheck()
    page.reload()
    expect(page.locator(".step.off .chip")).to_have_text([CLONING])
    expect(page.locator(".command")).to_contain_text("--set iree-dispatch-creation-enable-cloning=false")


def test_lanes_agree_with_the_command_line_under_every_switch(visit, tree):
    def running(steps):
        return [name for s in steps if s["runs"] for name in [s["name"]] * (s["kind"] == "pass") + running(s["steps"])]

    page = visit("pipelines/iree-transformation-pipeline")
    switches = page.get_by_role("switch").all()
    assert len(switches) > 1
    for switch in switches:
        switch.click()
        _, *arguments = page.locator(".command code").text_content().split()
        answer = json.loads(trees.planner(*arguments, "--format", "json", cwd=tree).out)
        assert page.locator(".step.pass.on .chip").all_text_contents() == running(answer["steps"])


def test_guards_are_decided_as_python_decides_them(visit):
    a, b, unknown = Ref("flag", "a"), Ref("option", "b"), Unknown("x")
    atoms = [a, unknown, Apply("!", (b,)), Apply("==", (Apply("%", (a, 2)), b)), Apply("<", (a, b))]
    atoms += [Apply("contains", (Apply("list", (1, 2)), a)), Apply("?:", (a, b, 0)), Apply("empty", ("",))]
    start, end = Enumerator("Start"), Enumerator("End")
    start.number, end.number = 0, 3
    atoms += [start, Apply("<", (Apply("?:", (b, start, end)), end)), Apply("==", (a, end)), Apply("<", (a, "text"))]
    atoms += [Apply(name, ("a-b", "a")) for name in ("starts_with", "ends_with", "contains")]
    atoms += [Apply("==", (Apply(name, ("aab", b)), "ab")) for name in ("drop_front", "drop_back")]
    terms = [Apply(operator, pair) for operator in ("&&", "||") for pair in product(atoms, atoms) if pair[0] != pair[1]]
    page = visit("")
    assert set(page.evaluate("[...OPERATORS.keys()]")) >= {*BINARY_OPERATORS, *FUNCTIONS}
    for values in product((0, 3), (0, 1)):
        decided = page.evaluate(
            "([terms, a, b]) => terms.map((t) => truth(evaluate(t, new Map([['--a', a], ['b', b]]))))",
            [[term_data(term) for term in terms], *values],
        )
        assert decided == [truth(substitute(term, dict(zip((a, b), values, strict=True)))) for term in terms]


def test_the_keyboard_finds_a_pass_whose_markup_stays_text(visit):
    page = visit("")
    page.keyboard.press("/")
    page.keyboard.type("onerror odd")
    expect(page.locator(".entry")).to_have_count(1)
    page.keyboard.press("Enter")
    expect(page.locator("h1")).to_have_text(FLAG)
    page.reload()
    expect(page.locator(".lead")).to_have_text(SUMMARY)
    assert (page.locator("img, h1 b").count(), page.title()) == (0, f"{FLAG} · sample")
    page.keyboard.press("4")
    expect(page.locator("h1")).to_have_text("Findings")


def test_the_keyboard_selects_in_the_graph_and_keeps_its_place(visit):
    page = visit("graph")
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    page.keyboard.press("Enter")
    expect(page.locator("h1")).to_have_text("GlobalOptimization")
    expect(page.locator("svg a:focus")).to_have_attribute("aria-label", "GlobalOptimization")


def test_findings_and_suggestions_come_with_commands(visit):
    expect(visit("findings/layering").locator("article.error")).to_have_count(6)
    expect(visit("suggestions").locator("main")).to_contain_text("planner move-symbol")


def test_dark_mode_follows_the_system_and_the_button(visit):
    page = visit("")
    page.emulate_media(color_scheme="dark")
    expect(page.locator("body")).to_have_css("background-color", "rgb(13, 19, 32)")
    page.get_by_role("button", name="Dark").click()
    expect(page.locator("body")).to_have_css("background-color", "rgb(255, 255, 255)")


@pytest.mark.parametrize("view", ["passes/gone", "pipelines/gone", "%/%zz", "graph/a/b", "changes"])
def test_an_address_that_names_nothing_still_shows_a_page(visit, view):
    expect(visit(view).locator("h1")).to_be_visible()


@pytest.mark.parametrize("source", ["plan", "commits"])
def test_before_and_after(visit, tmp_path, source):
    tree, plan = sample_repository(tmp_path / "tree"), tmp_path / "plan.json"
    move = ["move-pass", "RemoveZeroExtentTensors", "--to", "DispatchCreation", "--relocate", "--plan", plan]
    assert trees.planner(*move, cwd=tree).code == 0
    if source == "commits":
        assert trees.planner("apply", plan, cwd=tree).code == 0
        trees.commit(tree)
    arguments = [plan] if source == "plan" else ["HEAD~", "HEAD"]
    page = visit("", write_report(tree, tmp_path / "changes.html", *arguments, "--no-suggestions"))
    diff = page.locator("details", has=page.locator("summary", has_text="iree-transformation-pipeline"))
    expect(diff.locator(".removed .chip")).to_have_text(["iree-global-opt-remove-zero-extent-tensors"])
    expect(diff.locator(".added .chip")).to_have_text(["iree-dispatch-creation-remove-zero-extent-tensors"])
    expect(page.get_by_label("GlobalOptimization", exact=True)).to_contain_text("5 passes")
    page.get_by_role("link", name="before", exact=True).click()
    expect(page.get_by_label("GlobalOptimization", exact=True)).to_contain_text("6 passes")


def test_the_same_tree_gives_the_same_bytes(tree, report, tmp_path):
    assert write_report(tree, tmp_path / "again.html").read_bytes() == report.read_bytes()


def test_a_tree_without_git_or_passes(visit, tmp_path):
    assert trees.planner("report", cwd=tmp_path).out == "reports/explorer.html\n"
    for view in ("graph", "pipelines", "passes", "findings", "suggestions"):
        expect(visit(view, tmp_path / "reports/explorer.html").locator("h1")).to_be_visible()


@pytest.mark.parametrize(
    ("remote", "page"),
    [
        ("git@example.invalid:me/it.git\n", "https://example.invalid/me/it"),
        ("ssh://git@example.invalid:22/group/me/it", "https://example.invalid/group/me/it"),
        ("https://name:p@ss@example.invalid/me/it/", "https://example.invalid/me/it"),
        ("/srv/git/it.git", ""),
    ],
)
def test_web_address(remote, page):
    assert web_address(remote) == page


@pytest.mark.parametrize("arguments", ["HEAD", "HEAD nowhere", "--source-url javascript:{path}", "--plan none.json"])
def test_bad_usage(tree, arguments):
    assert trees.planner("report", *arguments.split(), cwd=tree)[:2] == (2, "")
