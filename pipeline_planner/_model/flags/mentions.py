"""Where flags are named, in any text file of the repository: tests, scripts, docs, build files, C++ strings."""

from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from pipeline_planner._base.locations import Lines, Location, Span
from pipeline_planner._model.project import Project
from pipeline_planner._model.queries.declared import file_index, query
from pipeline_planner._model.queries.inputs import EVERY_FILE
from pipeline_planner._syntax.lit.flag_words import flag_words, read_flag_words


class Mention(NamedTuple):
    flag: str
    path: str
    line: int
    span: Span  # of the word, without leading dashes

    @property
    def location(self) -> Location:
        return Location(self.path, self.line)


def mentions_of(project: Project, flags: Collection[str]) -> list[Mention]:
    """Each place where one of the flags stands as a whole word, sorted by file and offset."""
    wanted, stems = frozenset(flags), stems_of(flags)
    paths = (path for path, words in flag_words_by_file(project, stems).items() if not wanted.isdisjoint(words))
    return [mention for path in paths for mention in mentions_in(project, path, stems) if mention.flag in wanted]


def mentions_in(project: Project, path: str, stems: tuple[str, ...]) -> list[Mention]:
    """The words of one file that start with one of the stems."""
    data = project.read(path)
    lines = Lines(data)
    return [Mention(word, path, lines.at(span.start), span) for word, span in flag_words(data, stems)]


@query
def flag_words_by_file(project: Project, stems: tuple[str, ...]) -> dict[str, tuple[str, ...]]:
    """The distinct words that start with one of the stems, for each file that has any."""
    return {path: words for path, words in file_index(project, read_flag_words, EVERY_FILE, stems).items() if words}


def stems_of(flags: Iterable[str]) -> tuple[str, ...]:
    """The first words of the flags, each with the hyphen after it."""
    return tuple(sorted({"".join(flag.partition("-")[:2]) for flag in flags} - {""}))


def own_files(project: Project) -> Sequence[str]:
    """The files that may be text, outside the profile's roots too, but not in the directories that it excludes."""
    return EVERY_FILE.paths(project)
