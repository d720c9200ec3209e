"""Makes the tests of a stage's own pipelines give an option where they gave a flag.

opt --a-foo=false --a-pipeline                 ->   opt --a-pipeline=foo=false
opt --a-foo --pass-pipeline='op(a-pipeline)'   ->   opt --pass-pipeline='op(a-pipeline{foo=true})'
"""

from collections.abc import Collection

from pipeline_planner._base.locations import encode
from pipeline_planner._base.naming import listed
from pipeline_planner._edits.edit import Edit, insertion
from pipeline_planner._model.components import Component, components
from pipeline_planner._model.file_kinds import CPP_SUFFIXES
from pipeline_planner._model.flags.lit_tests import lit_tests
from pipeline_planner._pipelines.index import pipelines
from pipeline_planner._pipelines.steps import Setting
from pipeline_planner._refactor.engine.draft import Draft
from pipeline_planner._refactor.steps.flags.renaming import current_mentions
from pipeline_planner._syntax.lit.flag_text import value_end, value_given
from pipeline_planner._syntax.lit.run_lines import FlagUse, RunLine


def pass_as_option(draft: Draft, flag: Setting, names: Collection[str], option: str, stage: Component) -> None:
    """The flag, which has these `names`, no longer reaches the pipelines that the stage registers."""
    base, index, short = draft.base, pipelines(draft.base), draft.base.profile.short
    reading = [p for p in index.affected_by([flag.location.path]) if p.kind == "registered"]
    reading = [p for p in reading if any(setting.ref == flag.ref for setting in index.symbolic(p).settings)]
    own = {pipeline.name for pipeline in reading if components(base).of(pipeline.location.path) == stage}
    others, edited = {pipeline.name for pipeline in reading} - own, []
    naming = current_mentions(base, own) if own else {}
    for path in (path for path in current_mentions(base, names) if path in naming and not path.endswith(CPP_SUFFIXES)):
        commands = lit_tests(base)[path].commands if path in lit_tests(base) else ()
        edits = [_edits(base.read(path), command, flag, names, option, own, others) for command in commands]
        if None in edits or not any(edits):
            draft.warn(
                f"{path} names --{flag.ref.name}, which no longer reaches {listed(sorted(own))}; give that {option}"
            )
        draft.edit(path, [edit for own_edits in edits for edit in own_edits or ()])
        edited += [short(path)] if any(edits) else []
    if edited:
        draft.step(f"Give {option} to the pipeline in {listed(edited)}", "the flag now sets only the whole compiler's")


def _edits(
    data: bytes,
    command: RunLine,
    flag: Setting,
    names: Collection[str],
    option: str,
    own: Collection[str],
    others: Collection[str],
) -> list[Edit] | None:
    """None if the command needs an edit that cannot be made."""
    given = [use for use in command.flags if use.flag in names]
    runs = [use for use in command.flags if use.flag in own]
    if not (given and runs):
        return []
    value = value_given(data, given[-1].span) or b"true" * (flag.type == "bool")
    is_piped = (
        b"|" in data[min(use.span.start for use in (*given, *runs)) : max(use.span.end for use in (*given, *runs))]
    )
    if len(given) > 1 or is_piped or not value or b" " in value:
        return None
    edits = [_with_option(data, use, encode(f"{option}=") + value) for use in runs]
    start, end = len(data[: given[0].span.start].rstrip(b"-")), value_end(data, given[0].span, False)
    if not any(use.flag in others for use in command.flags) and data[start - 1 : start] == b" ":
        edits.append(Edit(start - 1, end))
    return edits


def _with_option(data: bytes, pipeline: FlagUse, option: bytes) -> Edit:
    start, end = pipeline.span.end, value_end(data, pipeline.span, pipeline.in_pipeline)
    if start == end:
        return insertion(end, b"{%s}" % option if pipeline.in_pipeline else b"=" + option)
    if pipeline.in_pipeline or data[end - 1 : end] in b"\"'":
        return insertion(end - 1, b" " + option)
    return Edit(start, end, b'="%s %s"' % (data[start + 1 : end], option))
