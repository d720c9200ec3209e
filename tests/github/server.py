"""One pull request on a loopback server that enforces what GitHub documents or is known to do."""

import itertools
import json
import re
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, HTTPServer
from typing import Any
from urllib.parse import parse_qsl, urlencode, urlsplit

from tests.github import openapi

TOKEN = "ghs_made-up-for-tests"
REPOSITORY = "acme/compiler"
BOT = "github-actions[bot]"
NUMBER = 7
PAGE_SIZE = 3  # small, so that every listing needs its Link header
BODY_CHARACTERS = 65_536

Json = dict[str, Any]


class Refused(Exception):
    def __init__(self, status: int, message: str) -> None:
        self.status, self.message = status, message


@dataclass
class Fault:
    """Answer the next request that matches `request` with `status`; 0 drops the connection."""

    request: str
    status: int
    after_effect: bool = False
    headers: dict[str, str] = field(default_factory=dict)
    message: str = "injected fault"


class FakeGitHub:
    def __init__(self, head: str) -> None:
        self.pull: Json = {
            "number": NUMBER,
            "state": "open",
            "head": {"sha": head, "ref": "topic", "repo": {"full_name": "contributor/compiler"}},
        }
        self.patches: dict[str, str | None] = {}
        self.comments: list[Json] = []
        self.issue_comments: list[Json] = []
        self.login = BOT
        self.faults: list[Fault] = []
        self.requests: list[str] = []
        self.violations: list[str] = []
        self._ids = itertools.count(100)
        self._http = HTTPServer(("127.0.0.1", 0), _Handler)
        self._http.github = self
        self.url = f"http://127.0.0.1:{self._http.server_port}"
        threading.Thread(target=self._http.serve_forever, args=(0.01,), daemon=True).start()

    def close(self) -> None:
        self._http.shutdown()
        self._http.server_close()

    @property
    def writes(self) -> list[str]:
        return [request for request in self.requests if not request.startswith("GET")]

    def add(self, comments: list[Json], login: str, body: str, **fields: Any) -> Json:
        comments.append({"id": next(self._ids), "user": {"login": login}, "body": body, **fields})
        return comments[-1]

    def answer(self, method: str, path: str, body: Any) -> Any:
        if path == "/user":
            if self.login.endswith("[bot]"):
                raise Refused(403, "Resource not accessible by integration")
            return {"login": self.login}
        request = f"{method} {path.removeprefix(f'/repos/{REPOSITORY}/')}"
        listings = {
            f"GET pulls/{NUMBER}": self.pull,
            f"GET pulls/{NUMBER}/comments": self.comments,
            f"GET issues/{NUMBER}/comments": self.issue_comments,
            f"GET pulls/{NUMBER}/files": [
                {"filename": name, **({"patch": patch} if patch else {})} for name, patch in self.patches.items()
            ],
        }
        if request in listings:
            return listings[request]
        if request == f"POST pulls/{NUMBER}/reviews":
            return self._review(body)
        if request == f"POST issues/{NUMBER}/comments":
            return self.add(self.issue_comments, self.login, _checked(body["body"]))
        if match := re.fullmatch(r"(?:PATCH|DELETE) (pulls|issues)/comments/(\d+)", request):
            comments = self.comments if match[1] == "pulls" else self.issue_comments
            for comment in comments:
                if comment["id"] == int(match[2]):
                    if method == "DELETE":
                        return comments.remove(comment)
                    comment["body"] = _checked(body["body"])
                    return comment
        raise Refused(404, "Not Found")

    def _review(self, review: Json) -> Json:
        if "event" not in review:
            return {"state": "PENDING"}  # nobody sees its comments
        _checked(review.get("body", ""))
        if review.get("commit_id", self.pull["head"]["sha"]) != self.pull["head"]["sha"]:
            raise Refused(422, "The commit is not part of the pull request")
        for comment in review["comments"]:
            _checked(comment["body"])
            self._check_anchor(comment)
        for comment in review["comments"]:
            self.add(self.comments, self.login, **comment)
        return {"state": "COMMENTED"}

    def _check_anchor(self, comment: Json) -> None:
        if comment.get("start_line", 0) >= comment["line"]:
            raise Refused(422, "start_line must precede the end line")
        wanted = {comment["line"], comment.get("start_line", comment["line"])}
        if not any(wanted <= shown for shown in _lines_shown(self.patches.get(comment["path"]) or "")):
            raise Refused(422, "Line could not be resolved")


def _lines_shown(patch: str) -> list[set[int]]:
    """Counts the lines of each hunk, where the planner reads the count from its header."""
    hunks: list[set[int]] = []
    for line in patch.split("\n"):
        if line.startswith("@@"):
            numbers = itertools.count(int(re.search(r"\+(\d+)", line)[1]))
            hunks.append(set())
        elif hunks and line.startswith((" ", "+")):
            hunks[-1].add(next(numbers))
    return hunks


def _checked(body: str) -> str:
    if not 0 < len(body) <= BODY_CHARACTERS:
        raise Refused(422, f"Body is empty or too long (maximum is {BODY_CHARACTERS} characters)")
    return body


class _Handler(BaseHTTPRequestHandler):
    def respond(self) -> None:
        github: FakeGitHub = self.server.github
        url = urlsplit(self.path)
        query = dict(parse_qsl(url.query))
        body = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "null")
        request = f"{self.command} {url.path}"
        github.requests.append(request)
        github.violations += openapi.violations(self.command, url.path, query, body)
        fault = next((fault for fault in github.faults if re.search(fault.request, request)), None)
        try:
            if self.headers.get("Authorization", "").split()[-1:] != [TOKEN]:
                raise Refused(401, "Bad credentials")
            answer = github.answer(self.command, url.path, body) if not fault or fault.after_effect else None
        except Refused as refusal:
            return self.send(refusal.status, {"message": refusal.message}, {})
        if fault:
            github.faults.remove(fault)
            return self.send(fault.status, {"message": fault.message}, fault.headers) if fault.status else None
        headers = {}
        if isinstance(answer, list):
            page = int(query.get("page", 1))
            if len(answer) > page * PAGE_SIZE:
                headers["Link"] = f'<{github.url}{url.path}?{urlencode(query | {"page": page + 1})}>; rel="next"'
            answer = answer[(page - 1) * PAGE_SIZE : page * PAGE_SIZE]
        return self.send(204 if answer is None else 200, answer, headers)

    do_GET = do_POST = do_PATCH = do_DELETE = respond

    def send(self, status: int, answer: Any, headers: dict[str, str]) -> None:
        data = b"" if answer is None else json.dumps(answer).encode()
        self.send_response(status)
        for name, value in {"Content-Type": "application/json", "Content-Length": str(len(data)), **headers}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *_: Any) -> None:
        """Keep the tests' output clean."""
