"""Edits of the commands around a target's call: variables, conditions, and commands that extend the target."""

import re
from collections.abc import Callable, Collection, Iterator, Sequence

from pipeline_planner._base.locations import Span, encode, indentation, line_end, line_start, starts_line, whole_lines
from pipeline_planner._edits.edit import Edit, insertion
from pipeline_planner._syntax.build.comments import comment_start, own_comment_start
from pipeline_planner._syntax.build.conditions import Branch, Condition
from pipeline_planner._syntax.cmake.lexer import CMakeArgument, CMakeCommand

SCOPES = ("PUBLIC", "PRIVATE", "INTERFACE")
_HERE = re.compile(r"\$\{CMAKE_CURRENT_(?:SOURCE|LIST)_DIR\}/|\./")


def local_name(text: str) -> str:
    """A file's name without the prefix that says "in this directory"."""
    return text[found.end() :] if (found := _HERE.match(text)) else text


def listed_by(command: CMakeCommand) -> list[CMakeArgument]:
    """The entries of a command that fills a variable or extends a target."""
    if command.name == "list":
        return list(command.arguments[3 if command.arguments and command.arguments[0].text == "INSERT" else 2 :])
    if command.name == "set" or command.name.endswith(("target_sources", "target_link_libraries")):
        return [argument for argument in command.arguments[1:] if argument.text not in SCOPES]
    return []


def remove_from_commands(
    data: bytes, commands: Sequence[CMakeCommand], text: str, chosen: Callable[[CMakeCommand], bool]
) -> Iterator[Edit]:
    """Takes a word out of the chosen commands. A command that only added or removed that word is deleted."""
    for index, command in enumerate(commands):
        entries = listed_by(command) if chosen(command) else []
        gone = [entry for entry in entries if local_name(entry.text) == local_name(text)]
        if gone and gone == entries and command.name != "set":
            yield command_removal(data, commands, index)
        else:
            yield from (argument_removal(data, entry) for entry in gone)


def command_removal(data: bytes, commands: Sequence[CMakeCommand], index: int) -> Edit:
    """Deletes a command with its comment, and with the `else()` or the whole `if` that would be empty without it."""
    around = [command.name for command in commands[max(index - 1, 0) : index + 2]][::2]
    first = commands[index - (around in (["else", "endif"], ["if", "endif"]))]
    last = commands[index + (around == ["if", "endif"])]
    lines = whole_lines(data, Span(first.start, last.end))
    start, following = comment_start(data, lines.start) or lines.start, line_end(data, lines.end)
    is_apart = not data[line_start(data, max(start - 1, 0)) : start].strip() and not data[lines.end : following].strip()
    return Edit(start, following if is_apart else lines.end)


def argument_removal(data: bytes, argument: CMakeArgument) -> Edit:
    if starts_line(data, argument.start) and ends_line(data, argument):
        lines = whole_lines(data, Span(argument.start, argument.end))
        return Edit(own_comment_start(data, lines), lines.end)
    if starts_line(data, argument.start) and data[argument.end : argument.end + 1] == b" ":
        return Edit(argument.start, argument.end + 1)
    before = data[: argument.start]
    commented = b"#" in before.rstrip().rpartition(b"\n")[2]
    return Edit(argument.start if commented else len(before.rstrip()), argument.end)


def ends_line(data: bytes, argument: CMakeArgument) -> bool:
    return not data[argument.end : line_end(data, argument.end)].split(b"#")[0].strip()


def rename_in_commands(data: bytes, commands: Sequence[CMakeCommand], old: str, new: str) -> list[Edit]:
    found = (argument for command in commands for argument in command.arguments if local_name(argument.text) == old)
    starts = (data.rfind(encode(old), argument.start, argument.end) for argument in found)
    return [Edit(start, start + len(encode(old)), encode(new)) for start in starts if start >= 0]


def append_under(
    data: bytes, before: CMakeCommand, variable: str, word: bytes, conditions: Collection[Condition]
) -> Edit:
    """Writes, above a command, the `if`s that add a word to a variable. The first use of the variable empties it."""
    name = encode(variable)
    lines = [] if b"set(%s)" % name in data else [b"set(%s)" % name]
    for condition in conditions:
        lines += [b"  " * depth + b"if(%s)" % encode(_expression(branch)) for depth, branch in enumerate(condition)]
        lines.append(b"  " * len(condition) + b"list(APPEND %s %s)" % (name, word))
        lines += [b"  " * depth + b"endif()" for depth in reversed(range(len(condition)))]
    indent = indentation(data, before.start)
    start = comment_start(data, line_start(data, before.start))
    return insertion(start, b"".join(indent + line + b"\n" for line in lines) + b"\n")


def _expression(branch: Branch) -> str:
    def operand(test: str) -> str:
        return f"({test})" if " " in test else test

    earlier = branch.tests[: branch.tests.index(branch.taken) if branch.taken in branch.tests else -1]
    if not earlier:
        return branch.taken
    return " AND ".join([*(f"NOT {operand(test)}" for test in earlier), *filter(None, [operand(branch.taken)])])
