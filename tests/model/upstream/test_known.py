"""The tables of well-known headers, held against the real ones."""

import re
from functools import cache

from pipeline_planner._model.upstream.known import is_standard, known_headers
from tests.upstream_tree import installed_headers


@cache
def included_by(header):
    file = installed_headers() / header
    return re.findall(r'^#include ["<]([^">]+)', file.read_text(), re.MULTILINE) if file.is_file() else []


def test_each_header_exists_and_includes_what_the_table_says():
    wrong = []
    for header, known in known_headers().items():
        if not is_standard(header):
            reached = [header]
            for each in reached:
                reached += [other for other in included_by(each) if other not in reached]
            wrong += [f"{header} lacks {other}" for other in known.includes if other not in reached]
            wrong += [f"{header} does not exist"] * (not (installed_headers() / header).is_file())
    assert wrong == []
