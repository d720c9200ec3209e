"""Works out what moved since a baseline was written, which the baseline itself does not record."""

import posixpath
from collections import defaultdict
from collections.abc import Collection

from pipeline_planner._model.build.labels import split_label
from pipeline_planner._model.build.targets import build_graph
from pipeline_planner._model.flags.known import known_flags
from pipeline_planner._model.project import Project
from pipeline_planner._model.queries.declared import query
from pipeline_planner._rules.finding import Key
from pipeline_planner._source.git import GitError, git
from pipeline_planner._source.revision import Revision

_SHARE_OF_LINES_KEPT = 0.5  # as git asks of a rename


def infer_renames(project: Project, stored: Collection[Key], current: Collection[Key]) -> dict[str, str]:
    """Maps old paths, labels and flags to new ones, where the old one is gone and a finding has the new one in its
    place."""
    unexplained = defaultdict(list)
    for key in sorted(set(current).difference(stored)):
        unexplained[key.rule, len(key.identity)].append(key)
    renames: dict[str, str] = {}
    for old in sorted(set(stored).difference(current)):
        for new in unexplained.get((old.rule, len(old.identity)), ()):
            pairs = [(was, now) for was, now in zip(old.identity, new.identity, strict=True) if was != now]
            if all(renames[was] == now if was in renames else _became(project, was, now) for was, now in pairs):
                renames.update(pairs)
                break
    return renames


def _became(project: Project, old: str, new: str) -> bool:
    if old.startswith("//"):
        return new.startswith("//") and _target_became(project, old, new)
    if new in project:
        is_same_name = posixpath.basename(old) == posixpath.basename(new)
        return old not in project and (is_same_name or _is_alike(_last_lines(project, old), project.read(new)))
    flags = known_flags(project)
    return old not in flags.all and new in flags.successors(old)


def _target_became(project: Project, old: str, new: str) -> bool:
    (old_package, old_name), (new_package, new_name) = split_label(old), split_label(new)
    named_after_directory = (old_name, new_name) == (posixpath.basename(old_package), posixpath.basename(new_package))
    return old not in build_graph(project).targets and (
        old_name == new_name or old_package == new_package or named_after_directory
    )


def _is_alike(old_lines: set[bytes], data: bytes) -> bool:
    new_lines = _lines(data)
    return len(old_lines & new_lines) > _SHARE_OF_LINES_KEPT * max(len(old_lines), len(new_lines))


@query
def _last_lines(project: Project, path: str) -> set[bytes]:
    """The lines of a file that is gone, from the last commit that had it."""
    source = project.source
    tip = source.commit if isinstance(source, Revision) else "HEAD"
    try:
        last = git(source.root, "rev-list", "-1", tip, "--", f":(literal){path}").decode().strip()
        # That commit either deleted the file, or has it and the work tree does not.
        has_it = last and git(source.root, "ls-tree", last, "--", path)
        return _lines(git(source.root, "cat-file", "blob", f"{last}{'' if has_it else '^'}:{path}"))
    except GitError:
        return set()


def _lines(data: bytes) -> set[bytes]:
    return {line.strip() for line in data.splitlines()} - {b""}
