from typing import Literal

from pipeline_planner._cli.main import application


def command(shell: Literal["bash", "zsh", "fish"], /) -> None:
    """Print a script that completes commands and options in your shell.

    Example: `planner completion bash > ~/.local/share/bash-completion/completions/planner`

    Parameters
    ----------
    shell
        The shell that will read the script.
    """
    print(application().generate_completion(shell=shell))
