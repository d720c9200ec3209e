"""The place where one construct is written, and the means to write it.

In the text of a construct, `$n` is a random digit, `$x` a random use of an earlier construct, and `$ns` the site's
namespace. In a use, `@name` is the construct's name, spelled in one of the ways that reach it from there.
"""

import re
from dataclasses import dataclass
from functools import cached_property
from textwrap import dedent, indent

from tests.generated.layout import LIBRARIES, ROOT_NAMESPACE, File


@dataclass
class Movable:
    """Names that it makes sense to move together."""

    names: tuple
    file: File
    needs: list
    users: list
    trap: str
    """The header where the move is hardest, if there is one."""


class Site:
    def __init__(self, tree, name):
        self.tree, self.name, self.draw = tree, name, tree.draw
        self.component = self.draw.choices(LIBRARIES, [2, 2, 3, 3, 3])[0]
        self.needs = []
        """The headers of the other constructs that this one uses."""
        self.users = []
        self.movables = []
        self.suppliers = []
        """Headers that the users need, though they name nothing of them."""
        self.expression = ""
        """How later constructs may use this one."""
        self._headers = []

    @cached_property
    def header(self):
        self._headers.append(self.tree.library_header(self.component))
        return self._headers[-1]

    @property
    def source(self):
        return self.tree.source_of(self.header)

    @cached_property
    def owner(self):
        """The pass in whose source a private construct is."""
        owner = self.draw.choice(self.tree.passes)
        self.component = owner.component
        return owner

    @cached_property
    def neighbour(self):
        """A header of another component, to which the construct is likely to be moved."""
        others = [component for component in LIBRARIES if component.level < self.component.level]
        return self.tree.library_header(self.draw.choice(others or LIBRARIES[1:]))

    def write(self, file, text, scope=None):
        def expanded(match):
            if match[0] == "$x":
                return self._use_of_another(file)
            return self.component.namespace if match[0] == "$ns" else str(self.draw.randint(2, 9))

        file.write(re.sub(r"\$(ns|n|x)", expanded, text), scope)
        file.constructs.add(self.name)

    def declare(self, text, scope=None):
        self.write(self.header, text, scope)

    def define(self, text, scope=None):
        self.write(self.source, text, scope)

    def private(self, text, scope=None):
        self.write(self.owner.file, text, scope)

    def extra_header(self, name, text, scope=None, component=None):
        file = self.tree.file(component or self.component, name)
        self.write(file, text, scope)
        return file

    def supplier(self, name, text, scope=None):
        """Writes a header that builds on the site's, and that every user includes too."""
        file = self.extra_header(name, text, scope)
        file.need(self.header)
        self.also_included(file)
        return file

    def also_included(self, header):
        self._headers.append(header)
        self.suppliers.append(header)

    def observe(self, header, function):
        """Has the program print what a function returns, so that a move which disturbs it shows."""
        self.tree.bystanders.append((header, function))

    def use(self, code, changes_state=False):
        """Has some passes print an expression, or what a function's body returns.

        Other constructs do not use one that changes state, since C++ leaves the order of operands open.
        """
        code = re.sub(r"\$n", lambda _: str(self.draw.randint(2, 9)), dedent(code).strip())
        is_body = "return " in code
        if "owner" in vars(self):
            users = [self.owner]
        else:
            able = [found for found in self.tree.passes if found.reach >= self.component.level]
            users = self.draw.sample(able, min(len(able), self.draw.choice([1, 1, 2, 3])))
            self.expression = "" if is_body or changes_state else code
        for user in users:
            local = [] if is_body and self.draw.random() < 0.5 else None
            value = self._spelled(code, user.file, local)
            if is_body:
                function = f"{self.name.title().replace('_', '')}For{user.stem}"
                body = indent("\n".join([*(local or []), value]), "  ", lambda line: not line.startswith("#"))
                user.file.write(f"static int try{function}() {{\n{body}\n}}")
                value = f"try{function}()"
            user.statements.append(f'llvm::outs() << "{self.name} " << ({value}) << "\\n";')

    def movable(self, *names, needs=(), users=(), trap="", file=None):
        """`needs` and `users` are the construct's own files that the names rely on, and that go on using them."""
        file = file or (self.owner.file if "owner" in vars(self) else self.header)
        self.movables.append(Movable(names, file, list(needs), list(users), trap))

    def _use_of_another(self, file):
        def is_usable(site):
            cycle = any(header is not file and file in header.reached() for header in site._headers)
            return site.expression and site.component.level <= ceiling and not cycle

        ceiling = self.owner.reach if "owner" in vars(self) else file.component.level
        usable = list(filter(is_usable, self.tree.sites))
        if not usable or self.draw.random() < 0.4:
            return str(self.draw.randint(10, 99))
        other = self.draw.choice(usable)
        self.needs += other._headers
        return f"int({other._spelled(other.expression, file)})"

    def _spelled(self, code, file, local=None):
        """Makes `code` valid in `file`. Any using declaration goes into `local`, or else into the file."""
        self.users.append(file)
        file.constructs.add(self.name)
        for header in self._headers:
            file.need(header)
        theirs, ours = self.component.namespace.split("::"), file.component.namespace.split("::")
        shared = next((i for i, name in enumerate(theirs) if ours[i : i + 1] != [name]), len(theirs))
        shortest = "".join(f"{name}::" for name in theirs[shared:])
        usual = f"{self.component.namespace}::".removeprefix(f"{ROOT_NAMESPACE}::")
        qualifier = self.draw.choices([shortest, usual, f"::{self.component.namespace}::"], [6, 3, 1])[0]
        ways = ["qualified"] * 4 + (["declaration", "directive", "alias"] if shortest and not file.is_header else [])
        way, lines = self.draw.choice(ways), []
        if not self._headers or "@" not in code:
            qualifier = ""
        elif way == "declaration":
            lines = [f"using {qualifier}{name};" for name in dict.fromkeys(re.findall(r"@(\w+)", code))]
        elif way == "directive":
            lines = [f"using namespace {qualifier[:-2]};"]
        elif way == "alias":
            lines = [f"namespace {theirs[-1].lower()}_ns = {qualifier[:-2]};"]
        if lines:
            qualifier = f"{theirs[-1].lower()}_ns::" if way == "alias" else ""
            (file.write if local is None else local.append)("\n".join(lines))
        return code.replace("@", qualifier)
