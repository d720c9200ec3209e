"""The profile's `[passes]` table."""

from dataclasses import dataclass
from typing import ClassVar


@dataclass(frozen=True)
class Passes:
    TABLE: ClassVar[str] = "passes"

    flag_stem: str = ""  # starts the flags of a new component: with `my`, those of FooBar start with `my-foo-bar-`
    test_directories: tuple[str, ...] = ("test", "tests", "unittests")  # belong to the component above them
