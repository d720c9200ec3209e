"""Plans every pass of a tree into a neighbouring component, and checks the result afresh.

    python benchmarks/neighbour_sweep.py TREE [--every N] [--plans DIR]

The neighbour is the nearest other component with passes. Each plan is laid over the tree, which is not changed, and
every rule runs on the files that it touches. Exits 1 if a move crashed or a plan has a new error.
"""

import argparse
import sys
import traceback
from collections import Counter
from pathlib import Path

from format_sweep import destination_of

from pipeline_planner._base.errors import InputError, Refusal
from pipeline_planner._compare.comparison import compare_planned
from pipeline_planner._model.passes.index import Pass, pass_index
from pipeline_planner._model.project import Project, open_project
from pipeline_planner._refactor.engine.plan_file import save_plan
from pipeline_planner._refactor.engine.planning import plan
from pipeline_planner._refactor.requests.move_pass import MovePass

FAULTS = ("CRASHED", "NEW ERROR")


def outcome_of(project: Project, found: Pass, plans: Path | None) -> tuple[str, str]:
    request = MovePass((found.label,), destination_of(project, found).name, keep_flag=True)
    try:
        planned = plan(project, request, recover=False)
    except Refusal as refusal:
        return f"refused: {refusal.kind}", f"{request}: {refusal.reason}"
    except InputError as error:
        return "refused: input", f"{request}: {error}"
    except Exception:
        return "CRASHED", f"{request}\n{traceback.format_exc()}"
    if errors := [
        each for each in compare_planned(project, planned.changes).findings().new if each.severity == "error"
    ]:
        return "NEW ERROR", f"{request}: {errors[0].path}: {errors[0].message}"
    if plans:
        save_plan(planned, plans / f"{found.name}.json")
    return "planned", str(request)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("tree", type=Path)
    parser.add_argument("--every", type=int, default=1, metavar="N", help="only every Nth pass")
    parser.add_argument("--start", type=int, default=0, metavar="N", help="skip this many passes first")
    parser.add_argument("--plans", type=Path, metavar="DIR", help="save each plan here, for `planner verify`")
    options = parser.parse_args()

    project, counts = open_project(options.tree), Counter[str]()
    for found in pass_index(project).all[options.start :: options.every]:
        outcome, detail = outcome_of(project, found, options.plans)
        counts[outcome] += 1
        print(f"{outcome:20}  {detail}", flush=True)
    for outcome, count in sorted(counts.items()):
        print(f"{count:6}  {outcome}")
    return int(any(counts[fault] for fault in FAULTS))


if __name__ == "__main__":
    sys.exit(main())
