"""The names of pipelines."""

import posixpath
from collections import Counter
from collections.abc import Callable

from pipeline_planner._pipelines.steps import Pipeline


def names_of(pipeline: Pipeline) -> list[str]:
    """All that a user may call it, ambiguous or not."""
    return [pipeline.name] if pipeline.kind == "registered" else [pipeline.name, *_suffixes(pipeline.builder)]


def with_unique_names(pipelines: list[Pipeline], short: Callable[[str], str]) -> list[Pipeline]:
    """Gives each pipeline a name of its own. A function is qualified as far as needed, else by its directory, and an
    overload is numbered."""
    functions = {(p.builder, p.location.path) for p in pipelines if p.kind != "registered"}
    users = Counter(suffix for builder, _ in functions for suffix in _suffixes(builder))
    taken: Counter[str] = Counter()
    named = []
    for pipeline in pipelines:
        name = pipeline.name
        if pipeline.kind != "registered":
            unique = (suffix for suffix in _suffixes(pipeline.builder)[name.count("::") :] if users[suffix] == 1)
            name = next(unique, f"{short(posixpath.dirname(pipeline.location.path))}:{name}")
        taken[name] += 1
        named.append(pipeline._replace(name=name if taken[name] == 1 else f"{name}#{taken[name]}"))
    return named


def _suffixes(qualified: str) -> list[str]:
    """Lists a name's suffixes: `c`, `b::c` and `a::b::c`."""
    words = qualified.split("::")
    return ["::".join(words[start:]) for start in range(len(words) - 1, -1, -1)]
