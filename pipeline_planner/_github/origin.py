"""Checks that a saved review belongs to the pull request that it is about to be posted to.

The review was written by a job that a fork controls, so it is believed in nothing. The event that started the
posting job comes from GitHub, and says which commit of which branch that job ran on.
"""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pipeline_planner._base.errors import InputError
from pipeline_planner._base.records import parse_json, read_bytes


@dataclass(frozen=True)
class ReviewContext:
    """What is known, apart from the review itself, about where it comes from. None where nothing is."""

    pull_request: int | None = None
    commit: str | None = None
    repository: str | None = None
    branch: str | None = None

    def pull_request_for(self, claimed_number: int | None, claimed_commit: str) -> int:
        """The pull request to look up, given what the review says of itself."""
        if self.commit not in (None, claimed_commit):
            raise InputError(f"the review is of commit {claimed_commit}, but the workflow ran on {self.commit}")
        if self.pull_request is not None and claimed_number not in (None, self.pull_request):
            raise InputError(f"the review is of pull request {claimed_number}, not of {self.pull_request}")
        number = self.pull_request or claimed_number
        if number is None:
            raise InputError("the review names no pull request; save it with `planner review --pull-request NUMBER`")
        return number

    def confirm(self, pull: dict[str, Any]) -> None:
        """Fail unless the pull request is from the branch that the workflow ran on."""
        head = pull["head"]
        repository = (head["repo"] or {}).get("full_name")  # None once the fork is deleted
        if self.branch is not None and (repository, head["ref"]) != (self.repository, self.branch):
            raise InputError(
                f"pull request {pull['number']} is from {repository}:{head['ref']}, "
                f"but the workflow ran on {self.repository}:{self.branch}"
            )


def origin_of_event(path: Path) -> ReviewContext:
    """Read the payload of a `workflow_run` or `pull_request` event."""
    event = parse_json(str(path), read_bytes(path))
    try:
        if "pull_request" in event:
            return ReviewContext(int(event["pull_request"]["number"]), str(event["pull_request"]["head"]["sha"]))
        run = event["workflow_run"]
        if run["event"] != "pull_request":
            raise InputError(f"{path}: the workflow was started by {run['event']!r}, not by a pull request")
        return ReviewContext(
            None, str(run["head_sha"]), str(run["head_repository"]["full_name"]), str(run["head_branch"])
        )
    except (ValueError, KeyError, TypeError):
        raise InputError(f"{path}: not the payload of a workflow_run or pull_request event") from None
