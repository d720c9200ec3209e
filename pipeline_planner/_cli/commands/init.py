from pipeline_planner._advice.checking import write_baseline
from pipeline_planner._base.commands import command_line
from pipeline_planner._base.errors import InputError
from pipeline_planner._base.files import replace_file
from pipeline_planner._cli.options import WORKING_TREE, WorkingTree
from pipeline_planner._profiles.profile import CONFIG_FILE
from pipeline_planner._profiles.rules import BASELINE_FILE
from pipeline_planner._render.text.config import starter_config
from pipeline_planner._render.text.findings import baseline_written_text
from pipeline_planner._render.text.terminal import emit
from pipeline_planner._source.sparse import require_checked_out


def command(*, tree: WorkingTree = WORKING_TREE) -> None:
    """Adopt the checker: write a commented planner.toml, and a baseline that accepts today's findings.

    Where there are no layer rules, it proposes those that the tree nearly keeps. Neither file is overwritten.
    Example: `planner init`
    """
    with tree.open() as project:
        require_checked_out(project.source.root, [CONFIG_FILE, BASELINE_FILE])
        config, baseline = project.source.root / CONFIG_FILE, project.source.root / BASELINE_FILE
        if config.exists() and baseline.exists():
            renew = command_line("check", "--update-baseline")
            raise InputError(f"{CONFIG_FILE} and {BASELINE_FILE} exist; `{renew}` renews the baseline")
        emit(f"Kept {BASELINE_FILE}." if baseline.exists() else baseline_written_text(write_baseline(project)))
        if config.exists():
            emit(f"Kept {CONFIG_FILE}.")
        else:
            replace_file(config, starter_config(project).encode())
            emit(f"Wrote {CONFIG_FILE}.")
        emit("Commit both. From now on `planner check` reports only what is new.")
