"""Turns the rules of a BUILD file into targets."""

import posixpath
from collections.abc import Iterator

from pipeline_planner._model.build.labels import Labels, labels
from pipeline_planner._model.build.packages import CompileOption, Dep, Listing, Package, TablegenOutput, Target
from pipeline_planner._model.project import Project
from pipeline_planner._profiles.builds import TargetKind
from pipeline_planner._syntax.bazel.reader import BazelRule, BuildFile, Strings, expand_macro

FILE_ATTRIBUTES = ("srcs", "hdrs", "textual_hdrs", "data")
DEP_ATTRIBUTES = ("deps", "implementation_deps")
_OTHER_FILE_ATTRIBUTES = ("internal_hdrs", "td_srcs")
_OPTION_ATTRIBUTES = ("defines", "local_defines", "copts")
_MAX_MACRO_DEPTH = 4


class BazelPackages:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._labels = labels(project)
        self._kinds: dict[str, TargetKind | None] = {}
        self._full_labels: dict[str, str] = {}

    def package(self, path: str, facts: BuildFile, directory: str) -> Package:
        targets = []
        generated: dict[str, TablegenOutput] = {}
        written = set(map(id, facts.rules))
        default = next((r.strings("default_visibility") for r in facts.rules if r.function == "package"), Strings())
        for rule in self._expanded(facts, directory, _MAX_MACRO_DEPTH):
            if rule.name:
                outputs = dict(_tablegen_outputs(rule, directory, self._labels))
                targets.append(
                    self._target(rule, path, directory, tuple(outputs), default, from_macro=id(rule) not in written)
                )
                generated |= outputs
        features = [text for r in facts.rules if r.function == "package" for text in r.strings("features").texts]
        return Package(path, tuple(targets), generated, not facts.problems, "layering_check" in features)

    def _kind(self, function: str) -> TargetKind | None:
        if function not in self._kinds:
            self._kinds[function] = self._labels.settings.bazel_kind(function)
        return self._kinds[function]

    def _expanded(self, facts: BuildFile, directory: str, depth: int) -> Iterator[BazelRule]:
        """The rules, with each of the tree's own macros replaced by the known rules that it calls, if there are any."""
        for rule in facts.rules:
            module, name = facts.loads.get(rule.function, ("", ""))
            path = self._labels.path(module, directory) if module and depth and not self._kind(rule.function) else None
            inner: list[BazelRule] = []
            if path and path in self._project:
                expansion = self._project.facts(expand_macro, path, name, rule.arguments())
                inner = list(self._expanded(expansion, posixpath.dirname(path), depth - 1))
            if any(self._kind(called.function) for called in inner):
                yield from (_called_at(called, rule) for called in inner)
            else:
                yield rule

    def _target(
        self,
        rule: BazelRule,
        build_file: str,
        directory: str,
        tablegen_outputs: tuple[str, ...],
        default_visibility: Strings,
        *,
        from_macro: bool,
    ) -> Target:
        listings = [
            Listing(path, text, line, attribute, condition)
            for attribute in (*FILE_ATTRIBUTES, *_OTHER_FILE_ATTRIBUTES)
            if attribute in rule.lists
            for text, line, condition in rule.lists[attribute].entries
            if (path := self._labels.path(text, directory))
        ]
        if (td_file := rule.text("td_file")) and (path := self._labels.path(td_file, directory)):
            listings.append(Listing(path, td_file, rule.line, "td_file"))
        entries = [entry for attribute in DEP_ATTRIBUTES for entry in rule.strings(attribute).entries]
        if actual := rule.text("actual"):
            entries.append((actual, rule.line, ()))
        entries += rule.strings("actual").entries
        outputs = rule.strings("outs").texts + [
            rule.text(key) for key in rule.values if key == "out" or key.endswith("_output")
        ]
        is_group = rule.function == "package_group"
        visibility = rule.strings("includes") if is_group else rule.lists.get("visibility", default_visibility)
        return Target(
            f"//{directory}:{rule.name}",
            rule.function,
            self._kind(rule.function) or "other",
            build_file,
            rule.line,
            tuple(listings),
            tuple([Dep(self._full(text, directory), text, line, branch) for text, line, branch in entries]),
            tablegen_outputs + tuple(posixpath.join(directory, output) for output in outputs if output),
            tuple((attribute, glob) for attribute in FILE_ATTRIBUTES for glob in rule.strings(attribute).globs),
            tools=tuple(Dep(self._full(t, directory), t, line) for t, line, _ in rule.strings("tools").entries),
            testonly=bool(rule.values.get("testonly")),
            from_macro=from_macro,
            complete=all(strings.complete for strings in rule.lists.values()),
            options=tuple(
                CompileOption(attribute, *entry, inherited=attribute == "defines")
                for attribute in _OPTION_ATTRIBUTES
                for entry in rule.strings(attribute).entries
            ),
            alwayslink=bool(rule.values.get("alwayslink")),
            visibility=tuple([self._full(t, directory) for t in visibility.texts]) if visibility.complete else None,
            packages=tuple(rule.strings("packages").texts) if is_group else (),
        )

    def _full(self, written: str, directory: str) -> str:
        if not written.startswith(("//", "@")):
            return self._labels.full(written, directory)
        if written not in self._full_labels:
            self._full_labels[written] = self._labels.full(written, directory)
        return self._full_labels[written]


def _called_at(rule: BazelRule, call: BazelRule) -> BazelRule:
    """A rule from inside a macro, with the lines of the macro's call."""
    lines = {text: line for strings in call.lists.values() for text, line, _ in strings.entries}
    lists = {
        name: strings._replace(entries=tuple((t, lines.get(t, call.line), branch) for t, _, branch in strings.entries))
        for name, strings in rule.lists.items()
    }
    return rule._replace(line=call.line, lists=lists)


def _tablegen_outputs(rule: BazelRule, directory: str, tree: Labels) -> Iterator[tuple[str, TablegenOutput]]:
    """Yields the files that a TableGen rule generates. `tbl_outs` is a list of (options, file), or a dict from file to
    options; old trees give options as a string."""
    outs = rule.values.get("tbl_outs")
    td_file = tree.path(rule.text("td_file"), directory) if outs else None
    if not td_file or not isinstance(outs, list | dict):
        return
    for pair in [[options, name] for name, options in outs.items()] if isinstance(outs, dict) else outs:
        match pair:
            case [str() | list() as options, str(name)]:
                words = options.split() if isinstance(options, str) else options
                spelled = tuple(word for word in words if isinstance(word, str))
                yield posixpath.join(directory, name), TablegenOutput(td_file, spelled, f"//{directory}:{rule.name}")
