"""Where the files of the released planner are."""

from pathlib import Path

RELEASED = Path(__file__).with_name("6a63c22")
