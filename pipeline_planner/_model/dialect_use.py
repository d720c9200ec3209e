"""Whether a pass works on the dialect that it lives in."""

import posixpath
import re

from pipeline_planner._base.locations import encode
from pipeline_planner._model.entities import entities
from pipeline_planner._model.layers import is_within
from pipeline_planner._model.passes import Pass
from pipeline_planner._model.project import Project
from pipeline_planner._model.symbols import symbols
from pipeline_planner._syntax.cpp.text import blank_comments_and_strings


def works_on_dialect(project: Project, pass_: Pass, dialect: str) -> bool:
    """Whether the pass names an op, type, attribute, interface or trait of the dialect in the directory `dialect`,
    itself or through helpers. Using the dialect's other components counts too."""
    if pass_.source is None or _names_it_outright(project, pass_.source, pass_.anchor, posixpath.basename(dialect)):
        return True
    known = entities(project)
    todo = list(symbols(project).bindings(pass_.source))
    followed: set[str] = set()
    while todo:
        for symbol in todo.pop().symbols:
            if not is_within(symbol.location.path, dialect) or symbol.qualified in followed:
                continue
            followed.add(symbol.qualified)
            if posixpath.dirname(symbol.location.path) != pass_.component.directory:
                # Naming the dialect itself only loads it.
                if symbol.kind != "dialect":
                    return True
            elif symbol.path != pass_.source and (helper := known.of_symbol(symbol)):
                todo += (use for part in known.parts(helper) for use in known.uses_in(part))
    return False


def _names_it_outright(project: Project, source: str, anchor: str, namespace: str) -> bool:
    """Settles most passes without a parse."""
    pattern = re.compile(rb"%s::\w+(?:Op|Attr|Type|Interface)\b" % re.escape(encode(namespace)))
    data = project.read(source)
    lines = (data[data.rfind(b"\n", 0, found.start()) + 1 : found.end()] for found in pattern.finditer(data))
    return bool(pattern.search(encode(anchor))) or any(pattern.search(blank_comments_and_strings(ln)) for ln in lines)
