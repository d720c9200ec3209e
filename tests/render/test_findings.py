from pipeline_planner._render.text.findings import check_text
from pipeline_planner._render.text.terminal import unstyled
from pipeline_planner._rules.baseline import BaselinedCheck
from pipeline_planner._rules.finding import Finding


def test_errors_are_shown_in_full_and_many_warnings_as_a_digest():
    error = Finding("layering", "error", "a.cpp", 1, "b.h", "No.", obstacle="It is tied.", choices=("Untie it.",))
    warnings = [Finding("unused-dep", "warning", "BUILD", line, f"//d{line}", "Unused.") for line in range(1, 13)]
    text = check_text(BaselinedCheck((error, *warnings)), with_notes=False, in_full=False)
    assert unstyled(text).splitlines()[:9] == [
        "a.cpp:1: error: No. [layering]",
        "  no command: It is tied.",
        "    - Untie it.",
        "",
        "12 unused-dep warnings; `planner check --rule unused-dep` has the details.",
        "  BUILD:1: //d1",
        "  BUILD:2: //d2",
        "  BUILD:3: //d3",
        "  and 9 more",
    ]
