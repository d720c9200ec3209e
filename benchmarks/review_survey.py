"""Reviews each of a tree's last commits as if it were a pull request, and counts what the bot would have said.

    python benchmarks/review_survey.py path/to/iree --commits 300 --under compiler

Every finding is printed, so that each can be read against its commit. Exits 1 if a review crashed.
"""

import argparse
import gc
import sys
import traceback
from collections import Counter
from pathlib import Path

from pipeline_planner._base.locations import decode
from pipeline_planner._base.progress import progress
from pipeline_planner._model.project import open_project
from pipeline_planner._render.documents.review import ReviewDocument
from pipeline_planner._render.text.review import review_document, review_markdown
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
    gc.set_threshold(200_000, 20, 20)  # as the program does
    # Each commit's project serves as the base of the next, so the profile is that of the oldest.
    project = open_project(options.tree, f"{commits[0]}^")
    for commit in progress(commits, "Reviewing"):
        try:
            found = review(project, f"{commit}^", commit)
            counts.update(report(review_document(found), options.save))
            project = found.comparison.after
        except Exception:
            print(f"{commit[:10]} crashed:\n{traceback.format_exc()}", flush=True)
            counts["crashes"] += 1

    crashes = counts.pop("crashes", 0)
    print(f"\n{len(commits)} commits, {crashes} crashes")
    print(*(f"{count:5} {what}" for what, count in sorted(counts.items())), sep="\n")
    return int(crashes > 0)


def report(found: ReviewDocument, save: Path | None) -> list[str]:
    """Prints the findings, and returns what to count."""
    commit = found.head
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
