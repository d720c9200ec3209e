"""What the C++ readers need to be told about a tree."""

from typing import NamedTuple


class CppSettings(NamedTuple):
    """The settings of the C++ readers, which describe upstream's macros. The first two fields are regular expressions
    for those that the parser should not see."""

    attribute_macros: tuple[str, ...] = ()  # bare words, such as export markers
    statement_macros: tuple[str, ...] = ()  # with their arguments, such as debug output
    # Names, not patterns: macros that only paste their arguments into a new name, such as `TEST(Suite, Case)`.
    naming_macros: tuple[str, ...] = ("TEST",)
