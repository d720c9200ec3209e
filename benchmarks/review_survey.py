"""Reviews each of a tree's last commits as if it were a pull request, and counts what the bot would have said.

    python benchmarks/review_survey.py path/to/iree --commits 300 --under compiler

Every finding is printed, so that each can be read against its commit. Exits 1 if a review crashed.
"""

import argparse
import statistics
import sys
import time
import traceback
from collections import Counter
from pathlib import Path

from pipeline_planner._base.locations import decode
from pipeline_planner._model.project import open_project
from pipeline_planner._render.review import review_document, review_markdown
from pipeline_planner._review.review import review
from pipeline_planner._source.git import git


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("tree", type=Path)
    parser.add_argument("--rev", default="HEAD", help="the newest commit")
    parser.add_argument("--commits", type=int, default=300)
    parser.add_argument("--under", default=".", help="only the commits that touch this directory")
    parser.add_argument("--save", type=Path, help="a directory for the summaries")
    options = parser.parse_args()

    selection = ("--first-parent", "--min-parents=1", f"--max-count={options.commits}", options.rev)
    commits = decode(git(options.tree, "rev-list", "--reverse", *selection, "--", options.under)).split()
    counts: Counter[str] = Counter()
    seconds = []
    for commit in commits:
        start = time.process_time()
        try:
            counts.update(survey(options.tree, commit, options.save))
        except Exception:
            print(f"{commit[:10]} crashed:\n{traceback.format_exc()}", flush=True)
            counts["crashes"] += 1
        seconds.append(time.process_time() - start)

    crashes = counts.pop("crashes", 0)
    print(f"\n{len(commits)} commits, {crashes} crashes")
    print(*(f"{count:5} {what}" for what, count in sorted(counts.items())), sep="\n")
    print(f"CPU seconds a review: median {statistics.median(seconds):.2f}, most {max(seconds):.2f}")
    return int(crashes > 0)


def survey(tree: Path, commit: str, save: Path | None) -> list[str]:
    """What to count for this commit."""
    found = review_document(review(open_project(tree, f"{commit}^"), f"{commit}^", commit))
    remarks = (*found.comments, *found.other_findings)
    for remark in remarks:
        print(f"{commit[:10]} {remark.severity} {remark.rule} {remark.path}:{remark.line} {remark.message}", flush=True)
    if save and found.summary:
        save.mkdir(parents=True, exist_ok=True)
        (save / f"{commit[:10]}.md").write_text(review_markdown(found), encoding="utf-8")
    outcome = "with findings" if remarks else "with only a summary" if found.summary else "with no comment"
    return [f"commits {outcome}", *(f"{remark.severity}s of {remark.rule}" for remark in remarks)]


if __name__ == "__main__":
    sys.exit(main())
