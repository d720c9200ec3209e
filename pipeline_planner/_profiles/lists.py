"""The `[lists]` table: the names of a compiler whose passes are plain structs and whose pipelines are lists of them."""

from dataclasses import dataclass, field
from typing import ClassVar


@dataclass(frozen=True)
class ListConvention:
    TABLE: ClassVar[str] = "lists"

    pass_type: str = ""
    """The class that holds any pass, so that a pipeline is a vector of it. Empty in a tree that has no such lists."""
    name_method: str = "name"
    apply_method: str = "apply"
    ir_types: dict[str, str] = field(default_factory=dict)
    """The types that an apply method may take as its only parameter, each with what the pass then runs on."""
    conditional_calls: tuple[str, ...] = ()
    """Functions that take a condition and a pass."""
    running_calls: tuple[str, ...] = ()
    """Functions and methods that run the pass, or the list, that they are given."""
    repeating_calls: tuple[str, ...] = ()
    """Functions and methods that call the lambda that they are given at least once, and perhaps again."""
    inserters: tuple[str, ...] = ()
    """Functions that, like `std::back_inserter`, make an iterator that appends to a list."""
    variable_macro: str = ""
    """The macro that declares an environment variable, as a struct of its name."""
    variable_test: str = ""
    """The function that tells whether such a variable is switched on."""
    disabling_variable: str = ""
    """The environment variable that names the passes to skip, with commas between."""
