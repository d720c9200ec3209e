"""Applies random refactorings to generated C++ trees, then builds and runs each result and compares its output.

    python benchmarks/generated_sweep.py --seed 1 --count 1000 --jobs 2
    python benchmarks/generated_sweep.py --seed 1 --case 417 --keep /tmp/case

It needs clang++, lld and nm, and no MLIR. The generator is in tests/generated.
Exits 1 if a case crashed, did not build or printed something else.
"""

import argparse
import re
import shutil
import sys
import tempfile
from collections import Counter, defaultdict
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from itertools import groupby
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

from benchmarks.refusal_reasons import reasons_table
from pipeline_planner._edits.patch import git_patch
from tests.generated.cases import CASES_IN_A_TREE, Result, requests_of, run_cases
from tests.trees import ROOT, write_tree


def main() -> int:
    options = parse_arguments()
    numbers = options.case or [n for n in range(options.count) if is_wanted(options.seed, n, options.only)]
    batches = [list(batch) for _, batch in groupby(sorted(numbers), key=lambda number: number // CASES_IN_A_TREE)]
    results = []
    with ProcessPoolExecutor(options.jobs) as pool:
        for batch in pool.map(partial(run_batch, options.seed, options.keep), batches):
            results += batch
            for result in batch:
                if result.failed or (options.case and result.verdict == "refused"):
                    print(describe(result), flush=True)
    summarise(results)
    return 1 if any(result.failed for result in results) else 0


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--count", type=int, default=1000)
    parser.add_argument("--jobs", type=int, default=1)
    parser.add_argument("--case", type=int, nargs="+", help="only the cases with these numbers")
    parser.add_argument("--only", default="", help="only the cases whose command or constructs hold this text")
    parser.add_argument("--keep", type=Path, help="a directory for each case's tree, command, patch and output")
    return parser.parse_args()


def is_wanted(seed: int, number: int, text: str) -> bool:
    request = requests_of(seed, number // CASES_IN_A_TREE)[number % CASES_IN_A_TREE]
    return any(text in words for words in (request.command, *request.constructs))


def run_batch(seed: int, keep: Path | None, numbers: list[int]) -> list[Result]:
    with tempfile.TemporaryDirectory(prefix="planner-") as scratch:
        results = list(run_cases(seed, numbers, Path(scratch)))
        for result in results if keep else ():
            directory = keep / str(result.number)
            shutil.rmtree(directory / "tree", ignore_errors=True)
            shutil.copytree(next(Path(scratch).glob("*/tree")), directory / "tree")
            write_tree(directory / "tree", result.request.planted)
            (directory / "command").write_text(f"planner {result.request.command}\n")
            (directory / "patch").write_bytes(git_patch(result.changes) if result.changes else b"")
            (directory / "output").write_text(f"{result.verdict}\n{result.detail}\n")
    return results


def describe(result: Result) -> str:
    lines = result.detail.splitlines()
    errors = [line for line in lines if "error" in line][:1]
    gist = {
        "invalid tree": errors,
        "crashed": lines[-1:],
        "does not build": errors,
        "prints otherwise": [" ".join(line for line in lines if re.match(r"[-+](?![-+]{2})", line))],
        "refused": [f"{result.refusal_kind}: {' / '.join(lines[:2])}"],
    }[result.verdict]
    verdict = result.verdict.upper() if result.failed else result.verdict
    head = f"{result.number} {verdict}: {result.request.command} [{', '.join(result.request.constructs)}]"
    return "\n    ".join([head, *(re.sub(rf"(\./)?{ROOT}/", "", line)[:300] for line in gist)])


def summarise(results: list[Result]) -> None:
    tables: dict[str, dict[str, Counter[str]]] = defaultdict(lambda: defaultdict(Counter))
    for result in results:
        outcome = f"refused ({result.refusal_kind})" if result.refusal_kind else result.verdict
        tables["refactoring"][result.request.kind][outcome] += 1
        if result.request.command.startswith("move-symbol"):
            tables["moved construct, where not all were right"][result.request.constructs[0]][outcome] += 1
    for title, rows in tables.items():
        print(f"\nBy {title}:")
        for name, counts in sorted(rows.items()):
            if title == "refactoring" or set(counts) != {"right"}:
                print(f"  {name:40}{', '.join(f'{count} {outcome}' for outcome, count in counts.most_common())}")
    print(reasons_table((r.refusal_kind, r.detail, label(r)) for r in results if r.verdict == "refused"))
    planned, failed = sum(r.changes is not None for r in results), sum(r.failed for r in results)
    refused = sum(result.verdict == "refused" for result in results)
    share = planned / max(len(results), 1)
    print(f"\n{len(results)} cases: {planned} planned ({share:.1%}), {refused} refused, {failed} failed")


def label(result: Result) -> str:
    constructs = result.request.constructs
    return f"{result.number} ({constructs[0] if len(constructs) == 1 else result.request.kind})"


if __name__ == "__main__":
    sys.exit(main())
