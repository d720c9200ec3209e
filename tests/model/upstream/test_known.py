"""The tables of well-known headers, held against the real ones."""

import re
import subprocess
from collections import defaultdict

import pytest

from pipeline_planner._model.upstream.headers import upstream_headers
from pipeline_planner._model.upstream.known import is_standard, known_headers, known_name
from tests.tools import require
from tests.trees import project
from tests.upstream_tree import installed_headers, with_upstream

ALTERNATIVE = re.compile(r"(?:[^|()]|\((?:[^()]|\([^()]*\))*\))+")


@pytest.fixture(scope="module")
def headers():
    return upstream_headers(with_upstream(project(), installed_headers()))


@pytest.mark.parametrize(
    ("spelled", "expected"),
    [
        ("std::rotate", "algorithm"),
        ("mlir::IRRewriter", "mlir/IR/PatternMatch.h"),
        ("OpBuilder::InsertionGuard", "mlir/IR/Builders.h"),
        ("cl::desc", "llvm/Support/CommandLine.h"),
        ("transform", "llvm/ADT/STLExtras.h"),
        ("transform::AnyOpType", None),
    ],
)
def test_the_header_of_a_name(spelled, expected):
    found = known_name(tuple(spelled.split("::")))
    assert (found and found.header) == expected


def test_each_header_exists_and_includes_what_the_table_says(headers):
    rows = {header: known for header, known in known_headers().items() if not is_standard(header)}
    assert [header for header in rows if not headers.get(header)] == []
    assert [(h, other) for h, known in rows.items() for other in set(known.includes) - headers.reached([h])] == []


def test_each_real_name_that_fits_the_table_comes_with_its_header(headers):
    top = installed_headers()
    patterns = ("mlir/**/*.h", "llvm/ADT/*.h", "llvm/Support/*.h")
    everything = headers.reached([file.relative_to(top).as_posix() for p in patterns for file in top.glob(p)])
    summaries = (summary for header in filter(None, map(headers.get, everything)) for summary in header.summaries)
    homes = defaultdict(set)
    for name in {name for summary in summaries for name in summary.exports}:
        for symbol in headers.symbols(name, everything):
            if symbol.kind in ("class", "function", "alias") and re.match(r"mlir\b|llvm\b", symbol.namespace):
                homes[f"{symbol.namespace}::{name}".removeprefix("mlir::")].add(symbol.header)
    placed = {
        name: found.header for name in homes if (found := known_name(tuple(name.split("::")))) and found.name == name
    }
    assert len(placed) > 1000
    assert sorted(name for name, header in placed.items() if homes[name].isdisjoint(headers.reached([header]))) == []


def test_the_table_has_each_type_that_mlir_takes_over_from_llvm(headers):
    exports = headers.get("mlir/Support/LLVM.h").summaries[0].exports
    taken = [name for name in exports for _, kind, *_ in exports[name] if kind == "alias" and name[0].isupper()]
    assert "SmallVector" in taken
    assert [name for name in taken if not known_name((name,))] == []


def expansions(pattern):
    """Every string that a pattern of groups, alternatives and `?` matches."""
    if group := re.search(r"\(([^()]*)\)(\??)", pattern):
        choices = group[1].split("|") + [""] * len(group[2])
        return {name for c in choices for name in expansions(pattern[: group.start()] + c + pattern[group.end() :])}
    return {name for each in pattern.split("|") for name in (each.replace("?", ""), re.sub(r".\?", "", each))}


def test_each_name_of_the_standard_library_is_in_its_header():
    compiler, wrong = require("c++", "clang++-22"), []
    for header, known in known_headers().items():
        if is_standard(header):
            code = f"#include <{header}>\n"
            run = [compiler, "-std=c++17", "-xc++", "-E", "-dD", "-P", "-"]
            words = set(re.findall(r"\w+", subprocess.run(run, input=code, capture_output=True, text=True).stdout))
            names = {name for each in ALTERNATIVE.findall(known.declares) for name in expansions(each)}
            wrong += [(header, name) for name in sorted(names) if name.removeprefix("std::") not in words]
    assert wrong == []
