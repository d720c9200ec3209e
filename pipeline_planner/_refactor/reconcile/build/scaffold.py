"""Makes and removes whole targets and build files. What is new is copied from a neighbour, and emptied."""

import posixpath
import re
from collections.abc import Callable, Iterable, Mapping

from pipeline_planner._base.errors import Refusal, RefusalKind
from pipeline_planner._base.locations import decode, encode, whole_lines
from pipeline_planner._base.paths import is_within
from pipeline_planner._edits.edit import Edit, apply_edits, paragraph_at_end
from pipeline_planner._model.analogy import Analogy, closeness
from pipeline_planner._model.build.cmake_mirror import cmake_counterpart, cmake_file_beside
from pipeline_planner._model.build.labels import labels, short_label
from pipeline_planner._model.build.packages import CODE_KINDS, Target
from pipeline_planner._model.build.targets import build_graph, tablegen_outputs
from pipeline_planner._model.file_kinds import BAZEL_FILES, CMAKE_FILE, TEST_SUFFIX
from pipeline_planner._profiles.builds import TargetKind
from pipeline_planner._refactor.reconcile.build.editor import BuildEditor
from pipeline_planner._syntax.bazel import edits as bazel
from pipeline_planner._syntax.bazel import rule_edits
from pipeline_planner._syntax.bazel.edited_file import NotEditableError
from pipeline_planner._syntax.bazel.reader import read_build_file
from pipeline_planner._syntax.cmake import edits as cmake
from pipeline_planner._syntax.cmake.reader import read_cmake_file
from pipeline_planner._syntax.cpp.text import with_blank_line

_KEPT_ATTRIBUTES = ("cfg", "visibility")


class Scaffold:
    def __init__(self, editor: BuildEditor, origins: Iterable[str]) -> None:
        """Prepares to add targets, preferably in the style of `origins`, the directories that files come from."""
        self._editor = editor
        self._draft = editor.draft
        self._base = build_graph(self._draft.base)
        self._origins = set(origins)

    def add_empty_target(self, directory: str, kind: TargetKind) -> None:
        """A library named after the directory, or a lit suite."""
        model = self._model(directory, kind, lambda target: bool(target.files) and not target.testonly)
        self.add_target_like(model, directory)

    def add_target_like(self, model: Target, directory: str, name: str = "") -> None:
        """An empty library or lit suite. By default a library is named after the directory."""
        kind, analogy = model.kind, Analogy(model.directory, directory)
        name = name or (self._library_name(model, directory) if kind == "library" else model.name)
        rule = b"" if model.is_cmake else rule_edits.emptied(self._rule_text(model), name, _KEPT_ATTRIBUTES)
        call = self._call(model)
        # A CMake file that is written by hand beside a BUILD file has names of its own.
        in_cmake = analogy(call.name) if call and call.name != model.name else name
        implicit = self._editor.settings.has_implicit_deps(model.rule) and self._was_generated(model)
        self.add_calls(directory, model, rule, call.emptied(in_cmake, with_deps_keyword=implicit) if call else b"")
        what = "library" if kind == "library" else "test suite"
        new, like = self._editor.name(f"//{directory}:{name}"), self._editor.name(model.label)
        self._draft.step(f"Add the {what} {new}, in the manner of {like}", "no target there could take the new files")

    def _library_name(self, model: Target, directory: str) -> str:
        """LLVM's names for libraries are global, so they carry the tree's prefix and more of the path."""
        own = posixpath.basename(directory)
        if not model.lists_no_headers:
            return own
        taken = {target.name for target in build_graph(self._draft.project).targets.values() if target.is_cmake}
        prefix = posixpath.commonprefix([t.name for t in self._base.targets.values() if t.rule == model.rule])
        words = [word[:1].upper() + word[1:] for word in directory.split("/")]
        longer = (prefix + "".join(words[start:]) for start in reversed(range(len(words))))
        return next(
            (name for name in (Analogy(model.directory, directory)(model.name), *longer) if name not in taken), own
        )

    def add_globbing_package(self, directory: str) -> None:
        """Gives a new directory of tests a copy of the nearest BUILD file that finds its tests by itself."""
        base, name = self._draft.base, posixpath.basename
        homes = sorted({posixpath.dirname(path) for path in base.files(TEST_SUFFIX)} & self._base.packages.keys())
        for home in sorted(homes, key=lambda each: closeness(each, directory), reverse=True):
            package = self._base.packages[home]
            text, is_globbing = base.read(package.build_file), not any(map(_is_in_use, package.targets))
            if len(package.targets) == 1 and is_globbing and encode(f'{TEST_SUFFIX}"') not in text:
                self._draft.create(f"{directory}/{name(package.build_file)}", text)
                what = f"Create {name(package.build_file)} in {base.profile.short(directory)}"
                self._draft.step(what, f"like that of {base.profile.short(home)}, it runs every test there")
                return

    def add_tablegen_targets(self, td_file: str) -> None:
        """Adds the rules for a file of passes: the rule that generates their declarations, and the one for their
        documentation."""
        directory, file_name = posixpath.split(td_file)
        outputs = tablegen_outputs(self._draft.base)

        def declares_passes(target: Target) -> bool:
            made = [outputs[path] for path in target.outputs if path in outputs]
            plain = [m for m in made if len(m.options) == 1 and m.options[0].endswith("-gen-pass-decls")]
            return len(made) == len(plain) == 1 and posixpath.dirname(made[0].td_file) == target.directory

        model = self._model(directory, "tablegen", declares_passes, file_name)
        model_td = outputs[model.outputs[0]].td_file
        stem, model_stem = (posixpath.basename(path).removesuffix(".td") for path in (td_file, model_td))
        title = self._draft.base.profile.short(directory).replace("/", "") + stem
        docs = [t for t in self._base.targets_in(model.directory) if t.kind == "doc" and model_td in t.files]
        for target in (model, *docs[:1]):
            pages = [posixpath.basename(path).removesuffix(".md") for path in target.outputs if path.endswith(".md")]
            renames = dict.fromkeys(pages, title) | {f"{model_stem}.": f"{stem}."}
            renames |= {f"{model_stem}IncGen": f"{stem}IncGen"}
            rule = b"" if target.is_cmake else self.standalone_rule(target)
            call = self._call(target)
            self.add_calls(directory, target, _renamed(rule, renames), _renamed(call.text if call else b"", renames))
        self._draft.step(
            f"Add TableGen rules for {self._draft.base.profile.short(td_file)}, like those of"
            f" {self._draft.base.profile.short(model_td)}",
            "its passes' declarations are generated",
        )

    def remove_target(self, target: Target, why: str) -> None:
        """Deletes a target with the deps on it, and with its build files if nothing else is left in the directory."""
        graph = build_graph(self._draft.project)
        for user in graph.dependents(target.label):
            for dep in dict.fromkeys(dep._replace(line=0) for dep in user.deps if dep.label == target.label):
                self._editor.remove_dep(user, dep)
        if not target.is_cmake:
            current = build_graph(self._draft.project).targets[target.label]
            functions = re.findall(r"(\w+)\(", decode(self._text(target.build_file)))
            self._editor.edit_bazel(target, lambda data: rule_edits.remove_rule(data, _call_of(current)))
            self._editor.edit_bazel(target, lambda data: rule_edits.remove_unused_loads(data, functions))
        cmake_file = cmake_file_beside(target.build_file)
        name = self._editor.cmake.name_of(self._base.targets.get(target.label, target)) or target.name
        while call := self._editor.cmake.calls(cmake_file).get(name):
            self._draft.edit(cmake_file, call.removal())
        for td_file in target.files if target.kind == "tablegen" and cmake_file in self._draft else ():
            data = self._text(cmake_file)
            spans = cmake.commands_for_records(data, posixpath.basename(td_file))
            self._draft.edit(cmake_file, [Edit(*with_blank_line(data, whole_lines(data, span))) for span in spans])
        if name != target.name:
            self._forget_cmake_target(name)
        self._draft.step(f"Remove the target {self._editor.name(target.label)}", why)
        self.remove_if_empty(target.directory)

    def _forget_cmake_target(self, name: str) -> None:
        """Takes a library out of the hand-written CMake files that mirror Bazel under names of their own."""
        for path in self._draft.project.files(CMAKE_FILE):
            for user in list(self._editor.cmake.calls(path)) if encode(name) in self._text(path) else ():
                self._editor.cmake.remove_word(path, user, "deps", name)

    def move_subdirectory(self, old: str, new: str) -> None:
        """Makes the build enter a moved directory at its new place, and no longer at its old one."""
        (old_parent, old_name), (parent, name) = posixpath.split(old), posixpath.split(new)
        if posixpath.join(new, CMAKE_FILE) in self._draft:
            above = self._base.package_of(old)
            models = (t for t in self._base.targets.values() if above and is_within(t.directory, old_parent))
            if (model := next(models, None)) and posixpath.join(parent, CMAKE_FILE) not in self._draft:
                self._ensure_package(parent, model)
            self._add_subdirectory(posixpath.join(parent, CMAKE_FILE), name)
        if (cmake_file := posixpath.join(old_parent, CMAKE_FILE)) in self._draft:
            self._draft.edit(cmake_file, cmake.remove_subdirectory(self._text(cmake_file), old_name))

    def remove_if_empty(self, directory: str) -> None:
        """Deletes the build files of a directory that has nothing else, and no target that names a file or a dep."""
        project = self._draft.project
        left = [path for path in project.files() if path.startswith(f"{directory}/")]
        own = [posixpath.join(directory, name) for name in (*BAZEL_FILES, CMAKE_FILE)]
        targets = build_graph(project).targets_in(directory)
        if not left or any(path not in own for path in left) or any(map(_is_in_use, targets)):
            return
        for path in left:
            self._draft.delete(path)
        parent, name = posixpath.split(directory)
        if (cmake_file := posixpath.join(parent, CMAKE_FILE)) in self._draft:
            self._draft.edit(cmake_file, cmake.remove_subdirectory(self._text(cmake_file), name))
        self._draft.step(f"Delete the build files of {project.profile.short(directory)}", "nothing else is left there")
        self.remove_if_empty(parent)

    def _model(self, directory: str, kind: TargetKind, suits: Callable[[Target], bool], file_name: str = "") -> Target:
        """The target to copy: of the build system in use there, plainly written, and as near as can be."""
        around = build_graph(self._draft.project).package_of(f"{directory}/")
        # A CMakeLists.txt that only adds subdirectories often has no BUILD file beside it, and tells nothing.
        is_informative = around is not None and (around.targets or around.build_file == f"{directory}/{CMAKE_FILE}")
        in_cmake = bool(around and is_informative and around.build_file.endswith(CMAKE_FILE))

        def rank(target: Target) -> tuple[bool, bool, bool, int, bool]:
            return (
                target.is_cmake != in_cmake,
                bool(file_name) and not any(path.endswith(f"/{file_name}") for path in target.files),
                target.directory not in self._origins,
                -len(posixpath.commonpath([target.directory, directory]).split("/")),
                not closeness(target.directory, directory)[0] and target.lists_no_headers,
            )

        targets = self._base.targets.values()
        usable = [t for t in targets if t.kind == kind and t.complete and not t.from_macro and suits(t)]
        candidates = [t for t in sorted(usable, key=rank) if all(glob.enforced for _, glob in t.globs) or t.is_cmake]
        if not candidates:
            raise Refusal(RefusalKind.UNSUPPORTED, f"{directory} needs a {kind} target, and the tree has none to copy.")
        generated = (t for t in candidates if t.is_cmake or self._was_generated(t))
        return next(generated, candidates[0])

    def add_calls(self, directory: str, model: Target, rule: bytes, call: bytes) -> None:
        """Appends a Bazel rule and a CMake call, either of which may be empty, to the directory's build files."""
        self._ensure_package(directory, model)
        package = build_graph(self._draft.project).packages[directory]
        if rule and not package.build_file.endswith(CMAKE_FILE):
            loads = self._draft.base.facts(read_build_file, model.build_file).loads
            self._draft.edit(package.build_file, [paragraph_at_end(self._text(package.build_file), rule)])
            for name in (name for name in loads if re.search(rb"\b%s\(" % re.escape(encode(name)), rule)):
                module = labels(self._draft.base).full(loads[name][0], model.directory)
                module = module if loads[name][0].startswith(":") else loads[name][0]
                self._add_load(package.build_file, module, name)
        if call and (cmake_file := posixpath.join(directory, CMAKE_FILE)) in self._draft:
            marker = encode(self._editor.settings.cmake_end_marker)
            self._draft.edit(cmake_file, cmake.append_call(self._text(cmake_file), call, marker))

    def _add_load(self, build_file: str, module: str, name: str) -> None:
        try:
            self._draft.edit(build_file, rule_edits.add_load(self._text(build_file), module, name))
        except NotEditableError as error:
            raise Refusal(RefusalKind.UNSUPPORTED, f"{build_file} cannot be edited: {error}.") from error

    def _ensure_package(self, directory: str, model: Target) -> None:
        """Gives the directory, and those between it and the nearest that has them, build files without targets."""
        graph = build_graph(self._draft.project)
        if directory in graph.packages:
            return
        parent, name = posixpath.split(directory)
        model_cmake = cmake_file_beside(model.build_file)
        mirrored = model_cmake in self._draft.base
        if mirrored and graph.package_of(directory):
            self._ensure_package(parent, model)
        build_file = posixpath.join(directory, posixpath.basename(model.build_file))
        created = []
        if not model.is_cmake:
            self._draft.create(build_file, rule_edits.preamble(self._draft.base.read(model.build_file)))
            created.append(posixpath.basename(build_file))
        if mirrored:
            settings = self._editor.settings
            frame = cmake.frame(
                self._draft.base.read(model_cmake),
                self._editor.settings.adds_all_subdirectories,
                encode(settings.cmake_end_marker),
            )
            self._draft.create(cmake_file_beside(build_file), _with_path(frame, model.build_file, build_file))
            created.append(CMAKE_FILE)
            self._add_subdirectory(posixpath.join(parent, CMAKE_FILE), name)
        short = self._draft.base.profile.short
        self._draft.step(f"Create {' and '.join(created)} in {short(directory)}", "the directory is new to the build")

    def _add_subdirectory(self, parent_file: str, name: str) -> None:
        if parent_file in self._draft and (
            edits := cmake.add_subdirectory(
                self._text(parent_file), name, self._editor.settings.adds_all_subdirectories
            )
        ):
            self._draft.edit(parent_file, edits)
            short = self._draft.base.profile.short(parent_file)
            self._draft.step(f"Add the subdirectory {name} to {short}", "that file names its subdirectories one by one")

    def standalone_rule(self, target: Target) -> bytes:
        """A TableGen rule without its deps on the tree, which served the includes of the neighbour's own file."""
        text = self._rule_text(target)
        for dep in target.deps:
            if dep.label in self._base.targets and not target.from_macro:
                text = apply_edits(text, bazel.remove_entry(text, target.name, "deps", dep.written))
        return text

    def _rule_text(self, target: Target) -> bytes:
        try:
            return rule_edits.call_text(self._draft.base.read(target.build_file), _call_of(target))
        except NotEditableError as error:
            raise Refusal(RefusalKind.UNSUPPORTED, f"{short_label(target.label)} cannot be copied: {error}.") from error

    def _call(self, target: Target) -> cmake.TargetDeclaration | None:
        path, base = cmake_file_beside(target.build_file), self._draft.base
        calls = cmake.declarations(base.read(path), self._editor.settings.cmake_kind) if path in base else {}
        counterpart = None if target.name in calls or target.kind not in CODE_KINDS else cmake_counterpart(base, target)
        return calls.get((counterpart or target).name)

    def _was_generated(self, target: Target) -> bool:
        base, cmake_file = self._draft.base, cmake_file_beside(target.build_file)
        return cmake_file in base and bool(base.facts(read_cmake_file, cmake_file).generator)

    def _text(self, path: str) -> bytes:
        return bytes(self._draft.text(path))


def _call_of(target: Target) -> str | int:
    """What identifies the call that declares a target: its name, or for a macro's call its line."""
    return target.line if target.from_macro else target.name


def _is_in_use(target: Target) -> bool:
    """False only for a rule that globs for tests, and finds none."""
    return target.kind != "other" or "test" not in target.rule or bool(target.files or target.deps)


def _renamed(text: bytes, renames: Mapping[str, str]) -> bytes:
    pattern = "|".join(rf"\b{re.escape(old)}" for old in renames)
    return encode(re.sub(pattern, lambda found: renames[found[0]], decode(text)))


def _with_path(frame: bytes, old: str, new: str) -> bytes:
    """The generator's banner names the BUILD file, on a line that is padded to the width of the box."""
    lines = decode(frame).split("\n")
    width = max((len(line) for line in lines if set(line) == {"#"}), default=0)
    for index, line in enumerate(lines):
        if old in line:
            replaced = line.replace(old, new)
            lines[index] = replaced[:-1].rstrip().ljust(width - 1) + "#" if line.endswith("#") else replaced
    return encode("\n".join(lines))
