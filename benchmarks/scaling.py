"""How time and memory grow from a tree to a generated one that is ten times its size.

    python benchmarks/scaling.py TREE --pass FLAG... --to COMPONENT --pipeline PIPELINE

The large tree is the given one with renamed copies of its source root inside it. Each copy has its own paths,
namespace and flags, so that it shares no file's content, and no cache entry, with another.
"""

import math
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

from speed import Cost, arguments, cases, runs_of, set_environment, typical

from pipeline_planner._model.cpp.includes import include_graph
from pipeline_planner._model.project import Project, open_project
from pipeline_planner._profiles.passes import Passes

FACTOR = 10


def size(project: Project, prefix: str = "") -> int:
    return sum(len(project.read(path)) for path in project.files() if path.startswith(prefix))


def add_copy(project: Project, name: str) -> None:
    tree, stem = project.profile.tree, project.profile.table(Passes).flag_stem
    spelled = include_graph(project).spelling(tree.source_root)
    renames = {
        f"{spelled}/": f"{spelled}/{name}/",
        f"{spelled.replace('/', '::')}::": f"{spelled.replace('/', '::')}::{name}::",
        tree.root_namespace: f"{tree.root_namespace}::{name}",
        f"{stem}-": f"{stem}-{name.lower()}-",
    }
    for path in (path for path in project.files() if path.startswith(f"{tree.source_root}/")):
        data = project.read(path)
        for old, new in renames.items():
            data = data.replace(old.encode(), new.encode())
        copy = project.source.root / tree.source_root / name / project.profile.short(path)
        copy.parent.mkdir(parents=True, exist_ok=True)
        copy.write_bytes(data)


def enlarge(tree: Path) -> float:
    """Returns how many times larger the modelled files now are."""
    project = open_project(tree)
    whole, part = size(project), size(project, project.profile.tree.source_root)
    for number in range(math.ceil((FACTOR - 1) * whole / part)):
        add_copy(project, f"Copy{number}")
    identity = ["-c", "user.name=benchmark", "-c", "user.email=benchmark@example.invalid"]
    for command in (["add", "--all"], [*identity, "commit", "--quiet", "--message", "Enlarge"]):
        subprocess.run(["git", *command], cwd=tree, check=True)
    return size(open_project(tree)) / whole


def main() -> None:
    asked = arguments(__doc__)
    with tempfile.TemporaryDirectory(prefix="planner-scaling-") as directory:
        scratch = Path(directory)
        set_environment(scratch)
        subprocess.run(["git", "clone", "--quiet", "--shared", asked.tree, tree := scratch / "tree"], check=True)

        def costs() -> Iterator[tuple[str, Cost]]:
            chosen = (case for case in cases(tree, scratch, asked) if case.scales and asked.only in case.name)
            return ((case.name, typical(runs_of(case, tree, asked.runs))) for case in chosen)

        small = dict(costs())
        print(f"The large tree has {enlarge(tree):.1f} times the bytes.\n")
        print("| command | seconds | times as long | peak MB | times the memory |\n|---|---|---|---|---|")
        for name, (seconds, megabytes) in costs():
            cells = (seconds, seconds / small[name][0], megabytes, megabytes / small[name][1])
            print(f"| {name} | {' | '.join(f'{cell:.1f}' for cell in cells)} |", flush=True)


if __name__ == "__main__":
    main()
