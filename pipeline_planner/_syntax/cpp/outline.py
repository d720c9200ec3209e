"""The item tree of a C++ file: its namespaces, what it declares in them, and the members of its classes."""

from typing import Literal, NamedTuple

from pipeline_planner._base.locations import Problem, Span
from pipeline_planner._syntax.cpp.namespaces import Namespace, Scope

DeclarationKind = Literal[
    "function",
    "class",
    "enum",
    "enumerator",
    "alias",
    "variable",  # a field too
    "using",
    "using-namespace",
    "namespace-alias",
    "macro",  # the use of a macro in place of a declaration; `target` is the macro
    "instantiation",  # `template void f<int>();`, or a deduction guide
    "assertion",
    "other",
]


class Declaration(NamedTuple):
    """One declared name. `int a, b;` gives two, with one span."""

    name: str  # empty for what declares no name
    kind: DeclarationKind
    scope: Scope  # the enclosing namespace; for a member, followed by its classes
    span: Span  # from `template` or a leading macro to the closing brace or semicolon
    extent: Span  # the whole lines, with the comment above; for a member, its span
    name_offset: int
    line: int
    defines: bool  # it is a definition
    # Those of: static, inline, extern, thread_local, constexpr, friend, template. For a variable also `const` if it
    # is, and `dynamic` if code may run to initialise it.
    specifiers: tuple[str, ...] = ()
    anonymous: bool = False  # it lies in an anonymous namespace
    understood: bool = True  # its extent is certain
    qualifier: Scope = ()  # `A` in the definition of `A::name`
    children: "tuple[Declaration, ...]" = ()  # a class's members and friends, or an enum's enumerators
    leaks_members: bool = False  # an enum without `class`
    bases: tuple[Scope, ...] = ()
    target: Scope = ()  # what a `using` or a namespace alias names
    arity: tuple[int, int] = (0, 0)
    signature: tuple[str, ...] = ()
    parameter_words: tuple[str, ...] = ()  # the capitalised ones, which are mostly types
    body: Span | None = None  # the braces of a function or type; all that follows a variable's declarator
    specialised_for: tuple[str, ...] | None = None  # the words of a specialisation's template arguments
    # The words of what its users depend on, with spaces between: its head, and its body if that is a template's.
    interface: str = ""
    c_function: str = ""  # the name in `extern "C" void name()`, which is of the kind `other`

    def __hash__(self) -> int:
        return self.name_offset

    @property
    def is_static(self) -> bool:
        return "static" in self.specifiers

    @property
    def internal(self) -> bool:
        return self.is_static or self.anonymous

    @property
    def is_template(self) -> bool:
        return "template" in self.specifiers

    @property
    def is_operator(self) -> bool:
        return self.name.startswith("operator") and not self.name.isidentifier()

    @property
    def members(self) -> tuple[str, ...]:
        """The names that a class or an enum declares."""
        own = [child for child in self.children if "friend" not in child.specifiers]
        leaked = (name for child in own if child.leaks_members for name in child.members)
        return (*(child.name for child in own if child.name), *leaked)

    @property
    def friends(self) -> "tuple[Declaration, ...]":
        """The friends of a class and of the classes in it."""
        return tuple(f for c in self.children for f in ((c,) if "friend" in c.specifiers else c.friends))


class Outline(NamedTuple):
    namespaces: tuple[Namespace, ...]
    declarations: tuple[Declaration, ...]  # those at namespace level, in order
    problems: tuple[Problem, ...]

    def declaration_at(self, offset: int) -> Declaration | None:
        around = [found for found in self.declarations if found.span.covers(offset)]
        return next((found for found in around if found.name_offset == offset), around[0] if around else None)
