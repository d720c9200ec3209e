"""Edits of the lists in a CMakeLists.txt, in the layout that each list has."""

import re
from collections.abc import Callable, Collection, Iterator, Sequence

from pipeline_planner._base.locations import Span, encode, indentation, line_end, line_start, starts_line, whole_lines
from pipeline_planner._edits.edit import Edit, insertion, paragraph_at_end
from pipeline_planner._syntax.build.comments import NO_COMMENTS, Comments
from pipeline_planner._syntax.cmake.lexer import CMakeArgument, CMakeCommand, lex
from pipeline_planner._syntax.cmake.reader import read_cmake_file, starts_section
from pipeline_planner._syntax.cmake.statement_edits import (
    argument_removal,
    ends_line,
    listed_by,
    local_name,
    remove_from_commands,
)

_NEEDS_QUOTES = re.compile(r'[\s()#"\\]')


class TargetDeclaration:
    """The call that declares one target."""

    def __init__(self, data: bytes, commands: Sequence[CMakeCommand], command: CMakeCommand) -> None:
        self._data = data
        self._commands = commands
        self.command = command
        self._keywords: dict[str, CMakeArgument] = {}
        self._sections: dict[str, list[CMakeArgument]] = {"": []}
        current = ""
        for argument in command.arguments:
            if starts_section(argument.text, current, empty=not self._sections[current]):
                current = argument.text
                self._keywords.setdefault(current, argument)
                self._sections.setdefault(current, [])
            else:
                self._sections[current].append(argument)

    @property
    def name(self) -> str:
        return next((argument.text for argument in self._sections.get("NAME") or self.command.arguments), "")

    @property
    def text(self) -> bytes:
        return self._data[self.command.start : self.command.end].replace(b"\r\n", b"\n")

    @property
    def outermost(self) -> CMakeCommand:
        """The outermost `if` around the call, or else the call."""
        opened: list[CMakeCommand] = []
        for command in self._commands[: self._commands.index(self.command)]:
            opened = [*opened, command] if command.name == "if" else opened[:-1] if command.name == "endif" else opened
        return (opened or [self.command])[0]

    def stands_in_for(self, other: "TargetDeclaration") -> bool:
        """Whether it declares the same target for a build without some option: with none of the same sources."""
        own, others = ({*call.values("SRCS"), *call.values("")} for call in (self, other))
        return self.command != other.command and own.isdisjoint(others)

    def has(self, keyword: str) -> bool:
        return keyword in self._sections

    def values(self, keyword: str) -> list[str]:
        return [argument.text for argument in self._entries(keyword)]

    def add(
        self, keyword: str, text: str, *, quoted: bool, order: Sequence[str], comments: Comments = NO_COMMENTS
    ) -> list[Edit]:
        """Adds an entry after the greatest entry that sorts before it. `order` places a keyword that the call does not
        have yet."""
        entries = [entry for entry in self._entries(keyword) if "${" not in entry.text]
        is_variable = text.startswith("${")
        quoted = not is_variable and (entries[0].quoted if entries else quoted)
        word = encode(f'"{text}"' if quoted or _NEEDS_QUOTES.search(text) else text)
        if not self.has(keyword):
            return [self._add_section(keyword, word, order) if self.has("NAME") else self._add_paragraph(keyword, word)]
        earlier = [entry for entry in entries if entry.text <= text or is_variable]
        if earlier:
            anchor = max(earlier, key=lambda entry: entry.text)
            return [self._after(anchor, word, indentation(self._data, anchor.start), comments)]
        opener = self._keywords.get(keyword) or self.command.arguments[0]
        following = self._entries(keyword)
        indent = (
            indentation(self._data, following[0].start) if following else indentation(self._data, opener.start) + b"  "
        )
        edit = self._after(opener, word, indent, comments)
        if not following and not self._data[edit.end : line_end(self._data, edit.end)].strip():
            return [edit._replace(end=line_end(self._data, edit.end))]
        return [edit]

    def add_beside(self, others: Collection[str], text: str) -> list[Edit]:
        """Adds a word to the command of the file that lists most of `others`, such as a `set` of libraries. Nothing if
        no command lists any."""
        listed = max(([a for a in command.arguments if a.text in others] for command in self._commands), key=len)
        if not listed:
            return []
        anchor = max(
            (entry for entry in listed if entry.text <= text), key=lambda entry: entry.text, default=listed[-1]
        )
        return [self._after(anchor, encode(text), indentation(self._data, anchor.start), NO_COMMENTS)]

    def remove(self, keyword: str, text: str, *, keep_keyword: bool = False) -> list[Edit]:
        """Removes an entry from the call and from the commands that add to it. A list that is left empty loses its
        keyword."""
        entries = self._entries(keyword)
        gone = [entry for entry in entries if local_name(entry.text) == local_name(text)]
        edits = [*self._remove_elsewhere(entries, text), *(self._removal(entry) for entry in gone)]
        if not gone or len(gone) < len(entries) or keyword in ("", "PUBLIC", "PRIVATE"):
            return edits
        if keep_keyword:
            return [*edits, insertion(edits[-1].end, b"\n")]
        return [*edits, self._removal(self._keywords[keyword])]

    def keywords_of(self, text: str) -> list[str]:
        """The lists that hold a word, themselves or through a variable."""
        return [
            keyword
            for keyword in self._sections
            if local_name(text) in map(local_name, self.values(keyword))
            or any(self._remove_elsewhere(self._entries(keyword), text))
        ]

    def emptied(self, name: str, *, with_deps_keyword: bool) -> bytes:
        """A call of the same command for another target, with nothing in it yet."""
        command = encode(self.command.name)
        if not self.has("NAME"):
            return b"%s(%s\n)" % (command, encode(name))
        rest = b"  DEPS\n\n" * with_deps_keyword + b"  PUBLIC\n" * self.has("PUBLIC")
        return b"%s(\n  NAME\n    %s\n%s)" % (command, encode(name), rest)

    def generators(self) -> list[str]:
        """The TableGen targets that a call in LLVM's manner depends on."""
        return [text for text in self.values("DEPENDS") if text.endswith("IncGen")]

    def removal(self) -> list[Edit]:
        start, end = whole_lines(self._data, Span(self.command.start, self.command.end))
        following = line_end(self._data, end)
        return [Edit(start, end if self._data[end:following].strip() else following)]

    def _entries(self, keyword: str) -> list[CMakeArgument]:
        """Returns the entries of a list. Positional arguments start with the target's name, which is no entry."""
        return self._sections.get(keyword, [])[0 if keyword else 1 :]

    def _after(self, anchor: CMakeArgument, word: bytes, indent: bytes, comments: Comments) -> Edit:
        if self._ends_line(anchor):
            return insertion(line_end(self._data, anchor.end), comments.around(indent, word))
        return insertion(anchor.end, b"\n" + indent + word if starts_line(self._data, anchor.start) else b" " + word)

    def _add_section(self, keyword: str, word: bytes, order: Sequence[str]) -> Edit:
        preceding = [key for key in order[: order.index(keyword)] if self.has(key)] if keyword in order else []
        if not preceding:
            anchor, indent = self.command.arguments[-1], b"  "
        else:
            opener = max((self._keywords[key] for key in preceding), key=lambda argument: argument.start)
            anchor, indent = (self._sections[opener.text] or [opener])[-1], indentation(self._data, opener.start)
        if not self._ends_line(anchor):
            return insertion(anchor.end, b" %s %s" % (encode(keyword), word))
        return insertion(line_end(self._data, anchor.end), b"%s%s\n%s  %s\n" % (indent, encode(keyword), indent, word))

    def _add_paragraph(self, keyword: str, word: bytes) -> Edit:
        """Adds a list to a call in LLVM's manner, where what it depends on comes before what it links."""
        text = b"  %s\n  %s\n" % (b"LINK_LIBS PUBLIC" if keyword == "LINK_LIBS" else encode(keyword), word)
        if (later := self._keywords.get("LINK_LIBS")) and starts_line(self._data, later.start):
            return insertion(line_start(self._data, later.start), text + b"\n")
        if self._ends_line(last := self.command.arguments[-1]):
            return insertion(line_end(self._data, last.end), b"\n" + text)
        return insertion(last.end, b" " + b" ".join(text.split()))

    def _remove_elsewhere(self, entries: Sequence[CMakeArgument], text: str) -> Iterator[Edit]:
        """Removes an entry from the commands that extend the target, and from the variables that they and these entries
        lead to."""
        used, chosen = {entry.text for entry in entries}, set()
        for command in reversed(self._commands):
            words = [argument.text for argument in command.arguments[command.name == "list" :][:1]]
            if (words == [self.name] and "target_" in command.name) or f"${{{''.join(words)}}}" in used:
                chosen.add(command.start)
                used.update(entry.text for entry in listed_by(command))
        return remove_from_commands(self._data, self._commands, text, lambda command: command.start in chosen)

    def _removal(self, argument: CMakeArgument) -> Edit:
        return argument_removal(self._data, argument)

    def _ends_line(self, argument: CMakeArgument) -> bool:
        return ends_line(self._data, argument)


def declarations(data: bytes, declares: Callable[[str], object]) -> dict[str, TargetDeclaration]:
    """Finds, by name, the calls of the commands for which `declares` holds; the longest, if a name has several.

    Nothing for a file that is not understood.
    """
    return {one.name: one for one in sorted(_declarations(data, declares), key=lambda one: len(one.text))}


def arms(data: bytes, declares: Callable[[str], object], name: str) -> list[TargetDeclaration]:
    """Every call that declares this target: one for each arm of an `if`."""
    return [declaration for declaration in _declarations(data, declares) if declaration.name == name]


def _declarations(data: bytes, declares: Callable[[str], object]) -> list[TargetDeclaration]:
    commands, problems = lex(data)
    return [
        TargetDeclaration(data, commands, command) for command in commands if declares(command.name) and not problems
    ]


def commands_for_records(data: bytes, td_file: str) -> list[Span]:
    """The commands that run TableGen on a file in LLVM's manner: from setting LLVM_TARGET_DEFINITIONS to naming the
    target, and the macros for passes and documentation that are given the file's name."""
    found: list[Span] = []
    start = None
    for command in lex(data)[0]:
        words = [argument.text for argument in command.arguments]
        if command.name == "set" and words[:1] == ["LLVM_TARGET_DEFINITIONS"]:
            start = command.start if words[1:] == [td_file] else None
        elif start is not None and command.name.endswith("_tablegen_target"):
            found.append(Span(start, command.end))
            start = None
        elif start is None and words[:1] == [td_file.removesuffix(".td")] and command.name.endswith(("_doc", "_pass")):
            found.append(Span(command.start, command.end))
    return found


def append_call(data: bytes, text: bytes, end_marker: bytes) -> list[Edit]:
    """Adds a call at the end, or before the marker below which a generated file is written by hand."""
    if end_marker and end_marker in data:
        return [insertion(data.index(end_marker), text + b"\n\n")]
    return [paragraph_at_end(data, text)]


def frame(data: bytes, adds_all: Callable[[str], bool], end_marker: bytes) -> bytes:
    """What a new directory takes over from a neighbour's file: the opening comment, the call that adds all
    subdirectories, and the generator's end marker."""
    data = data[line_start(data, 0) :].replace(b"\r\n", b"\n")
    comments = re.findall(rb"^(?:#.*\n)+", data, re.MULTILINE)
    signed = [comment for comment in comments if read_cmake_file(comment).generator]
    parts = signed[:1] or [comment for comment in comments[:1] if data.startswith(comment + b"\n")]
    # A file with hand-written lines above its banner marks their end just before it.
    parts = [re.sub(rb"\A### .*\n", b"", part) for part in parts]
    parts += [data[command.start : command.end] + b"\n" for command in lex(data)[0] if adds_all(command.name)][:1]
    return b"\n".join([*parts, end_marker + b"\n"] if end_marker and end_marker in data else parts)


def add_subdirectory(data: bytes, name: str, adds_all: Callable[[str], bool]) -> list[Edit]:
    """Adds an `add_subdirectory` in order among the file's unconditional `add_subdirectory` calls, or else at the
    end."""
    commands = lex(data)[0]
    others = [command for command in commands if command.name == "add_subdirectory" and command.arguments]
    if any(adds_all(command.name) for command in commands) or any(c.arguments[0].text == name for c in others):
        return []
    call = b"add_subdirectory(%s)" % encode(f'"{name}"' if _NEEDS_QUOTES.search(name) else name)
    if not (others := [command for command in others if not indentation(data, command.start)]):
        return append_call(data, call, b"")
    earlier = [command for command in others if command.arguments[0].text < name]
    return [insertion(earlier[-1].end, b"\n" + call) if earlier else insertion(others[0].start, call + b"\n")]


def remove_subdirectory(data: bytes, name: str) -> list[Edit]:
    return [
        Edit(*whole_lines(data, Span(command.start, command.end)))
        for command in lex(data)[0]
        if command.name == "add_subdirectory" and [argument.text for argument in command.arguments] == [name]
    ]
