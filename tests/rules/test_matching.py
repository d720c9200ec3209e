from pipeline_planner._rules.finding import Finding
from pipeline_planner._rules.matching import match_findings


def include(path, header="high/H.h", line=1, severity="error"):
    return Finding("layering", severity, path, line, header, "", identity=(path, header))


def dep(package, *includes):
    serves = tuple(finding.identity for finding in includes)
    label = f"//{package}:{package}"
    return Finding("layering", "error", f"{package}/BUILD", 1, "", "", identity=(label, "//high:high"), serves=serves)


def test_another_line_is_the_same_finding():
    before, after = include("a/X.cpp", line=1), include("a/X.cpp", line=9)
    matching = match_findings([before], [after], {})
    assert (matching.new, matching.unchanged, matching.fixed) == ((), (after,), ())
    assert before.key.fingerprint == after.key.fingerprint


def test_a_moved_include_is_carried_and_so_is_the_dep_that_serves_only_it():
    old, new = include("a/X.cpp"), include("b/X.cpp")
    matching = match_findings([old, dep("a", old)], [new, dep("b", new)], {"a/X.cpp": "b/X.cpp"})
    assert (matching.new, matching.carried, matching.fixed) == ((), (new, dep("b", new)), ())


def test_a_dep_that_also_serves_a_new_include_is_new():
    old, moved, added = include("a/X.cpp"), include("b/X.cpp"), include("b/Y.cpp")
    matching = match_findings([old], [moved, added, dep("b", moved, added)], {"a/X.cpp": "b/X.cpp"})
    assert matching.new == (added, dep("b", moved, added))


def test_a_moved_header_is_followed():
    after = include("a/X.cpp", "higher/H.h")
    assert match_findings([include("a/X.cpp")], [after], {"high/H.h": "higher/H.h"}).carried == (after,)


def test_a_target_follows_its_build_file():
    assert match_findings([dep("a")], [dep("b")], {"a/BUILD": "b/BUILD"}).carried == (dep("b"),)


def test_a_warning_that_a_move_makes_an_error_is_new():
    after = include("b/X.cpp")
    assert match_findings([include("a/X.cpp", severity="warning")], [after], {"a/X.cpp": "b/X.cpp"}).new == (after,)


def test_a_finding_that_is_gone_is_fixed():
    assert match_findings([include("a/X.cpp")], [], {}).fixed == (include("a/X.cpp"),)


def test_an_error_is_not_new_for_sharing_its_key_with_a_warning():
    both = [
        Finding("stale-flag", severity, "a.mlir", line, "old", "") for line, severity in ((1, "error"), (2, "warning"))
    ]
    assert match_findings(both, both, {}).new == ()
