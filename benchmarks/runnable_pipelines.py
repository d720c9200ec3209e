"""Measures how often the planner's runnable pipelines give the same IR as the registered ones.

    python benchmarks/runnable_pipelines.py TREE --opt iree-opt --pipeline A --pipeline B INPUT.mlir...

The tool must have been built from TREE. Each pipeline gets what the registered form of the one before it printed.
An input counts for a pipeline when the registered form accepts it, and overall when it counts for any.
"""

import argparse
import tempfile
from collections import Counter, defaultdict
from pathlib import Path

from pipeline_planner._base.progress import progress
from pipeline_planner._experiments.comparing import compare_outputs
from pipeline_planner._experiments.fitting import fitted
from pipeline_planner._experiments.opt_tool import OptTool
from pipeline_planner._experiments.runnable import runnable
from pipeline_planner._model.project import open_project
from pipeline_planner._pipelines.index import pipelines
from pipeline_planner._pipelines.schedule import ScheduledPass, parse_schedule
from pipeline_planner._profiles.experiments import Experiments

OVERALL = "every pipeline that accepts the input"


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("tree", type=Path)
    parser.add_argument("inputs", type=Path, nargs="+", help="files, or directories to search for .mlir files")
    parser.add_argument("--opt", required=True)
    parser.add_argument("--pipeline", action="append", required=True, help="a registered pipeline; repeat in order")
    parser.add_argument("--prepare", help="a textual pipeline that lowers each input first")
    arguments = parser.parse_args()

    project, tool = open_project(arguments.tree), OptTool(arguments.opt)
    forms = {name: runnable_form(project, name, tool) for name in arguments.pipeline}
    prepare = parse_schedule(arguments.prepare) if arguments.prepare else None
    sources = sorted(file for path in arguments.inputs for file in (path.rglob("*.mlir") if path.is_dir() else [path]))
    tally = defaultdict(Counter)
    for source in progress(sources, "Comparing"):
        trials = dict(compare_stages(project, tool, forms, prepare, source))
        for name, trial in trials.items():
            tally[name][f"same {trial.detail}".strip() if trial.verdict == "same" else trial.verdict] += 1
            if trial.verdict != "same":
                print(f"{trial.verdict}: {source} in {name} {trial.detail}", flush=True)
        if trials:
            tally[OVERALL]["same" if all(trial.verdict == "same" for trial in trials.values()) else "not same"] += 1

    print(f"\n{len(sources)} inputs")
    for name, counts in tally.items():
        same = sum(count for verdict, count in counts.items() if verdict.startswith("same"))
        print(f"{name}: {same} of {counts.total()} same ({same / counts.total():.1%}); {dict(counts)}")


def runnable_form(project, name, tool):
    index = pipelines(project)
    accepted = fitted(runnable(project, index.evaluate(index.find(name))), tool)
    for warning in accepted.warnings:
        print(f"{name}: {warning}")
    return accepted.schedule


def compare_stages(project, tool, forms, prepare, source):
    settings = project.profile.table(Experiments)
    with tempfile.TemporaryDirectory() as scratch:
        if prepare and not (source := output_of(tool, prepare, source, Path(scratch, "prepared.mlir"))):
            return
        for number, (name, ours) in enumerate(forms.items()):
            registered = ours.with_passes([ScheduledPass(name)])
            if not (result := output_of(tool, registered, source, Path(scratch, f"{number}.mlir"))):
                return
            yield name, compare_outputs(tool, registered, ours, source, settings)
            source = result


def output_of(tool, schedule, source, destination):
    run = tool.run(schedule, source)
    destination.write_text(run.stdout)
    return destination if run.succeeded else None


if __name__ == "__main__":
    main()
