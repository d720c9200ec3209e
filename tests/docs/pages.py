"""The manual's pages."""

from pathlib import Path

REPOSITORY = Path(__file__).parents[2]
PAGES = ["README.md", *sorted(page.relative_to(REPOSITORY).as_posix() for page in REPOSITORY.glob("docs/**/*.md"))]


def read(page):
    return (REPOSITORY / page).read_text(encoding="utf-8")
