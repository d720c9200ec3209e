"""A tree while it is being generated: components, their C++ files, and the text of those."""

import posixpath
import re
from dataclasses import dataclass, field
from itertools import groupby
from random import Random
from textwrap import dedent

from tests.generated.stand_ins import UPSTREAM_NAMES, upstream_closure
from tests.trees import ROOT

ROOT_NAMESPACE = "mlir::iree_compiler"


@dataclass(frozen=True, order=True)
class Component:
    """It may depend on those of a lower level. One with a flag prefix has passes."""

    level: int
    directory: str
    namespace: str
    prefix: str = ""

    @property
    def name(self):
        return self.namespace.rpartition("::")[2]


LIBRARIES = (
    Component(0, "Utils", ROOT_NAMESPACE),
    Component(1, "Dialect/LinalgExt/Utils", f"{ROOT_NAMESPACE}::IREE::LinalgExt"),
    Component(2, "Dialect/Flow/Transforms", f"{ROOT_NAMESPACE}::IREE::Flow", "iree-flow-"),
    Component(3, "DispatchCreation", f"{ROOT_NAMESPACE}::DispatchCreation", "iree-dispatch-creation-"),
    Component(4, "GlobalOptimization", f"{ROOT_NAMESPACE}::GlobalOptimization", "iree-global-opt-"),
)
STAGES = tuple(component for component in LIBRARIES if component.prefix)
DRIVER = Component(5, "Pipelines", ROOT_NAMESPACE)


def guard_of(path):
    return re.sub(r"\W", "_", f"iree/compiler/{path}_").upper()


@dataclass(eq=False)
class File:
    component: Component
    name: str
    draw: Random
    guard: str = ""
    includes: dict = field(default_factory=dict)
    """The directive for each file of the tree, and for each name of an upstream header."""
    needs: list = field(default_factory=list)
    """The headers of the tree that its own code relies on, whether it includes them itself or not."""
    pieces: list = field(default_factory=list)
    """Each text, with the namespace that it is in."""
    constructs: set = field(default_factory=set)

    @property
    def path(self):
        return f"{self.component.directory}/{self.name}"

    @property
    def is_header(self):
        return self.name.endswith(".h")

    @property
    def tree_includes(self):
        return [header for header in self.includes if isinstance(header, File)]

    def reached(self):
        """Itself, and the headers of the tree that it includes, directly or not."""
        return {self}.union(*(header.reached() for header in self.tree_includes))

    def write(self, text, scope=None):
        text = dedent(text).strip("\n").rstrip()
        self.need_upstream_of(text)
        self.pieces.append((self.component.namespace if scope is None else scope, text))

    def need(self, header):
        """Includes the header, though not always if another brings it along."""
        if header is not self and header not in self.needs:
            self.needs.append(header)
            if header not in self.reached() or self.draw.random() < 0.7:
                self.include(header)

    def need_upstream_of(self, text):
        for header, names in UPSTREAM_NAMES.items():
            if re.search(rf"\b({names})\b", text):
                direct = [name for file in self.reached() for name in file.includes if isinstance(name, str)]
                if header not in upstream_closure(direct) or self.draw.random() < 0.5:
                    self.includes[header] = f'#include "{header}"'

    def include(self, header):
        usual = f"iree/compiler/{header.path}"
        directory = header.component.directory
        unusual = [
            f'#include "{posixpath.relpath(header.path, self.component.directory)}"',
            f'#include "{ROOT}/{header.path}"',
            f'#include "iree/compiler/{directory}/../{posixpath.basename(directory)}/{header.name}"',
            f"#include <{usual}>",
            f'#  include "{usual}" // Indented.',
            f'/* First. */ #include "{usual}"',
            f'#include \\\n    "{usual}"',
        ]
        weights = [75, 12, 3, 2, 2, 2, 2, 2]
        self.includes.setdefault(header, self.draw.choices([f'#include "{usual}"', *unusual], weights)[0])

    def text(self):
        parts = ["\n".join(sorted(self.includes.values()))]
        one_by_one = self.draw.random() < 0.15
        for scope, pieces in groupby(self.pieces, key=lambda piece: piece[0]):
            names = [name for name in (scope.split("::") if one_by_one else [scope]) if name]
            parts.append("\n".join(f"namespace {name} {{" for name in names))
            parts += [text for _, text in pieces]
            parts.append("\n".join(f"}} // namespace {name}" for name in reversed(names)))
        if self.guard:
            parts = [f"#ifndef {self.guard}\n#define {self.guard}", *parts, f"#endif // {self.guard}"]
        return "\n\n".join(filter(None, parts)) + "\n"


@dataclass
class Tree:
    draw: Random
    files: dict = field(default_factory=dict)
    passes: list = field(default_factory=list)
    sites: list = field(default_factory=list)
    bystanders: list = field(default_factory=list)
    """Each header, with a function of it that no request names and that `main` calls."""

    def file(self, component, name):
        """Makes the file when it is first asked for."""
        file = File(component, name, self.draw)
        file.guard = guard_of(file.path) if file.is_header else ""
        return self.files.setdefault(file.path, file)

    def library_header(self, component):
        return self.file(component, self.draw.choice(["Utils.h", "Utils.h", "Helpers.h"]))

    def source_of(self, header):
        source = self.file(header.component, header.name.removesuffix(".h") + ".cpp")
        source.need(header)
        source.include(header)
        return source
