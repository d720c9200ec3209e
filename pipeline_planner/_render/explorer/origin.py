"""Which commit a report describes, and where that commit's files can be seen."""

import re
from dataclasses import dataclass

from pipeline_planner._base.errors import InputError
from pipeline_planner._base.locations import decode
from pipeline_planner._model.project import Project
from pipeline_planner._profiles.report import ReportSettings
from pipeline_planner._source.git import GitError, git
from pipeline_planner._source.revision import Revision
from pipeline_planner._source.source import changed_paths

# A remote's address may hold a user name and a token, which must not reach a file that is passed around.
_REMOTE = re.compile(
    r"(?:https?://(?:[^/]*@)?([\w.:-]+)/|ssh://(?:[^/]*@)?([^/@:]+)(?::\d+)?/|[\w.-]+@([\w.-]+):)([\w./~-]+)"
)


@dataclass(frozen=True)
class ReportedCommit:
    name: str
    commit: str  # empty without git
    source_url: str  # with {path} and {line}; empty when there is nowhere to link to
    edited: tuple[str, ...]  # files that differ from the commit, whose lines a link would miss
    source_root: str


def origin_of(project: Project, source_url: str | None) -> ReportedCommit:
    if source_url is not None and not (re.match(r"https?://", source_url) and "{path}" in source_url):
        raise InputError("--source-url is an http or https address that holds {path}, and may hold {commit} and {line}")
    base = project
    while base.base:
        base = base.base
    try:
        committed = base.source if isinstance(base.source, Revision) else Revision(base.source.root, "HEAD")
    except InputError:
        return ReportedCommit(base.source.root.name, "", source_url or "", (), project.profile.tree.source_root)
    repository = _repository(base)
    template = source_url or (repository and f"{repository}/blob/{{commit}}/{{path}}#L{{line}}")
    return ReportedCommit(
        repository.rpartition("/")[2] or base.source.root.name,
        committed.commit,
        template.replace("{commit}", committed.commit),
        tuple(sorted(filter(project.is_modelled, changed_paths(committed, project.source)))),
        project.profile.tree.source_root,
    )


def web_address(remote: str) -> str:
    """The page of a git remote, or nothing for a local one."""
    found = _REMOTE.fullmatch(remote.strip())
    return f"https://{found[1] or found[2] or found[3]}/{found[4].strip('/').removesuffix('.git')}" if found else ""


def _repository(project: Project) -> str:
    try:
        remote = web_address(decode(git(project.source.root, "config", "--get", "remote.origin.url")))
    except GitError:
        remote = ""
    settings = project.profile.table(ReportSettings)
    applies = not settings.repository_sign or settings.repository_sign in project
    return remote or (web_address(settings.repository) if applies else "")
