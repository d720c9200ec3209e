"""What a pass's name decides in C++: generated names, macros, its class, and the name of its source file."""

import posixpath
import re
from collections.abc import Iterable, Mapping, Sequence

from pipeline_planner._base.errors import InputError, Refusal, RefusalKind
from pipeline_planner._base.locations import Span, decode, encode
from pipeline_planner._edits.edit import Edit
from pipeline_planner._model.components import Component
from pipeline_planner._model.cpp.sources import files_mentioning, outline
from pipeline_planner._model.file_kinds import CPP_SUFFIXES
from pipeline_planner._model.flags.mentions import own_files
from pipeline_planner._model.passes.convention import code_is_outside_namespace, is_named_for
from pipeline_planner._model.passes.index import Pass, pass_index
from pipeline_planner._model.passes.names import GENERATED_NAMES, macros_of
from pipeline_planner._model.project import Project
from pipeline_planner._profiles.lifecycle import Lifecycle
from pipeline_planner._refactor.engine.draft import Draft
from pipeline_planner._syntax.cpp.text import blank_comments_and_strings

_PROSE_SUFFIXES = (".md", ".mlir", ".td", ".py")


def pass_name(name: str, neighbours: Sequence[Pass]) -> str:
    """The TableGen name that a user asked for. It gets the suffix `Pass`, unless most `neighbours` lack it."""
    if not re.fullmatch(r"[A-Za-z][A-Za-z0-9_]*", name):
        raise InputError(f"{name!r} cannot name a pass: use letters and digits, as in FoldReshapesPass")
    is_unusual = 2 * sum(not other.name.endswith("Pass") for other in neighbours) > len(neighbours)
    return name if name.endswith("Pass") or is_unusual else f"{name}Pass"


def require_free_name(project: Project, component: Component, namespace: str, name: str) -> None:
    """Refuses a pass name that is taken. Components may share a namespace, and then two passes of one name would have
    one factory."""
    for other in pass_index(project).all:
        if other.name == name and (other.component == component or other.namespace == namespace):
            reason = f"{other.component} already has a pass named {name}"
            raise Refusal(RefusalKind.CONFLICT, reason, [str(other.definition)])


def warn_of_old_name(draft: Draft, pass_: Pass, name: str, destination: Component) -> None:
    """A pass that is named after the component that it leaves would mislead in another."""
    if is_named_for(pass_.component, pass_):
        return
    left = [word for word in pass_.component.name.split("/") if word not in destination.name.split("/")]
    if word := next((w for w in left if re.match(rf"{re.escape(w)}[A-Z]", name) and w != "Transforms"), None):
        draft.warn(
            f"{name} is named after {word}, which it leaves; --rename {name}={name.removeprefix(word)} changes that"
        )


def source_name(pass_: Pass, name: str) -> str:
    """The base name of the pass's source file once the pass is called `name`."""
    old = posixpath.basename(pass_.source or "")
    stem, suffix = posixpath.splitext(old)
    return old if name == pass_.name else (name if stem.endswith("Pass") else name.removesuffix("Pass")) + suffix


def rename_generated(draft: Draft, pass_: Pass, namespace: str, name: str) -> None:
    """Tells `reconcile` the new qualified names of what TableGen generates for a moved or renamed pass."""
    if (namespace, name) != (pass_.namespace, pass_.name):
        for pattern in GENERATED_NAMES:
            old, new = f"{pass_.namespace}::{pattern.format(pass_.name)}", f"{namespace}::{pattern.format(name)}"
            draft.rename_symbol(old.removeprefix("::"), new.removeprefix("::"))


def rename_in_cpp(draft: Draft, pass_: Pass, namespace: str, name: str, paths: Iterable[str]) -> None:
    """Renames what `reconcile` does not: macros, the class, hand-written factories, and the name in comments and docs.

    `paths` are the files that now hold the pass's code and the declarations of its factories.
    """
    if name == pass_.name:
        return
    words = dict(zip(macros_of(pass_.name), macros_of(name), strict=True))
    words[f"{pass_.name}Base"] = f"{name}Base"
    if class_name := _class_name(pass_, name):
        words[pass_.class_name] = class_name
        scopes = ("", "") if code_is_outside_namespace(draft.base, pass_) else (pass_.namespace, namespace)
        draft.rename_symbol(f"{scopes[0]}::{pass_.class_name}".lstrip(":"), f"{scopes[1]}::{class_name}".lstrip(":"))
    factories = {f"create{pass_.name}": f"create{name}"}
    if pass_.constructor:
        factories[f"create{pass_.name}Pass"] = f"create{name.removesuffix('Pass')}Pass"
    for old, new in factories.items():
        draft.rename_symbol(f"{pass_.namespace}::{old}".lstrip(":"), f"{namespace}::{new}".lstrip(":"))
    for path in dict.fromkeys(paths):
        declared = (found for found in outline(draft.project, path).declarations if found.name in factories)
        edits = [
            draft.renaming(path, Span(d.name_offset, d.name_offset + len(d.name)), factories[d.name]) for d in declared
        ]
        found = _replacements(blank_comments_and_strings(draft.text(path)), words)
        draft.edit(path, [*edits, *(draft.renaming(path, Span(e.start, e.end), decode(e.text)) for e in found)])
    if _is_unique(draft.base, pass_):
        _rename_in_prose(draft, pass_, name)
    draft.step(f"Rename {pass_.name} to {name} in C++", "its macros, class and factories are named after the record")


def _class_name(pass_: Pass, name: str) -> str:
    """Returns the name of a pass's class after a rename; empty for a class that is not named after its record."""
    if pass_.class_name == f"{pass_.name}Pass":
        return f"{name.removesuffix('Pass')}Pass"
    if pass_.class_name == pass_.name:
        return name
    return name.removesuffix("Pass") if pass_.class_name == pass_.name.removesuffix("Pass") else ""


def _is_unique(project: Project, pass_: Pass) -> bool:
    """Whether the name can mean nothing else, in the tree or upstream, so that text which holds it means this pass."""
    if not pass_.name.endswith("Pass") or sum(other.name == pass_.name for other in pass_index(project).all) > 1:
        return False
    own = {*pass_.namespace.split("::")[1:]}
    qualified = re.compile(rb"(\w+)::create%s\b" % encode(pass_.name))
    users = files_mentioning(project, f"create{pass_.name}")
    return all(decode(found[1]) in own for path in users for found in qualified.finditer(project.read(path)))


def _rename_in_prose(draft: Draft, pass_: Pass, name: str) -> None:
    words = {pattern.format(pass_.name): pattern.format(name) for pattern in ("{}", "create{}", "{}Options")}
    project, is_history = draft.project, draft.base.profile.table(Lifecycle).is_history
    prose = (path for path in own_files(project) if path.endswith(_PROSE_SUFFIXES) and not is_history(path))
    for path in [*files_mentioning(project, *words), *(p for p in prose if encode(pass_.name) in project.read(p))]:
        data = draft.text(path)
        edits = _replacements(data, words)
        if path.endswith(CPP_SUFFIXES):
            code = blank_comments_and_strings(data)
            edits = [
                e for e in edits if code[e.start] != data[e.start] and not data.startswith((b".h", b".cpp"), e.end)
            ]
        draft.edit(path, edits)


def _replacements(data: bytes, words: Mapping[str, str]) -> list[Edit]:
    pattern = re.compile(rb"\b(?:%s)\b" % b"|".join(map(encode, words)))
    return [Edit(*found.span(), encode(words[decode(found[0])])) for found in pattern.finditer(data)]
