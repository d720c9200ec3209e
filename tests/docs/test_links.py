"""The manual's links lead somewhere, and each page can be found."""

import posixpath
import re
from itertools import pairwise
from urllib.parse import unquote, urlsplit

import pytest
from markdown_it import MarkdownIt

from tests.docs.pages import PAGES, REPOSITORY, read


def tokens(page):
    return MarkdownIt().enable("table").parse(read(page))


def links(page):
    """The path from the repository's root, and the anchor, of each link and image that stays in the repository."""
    for part in (part for token in tokens(page) for part in token.children or ()):
        if (address := part.attrs.get("href") or part.attrs.get("src")) and not (url := urlsplit(address)).scheme:
            path = posixpath.join(posixpath.dirname(page), unquote(url.path)) if url.path else page
            yield posixpath.normpath(path), unquote(url.fragment)


def anchors(page):
    """The headings, as GitHub names them."""
    headings = (text.content for start, text in pairwise(tokens(page)) if start.type == "heading_open")
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES)
def test_links_and_anchors_resolve(page):
    assert [path for path, _ in links(page) if not (REPOSITORY / path).exists()] == []
    assert [(path, anchor) for path, anchor in links(page) if anchor and anchor not in anchors(path)] == []


def test_the_readme_lists_each_page():
    pages = {page for page in PAGES if page.startswith("docs/") and not page.startswith("docs/rules/")}
    assert pages - {path for path, _ in links("README.md")} == set()
