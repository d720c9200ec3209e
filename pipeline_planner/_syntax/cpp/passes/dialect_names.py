"""What a C++ or TableGen file says about dialects. Each is known by the last part of its C++ namespace."""

import re
from typing import NamedTuple

from pipeline_planner._base.locations import decode, line_at
from pipeline_planner._syntax.cpp.text import blank_comments_and_strings, closing_bracket

# A search that starts with a literal is many times faster, so these find the end of a name, and read it backwards.
_OP_ENDING = re.compile(rb"Op\b")
_OP_BACKWARDS = re.compile(rb"(pO\w*[A-Z])\b(?:\s*+::(\w++))?")
_ATTRIBUTE_ENDING = re.compile(rb"Attr(?:Interface)?\b(?!\s*+::\s*+get\b)")
_ATTRIBUTE_BACKWARDS = re.compile(rb"\w*[A-Z]::(\w++)")
_COLLECTOR = re.compile(rb"(?:Vector|ArrayRef|Set)<(?:\w*+::)*?(\w++)::\w+Op>\s++(\w++)\(")
_FUNCTION = re.compile(rb"^(?:\w[^\n(;]*?)?\b(\w++)\([^;{]*+\{\n(.*?)^\}", re.MULTILINE | re.DOTALL)
_CREATOR_BACKWARDS = re.compile(rb"[\w:]*+\s*+<(?:%s)\b" % b"create|createOrFold|replaceOpWithNewOp"[::-1])
_CREATES = re.compile(rb"\s*+::\s*+create\s*+\(")
_RESULT_TYPE = re.compile(rb"\s++\w++\s*+=")
_LOADS = (re.compile(rb"oadDialect<([^<>;]*+)>"), re.compile(rb"\.\s*+insert<([^<>;]*+)>"))
_DIALECT = re.compile(r"(?:(\w+)::\s*)?(\w+)Dialect\b")
_OVERRIDE = re.compile(rb"getDependentDialects\([^)]*?(\w*+)\)[^;{]*+\{")
_CONSTRUCTOR = re.compile(rb"\b(\w+Dialect)::(?:\1|initialize)\([^;{]*+\{")
_NAMESPACE = re.compile(rb"namespace(?<!\wnamespace)\s++(?:\w*+::)*+(\w++)")
_RECORD = re.compile(rb"^def\s+\w+\s*:\s*Dialect\b(.*?)(?=^def|^class|\Z)", re.MULTILINE | re.DOTALL)
_RECORD_NAMESPACE = re.compile(rb'cppNamespace\s*=\s*"(?:\w*::)*(\w+)"')
_RECORD_DEPENDENCIES = re.compile(rb"dependentDialects\s*=\s*\[([^\]]*)")
_OF_NO_DIALECT = (b"ModuleOp", b"UnrealizedConversionCastOp")


class CreatedOp(NamedTuple):
    dialect: str
    name: str
    line: int


class DialectNames(NamedTuple):
    created: tuple[CreatedOp, ...]  # the first of each dialect
    expected: frozenset[str]  # the dialects of the ops and attributes that it names without creating them
    loaded: frozenset[str]  # those that it loads, or inserts into a registry
    overrides_dependencies: bool
    passes_registry_on: bool  # its getDependentDialects leaves some of the work to other code


def dialects_in(text: str) -> set[str]:
    """The dialects of the classes in `text`. A class without a namespace stands for each that its name could mean:
    `IREEVectorExtDialect` for `VectorExt` and `Ext`, and `ArithDialect` for `arith`."""
    found = set()
    for namespace, name in _DIALECT.findall(text):
        endings = (name[start:] for start, letter in enumerate(name) if letter.isupper())
        found.update([namespace] if namespace else [*endings, name.lower()])
    return found


def read_dialect_names(data: bytes) -> DialectNames:
    code = blank_comments_and_strings(data)
    created: dict[bytes, CreatedOp] = {}
    expected, backwards = set(_attribute_dialects(code)), code[::-1]
    for end in (ending.end() for ending in _OP_ENDING.finditer(code)):
        op = _OP_BACKWARDS.match(backwards, len(code) - end)
        if not op or (name := op[1][::-1]) in _OF_NO_DIALECT:
            continue
        dialect = (op[2] or b"")[::-1]
        if _CREATES.match(code, end) or _CREATOR_BACKWARDS.match(backwards, op.end()):
            if dialect and dialect not in created:
                created[dialect] = CreatedOp(decode(dialect), decode(name), line_at(code, len(code) - op.end()))
        elif not _RESULT_TYPE.match(code, end):
            expected.add(dialect)
    if b"" in expected:
        expected.update(_NAMESPACE.findall(code))
    overrides = [(found[1], _body(code, found)) for found in _OVERRIDE.finditer(code)]
    return DialectNames(
        tuple(created.values()),
        frozenset(map(decode, filter(None, expected))),
        _loaded(code),
        bool(overrides),
        any(registry and re.search(rb"\b%s\b(?!\s*\.\s*insert<)" % registry, body) for registry, body in overrides),
    )


def read_input_helpers(data: bytes) -> set[tuple[str, str]]:
    """The functions that return several ops of a dialect, or look at one of its attributes, each with the dialect."""
    code = blank_comments_and_strings(data)
    found = {(name, dialect) for dialect, name in _COLLECTOR.findall(code)}
    found |= {(name, dialect) for name, body in _FUNCTION.findall(code) for dialect in _attribute_dialects(body)}
    return {(decode(name), decode(dialect)) for name, dialect in found}


def read_dialect_constructors(data: bytes) -> dict[str, frozenset[str]]:
    """The dialects that each dialect loads when it is made."""
    code = blank_comments_and_strings(data) if b"Dialect::" in data and b"oadDialect" in data else b""
    return {
        decode(namespaces[-1]): _loaded(_body(code, found))
        for found in _CONSTRUCTOR.finditer(code)
        if (namespaces := _NAMESPACE.findall(code, 0, found.start()))
    }


def read_dialect_records(data: bytes) -> dict[str, frozenset[str]]:
    """The `dependentDialects` of each dialect that a TableGen file defines."""
    found = {}
    for record in _RECORD.findall(data) if b"dependentDialects" in data else ():
        if (namespace := _RECORD_NAMESPACE.search(record)) and (listed := _RECORD_DEPENDENCIES.search(record)):
            found[decode(namespace[1])] = frozenset(dialects_in(decode(listed[1])))
    return found


def _attribute_dialects(code: bytes) -> list[bytes]:
    """The qualifiers of the attributes that the code names without making them."""
    backwards = code[::-1]
    names = (_ATTRIBUTE_BACKWARDS.match(backwards, len(code) - end.start()) for end in _ATTRIBUTE_ENDING.finditer(code))
    return [name[1][::-1] for name in names if name]


def _loaded(code: bytes) -> frozenset[str]:
    return frozenset(dialects_in(decode(b" ".join(names for loads in _LOADS for names in loads.findall(code)))))


def _body(code: bytes, head: re.Match[bytes]) -> bytes:
    return code[head.end() : closing_bracket(code, head.end() - 1)]
