"""What differs between two commits, as text."""

from collections import defaultdict
from collections.abc import Iterable
from functools import partial

from pipeline_planner._compare import sentences
from pipeline_planner._compare.comparison import Comparison
from pipeline_planner._compare.revisions import RevisionComparison
from pipeline_planner._model.build.labels import short_name
from pipeline_planner._render.documents.sections import Section
from pipeline_planner._render.text.sections import sections_text


def diff_text(comparison: RevisionComparison) -> str:
    edited = [
        f"`{found.label}` is reached by {sentences.quoted(reaching, 6) or 'no pipeline'}."
        for found, reaching in comparison.edited_passes
    ]
    details = _sections({"Passes whose code changed": edited, "Dependencies": _dependency_items(comparison)})
    sections = (*notable_sections(comparison), *details, *unanalysed_sections(comparison))
    return sections_text(sections) or "No pass, pipeline, flag or dependency changed."


def notable_sections(comparison: Comparison) -> list[Section]:
    """The changes that a reviewer may miss in a diff of the text."""
    passes, flags = comparison.passes, comparison.flags
    upstream = comparison.upstream if isinstance(comparison, RevisionComparison) else ()
    return _sections(
        {
            "Passes": [
                *(f"`{found.label}` is new in `{found.component}`." for found in passes.added),
                *(f"`{found.label}` is removed from `{found.component}`." for found in passes.removed),
                *map(sentences.move_sentence, passes.moved),
                *map(sentences.redefinition_sentence, passes.redefined),
                *(sentence for changes in upstream for sentence in sentences.upstream_pass_sentences(changes)),
            ],
            "Pipelines": sentences.pipeline_sentences(comparison.pipelines),
            "Compiler flags": [
                *(f"`--{old}` is renamed to `--{new}`." for old, new in flags.renamed.items()),
                *(f"`--{flag}` is removed." for flag in flags.removed),
                *(f"`--{flag}` is new." for flag in flags.added),
                *(f"`--{d.name}` defaults to `{d.after}` instead of `{d.before}`." for d in flags.defaults),
            ],
            "Stored bytecode may need regenerating": [
                *map(sentences.definition_sentence, comparison.definitions),
                *(sentence for changes in upstream for sentence in sentences.upstream_definition_sentences(changes)),
            ],
        }
    )


def unanalysed_sections(comparison: RevisionComparison) -> list[Section]:
    short = comparison.after.profile.short
    unread = (f"`{short(path)}:{line}`: {message}" for (path, line), message in comparison.new_warnings())
    compared = {changes.path for changes in comparison.upstream}
    moves = (sentences.submodule_sentence(move, move.path in compared) for move in comparison.submodules)
    return _sections({"Not analysed": [*moves, *unread]})


def _sections(items_by_title: dict[str, Iterable[str]]) -> list[Section]:
    sections = (Section(title, tuple(items)) for title, items in items_by_title.items())
    return [section for section in sections if section.items]


def _dependency_items(comparison: Comparison) -> list[str]:
    short = partial(short_name, comparison.after)
    by_target = defaultdict(list)
    for verb, dependencies in zip(("gains", "loses"), comparison.dependencies, strict=True):
        for dependency in dependencies:
            by_target[dependency.target, verb].append(short(dependency.dep))
    return [f"`{short(target)}` {verb} {sentences.quoted(deps)}." for (target, verb), deps in sorted(by_target.items())]
