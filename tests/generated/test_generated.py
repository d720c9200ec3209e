"""A quick run of generated refactorings. benchmarks/generated_sweep.py makes the long one."""

from tests.generated.cases import run_cases
from tests.generated.program import require_tools

SEED = 3
CASES = 40


def test_generated_refactorings_build_and_print_the_same(tmp_path):
    require_tools()
    results = list(run_cases(SEED, range(CASES), tmp_path))

    failures = [
        f"--seed {SEED} --case {result.number}: {result.request.command}: {result.verdict}\n{result.detail}"
        for result in results
        if result.failed
    ]
    assert not failures, "\n\n".join(["To repeat one, give these to benchmarks/generated_sweep.py.", *failures])

    refused = [f"{result.request.command}: {result.detail}" for result in results if result.verdict == "refused"]
    assert len(refused) <= CASES // 5, "\n\n".join(refused)

    planned = {result.request.command.split()[0] for result in results if result.verdict == "right"}
    assert planned == {"move-symbol", "move-pass", "rename-pass", "remove-pass", "drop-include", "check"}
