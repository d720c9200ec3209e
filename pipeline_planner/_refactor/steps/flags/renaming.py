"""Renames flags wherever the repository names them."""

import re
from collections import defaultdict
from collections.abc import Collection, Mapping

from pipeline_planner._base.errors import InputError, Refusal, RefusalKind
from pipeline_planner._base.locations import encode
from pipeline_planner._base.naming import counted
from pipeline_planner._edits.edit import Edit
from pipeline_planner._model.file_kinds import CPP_SUFFIXES
from pipeline_planner._model.flags.known import known_flags, own_stems
from pipeline_planner._model.flags.lit_tests import tests_running
from pipeline_planner._model.flags.mentions import Mention, mentions_of
from pipeline_planner._model.flags.prefixes import with_prefix
from pipeline_planner._model.passes.index import pass_index
from pipeline_planner._model.project import Project
from pipeline_planner._pipelines.catalog import upstream_flags
from pipeline_planner._pipelines.index import is_compiler_flag, pipelines
from pipeline_planner._profiles.lifecycle import Lifecycle
from pipeline_planner._profiles.passes import Passes
from pipeline_planner._refactor.engine.draft import Draft
from pipeline_planner._refactor.steps.flags.computed import record_flags, set_record_flags

DEBUG_TYPE = re.compile(rb'#\s*define\s+DEBUG_TYPE[\s\\]+"([\w-]+)"')
REGISTER_ALIAS = "registerDeprecatedFlag"  # the function that keeps the old name of a pass or a pipeline
_ALIAS_BEFORE = re.compile(rb'(?:cl::alias\s+\w+\s*[({]|%s\()\s*"\Z' % encode(REGISTER_ALIAS))
_FLAG = re.compile(r"[A-Za-z0-9]\w*(?:-\w+)*", re.ASCII)


def require_free_flag(project: Project, flag: str) -> None:
    if not _FLAG.fullmatch(flag):
        raise InputError(f"{flag!r} is not a flag: use words joined by hyphens, without leading dashes")
    if owner := pass_index(project).by_flag.get(flag):
        raise Refusal(RefusalKind.CONFLICT, f"{flag} is already the flag of {owner.name}", [str(owner.definition)])
    # Most new flags are in no C++ file, and then nothing has to be parsed.
    mentions = [mention for mention in mentions_of(project, [flag]) if mention.path.endswith(CPP_SUFFIXES)]
    is_spelled = mentions or (own_stems(project) and flag in known_flags(project).all)
    if is_spelled and (is_compiler_flag(project, flag) or any(each.name == flag for each in pipelines(project).all)):
        raise Refusal(RefusalKind.CONFLICT, f"{flag} is already the flag of an option or a pipeline")
    if any(_is_alias(project, mention) for mention in mentions):
        raise Refusal(
            RefusalKind.CONFLICT, f"{flag} is still a deprecated name of another flag; delete that alias first"
        )
    _require_not_upstream(project, flag)


def _is_alias(project: Project, mention: Mention) -> bool:
    """Whether a mention makes its flag the old name of a `cl::opt`, a pass or a pipeline."""
    return bool(_ALIAS_BEFORE.search(project.read(mention.path)[max(mention.span.start - 200, 0) : mention.span.start]))


def _require_not_upstream(project: Project, flag: str) -> None:
    """A tool that registers two passes or options under one flag aborts at start-up."""
    index, stem = pipelines(project), project.profile.table(Passes).flag_stem
    if flag in upstream_flags() or any(known.flag == flag for known in index.catalog.submodule.values()):
        raise Refusal(RefusalKind.CONFLICT, f"{flag} is already the flag of an upstream pass")
    if stem and flag.startswith(f"{stem}-"):
        return
    if sites := index.usage.sites.get(flag):
        reason = f"{flag} seems to be the flag of an upstream pass that the tree runs"
        raise Refusal(RefusalKind.CONFLICT, reason, [str(sites[0].location)])
    if stem and (tests := tests_running(project, flag)):
        raise Refusal(
            RefusalKind.CONFLICT, f"tests already pass {flag}, so a tool has that flag from upstream", tests[:1]
        )


def rename_flags(draft: Draft, renames: Mapping[str, str]) -> None:
    """Renames flags, as whole words only, in every text file: records, tests, scripts, docs, build files and
    `DEBUG_TYPE`."""
    renames = {old: new for old, new in renames.items() if old and old != new}
    if not renames:
        return
    for new in sorted(set(renames.values()) - renames.keys()):
        require_free_flag(draft.base, new)
        if list(renames.values()).count(new) > 1:
            raise Refusal(RefusalKind.CONFLICT, f"two flags would both become {new}")
    by_path = current_mentions(draft.project, renames)
    wanted = {record: renames.get(flag, flag) for record, flag in record_flags(draft.project).items()}
    for path, mentions in by_path.items():
        draft.edit(path, [Edit(*mention.span, encode(renames[mention.flag])) for mention in mentions])
    set_record_flags(draft, wanted)
    draft.renamed_flags.update(renames)
    what = next(f"{old} to {new}" for old, new in renames.items()) if len(renames) == 1 else f"{len(renames)} flags"
    draft.step(f"Rename {what} in {counted(len(by_path), 'file')}", "tests, scripts and docs name flags as text")


def rename_debug_type(draft: Draft, path: str, old_prefix: str, new_prefix: str) -> None:
    """Swaps the prefix of a moved source's `DEBUG_TYPE`. Call it after `rename_flags`, which sees to those that are
    a pass's flag; the others are not user-facing, so only the tests that ask for them follow."""
    found = DEBUG_TYPE.search(draft.text(path))
    if not found or (old := found[1].decode()) in draft.renamed_flags.values() or old in pass_index(draft.base).by_flag:
        return
    if (new := with_prefix(old, old_prefix, new_prefix)) != old:
        draft.edit(path, [Edit(*found.span(1), encode(new))])
        for user, mentions in current_mentions(draft.project, [old]).items():
            text = draft.text(user)
            asked = (
                m for m in mentions if re.search(rb"debug-only=\S*$", text[max(m.span.start - 200, 0) : m.span.start])
            )
            draft.edit(user, [Edit(*mention.span, encode(new)) for mention in asked])


def current_mentions(project: Project, flags: Collection[str]) -> dict[str, list[Mention]]:
    """The mentions of the flags in each file, apart from dated writing."""
    by_path = defaultdict(list)
    for mention in mentions_of(project, flags):
        if not project.profile.table(Lifecycle).is_history(mention.path):
            by_path[mention.path].append(mention)
    return by_path
