"""The explorer, as a user meets it in a browser."""

import json
import re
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
DEMOTING = "iree-global-opt-demote-matmul-inputs"
ADDED = {
    "~/Utils/Odd.td": f'def OddPass : Pass<"{FLAG}"> {{ let summary = [{{{SUMMARY}}}]; }}\n',
    "~/Utils/Tile.td": 'def TileAllPass : Pass<"toy-tile-all">;\ndef TilePass : Pass<"toy-tile">;\n',
    "~/Utils/Unlisted.cpp": "int unlisted;\n",
}


@pytest.fixture(scope="module")
def tree(tmp_path_factory):
    root = sample_repository(tmp_path_factory.mktemp("sample"))
    trees.commit(root, ADDED)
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
    page.locator("svg a[href='#/graph/LinalgExt/Flow'] text").click()
    link = page.locator("aside a", has_text="Dialect/LinalgExt/Utils/Utils.cpp:3").first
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
    atoms += [Apply("==", (Apply(name, ("aab", b)), "ab")) for name in ("take_front", "drop_front", "drop_back")]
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


def test_the_focus_moves_to_the_result_and_back(visit):
    page = visit("graph")
    arrow = page.get_by_label("LinalgExt depends on Flow")
    arrow.focus()
    page.keyboard.press("Enter")
    expect(page.locator("h1:focus")).to_have_text("LinalgExt → Flow")
    for _ in range(3):
        page.keyboard.press("Tab")
    expect(page.locator(":focus")).to_contain_text("FoldExtendsIntoMatmul.cpp:")
    page.keyboard.press("Escape")
    expect(arrow).to_be_focused()
    page.go_back()
    expect(page.locator("h1")).to_have_text("Components")
    expect(arrow).to_be_focused()


def test_a_switch_names_and_marks_what_it_changes_also_after_a_reload(visit):
    page = visit("pipelines/iree-transformation-pipeline")
    page.get_by_label("--iree-global-opt-precision").select_option("low")
    page.get_by_role("switch", name="enable-cloning").uncheck()
    for _ in range(2):
        expect(page.locator(".step.added .chip")).to_have_text([DEMOTING])
        expect(page.locator(".step.removed .chip")).to_have_text([CLONING])
        expect(page.locator(".tally .chips")).to_have_text([f"Adds 1{DEMOTING}", f"Removes 1{CLONING}"])
        expect(page.locator("li", has_text="enable-cloning").locator(".effect")).to_have_text(f"Removes 1{CLONING}")
        page.reload()
    page.set_viewport_size({"width": 1440, "height": 300})
    page.locator("aside").get_by_role("button", name=CLONING).click()
    expect(page.locator(".step.removed")).to_be_in_viewport()


@pytest.mark.parametrize("width", [1440, 800])
def test_the_place_in_a_lane_survives_a_switch_back_and_a_reload(visit, width):
    page = visit("pipelines/iree-transformation-pipeline")
    page.set_viewport_size({"width": width, "height": 420})
    chip = page.locator(".step a.chip", has_text=CLONING)
    chip.evaluate("(element) => element.scrollIntoView({block: 'center'})")
    place = pytest.approx(chip.bounding_box()["y"], abs=1)
    page.get_by_label("--iree-global-opt-precision").select_option("low")
    assert chip.bounding_box()["y"] == place
    chip.click()
    expect(page.locator("h1")).to_have_text(CLONING)
    page.go_back()
    expect(chip).to_be_focused()
    assert chip.bounding_box()["y"] == place
    page.reload()
    assert chip.bounding_box()["y"] == place


def test_a_forbidden_arrow_and_its_badge_open_their_own_edge(visit):
    page = visit("graph")
    hits = page.evaluate(
        """() => [...document.querySelectorAll("svg a[aria-label]:has(.error)")].map((link) => {
          const line = link.querySelector("path");
          const points = [0.1, 0.3, 0.5, 0.7, 0.9].map((share) =>
            line.getPointAtLength(share * line.getTotalLength()).matrixTransform(line.getScreenCTM()));
          const badge = document.querySelector(`a[href="${link.href.baseVal}"] text`).getBoundingClientRect();
          const corners = [badge.left, badge.right].map((x) => ({x, y: badge.top + badge.height / 2}));
          return [link.href.baseVal, [...points, ...corners].map(({x, y}) =>
            document.elementFromPoint(x, y).closest("a").href.baseVal)];
        })"""
    )
    assert dict(hits) == {edge: [edge] * 7 for edge in ("#/graph/LinalgExt/Flow", "#/graph/Util/Flow")}
    expect(page.get_by_label("Flow depends on Util", exact=True)).to_have_count(1)


def test_an_edge_has_its_findings_and_their_commands(visit):
    panel = visit("graph/Util/Flow").locator("aside")
    expect(panel.locator("article.error")).to_have_count(2)
    expect(panel.locator(".command code").first).to_contain_text("planner drop-include")
    expect(panel.locator(".command code").last).to_have_text("planner why Util Flow")


def test_only_a_command_that_writes_at_once_is_marked(visit):
    commands = visit("findings").locator(".command")
    marked = commands.filter(has_text="writes at once").locator("code").all_text_contents()
    assert marked == [text for text in commands.locator("code").all_text_contents() if "check --fix" in text]
    assert 0 < len(marked) < commands.count()


def test_a_narrow_window_shows_the_result_and_legible_text(visit):
    page = visit("graph")
    page.set_viewport_size({"width": 500, "height": 600})
    sizes = page.locator("svg text").evaluate_all(
        "(all) => all.map((text) => text.getAttribute('font-size') * text.getScreenCTM().a)"
    )
    assert min(sizes) >= 10
    page.set_viewport_size({"width": 800, "height": 600})
    page.locator("svg a[href='#/graph/Util/Flow'] text").click()
    expect(page.locator("h1")).to_have_text("Util → Flow")
    expect(page.locator("h1")).to_be_in_viewport()
    expect(page.locator("aside .location").first).to_be_in_viewport()


def test_search_opens_what_was_pasted(visit):
    page, folding = visit(""), "iree-dispatch-creation-fold-unit-extent-dims"
    pasted = {
        "toy-tile": "toy-tile",
        folding: folding,
        f"--{folding}-for-func": f"{folding}-for-func",
        f"--{DEMOTING}=target=bf16": DEMOTING,
        f"--pass-pipeline='builtin.module(func.func({DEMOTING}{{target=f16}}))'": DEMOTING,
        "createFoldUnitExtentDimsPass": folding,
        ".addPass(DispatchCreation::createFoldUnitExtentDimsPass());": folding,
        "DemoteMatmulInputs.cpp": DEMOTING,
        f"/home/me/iree/{trees.ROOT}/GlobalOptimization/DemoteMatmulInputs.cpp:12:3": DEMOTING,
        "--iree-dispatch-creation-pipeline": "iree-dispatch-creation-pipeline",
        "buildDispatchCreationPassPipeline": "buildDispatchCreationPassPipeline",
        "--iree-dispatch-creation-enable-cloning=false": "iree-dispatch-creation-pipeline",
    }
    for text, heading in pasted.items():
        page.get_by_role("searchbox", name="Search").fill(text)
        page.keyboard.press("Enter")
        expect(page.locator("h1"), text).to_have_text(heading)
    expect(page.get_by_role("switch", name="enable-cloning")).to_be_focused()


def test_enum_values_are_shown_as_they_are_typed(visit):
    page = visit("pipelines/iree-global-optimization-transformation-pipeline")
    row = page.locator(".step", has_text=DEMOTING)
    expect(row.locator(".options")).to_have_text("target=bf16")
    expect(page.locator(".guard", has_text="precision").last).to_have_text("if --iree-global-opt-precision == low")
    page = visit(f"passes/{DEMOTING}")
    expect(page.locator(".entry .faint")).to_have_text("f16 | bf16, by default f16")
    expect(page.locator(".guard")).to_have_text("if --iree-global-opt-precision == low")


def test_a_wrong_value_in_the_address_is_reported_and_ignored(visit):
    lane = "pipelines/iree-transformation-pipeline?"
    complaints = {
        f"{lane}--iree-dispatch-creation-enable-cloning=yes": "is true or false, not “yes”",
        f"{lane}--iree-global-opt-precision=Low": "is one of exact, mixed, low, not “Low”",
        f"{lane}precision=low": "“precision” in the address means nothing here",
        "graph/Flow/Nowhere": "no edge from “Flow” to “Nowhere”",
        "findings?severity=fatal": "No finding has the severity “fatal”",
        "findings/layerin": "No finding has the rule “layerin”",
        "pases/x": "No view is named “pases”",
    }
    for view, complaint in complaints.items():
        page = visit(view)
        expect(page.get_by_role("alert")).to_contain_text(complaint)
        expect(page.locator(".step.added, .step.removed")).to_have_count(0)
    expect(visit(f"{lane}--iree-dispatch-creation-enable-cloning=0").locator(".step.removed")).to_have_count(1)


def test_findings_are_filtered_by_severity_and_path(visit):
    page = visit("findings")
    page.get_by_role("link", name="error").click()
    expect(page.locator("article.warning")).to_have_count(0)
    expect(page.locator("article.error")).to_have_count(8)
    page.get_by_label("Filter by path").fill("Dialect/Util")
    page.reload()
    expect(page.locator("article > .spread > .location")).to_have_text([re.compile("^Dialect/Util/")] * 2)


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
    pipelines = page.locator("section", has=diff)
    assert pipelines.locator("h2 .count").text_content() == str(pipelines.locator("details").count()) == "6"
    expect(page.get_by_role("img", name="What moves where")).to_be_in_viewport()
    expect(page.get_by_role("img", name="What moves where")).to_contain_text("6 → 5 passes")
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
