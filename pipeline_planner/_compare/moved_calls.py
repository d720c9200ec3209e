"""Says whether the flags that decided a pass still do after its call has moved."""

from collections.abc import Iterator

from pipeline_planner._compare.comparison import Comparison
from pipeline_planner._compare.flags import deciding_flags
from pipeline_planner._compare.sentences import quoted
from pipeline_planner._profiles.lifecycle import Lifecycle


def flag_sentences(comparison: Comparison) -> Iterator[str]:
    """One for each pass that some builder gains or reorders, and that flags decide in the whole compiler."""
    lifecycle = comparison.after.profile.table(Lifecycle)
    moved = (flag for c in comparison.pipelines for flag in (*c.flags("added"), *c.flags("reordered")))
    names = [flag for flag in dict.fromkeys(moved) if flag not in lifecycle.cleanup_flags]
    if not names:
        return
    passes, flags = comparison.passes.renamed_flags, comparison.flags.renamed
    before = {
        passes.get(name, name): found for name, found in deciding_flags(comparison.before, lifecycle.driver).items()
    }
    after = deciding_flags(comparison.after, lifecycle.driver)
    for name in (name for name in names if name in before and name in after):
        old, new = ({f"--{flags.get(flag, flag)}" for flag in found[name]} for found in (before, after))
        groups = {"still depends on": old & new, "no longer depends on": old - new, "now also depends on": new - old}
        if clauses := [f"{verb} {quoted(sorted(found))}" for verb, found in groups.items() if found]:
            yield f"In the whole compiler, `{name}` {'; '.join(clauses)}."
