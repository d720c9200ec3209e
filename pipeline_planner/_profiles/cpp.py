"""The profile's `[cpp]` table."""

import re
from dataclasses import dataclass
from typing import ClassVar

from pipeline_planner._base.errors import InputError
from pipeline_planner._syntax.cpp.settings import CppSettings


@dataclass(frozen=True)
class Cpp:
    TABLE: ClassVar[str] = "cpp"

    # Added to LLVM's and MLIR's own; see CppSettings.
    attribute_macros: tuple[str, ...] = ()
    statement_macros: tuple[str, ...] = ()

    def settings(self) -> CppSettings:
        for pattern in (*self.attribute_macros, *self.statement_macros):
            try:
                re.compile(pattern.encode())
            except re.error as error:
                raise InputError(f"planner.toml: cpp: {pattern!r} is not a regular expression: {error}") from error
        return CppSettings(
            (r"LLVM_ATTRIBUTE_\w+", r"MLIR_\w+_EXPORTED", "LLVM_ABI", *self.attribute_macros),
            ("LLVM_DEBUG", "DEBUG_WITH_TYPE", r"MLIR_DE(?:FINE|CLARE)_EXPLICIT_\w*TYPE_ID", *self.statement_macros),
        )
