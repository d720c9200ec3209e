"""Requests to one repository on GitHub, with paging and rate limits dealt with."""

import re
import time
from collections.abc import Iterator
from typing import Any

import httpx

from pipeline_planner._base.errors import InputError

_RATE_LIMIT_ATTEMPTS = 4
_TIMEOUT_SECONDS = 30
_DEFAULT_WAIT_SECONDS = 60
LONGEST_WAIT_SECONDS = 900


class Rejected(InputError):
    """GitHub answered with a 4xx status, so the request had no effect."""

    def __init__(self, message: str, status: int) -> None:
        super().__init__(message)
        self.status = status


class Interrupted(InputError):
    """A 5xx status or a lost connection. The request may have taken effect, so it must not simply be sent again."""

    def __init__(self, message: str, retry_after: int = 0) -> None:
        super().__init__(message)
        self.retry_after = retry_after


class Client:
    def __init__(self, api_url: str, token: str, repository: str) -> None:
        # An HTTP library quotes a header that it cannot send, which would print the token.
        if not re.fullmatch(r"[!-~]+", token):
            raise InputError("GITHUB_TOKEN must be set to a token that may write to pull requests")
        if not re.fullmatch(r"[\w-]+/[\w.-]+", repository):
            raise InputError(f"the repository must be given as OWNER/NAME, not as {repository!r}")
        if not re.match(r"https?://[^/]", api_url):
            raise InputError(f"the address of the API must start with https://, and {api_url!r} does not")
        self._token = token
        self._prefix = f"/repos/{repository}/"
        headers = {
            "Accept": "application/vnd.github+json",
            "Authorization": f"token {token}",
            "User-Agent": "pipeline-planner",
        }
        try:
            self._http = httpx.Client(
                base_url=api_url, headers=headers, timeout=_TIMEOUT_SECONDS, follow_redirects=True
            )
        except httpx.InvalidURL as error:
            raise InputError(f"{api_url!r} is not the address of an API: {error}") from None

    def __enter__(self) -> "Client":
        return self

    def __exit__(self, *_: object) -> None:
        self._http.close()

    def login(self) -> str | None:
        """Whose token this is. GitHub does not tell for a workflow's or an app's token."""
        try:
            return str(self._json(self._send("GET", "/user"))["login"])
        except Rejected as rejection:
            if rejection.status == 403:
                return None
            raise

    def get(self, path: str) -> Any:
        return self._json(self._send("GET", self._prefix + path))

    def pages(self, path: str) -> Iterator[Any]:
        """Every item of a listing."""
        url = f"{self._prefix}{path}?per_page=100"
        while url:
            response = self._send("GET", url)
            yield from self._json(response)
            url = response.links.get("next", {}).get("url", "")

    def write(self, method: str, path: str, body: dict[str, Any] | None = None) -> None:
        self._send(method, self._prefix + path, body)

    def _send(self, method: str, url: str, body: dict[str, Any] | None = None) -> httpx.Response:
        for attempt in range(1, _RATE_LIMIT_ATTEMPTS + 1):
            try:
                response = self._http.request(method, url, json=body)
            except (httpx.HTTPError, httpx.InvalidURL) as error:
                raise Interrupted(self._redacted(f"{method} {url} got no answer: {error}")) from None
            if not response.is_error:
                return response
            if (wait := _rate_limit_wait(response)) is None:
                raise self._failure(method, url, response)
            if attempt == _RATE_LIMIT_ATTEMPTS or wait > LONGEST_WAIT_SECONDS:
                break
            time.sleep(wait)
        raise InputError(f"GitHub's rate limit stops {method} {url}; run this again in {wait:.0f} seconds")

    def _failure(self, method: str, url: str, response: httpx.Response) -> InputError:
        status = response.status_code
        said = " ".join(self._redacted(response.text).split())[:300]
        message = f"GitHub answered {method} {url} with {status}: {said}"
        if status >= 500:
            retry_after = response.headers.get("retry-after", "")
            return Interrupted(message, int(retry_after) if retry_after.isdecimal() else 0)
        if status == 403 and method != "GET":
            message += "\nThe job needs `pull-requests: write`. For a fork's pull request, post from `workflow_run`."
        return Rejected(message, status)

    def _redacted(self, text: str) -> str:
        return text.replace(self._token, "***")

    @staticmethod
    def _json(response: httpx.Response) -> Any:
        try:
            return response.json()
        except ValueError:
            raise InputError(f"{response.url} did not answer with JSON; is it GitHub's API?") from None


def _rate_limit_wait(response: httpx.Response) -> float | None:
    """The seconds to wait if the response reports a rate limit, and otherwise None."""
    headers = response.headers
    limited = "retry-after" in headers or headers.get("x-ratelimit-remaining") == "0"
    if response.status_code not in (403, 429) or not limited:
        return None
    if (seconds := headers.get("retry-after", "")).isdecimal():
        return int(seconds)
    if (reset := headers.get("x-ratelimit-reset", "")).isdecimal():
        return max(int(reset) - time.time(), 0)
    return _DEFAULT_WAIT_SECONDS
