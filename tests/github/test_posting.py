import hashlib
import json

import pytest

from tests import tools
from tests.github import openapi
from tests.github.server import BOT, NUMBER, TOKEN, Fault
from tests.trees import planner

HEAD, PUSHED = "b" * 40, "c" * 40
TWO_HUNKS = "@@ -1,2 +1,3 @@\n a\n+b\n c\n@@ -19,2 +20,3 @@\n a\n+b\n c"


def finding(subject="Flow.h", line=2, **fields):
    return {
        "path": "A.cpp",
        "line": line,
        "rule": "layering",
        "severity": "error",
        "subject": subject,
        "message": f"{subject} is forbidden",
        "fingerprint": hashlib.sha256(subject.encode()).hexdigest()[:32],
        "body": "",
        **fields,
    }


def suggestion(first, last, text="fixed\n"):
    return {"first_line": first, "last_line": last, "text": text}


def workflow_run(**fields):
    source = {"head_sha": HEAD, "head_branch": "topic", "head_repository": {"full_name": "contributor/compiler"}}
    return {"workflow_run": {"event": "pull_request", **source, **fields}}


@pytest.fixture
def post(github, waits, tmp_path):
    github.patches = {"A.cpp": TWO_HUNKS}

    def run(*comments, event=None, options=(), **fields):
        head = github.pull["head"]["sha"]
        review = {"schema_version": 1, "merge_base": "a" * 40, "head": head, "pull_request": NUMBER, "summary": ""}
        review |= {"comments": comments, "other_findings": [], "fixed": 0, "changes": [], **fields}
        (tmp_path / "review.json").write_text(json.dumps(review))
        (tmp_path / "event.json").write_text(json.dumps(event or workflow_run(head_sha=head)))
        return planner("post-review", "review.json", "--event", "event.json", *options, cwd=tmp_path)

    return run


def summary(github):
    [comment] = [comment for comment in github.issue_comments if comment["user"]["login"] == github.login]
    return comment["body"]


def test_posts_one_review_and_one_summary(github, post):
    outcome = post(finding(), finding("HAL.h", 21))
    assert outcome == (0, "Pull request 7: 2 inline comments, 0 cleared, summary posted.\n", "")
    assert [(c["path"], c["line"], c["side"]) for c in github.comments] == [("A.cpp", n, "RIGHT") for n in (2, 21)]
    assert "2 new errors" in summary(github)
    assert len(github.writes) == 2


def test_a_harmless_change_gets_no_comment(github, post):
    assert post().code == 0
    assert github.writes == []


def test_a_second_run_writes_nothing(github, post):
    findings = [finding(f"{n}.h") for n in range(8)]
    for n in range(7):
        github.add(github.issue_comments, "someone", f"remark {n}")
    post(*findings)
    github.requests.clear()
    assert "summary unchanged" in post(*findings).out
    assert github.writes == []


def test_a_force_push_updates_the_summary_and_repeats_no_comment(github, post):
    post(finding())
    github.pull["head"]["sha"], github.comments[0]["line"] = PUSHED, 21
    post(finding(line=21), finding("HAL.h"))
    assert ["Flow.h" in comment["body"] for comment in github.comments] == [True, False]
    assert PUSHED in summary(github)


@pytest.mark.parametrize("is_answered", [False, True])
@pytest.mark.parametrize(("line", "is_in_diff"), [(21, True), (10, False)])
def test_the_finding_of_an_outdated_comment_is_posted_again_or_listed(github, post, is_answered, line, is_in_diff):
    post(finding())
    outdated = github.comments[0]
    github.pull["head"]["sha"], outdated["line"] = PUSHED, None
    if is_answered:
        github.add(github.comments, "someone", "Why?", in_reply_to_id=outdated["id"])
    for _ in range(2):
        post(finding(line=line))
        assert [comment["line"] for comment in github.comments if comment.get("line")] == [line] * is_in_diff
        assert (outdated in github.comments, f"A.cpp:{line}" in summary(github)) == (is_answered, not is_in_diff)


def test_comments_that_no_longer_apply_are_cleared_unless_someone_replied(github, post):
    post(finding("Answered.h"), finding("Ignored.h"))
    github.add(github.comments, "someone", "Why?", in_reply_to_id=github.comments[0]["id"])
    assert "1 cleared" in post().out
    assert [comment["body"].count("Answered.h") for comment in github.comments] == [1, 0]
    assert "nothing to report" in summary(github)


def test_other_peoples_comments_are_left_alone_even_with_our_markers(github, post):
    post(finding())
    for comment in (*github.comments, *github.issue_comments):
        comment["user"] = {"login": "someone"}
    github.issue_comments.append({"id": 1, "user": None, "body": "from a deleted account"})
    github.requests.clear()
    post(finding("HAL.h"))
    assert all(request.startswith("POST") for request in github.writes)
    assert len(github.comments) == 2


@pytest.mark.parametrize(("login", "options"), [("maintainer", ()), ("my-app[bot]", ("--author", "my-app[bot]"))])
def test_recognises_its_comments_under_other_tokens(github, post, login, options):
    github.login = login
    post(finding(), options=options)
    post(finding(), options=options)
    assert (len(github.comments), len(github.issue_comments)) == (1, 1)


def test_findings_outside_githubs_diff_go_into_the_summary(github, post):
    github.patches |= {f"{n}.cpp": TWO_HUNKS for n in range(4)} | {"Huge.cpp": None}
    post(finding(path="3.cpp"), finding("Between.h", 10), finding("Large.h", path="Huge.cpp"))
    assert [comment["path"] for comment in github.comments] == ["3.cpp"]
    assert "`A.cpp:10`" in summary(github) and "`Huge.cpp:2`" in summary(github) and "3.cpp" not in summary(github)


def test_a_rejected_review_goes_into_the_summary(github, post):
    github.faults = [Fault("POST .*/reviews", 422)]
    assert post(finding()).code == 0
    assert github.comments == []
    assert "`A.cpp:2`" in summary(github)


@pytest.mark.parametrize(
    ("lines", "anchor", "suggests"),
    [((2, 2), (None, 2), True), ((1, 3), (1, 3), True), ((2, 21), (None, 2), False), ((3, 1), (None, 2), False)],
)
def test_a_suggestion_lies_within_one_hunk(github, post, lines, anchor, suggests):
    post(finding(suggestion=suggestion(*lines), command="planner check --fix"))
    [comment] = github.comments
    assert (comment.get("start_line"), comment["line"]) == anchor
    assert ("```suggestion" in comment["body"], "planner check --fix" in comment["body"]) == (suggests, not suggests)


def test_a_kept_comment_loses_a_suggestion_that_is_now_for_other_lines(github, post):
    post(finding(suggestion=suggestion(2, 2)))
    post(finding(suggestion=suggestion(1, 3)))
    assert ["```suggestion" in comment["body"] for comment in github.comments] == [False]


def test_at_most_thirty_inline_comments_however_often_it_runs(github, post):
    findings = [finding(f"{n}.h") for n in range(35)]
    post(*findings)
    post(*findings)
    assert len(github.comments) == 30
    assert summary(github).count("`A.cpp:2`") == 5


def test_long_bodies_are_cut_with_a_count(github, post):
    long = "`@é " * 20_000
    huge = finding(message=long, rule=long, evidence=[long] * 9, suggestion=suggestion(2, 2, long))
    outside = [finding(f"{n}.h", 10) for n in range(3000)]
    changes = [{"title": "Pipelines", "items": ["gained `a-pass`"] * 500}] * 40
    assert post(huge, other_findings=outside, changes=changes).code == 0
    assert "(79000 more characters)" in github.comments[0]["body"].replace("`", "")
    listed = summary(github).count("`A.cpp:10`")
    assert f"- and {3000 - listed} more" in summary(github)
    assert "more lists of changes" in summary(github)


@pytest.mark.parametrize("status", [502, 0])
@pytest.mark.parametrize("after_effect", [False, True])
@pytest.mark.parametrize("request_", ["POST .*/reviews", "POST .*/issues/", "DELETE", "GET .*/files"])
def test_a_retry_posts_nothing_twice(github, post, request_, after_effect, status):
    github.add(github.comments, BOT, "<!-- pipeline-planner finding 0123 -->\nstale")
    github.faults = [Fault(request_, status, after_effect)]
    assert post(finding()).code == 0
    assert github.faults == []
    assert ["Flow.h" in comment["body"] for comment in github.comments] == [True]
    assert "without an inline comment" not in summary(github)


@pytest.mark.parametrize("status", [403, 429, 503])
def test_waits_as_long_as_retry_after_says(github, post, waits, status):
    github.faults = [Fault("POST .*/reviews", status, headers={"Retry-After": "17"})]
    assert post(finding()).code == 0
    assert (waits, len(github.comments)) == ([17], 1)


@pytest.mark.parametrize(
    ("faults", "complaint"),
    [
        ([Fault("GET", 500)] * 4, "with 500"),
        ([Fault("GET", 429, headers={"Retry-After": "3600"})], "again in 3600 seconds"),
        ([Fault("GET", 429, headers={"Retry-After": "1"})] * 4, "rate limit"),
        ([Fault("POST", 403)], "pull-requests: write"),
        ([Fault("GET", 401, message=f"{TOKEN} has expired")], "*** has expired"),
    ],
)
def test_gives_up_with_a_reason_and_without_the_token(github, post, faults, complaint):
    github.faults = list(faults)
    code, out, err = post(finding())
    assert (code, out) == (2, "")
    assert complaint in err and TOKEN not in err


@pytest.mark.parametrize("token", ["", "first\nsecond"])
def test_a_malformed_token_is_neither_sent_nor_printed(github, post, monkeypatch, token):
    monkeypatch.setenv("GITHUB_TOKEN", token)
    code, _, err = post(finding())
    assert (code, github.requests) == (2, [])
    assert "GITHUB_TOKEN" in err and "second" not in err


@pytest.mark.parametrize(
    ("event", "complaint"),
    [
        (workflow_run(head_sha=PUSHED), f"the workflow ran on {PUSHED}"),
        (workflow_run(head_branch="other"), "the workflow ran on contributor/compiler:other"),
        (workflow_run(head_repository={"full_name": "other/compiler"}), "the workflow ran on other/compiler:topic"),
        (workflow_run(event="push"), "not by a pull request"),
        ({"pull_request": {"number": 8, "head": {"sha": HEAD}}}, "not of 8"),
        ({"ref": "main"}, "not the payload"),
    ],
)
def test_a_review_of_another_pull_request_or_commit_is_refused(github, post, event, complaint):
    code, _, err = post(finding(), event=event)
    assert (code, github.writes) == (2, [])
    assert complaint in err


def test_an_overtaken_review_and_a_closed_pull_request_are_skipped(github, post):
    assert "not its head" in post(finding(), head=PUSHED, event=workflow_run(head_sha=PUSHED)).out
    github.pull["state"] = "closed"
    assert "closed" in post(finding()).out
    assert github.writes == []


def test_saved_markdown_is_never_posted(github, post):
    post(finding(body="cc @team", command="echo hi; true"), finding("B.h", command="planner x; y"), summary="cc @team")
    assert not any(text in c["body"] for c in github.comments + github.issue_comments for text in ("@team", "echo"))
    assert "planner 'x;' y" in github.comments[1]["body"]


@pytest.mark.parametrize(
    ("fields", "complaint"),
    [
        ({"schema_version": 99}, "version 1"),
        ({"pull_request": None}, "names no pull request"),
        ({"pull_request": "7/comments"}, "pull_request"),
        ({"head": "@team"}, "hexadecimal"),
        ({"other_findings": [finding(fingerprint="--> @team")]}, "hexadecimal"),
        ({"other_findings": [finding(severity="@team")]}, "severity"),
    ],
)
def test_a_malformed_review_is_refused_before_any_request(github, post, fields, complaint):
    code, _, err = post(**fields)
    assert (code, github.requests) == (2, [])
    assert complaint in err


def test_the_openapi_description_rejects_what_it_should():
    if openapi.description() is None:
        tools.missing("GITHUB_OPENAPI is not set, so requests were not checked against GitHub's description")
    reviews = "/repos/a/b/pulls/7/reviews"
    assert openapi.violations("POST", reviews, {}, {"event": "COMMENT", "comments": []}) == []
    assert openapi.violations("POST", reviews, {}, {"event": "comment"})
    assert openapi.violations("POST", reviews, {}, {"comments": [{"path": "a", "body": "b", "startLine": 1}]})
    assert openapi.violations("GET", reviews, {"size": "5"}, None)
    assert openapi.violations("GET", "/repos/a/b/pulls/seven", {}, None)
    assert openapi.violations("PUT", reviews, {}, None)
