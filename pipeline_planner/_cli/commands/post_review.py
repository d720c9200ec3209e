import os
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from pipeline_planner._base.errors import InputError
from pipeline_planner._render.text.terminal import emit


def command(
    review: Path,
    /,
    *,
    repository: Annotated[str, Parameter(env_var="GITHUB_REPOSITORY")],
    event: Annotated[Path | None, Parameter(env_var="GITHUB_EVENT_PATH")] = None,
    pull_request: int | None = None,
    author: str | None = None,
    api_url: Annotated[str, Parameter(env_var="GITHUB_API_URL")] = "https://api.github.com",
) -> None:
    """Post a saved review to its pull request, with the token in `GITHUB_TOKEN`.

    Example: `planner post-review review.json --repository iree-org/iree --pull-request 17880`

    Parameters
    ----------
    review
        The output of `planner review --format json`. It is treated as untrusted data.
    repository
        The repository of the pull request, as OWNER/NAME.
    event
        The payload of the `workflow_run` or `pull_request` event that the review must belong to.
    pull_request
        The pull request, where no event names it.
    author
        The login that the token posts as. Needed only for a GitHub App's token.
    api_url
        The address of GitHub's API.
    """
    from pipeline_planner._github.client import Client
    from pipeline_planner._github.origin import ReviewContext, origin_of_event
    from pipeline_planner._github.posting import post_review
    from pipeline_planner._github.saved import load_review

    if pull_request is not None:
        origin = ReviewContext(pull_request)
    elif event:
        origin = origin_of_event(event)
    else:
        raise InputError("say which pull request the review must belong to, with --pull-request or --event")
    saved = load_review(review)
    with Client(api_url, os.environ.get("GITHUB_TOKEN", "").strip(), repository) as client:
        emit(str(post_review(client, saved, origin, author)))
