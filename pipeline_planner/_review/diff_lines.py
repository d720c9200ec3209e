"""The lines that a pull request's diff shows."""

from pipeline_planner._base.locations import decode
from pipeline_planner._compare.revisions import RevisionComparison
from pipeline_planner._review.hunks import right_side, within_one_hunk
from pipeline_planner._source.git import git

# As GitHub shows it, whatever the user has configured; and no converter or external tool is run.
_AS_ON_GITHUB = ("-U3", "--inter-hunk-context=0", "--diff-algorithm=myers", "--no-ext-diff", "--no-textconv")


class Diff:
    def __init__(self, comparison: RevisionComparison) -> None:
        self._comparison = comparison
        self._edits = {edit.new_path: edit for edit in comparison.edits if edit.new_path in comparison.after}
        self._hunks: dict[str, list[range]] = {}

    def shows(self, path: str, first: int, last: int) -> bool:
        """Whether one hunk holds these lines of the new file."""
        if path in self._edits and path not in self._hunks:
            self._hunks[path] = self._read(path)
        return within_one_hunk(self._hunks.get(path, ()), first, last)

    def _read(self, path: str) -> list[range]:
        comparison = self._comparison
        paths = (f":(literal){name}" for name in (self._edits[path].old_path, path))
        options = ("-r", "-p", "-M", *_AS_ON_GITHUB, comparison.base, comparison.head)
        return right_side(decode(git(comparison.root, "diff-tree", *options, "--", *paths)))
