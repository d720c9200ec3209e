"""The deps that are wanted although no include asks for them."""

import re
from collections.abc import Iterable

from pipeline_planner._base.locations import encode
from pipeline_planner._model.build.labels import short_name
from pipeline_planner._model.build.packages import Dep, Target
from pipeline_planner._model.build.targets import build_graph
from pipeline_planner._model.cpp.includes import include_graph
from pipeline_planner._model.project import Project
from pipeline_planner._syntax.build.comments import is_marked_keep, line_span
from pipeline_planner._syntax.cpp.text import blank_comments_and_strings

_OPENS_LIST = re.compile(rb"\s*(?:\w+ =|DEPS\b)")


def why_kept(project: Project, target: Target, dep: Dep) -> str:
    """Gives the reason to keep a dep that no include needs; empty if there is none."""
    if is_marked(project, target, dep):
        return "it is marked `# keep`"
    graph = build_graph(project)
    if not (library := graph.targets.get(dep.label)):
        return ""
    if library.alwayslink:
        return "it is alwayslink, so linking it may be what it is there for"
    others = graph.reached(other.label for other in target.deps if other.label != dep.label)
    for only in filter(None, map(graph.targets.get, sorted(graph.reached([dep.label]) - others))):
        if only.alwayslink:
            return f"nothing else links {short_name(project, only.label)}, which is alwayslink"
        for macro in (option.macro for option in only.options if option.inherited and option.macro):
            if files_naming(project, target.files, macro):
                return f"nothing else defines {macro}"
    return ""


def files_naming(project: Project, paths: Iterable[str], macro: str) -> list[str]:
    """Finds the files, and the tree's headers that they reach, whose code has this word."""
    reached = frozenset().union(*map(include_graph(project).reached, paths))
    texts = {path: project.read(path) for path in sorted(reached) if path in project}
    return [path for path, data in texts.items() if encode(macro) in data and names_macro(data, macro)]


def names_macro(code: bytes, macro: str) -> bool:
    return re.search(rb"\b%s\b" % re.escape(encode(macro)), blank_comments_and_strings(code)) is not None


def is_marked(project: Project, target: Target, dep: Dep) -> bool:
    """Whether `# keep` is on the dep, on the line that opens its list, or on the rule."""
    data = project.read(target.build_file)
    if b"keep" not in data:
        return False
    opening = (n for n in range(dep.line, target.line, -1) if _OPENS_LIST.match(line_span(data, n).of(data)))
    return any(is_marked_keep(data, line) for line in (dep.line, next(opening, dep.line), target.line))
