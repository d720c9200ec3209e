"""Passes that were added, removed, renamed, moved or given other options."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from pipeline_planner._compare.pairing import MatchKey, pair_up, same
from pipeline_planner._model.passes.index import Pass, PassIndex, pass_index
from pipeline_planner._model.passes.records import PassRecord
from pipeline_planner._model.project import Project


class PassPair(NamedTuple):
    """One pass in both revisions."""

    before: Pass
    after: Pass

    @property
    def is_moved(self) -> bool:
        """Whether it has another flag, name or component."""
        old, new = ((found.flag, _stem(found), found.component) for found in self)
        return old != new

    def redefinitions(self) -> Iterator["Redefinition"]:
        return redefinitions(self.after.label, *self)


class Redefinition(NamedTuple):
    """A change to the op that a pass runs on, or to an option's default. None where there is no such option."""

    flag: str
    trait: str
    """What changed: `anchor`, or `option NAME`."""
    before: str | None
    after: str | None


@dataclass(frozen=True)
class PassChanges:
    added: tuple[Pass, ...]
    removed: tuple[Pass, ...]
    kept: tuple[PassPair, ...]

    @property
    def moved(self) -> tuple[PassPair, ...]:
        return tuple(pair for pair in self.kept if pair.is_moved)

    @property
    def renamed_flags(self) -> dict[str, str]:
        return {old.flag: new.flag for old, new in self.kept if old.flag and new.flag and old.flag != new.flag}

    @property
    def redefined(self) -> tuple[Redefinition, ...]:
        return tuple(change for pair in self.kept if pair.before != pair.after for change in pair.redefinitions())


def compare_passes(before: Project, after: Project, moves: Mapping[str, str]) -> PassChanges:
    old, new = pass_index(before), pass_index(after)

    def moved_source(found: Pass) -> str | None:
        return moves.get(found.source or "", found.source)

    # Surest first. A file that holds several passes says nothing of which is which.
    match_keys: list[MatchKey[Pass]] = [
        same(lambda found: found.flag),
        same(lambda found: (found.definition.path, found.name)),
        (lambda found: (moved_source(found), _stem(found)), lambda found: (found.source, _stem(found))),
        (
            lambda found: _is_alone(old, found) and moved_source(found),
            lambda found: _is_alone(new, found) and found.source,
        ),
        same(_stem),
        (lambda found: _flag_stem(old, found), lambda found: _flag_stem(new, found)),
        same(lambda found: found.summary),
    ]
    pairs, removed, added = pair_up(old.all, new.all, match_keys)
    kept = sorted((PassPair(*pair) for pair in pairs), key=lambda pair: pair.after.label)
    return PassChanges(tuple(added), tuple(removed), tuple(kept))


def _stem(found: Pass) -> str:
    return found.name.removesuffix("Pass")


def _flag_stem(index: PassIndex, found: Pass) -> str:
    return found.flag.removeprefix(index.prefix(found.component))


def _is_alone(index: PassIndex, found: Pass) -> bool:
    return found.source is not None and len(index.in_source(found.source)) == 1


def redefinitions(flag: str, before: Pass | PassRecord, after: Pass | PassRecord) -> Iterator[Redefinition]:
    old, new = _traits(before), _traits(after)
    for trait in old | new:
        if _unqualified(old.get(trait)) != _unqualified(new.get(trait)):
            yield Redefinition(flag, trait, old.get(trait), new.get(trait))


def _traits(found: Pass | PassRecord) -> dict[str, str]:
    return {"anchor": found.anchor, **{f"option {option.argument}": option.default for option in found.options}}


def _unqualified(text: str | None) -> str | None:
    """Strips the qualifiers from the names in `text`. A move changes how names are spelled, and not what they mean."""
    return text and re.sub(r"\w*::|\s", "", text)
