"""Applies `#ifdef` to a token stream.

Which macros a build defines is not known, so a record in any undecided branch is kept, with its
condition. Inside a record only one branch can make sense: the first is kept.
"""

from dataclasses import dataclass, field

_RECORD_KEYWORDS = frozenset({"def", "defm", "class", "multiclass", "include", "defvar"})


@dataclass
class Stream:
    tokens: list[str] = field(default_factory=list)
    starts: list[int] = field(default_factory=list)
    conditions: dict[int, tuple[str, ...]] = field(default_factory=dict)  # by the offset of a record's keyword
    unbalanced: list[int] = field(default_factory=list)  # offsets of directives without a partner


@dataclass
class _Branch:
    start: int
    condition: str  # empty when the file decides it
    is_kept: bool
    has_records: bool = False

    def enter_else(self) -> None:
        if not self.condition:
            self.is_kept = not self.is_kept
            return
        self.condition = self.condition[1:] if self.condition.startswith("!") else f"!{self.condition}"
        self.is_kept = self.has_records


def preprocess(tokens: list[str], starts: list[int]) -> Stream:
    stream = Stream()
    defined: set[str] = set()
    branches: list[_Branch] = []
    is_kept = True
    conditions: tuple[str, ...] = ()
    for index, token in enumerate(tokens[:-1]):
        if len(token) < 2 or token[0] != "#":
            if is_kept:
                stream.tokens.append(token)
                stream.starts.append(starts[index])
                if conditions and token in _RECORD_KEYWORDS:
                    stream.conditions[starts[index]] = conditions
                    branches[-1].has_records = True
            continue
        directive, *macro = token.split()
        if directive == "#define":
            defined.update(macro if is_kept else ())
        elif macro:
            is_guard = tokens[index + 1].split() == ["#define", *macro]
            branches.append(_open_branch(directive, macro[0], starts[index], defined, is_guard))
        elif not branches:
            stream.unbalanced.append(starts[index])
        elif directive == "#endif":
            branches.pop()
        else:
            branches[-1].has_records |= _skip_directives(tokens, index) in _RECORD_KEYWORDS
            branches[-1].enter_else()
        # Real files nest two or three deep; looking no further keeps a damaged one linear.
        innermost = branches[-32:]
        is_kept = all(branch.is_kept for branch in innermost)
        conditions = tuple(branch.condition for branch in innermost if branch.condition)
    stream.tokens.append(tokens[-1])
    stream.starts.append(starts[-1])
    stream.unbalanced += [branch.start for branch in branches]
    return stream


def _open_branch(directive: str, macro: str, start: int, defined: set[str], is_guard: bool) -> _Branch:
    wants_defined = directive == "#ifdef"
    if macro in defined:
        return _Branch(start, "", wants_defined)
    if is_guard and not wants_defined:
        return _Branch(start, "", True)
    return _Branch(start, macro if wants_defined else f"!{macro}", True)


def _skip_directives(tokens: list[str], index: int) -> str:
    return next((token for token in tokens[index : index + 8] if not token.startswith("#")), "")
