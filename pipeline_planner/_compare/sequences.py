"""What differs between two lists of pipeline steps."""

from collections import defaultdict, deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from difflib import SequenceMatcher
from typing import Literal, NamedTuple

from pipeline_planner._base.locations import Location
from pipeline_planner._pipelines.steps import PipelineStep, PlacedStep, flatten
from pipeline_planner._pipelines.terms import (
    Apply,
    Enumerator,
    Ref,
    Term,
    all_of,
    any_of,
    conjuncts,
    describe,
    negation,
    substitute,
    without,
)

StepChangeKind = Literal["added", "removed", "reordered", "guard", "options", "nest"]
ORDER_KINDS: tuple[StepChangeKind, ...] = ("added", "removed", "reordered")


class StepChange(NamedTuple):
    """A change to one step of a pipeline. `before` and `after` hold the guard or the nest that changed, or the options
    that differ; the guard of a step that came or went; and for a reordered step, the pass that it follows, which is
    empty at the start."""

    kind: StepChangeKind
    step: str
    """A pass's flag, or the C++ text of a slot or of a call that was not understood."""
    is_pass: bool
    location: Location
    through: tuple[str, ...]
    """The helpers that lead to the step, outermost first."""
    before: str = ""
    after: str = ""


class _Signature(NamedTuple):
    name: str
    guard: str
    options: frozenset[str]
    nest: str


class _ComparedStep(NamedTuple):
    signature: _Signature
    step: PipelineStep
    follows: str


def compare_steps(
    before: Sequence[PipelineStep],
    after: Sequence[PipelineStep],
    passes: Mapping[str, str],
    settings: Mapping[Ref, Term],
    is_new: Callable[[str], bool] = lambda _: False,
) -> list[StepChange]:
    """Lists the differences between two sequences of steps. `passes` and `settings` give the new names of what was
    renamed, which is not a change. Nor is a test against an enumerator that `is_new`, which no setting could have."""
    if _are_alike(before, after, passes):
        return []
    old, new = _entries(before, passes, settings), _entries(after, {}, {}, is_new)
    kept, gone, come = _align(old, new)
    changes: list[StepChange] = []
    for was, now in kept:
        # A call in both arms of an `if` is one call that always runs, and no pass comes or goes with the `if`.
        if was.signature.guard != now.signature.guard and (arm := _other_arm(was, now, gone, settings, {})):
            gone.remove(arm)
            changes += dict.fromkeys(c for each in (was, arm) for c in _altered(each, now) if c.kind != "guard")
        elif was.signature.guard != now.signature.guard and (arm := _other_arm(now, was, come, {}, settings)):
            come.remove(arm)
            changes += (c for each in (now, arm) for c in _altered(was, each) if c.kind != "guard")
        else:
            changes += _altered(was, now)

    waiting: dict[str, deque[_ComparedStep]] = defaultdict(deque)
    for entry in gone:
        waiting[entry.signature.name].append(entry)
    for entry in come:
        if waiting[entry.signature.name]:
            earlier = waiting[entry.signature.name].popleft()
            changes += [_change("reordered", entry, earlier.follows, entry.follows), *_altered(earlier, entry)]
        else:
            changes.append(_change("added", entry, after=entry.signature.guard))
    return changes + [_change("removed", e, before=e.signature.guard) for entries in waiting.values() for e in entries]


def common_start(left: Sequence[object], right: Sequence[object]) -> int:
    """How many items both start with."""
    differing = (index for index, (one, other) in enumerate(zip(left, right, strict=False)) if one != other)
    return next(differing, min(len(left), len(right)))


def _are_alike(before: Sequence[PipelineStep], after: Sequence[PipelineStep], passes: Mapping[str, str]) -> bool:
    """A quick test that needs no text: most steps differ at most in their line numbers."""
    return before is after or (
        len(before) == len(after)
        and all(
            (passes.get(a.name, a.name), a.guard, a.ops, a.options) == (b.name, b.guard, b.ops, b.options)
            and _are_alike(a.children, b.children, passes)
            for a, b in zip(before, after, strict=True)
        )
    )


def _without_new_values(guard: Term, is_new: Callable[[str], bool]) -> Term:
    def equals_new(term: Term) -> bool:
        operands = term.operands if isinstance(term, Apply) and term.operator == "==" else ()
        return any(isinstance(each, Enumerator) and is_new(each) for each in operands)

    def always_held(term: Term) -> bool:
        return any(map(equals_new, conjuncts(negation(term))))

    held = list(filter(always_held, conjuncts(guard)))
    return without(guard, all_of(held)) if held else guard


def _entries(
    steps: Sequence[PipelineStep],
    passes: Mapping[str, str],
    settings: Mapping[Ref, Term],
    is_new: Callable[[str], bool] = lambda _: False,
) -> list[_ComparedStep]:
    texts: dict[int, str] = {}  # by identity: the steps under one `if` share their guard, which is slow to hash

    def text(term: Term) -> str:
        if id(term) not in texts:
            texts[id(term)] = describe(_without_new_values(substitute(term, settings) if settings else term, is_new))
        return texts[id(term)]

    entries: list[_ComparedStep] = []
    for placed in flatten(steps):
        if placed.step.runs is not False:
            follows = entries[-1].signature.name if entries else ""
            entries.append(_ComparedStep(_signature(placed, passes, text), placed.step, follows))
    return entries


def _signature(placed: PlacedStep, passes: Mapping[str, str], text: Callable[[Term], str]) -> _Signature:
    step = placed.step
    options = (f"{o.name or o.field}={text(o.value)}" for o in step.options if o.is_changed)
    around = (*(passes.get(flag, flag) for flag in placed.inside), *("|".join(ops) for ops in placed.nests))
    guard = "" if step.guard is True or text(step.guard) == describe(True) else text(step.guard)
    return _Signature(passes.get(step.name, step.name), guard, frozenset(options), " > ".join(around))


def _align(
    old: list[_ComparedStep], new: list[_ComparedStep]
) -> tuple[list[tuple[_ComparedStep, _ComparedStep]], list[_ComparedStep], list[_ComparedStep]]:
    """The steps that kept their place but not their form, those that left it, and those that are new to it.

    Cleanup passes recur, so whole signatures are matched first, and names only in the gaps between those.
    """
    kept: list[tuple[_ComparedStep, _ComparedStep]] = []
    gone: list[_ComparedStep] = []
    come: list[_ComparedStep] = []
    old_passes, new_passes = ([e.signature.name for e in side if e.step.kind == "pass"] for side in (old, new))
    # With the same passes in the same order, a recurring one must not be matched with its like by its old guard.
    blocks = [(False, old, new)] if old_passes == new_passes else _blocks(old, new, len(_Signature._fields))
    for alike, old_gap, new_gap in blocks:
        for same_names, old_block, new_block in () if alike else _blocks(old_gap, new_gap, 1):
            if same_names:
                kept += zip(old_block, new_block, strict=True)
            else:
                gone += old_block
                come += new_block
    return kept, gone, come


def _blocks(
    old: list[_ComparedStep], new: list[_ComparedStep], fields: int
) -> Iterator[tuple[bool, list[_ComparedStep], list[_ComparedStep]]]:
    """Runs of entries that do or do not agree in the first `fields` of their signatures."""
    left, right = ([entry.signature[:fields] for entry in entries] for entries in (old, new))
    # difflib takes the longest match first, which in a repetitive pipeline may be with another repetition.
    start = common_start(left, right)
    end = common_start(left[start:][::-1], right[start:][::-1])
    yield True, old[:start], new[:start]
    matcher = SequenceMatcher(None, left[start : len(left) - end], right[start : len(right) - end], autojunk=False)
    for tag, old_from, old_to, new_from, new_to in matcher.get_opcodes():
        yield tag == "equal", old[start + old_from : start + old_to], new[start + new_from : start + new_to]
    yield True, old[len(old) - end :], new[len(new) - end :]


def _other_arm(
    arm: _ComparedStep,
    whole: _ComparedStep,
    candidates: Sequence[_ComparedStep],
    renamed_in_arms: Mapping[Ref, Term],
    renamed_in_whole: Mapping[Ref, Term],
) -> _ComparedStep | None:
    """Finds a call of the same pass that runs exactly when `whole` does and `arm` does not."""
    guard = substitute(whole.step.guard, renamed_in_whole)
    for other in (each for each in candidates if each.signature.name == arm.signature.name):
        one, two = (substitute(each.step.guard, renamed_in_arms) for each in (arm, other))
        if any_of([one, two]) == guard and all_of([one, two]) is False:
            return other
    return None


def _altered(old: _ComparedStep, new: _ComparedStep) -> Iterator[StepChange]:
    was, now = old.signature, new.signature
    if was.guard != now.guard:
        yield _change("guard", new, was.guard, now.guard)
    if was.options != now.options:
        dropped, given = (" ".join(sorted(a.options - b.options)) for a, b in ((was, now), (now, was)))
        yield _change("options", new, dropped, given)
    if was.nest != now.nest:
        yield _change("nest", new, was.nest, now.nest)


def _change(kind: StepChangeKind, entry: _ComparedStep, before: str = "", after: str = "") -> StepChange:
    step = entry.step
    through = tuple(call.function for call in step.chain)
    return StepChange(kind, step.name, step.kind == "pass", step.location, through, before, after)
