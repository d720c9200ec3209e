"""`python -m pipeline_planner` is `planner`."""

from pipeline_planner._cli.main import main

if __name__ == "__main__":
    main()
