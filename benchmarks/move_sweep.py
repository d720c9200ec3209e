"""Tries many moves on a tree, and verifies the plans with the toolchain of its build.

    python benchmarks/move_sweep.py path/to/iree path/to/build passes --with-prerequisites
    python benchmarks/move_sweep.py path/to/iree path/to/build functions

`passes` takes each pass of the stages to each other stage. Where its call cannot stay, the call goes to the nearest
place, across barriers too; a move that is still refused is tried --with-prerequisites.
`functions` takes a seeded sample of the functions in utility headers, each to the first of a few other such headers,
drawn at random, that accepts it.

Every refusal is printed, so that each can be read against the tree. Exits 1 if a move crashed or failed to verify.
"""

import argparse
import random
import shlex
import sys
import traceback
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from itertools import pairwise, permutations
from pathlib import Path
from textwrap import indent

from pipeline_planner._base.errors import Refusal
from pipeline_planner._cli.main import application
from pipeline_planner._cli.steps_file import planner_of
from pipeline_planner._model.compile_commands import Database
from pipeline_planner._model.components import components
from pipeline_planner._model.passes import pass_index
from pipeline_planner._model.project import Project, open_project
from pipeline_planner._model.sources import outline
from pipeline_planner._refactor.plan import Plan
from pipeline_planner._render.plan import plan_text
from pipeline_planner._render.refusal import refusal_text
from pipeline_planner._render.terminal import emit, unstyled
from pipeline_planner._render.verification import verification_text
from pipeline_planner._verify.outcome import Status, Verification
from pipeline_planner._verify.run import verify, verify_changes
from pipeline_planner._verify.selection import all_users, edited_sources, edits
from pipeline_planner._verify.toolchain import Toolchain

STAGES = ["GlobalOptimization", "DispatchCreation", "Flow"]
UTILITY_HEADERS = ["GlobalOptimization/*Utils*.h", "DispatchCreation/*Utils*.h", "Dialect/*Utils*.h"]
DESTINATIONS_TRIED = 4


@dataclass
class Move:
    name: str
    plan: Plan | None = None
    command: list[str] = field(default_factory=list)
    refusals: list[tuple[list[str], Refusal]] = field(default_factory=list)
    crashed: bool = False

    def attempt(self, project: Project, command: list[str]) -> bool:
        """Plans the command as the command line would. Says whether that settles the move."""
        self.command = command
        try:
            self.plan = planner_of(command, application())(project)
        except Refusal as refusal:
            self.refusals.append((command, refusal))
        except Exception:
            traceback.print_exc(file=sys.stdout)
            self.crashed = True
        return self.plan is not None or self.crashed


def main() -> int:
    options = parse_arguments()
    project = open_project(options.tree)
    toolchain = Toolchain(project.source.root, options.build_dir, options.tblgen, options.jobs)
    counts: Counter[str] = Counter()
    planned = []
    for move in (pass_moves if options.what == "passes" else function_moves)(project, options):
        counts.update(report(move, options.save))
        if move.plan:
            planned.append((move, move.plan))

    # Each move draws its own lot, so the sample hardly changes when another move comes to be planned.
    planned.sort(key=lambda entry: random.Random(f"{options.seed} {entry[0].name}").random())
    for rank, (move, plan) in enumerate([] if options.plan_only else planned):
        if rank < options.full:
            depth, verification = "in full", verify(project, plan, toolchain, all_users if options.thorough else edits)
        else:
            checks = verify_changes(project, plan.changes, toolchain, moved_sources)
            depth, verification = (
                "by their moved sources",
                Verification(tuple(c for c in checks if c.kind != "symbols")),
            )
        counts.update(report_verification(move, depth, verification))

    print(f"\n{project.source.root}: {options.what}")
    for what, count in sorted(counts.items()):
        print(f"{count:6}  {what}")
    print(f"{counts['moves planned'] / max(counts['moves'], 1):6.0%}  of the moves are planned")
    return 1 if counts["moves crashed"] or counts["plans that failed to verify"] else 0


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("tree", type=Path)
    parser.add_argument("build_dir", type=Path)
    parser.add_argument("what", choices=["passes", "functions"])
    parser.add_argument("--stages", nargs="+", default=STAGES, help="the components between which passes move")
    parser.add_argument("--with-prerequisites", action="store_true")
    parser.add_argument("--headers", nargs="+", default=UTILITY_HEADERS, help="patterns, from the source root")
    parser.add_argument("--functions", type=int, default=30, help="how many functions to move")
    parser.add_argument("--only", default="", help="only the moves whose name holds this text")
    parser.add_argument("--plan-only", action="store_true", help="compile nothing")
    parser.add_argument("--full", type=int, default=30, help="plans verified in full; the others, by moved sources")
    parser.add_argument("--thorough", action="store_true", help="for the plans that are verified in full")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--tblgen")
    parser.add_argument("--jobs", type=int)
    parser.add_argument("--save", type=Path, help="a directory for the printed plans")
    return parser.parse_args()


def pass_moves(project: Project, options: argparse.Namespace) -> Iterator[Move]:
    for origin, destination in permutations(options.stages, 2):
        for found in pass_index(project).in_component(components(project).find(origin)):
            move = Move(f"{origin}:{found.name} to {destination}")
            if options.only in move.name:
                command = ["move-pass", found.label, "--to", destination]
                if not attempt_each_place(project, move, command) and options.with_prerequisites:
                    attempt_each_place(project, move, [*command, "--with-prerequisites"])
                yield move


def attempt_each_place(project: Project, move: Move, command: list[str]) -> bool:
    """The call stays, or goes to the nearest place, or else to the one that the refusal to cross a barrier offers."""
    if move.attempt(project, command) or move.attempt(project, [*command, "--relocate"]):
        return True
    for words in map(shlex.split, move.refusals[-1][1].next_steps):
        place = [word for pair in pairwise(words) if pair[0] in ("--in", "--before", "--after") for word in pair]
        if place and move.attempt(project, [*command, *place]):
            return True
    return False


def function_moves(project: Project, options: argparse.Namespace) -> Iterator[Move]:
    named = ((path, project.profile.short(path)) for path in project.files(".h"))
    headers = {path: name for path, name in named if any(fnmatchcase(name, pattern) for pattern in options.headers)}
    functions = {
        (declaration.name, name)
        for path, name in headers.items()
        for declaration in outline(project, path).declarations
        if declaration.kind == "function" and declaration.name.isidentifier() and not declaration.qualifier
    }
    draw = random.Random(options.seed)
    for function, origin in draw.sample(sorted(functions), min(options.functions, len(functions))):
        others = [name for name in headers.values() if name != origin]
        destinations = draw.sample(others, min(DESTINATIONS_TRIED, len(others)))
        move = Move(f"{function} of {origin}")
        if options.only in move.name:
            for destination in destinations:
                if move.attempt(project, ["move-symbol", function, "--from", origin, "--to", destination]):
                    break
            yield move


def moved_sources(before: Project, after: Project, database: Database) -> list[str]:
    return [source for source in edited_sources(after) if source not in before]


def report(move: Move, save: Path | None) -> Iterator[str]:
    """Prints what became of the move, and yields what it counts as."""
    yield "moves"
    refusals = "\n".join(f"{shlex.join(command)}\n{indent(refusal_text(r), '  ')}" for command, r in move.refusals)
    if move.plan:
        emit(f"planned  {move.name}: {shlex.join(move.command)}")
        yield "moves planned"
        if move.plan.changes_order:
            yield "moves planned that change a pipeline's order"
        yield f"moves planned {'only with' if move.plan.parts else 'without'} prerequisites"
    elif move.crashed:
        emit(f"CRASHED  {move.name}: {shlex.join(move.command)}")
        yield "moves crashed"
    else:
        emit(f"refused  {move.name}\n{indent(refusals, '    ')}")
        yield "moves refused"
        yield f"moves refused, as first asked for: {move.refusals[0][1].kind}"
    if save and move.plan:
        save.mkdir(parents=True, exist_ok=True)
        text = unstyled(f"{refusals}\n{shlex.join(move.command)}\n{plan_text(move.plan)}\n")
        (save / f"{move.name.replace('/', '-').replace(' ', '_')}.txt").write_text(text, errors="backslashreplace")


def report_verification(move: Move, depth: str, verification: Verification) -> Iterator[str]:
    yield f"plans verified {depth}"
    yield from (f"checks {check.status}: {check.kind}" for check in verification.checks)
    others = tuple(check for check in verification.checks if check.status is not Status.PASSED)
    emit(f"{'FAILED  ' if verification.failed else 'verified'} {move.name}, {depth}")
    if others:
        emit(indent(verification_text(Verification(others)), "    "))
    if verification.failed:
        yield "plans that failed to verify"


if __name__ == "__main__":
    sys.exit(main())
