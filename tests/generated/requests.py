"""Draws refactorings that a user could ask for. It knows the tree from its generator, and never asks the planner."""

import re
from dataclasses import dataclass, field
from functools import partial
from itertools import groupby
from operator import itemgetter

from tests.generated.faults import planted_faults
from tests.generated.layout import DRIVER, STAGES, File
from tests.generated.passes import CAPTURING_NAME, hyphenated


@dataclass
class Request:
    kind: str
    command: str
    constructs: list
    """Those that the request is about."""
    new_flags: dict = field(default_factory=dict)
    removed_flag: str = ""
    own_options: tuple = ()
    """The flags of the options that may go with a removed pass."""
    planted: dict = field(default_factory=dict)
    """The files that are replaced first, to give `check --fix` something to mend."""


def draw_requests(tree, files, draw, count):
    """Different requests, as far as the tree has them."""
    kinds = {
        _to_existing_header: 34,
        _to_new_header: 20,
        _to_its_user: 10,
        _move_pass: 12,
        _rename_pass: 4,
        _remove_pass: 7,
        _drop_needless_include: 5,
        _drop_needed_include: 3,
        partial(_fix, files): 5,
    }
    choices = {kind: list(kind(tree, draw)) for kind in kinds}
    requests = []
    while len(requests) < count:
        able = [kind for kind in kinds if choices[kind]]
        left = choices[draw.choices(able, [kinds[kind] for kind in able])[0]]
        requests.append(left.pop(draw.randrange(len(left))))
    return requests


def _movables(tree):
    return [(site, movable) for site in tree.sites for movable in site.movables]


def _move(kind, site, movable, destination):
    command = f"move-symbol {' '.join(movable.names)} --from {movable.file.path} --to {destination}"
    return Request(f"move-symbol to {kind}", command, [site.name])


def _can_hold(header, site, movable):
    """Whether the layers allow the names in this header, and no headers would come to include each other."""
    needs, users = {*site.needs, *movable.needs} - {header}, {*site.users, *movable.users} - {header}
    below = header.reached().union(*(need.reached() for need in needs))
    return (
        all(need.component <= header.component and header not in need.reached() for need in needs)
        and all(user.component >= header.component for user in users)
        and not below & users
    )


def _to_existing_header(tree, draw):
    headers = [file for file in tree.files.values() if file.name in ("Utils.h", "Helpers.h", "Passes.h")]
    for site, movable in _movables(tree):
        able = [header for header in headers if header is not movable.file and _can_hold(header, site, movable)]
        weights = [100 if header.path == movable.trap else 1 if header.name == "Passes.h" else 6 for header in able]
        if able:
            yield _move("an existing header", site, movable, draw.choices(able, weights)[0].path)


def _to_new_header(tree, draw):
    components = sorted({file.component for file in tree.files.values()} - {DRIVER})
    for site, movable in _movables(tree):
        headers = [File(component, "Shape.h", draw) for component in components]
        if able := [header.path for header in headers if _can_hold(header, site, movable)]:
            path = movable.trap if movable.trap in able else draw.choice(able)
            yield _move("a new header", site, movable, f"{path} --create")


def _to_its_user(tree, draw):
    for site, movable in _movables(tree):
        user, *others = {*site.users, *movable.users}
        if not others and not user.is_header and movable.file.is_header:
            yield _move("its one user", site, movable, user.path)


def _move_pass(tree, draw):
    for found in tree.passes:
        # What only this file uses can go along. The call stays, so the pass cannot go above its caller.
        sites = [site for site in tree.sites if found.file in site.users]
        shared = [site.component for site in sites if set(site.users) != {found.file}]
        needs = [*shared, *(header.component for site in sites for header in site.needs)]
        needs += [site.component for site in sites if site.component != found.component]
        for stage in STAGES:
            if stage != found.component and max(needs, default=stage) <= stage <= found.scheduler:
                flags = {found.flag: stage.prefix + hyphenated(found.stem)}
                command = f"move-pass {found.name} --to {stage.directory}"
                yield Request("move-pass", command, sorted(found.file.constructs), flags)


def _rename_pass(tree, draw):
    for found in tree.passes:
        name = draw.choice([CAPTURING_NAME, "SimplifyPass", "CleanUpPass"])
        # Upstream has `cse`, so the right answer to that is a refusal.
        flag = draw.choices([found.component.prefix + hyphenated(name.removesuffix("Pass")), "cse"], [9, 1])[0]
        yield Request("rename-pass", f"rename-pass {found.name} {name} --flag {flag}", [], {found.flag: flag})


def _remove_pass(tree, draw):
    for found in tree.passes:
        options = (
            found.guard_flag,
            *re.findall(r'cl::opt<\w+> \w+\("(.*?)"', "".join(text for _, text in found.file.pieces)),
        )
        yield Request(
            "remove-pass", f"remove-pass {found.name}", sorted(found.file.constructs), {}, found.flag, options
        )


def _drop(kind, header, file, constructs):
    return Request(kind, f"drop-include {header.path} --from {file.path}", constructs)


def _drop_needless_include(tree, draw):
    for file in tree.files.values():
        for header in file.tree_includes:
            if header not in file.needs:
                yield _drop("drop-include", header, file, sorted(header.constructs))


def _drop_needed_include(tree, draw):
    """The right answer is a refusal, unless another include brings the header along."""
    for site in tree.sites:
        for user in dict.fromkeys(site.users):
            for header in site.suppliers:
                if header in user.includes:
                    yield _drop("drop-include of a needed header", header, user, [site.name])


def _fix(files, tree, draw):
    """One fault of each kind, since a tree has room for many more of some kinds than of others."""
    for name, faults in groupby(planted_faults(tree, files), key=itemgetter(0)):
        _, command, planted = draw.choice(list(faults))
        yield Request("check --fix", command, [name], planted=planted)
