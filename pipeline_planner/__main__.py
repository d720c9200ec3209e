"""Starts `planner`, also as `python -m pipeline_planner`. It imports nothing before it can catch a Ctrl-C."""

EXIT_INTERRUPTED = 130


def main() -> None:
    try:
        from pipeline_planner._cli.main import main as run_program

        run_program()
    except KeyboardInterrupt:
        raise SystemExit(EXIT_INTERRUPTED) from None


if __name__ == "__main__":
    main()
