"""Tries many refactorings on a real tree, and verifies the plans with the toolchain of its build.

    python benchmarks/move_sweep.py IREE BUILD mixed --upstream LLVM --seed 7 --verified 60 --log FILE
    python benchmarks/move_sweep.py IREE BUILD passes --with-prerequisites --plan-only

`mixed` draws types, templates, functions, passes of Codegen and of the dialects to move, and passes to remove, until
enough plans have verified in full. With --upstream, half of those are planned with upstream's headers, half without.
`passes` takes each pass of the stages to each other stage. Where its call cannot stay, the call goes to the nearest
place, across barriers too; a move that is still refused is tried --with-prerequisites.

Every refusal is printed, so that each can be read against the tree. Exits 1 if a move crashed or failed to verify,
or if too few verified.
"""

import argparse
import subprocess
import sys
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from textwrap import indent

sys.path.insert(0, str(Path(__file__).parents[1]))

from benchmarks.refusal_reasons import reasons_table
from benchmarks.sweep_moves import KINDS, Move, shuffled, stage_moves
from benchmarks.sweep_records import OUTCOMES, Log, Record, Verifier, record_of
from pipeline_planner._edits.patch import git_patch
from pipeline_planner._model.project import open_project
from pipeline_planner._model.upstream.directories import NO_UPSTREAM
from pipeline_planner._render.text.plan import plan_text
from pipeline_planner._render.text.terminal import unstyled
from pipeline_planner._verify.selection import all_users, edits
from pipeline_planner._verify.toolchain import Toolchain

STAGES = ["GlobalOptimization", "DispatchCreation", "Flow"]
# So that a kind which seldom verifies does not take every turn, this many tries weigh as much as a verified plan.
TRIES_WORTH_A_PLAN = 8


def main() -> int:
    options = parse_arguments()
    sweep = Sweep(options)
    records = list(sweep.stages() if options.what == "passes" else sweep.mixed())
    summarise(records, options, sweep.planner)
    too_few = options.what == "mixed" and sum(map(sweep.counts, records)) < options.verified
    return int(too_few or any(record.outcome in ("failed", "crashed") for record in records))


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("tree", type=Path)
    parser.add_argument("build_dir", type=Path)
    parser.add_argument("what", choices=["mixed", "passes"])
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--verified", type=int, default=60, help="stop compiling once this many plans have verified")
    parser.add_argument("--upstream", help="LLVM's checkout or install; `passes` plans every move with it")
    parser.add_argument("--kinds", nargs="+", choices=KINDS, default=list(KINDS), help="what `mixed` draws")
    parser.add_argument("--stages", nargs="+", default=STAGES, help="the components between which `passes` moves")
    parser.add_argument("--with-prerequisites", action="store_true", help="for `passes`")
    parser.add_argument("--only", default="", help="only the moves whose name holds this text")
    parser.add_argument("--plan-only", action="store_true", help="compile nothing; --verified then counts plans")
    parser.add_argument("--max-sources", type=int, help="compile only so many of a plan's sources, the most changed")
    parser.add_argument("--thorough", action="store_true", help="also compile every user of a changed header")
    parser.add_argument("--log", type=Path, help="keeps each result; a sweep that finds this file resumes")
    parser.add_argument("--redo", nargs="+", choices=OUTCOMES, default=[], help="try these of the log again")
    parser.add_argument("--save", type=Path, help="a directory for each plan's text and patch")
    parser.add_argument("--tblgen")
    parser.add_argument("--jobs", type=int)
    return parser.parse_args()


class Sweep:
    def __init__(self, options: argparse.Namespace) -> None:
        self._options = options
        places = {False: NO_UPSTREAM} | ({True: options.upstream} if options.upstream else {})
        self._projects = {key: open_project(options.tree, upstream=at) for key, at in places.items()}
        settings = ["what", "seed", "upstream", "with_prerequisites", "plan_only", "max_sources", "thorough"]
        root = self._projects[False].source.root
        self._log = Log(options.log, {"tree": str(root)} | {name: getattr(options, name) for name in settings})
        self._verifier = None
        if not options.plan_only:
            toolchain = Toolchain(root, options.build_dir, options.tblgen, options.jobs)
            self._verifier = Verifier(toolchain, all_users if options.thorough else edits, options.max_sources)
        describe = ["git", "-C", Path(__file__).parent, "describe", "--always", "--dirty"]
        self.planner = subprocess.run(describe, capture_output=True, text=True, check=True).stdout.strip()

    def counts(self, record: Record) -> bool:
        """Whether the record counts towards --verified."""
        return record.planned if self._options.plan_only else record.outcome == "verified"

    def stages(self) -> Iterator[Record]:
        options, verified = self._options, 0
        found = stage_moves(self._projects[False], options.stages, options.with_prerequisites)
        moves = {move.name: move for move in found if options.only in move.name}
        for name in shuffled(moves, str(options.seed)):
            record = self._try(moves.pop(name), "stage-pass", bool(options.upstream), verified < options.verified)
            verified += self.counts(record)
            yield record

    def mixed(self) -> Iterator[Record]:
        """The kinds take turns. Each kind's moves go alternately to the two halves, which thus share none."""
        options, halves = self._options, list(self._projects)
        wanted = {half: len(range(half, options.verified, len(halves))) for half in halves}
        streams = {}
        for kind in options.kinds:
            for half in halves:
                moves = islice(KINDS[kind](self._projects[False], f"{options.seed} {kind}"), half, None, len(halves))
                streams[kind, half] = (move for move in moves if options.only in move.name)
        weights: Counter[tuple[str, bool]] = Counter()
        while due := [key for key in streams if wanted[key[1]]]:
            kind, half = key = min(due, key=weights.__getitem__)
            if (move := next(streams[key], None)) is None:
                del streams[key]
                continue
            record = self._try(move, kind, half, True)
            wanted[half] -= self.counts(record)
            weights[key] += TRIES_WORTH_A_PLAN if self.counts(record) else 1
            yield record

    def _try(self, move: Move, kind: str, upstream: bool, verify: bool) -> Record:
        record = self._log.records.get((kind, move.name))
        if record is None or record.outcome in self._options.redo:
            move.settle(self._projects[upstream])
            record = record_of(move, kind, upstream, self.planner)
            if move.plan and self._options.save:
                save(move, self._options.save)
            if move.plan and verify and self._verifier:
                self._verifier.verify(self._projects[upstream], move, record, self._log.broken)
            self._log.add(record)
        print(describe(record), flush=True)
        return record


def save(move: Move, directory: Path) -> None:
    directory.mkdir(parents=True, exist_ok=True)
    stem = move.name.replace("/", "-").replace(" ", "_")
    (directory / f"{stem}.txt").write_text(unstyled(plan_text(move.plan)), errors="backslashreplace")
    (directory / f"{stem}.patch").write_bytes(git_patch(move.plan.changes))


def describe(record: Record) -> str:
    outcome = record.outcome.upper() if record.outcome in ("failed", "crashed") else record.outcome
    notes = [record.kind, f"{'with' if record.upstream else 'without'} upstream"]
    notes += [f"{record.compiled} of {record.sources} sources"] if record.sources else []
    return f"{outcome:17}{record.command}  [{', '.join(notes)}]\n{indent(record.detail, '    ')}".rstrip()


def summarise(records: list[Record], options: argparse.Namespace, planner: str) -> None:
    rows = {kind: [r for r in records if r.kind == kind] for kind in sorted({record.kind for record in records})}
    rows["without upstream"] = [record for record in records if not record.upstream]
    rows["with upstream"] = [record for record in records if record.upstream]
    rows["all"] = records
    print(f"\n{options.tree}: {options.what}, seed {options.seed}")
    print(f"{'':18}{'  '.join(['tried', 'planned', *OUTCOMES])}")
    for title, row in rows.items():
        counts = {"tried": len(row), "planned": sum(record.planned for record in row)}
        counts |= {outcome: sum(record.outcome == outcome for record in row) for outcome in OUTCOMES}
        print(f"{title:18}{'  '.join(f'{count:{len(column)}}' for column, count in counts.items())}")
    print("", *(f"{outcome}: {meaning}" for outcome, meaning in OUTCOMES.items()), "", sep="\n")

    figures = {
        "plans are made only with prerequisites": sum(record.with_prerequisites for record in records),
        "plans change a pipeline's order": sum(record.changes_order for record in records),
        "sources were compiled": sum(record.compiled for record in records),
        f"results are from the log, and were not made by {planner}": sum(r.planner != planner for r in records),
    }
    figures |= Counter(f"refused, as first asked for: {r.refusal_kind}" for r in records if r.refusal_kind)
    for what, count in figures.items():
        if count:
            print(f"{count:6}  {what}")
    print(reasons_table((r.refusal_kind, r.refusal_reason, r.name) for r in records if r.refusal_kind))


if __name__ == "__main__":
    sys.exit(main())
