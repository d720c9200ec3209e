"""The macros that select a pass's generated code, and the names in that code."""

MACRO_PREFIX = "GEN_PASS_"
DECLARE_ALL = "GEN_PASS_DECL"
REGISTER_ALL = "GEN_PASS_REGISTRATION"

GENERATED_NAMES = ("create{}", "{}Options", "impl::{}Base", "impl::create{}", "register{}", "register{}Pass")
"""What TableGen may declare for a record, whose name fills the braces."""


def definition_macro(name: str) -> str:
    return f"GEN_PASS_DEF_{name.upper()}"


def declaration_macro(name: str) -> str:
    return f"{DECLARE_ALL}_{name.upper()}"


def registration_macro(name: str) -> str:
    return f"{REGISTER_ALL}_{name.upper()}"


def macros_of(name: str) -> tuple[str, str, str]:
    return definition_macro(name), declaration_macro(name), registration_macro(name)
