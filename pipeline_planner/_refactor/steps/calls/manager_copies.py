"""Turns a copy of a pass manager into a reference."""

import re
from collections.abc import Iterator

from pipeline_planner._base.errors import Refusal, RefusalKind
from pipeline_planner._base.locations import encode
from pipeline_planner._edits.edit import Edit
from pipeline_planner._model.cpp.declared import Part
from pipeline_planner._model.cpp.entities import entities
from pipeline_planner._model.cpp.sources import outline
from pipeline_planner._refactor.engine.draft import Draft
from pipeline_planner._syntax.build.comments import line_span
from pipeline_planner._syntax.cpp.text import blank_comments_and_strings

_PARAMETER = re.compile(rb"\bOpPassManager\b\s*+(?=\w*+\s*[,)])")


def make_reference(draft: Draft, path: str, line: int, variable: str) -> None:
    """Adds `&` to the variable or parameter, and to a parameter in every declaration of its function."""
    code, name = blank_comments_and_strings(draft.text(path)), re.escape(encode(variable))
    start, end = line_span(code, line)
    declarators = re.compile(rb"\b(?:auto|OpPassManager)\s++(?=%s\s*+([=({,)])\s*+\*?(\w*+))" % name).finditer(code)
    found = [one for one in declarators if start <= one.end() < end]
    owner = outline(draft.project, path).declaration_at(found[0].end()) if len(found) == 1 else None
    if owner is None or owner.body is None:
        raise Refusal(RefusalKind.UNSUPPORTED, f"The type of `{variable}` is not written as auto or OpPassManager.")
    opener, original = found[0].groups()
    if re.search(rb"\bconst\s[\w:\s]*&\s*%s\b" % original, owner.span.of(code)) and original:
        raise Refusal(RefusalKind.UNSUPPORTED, f"`{variable}` is a copy of a pass manager that is const.")
    places = [(path, found[0].end())]
    if opener in b",)" and found[0].end() < owner.body.start:
        places += _in_other_declarations(draft, Part(path, owner), found[0].end())
    elif opener in b",)" and owner.kind == "class":
        raise Refusal(RefusalKind.UNSUPPORTED, f"`{variable}` is a parameter of a member, which may be overridden.")
    for file in dict.fromkeys(file for file, _ in places):
        draft.edit(file, [Edit(offset, offset, b"&") for other, offset in places if other == file])
    draft.step(f"Make {variable} a reference in {draft.base.profile.short(path)}", "its passes were added to a copy")
    draft.warn(f"The passes that are added to {variable} now run for the first time, and may change the output.")


def _in_other_declarations(draft: Draft, definition: Part, offset: int) -> Iterator[tuple[str, int]]:
    def parameters(part: Part) -> list[int]:
        found = part.declaration
        head = found.name_offset, found.body.start if found.body else found.span.end
        return [one.end() for one in _PARAMETER.finditer(blank_comments_and_strings(draft.text(part.path)), *head)]

    known, function = entities(draft.project), definition.declaration
    entity = known.of(definition)
    parts = [part for part in known.parts(entity) if part != definition] if entity else []
    if any(part.declaration.kind == "class" for part in parts):
        raise Refusal(RefusalKind.UNSUPPORTED, f"{function.name} is a member, which may be overridden.")
    if any(part.declaration.signature != function.signature for part in parts if parameters(part)):
        raise Refusal(RefusalKind.UNSUPPORTED, f"{function.name} is declared with other parameters too.")
    position = parameters(definition).index(offset)
    yield from ((part.path, found[position]) for part in parts if (found := parameters(part)))
