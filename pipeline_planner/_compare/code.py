"""Whether, and where, a C++ file's code changed. Comments, layout and includes are not code."""

import re
from collections import defaultdict

from pipeline_planner._model.cpp.sources import outline
from pipeline_planner._model.project import Project
from pipeline_planner._syntax.cpp.text import blank_comments_and_strings

_INCLUDE_OR_TOKEN = re.compile(rb'(#[ \t]*include[^\n]*)|"[^"]*"|\w+|\S')

Name = tuple[str, ...]
"""A declaration's name, after its class's if it is defined outside that."""


def tokens(data: bytes) -> list[bytes]:
    found = _INCLUDE_OR_TOKEN.finditer(blank_comments_and_strings(data))
    return [data[token.start() : token.end()] for token in found if not token[1]]


def edited_declarations(before: Project, old_path: str, after: Project, new_path: str) -> list[Name]:
    """The namespace-level declarations that were added, removed or edited."""
    old, new = _declarations(before, old_path), _declarations(after, new_path)
    return [name for name in new | old if old.get(name) != new.get(name)]


def with_users(project: Project, path: str, names: list[Name]) -> list[Name]:
    """Returns `names` and the declarations of the same file that use one of them, directly or not."""
    users = defaultdict(list)
    for user, words in _declarations(project, path).items():
        for word in set(words):
            users[word.decode("latin-1")].append(user)
    reached = dict.fromkeys(names)
    pending = list(names)
    while pending:
        fresh = [user for user in users.pop(pending.pop()[-1], ()) if user not in reached]
        reached.update(dict.fromkeys(fresh))
        pending += fresh
    return list(reached)


def _declarations(project: Project, path: str) -> dict[Name, list[bytes]]:
    """The tokens of each definition; overloads share an entry."""
    if path not in project:
        return {}
    data = project.read(path)
    found: dict[Name, list[bytes]] = defaultdict(list)
    for declaration in outline(project, path).declarations:
        if declaration.name and declaration.defines:
            found[*declaration.qualifier[-1:], declaration.name] += tokens(declaration.span.of(data))
    return dict(found)
