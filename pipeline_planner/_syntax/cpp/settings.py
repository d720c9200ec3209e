"""What the C++ readers need to be told about a tree."""

from typing import NamedTuple


class CppSettings(NamedTuple):
    """Regular expressions for the names of macros that the parser should not see."""

    attribute_macros: tuple[str, ...] = ()  # bare words, such as export markers
    statement_macros: tuple[str, ...] = ()  # with their arguments, such as debug output
