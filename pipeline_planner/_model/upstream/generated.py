"""What an `.inc` file of upstream may declare, where it has not been generated: in a checkout without a build."""

import posixpath
from collections import defaultdict

from pipeline_planner._model.upstream.files import UpstreamFiles
from pipeline_planner._syntax.cpp.headers.records import RecordNames, read_record_names
from pipeline_planner._syntax.cpp.headers.summary import Export

_Exports = dict[str, tuple[Export, ...]]


class GeneratedExports:
    """Guesses the names in a generated upstream header from the TableGen files beside it whose names are most like its
    own. It errs towards too many names."""

    def __init__(self, files: UpstreamFiles) -> None:
        self._files = files
        self._listed: dict[str, list[str]] = {}
        self._exports: dict[tuple[str, ...], tuple[_Exports, list[str]]] = {}

    def of(self, fragment: str) -> tuple[_Exports, list[str]]:
        """The names, and the namespaces in which there may be more."""
        directory = posixpath.dirname(fragment)
        if directory not in self._listed:
            self._listed[directory] = self._files.listed(directory, ".td")
        beside = self._listed[directory]
        likeness = {name: len(posixpath.commonprefix([name, fragment])) for name in beside}
        inputs = tuple(name for name in beside if likeness[name] == max(likeness.values()))
        if inputs not in self._exports:
            self._exports[inputs] = self._read(self._with_includes(inputs, beside))
        return self._exports[inputs]

    def _with_includes(self, inputs: tuple[str, ...], beside: list[str]) -> list[tuple[RecordNames, bool]]:
        """Each file that the inputs reach in their directory, and whether it is one of them."""
        found: dict[str, RecordNames] = {}
        level = list(inputs)
        while level:
            found |= (fresh := self._files.facts(read_record_names, level))
            level = [name for file in fresh.values() for name in file.includes if name in beside and name not in found]
        return [(file, name in inputs) for name, file in found.items()]

    def _read(self, files: list[tuple[RecordNames, bool]]) -> tuple[_Exports, list[str]]:
        everywhere = list(dict.fromkeys(namespace for file, _ in files for namespace in file.namespaces))
        exports: dict[str, list[Export]] = defaultdict(list)
        for file, is_input in files:
            for name in file.names:
                homes = dict.fromkeys([*file.namespaces, *(everywhere if is_input or not file.namespaces else ())])
                exports[name] += [(home, "generated" if is_input else "maybe", "", ()) for home in homes or [""]]
            for name, guard in file.pass_names.items():
                exports[name].append(("", "generated", guard, ()))
        return {name: tuple(found) for name, found in exports.items()}, everywhere
