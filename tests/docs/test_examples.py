"""The manual's examples show what the planner prints. `UPDATE_MANUAL=1 pytest tests/docs` rewrites them."""

import os

import pytest

from tests.docs.examples import excerpt, with_real_output
from tests.docs.pages import PAGES, REPOSITORY, read
from tests.sample_tree import sample_repository

WITH_EXAMPLES = [page for page in PAGES if "\n```console\n" in read(page)]
NEED_A_BUILD = [
    page
    for page in WITH_EXAMPLES
    if any("../build" in line for line in read(page).splitlines() if line.startswith("$ "))
]
NOT_JOBS = {
    "pass-lists",  # a job, but the sample has no such lists to run it on
    "adding-a-refactoring",
    "architecture",
    "glossary",
    "limits",
    "measurements",
    "sample",
    "writing-the-manual",
}


@pytest.fixture(autouse=True)
def fixed_commit_ids(monkeypatch):
    for name in ("GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"):
        monkeypatch.setenv(name, "2025-01-01T00:00:00Z")


def check_examples(page, root):
    real = with_real_output(read(page), root)
    if os.environ.get("UPDATE_MANUAL"):
        (REPOSITORY / page).write_text(real, encoding="utf-8")
    assert read(page) == real, "UPDATE_MANUAL=1 pytest tests/docs updates the page"


@pytest.mark.parametrize("page", [page for page in WITH_EXAMPLES if page not in NEED_A_BUILD])
def test_the_examples_are_true(page, tmp_path):
    check_examples(page, sample_repository(tmp_path / "sample"))


@pytest.mark.parametrize("page", NEED_A_BUILD)
def test_the_examples_that_need_a_build_are_true(page, built_sample):
    try:
        check_examples(page, built_sample.root)
    finally:
        built_sample.restore()


def test_each_job_has_an_example_before_its_first_section():
    jobs = [f"docs/{page.name}" for page in REPOSITORY.glob("docs/*.md") if page.stem not in NOT_JOBS]
    assert [page for page in jobs if "\n```console\n$ " not in read(page).partition("\n## ")[0]] == []


@pytest.mark.parametrize(
    ("shown", "updated"),
    [
        (["one", "…", "4 files"], ["one", "…", "4 files"]),
        (["one", "…", "3 files"], ["one", "…", "4 files"]),
        (["…", "two", "lost", "three", "…"], ["…", "two", "three", "…"]),
        (["one", "three", "…"], ["one", "two", "three", "…"]),
        (["…", "nothing like it"], ["one", "two", "three", "4 files"]),
        ([], ["one", "two", "three", "4 files"]),
    ],
)
def test_an_update_keeps_what_was_left_out(shown, updated):
    assert excerpt(shown, ["one", "two", "three", "4 files"]) == updated
