"""Turns the tests of `#if` into guards."""

import re
from collections.abc import Iterable, Mapping
from fnmatch import fnmatchcase

from pipeline_planner._pipelines import terms
from pipeline_planner._pipelines.definition_files import Found
from pipeline_planner._pipelines.definition_index import DefinitionIndex
from pipeline_planner._pipelines.terms import Term, Unknown
from pipeline_planner._syntax.cpp.conditionals import Conditional

_SIMPLE_TEST = re.compile(r"(!?) ?(?:defined ?\(? ?(\w+) ?\)?|(\w+))")


def compiled_when(offset: int, conditionals: Iterable[Conditional], macros: Mapping[str, bool]) -> Term:
    tests = (test for region in conditionals if region.start <= offset < region.end for test in region.tests)
    return terms.all_of(_test(text, macros) if holds else terms.negation(_test(text, macros)) for text, holds in tests)


def compiled_definitions(definitions: DefinitionIndex, candidates: list[Found]) -> list[Found]:
    """Leaves out the definitions that an `#if` rules out, unless that is all of them."""

    def is_compiled(found: Found) -> bool:
        regions = definitions.of_file(found.path).conditionals
        return compiled_when(found.definition.start, regions, definitions.conventions.macros) is not False

    return (list(filter(is_compiled, candidates)) or candidates) if len(candidates) > 1 else candidates


def _test(text: str, macros: Mapping[str, bool]) -> Term:
    if "||" in text and "(" not in re.sub(r"defined ?\(", "", text):
        return terms.any_of(_test(part.strip(), macros) for part in text.split("||"))
    if "&&" in text and "||" not in text and "(" not in re.sub(r"defined ?\(", "", text):
        return terms.all_of(_test(part.strip(), macros) for part in text.split("&&"))
    if not (simple := _SIMPLE_TEST.fullmatch(text)):
        return Unknown(f"#if {text}")
    name = simple[2] or simple[3]
    known = (is_defined for pattern, is_defined in reversed(list(macros.items())) if fnmatchcase(name, pattern))
    value: Term = name != "0" if name.isdigit() else next(known, Unknown(f"defined({name})" if simple[2] else name))
    return terms.negation(value) if simple[1] else value
