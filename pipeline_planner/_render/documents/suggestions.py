"""The answer of `planner suggest`, as a JSON document."""

from dataclasses import dataclass

from pipeline_planner._advice.suggestions import Advice, Rejection, Stack
from pipeline_planner._advice.trials import Gain
from pipeline_planner._render.documents.encoding import document
from pipeline_planner._render.documents.findings import FindingRecord, finding_record


@dataclass(frozen=True)
class GainRecord:
    errors_removed: int
    warnings_removed: int
    edges_removed: int
    files_touched: int
    renamed_flags: dict[str, str]
    score: float
    removes: tuple[FindingRecord, ...]
    adds: tuple[FindingRecord, ...]


@dataclass(frozen=True)
class SuggestionRecord:
    command: str
    why: str
    gain: GainRecord


@dataclass(frozen=True)
class RejectionRecord:
    command: str
    reason: str


@dataclass(frozen=True)
class SeriesRecord:
    commands: tuple[str, ...]
    skipped: tuple[RejectionRecord, ...]
    gain: GainRecord


@document("suggest")
@dataclass(frozen=True)
class SuggestDocument:
    suggestions: tuple[SuggestionRecord, ...]
    rejected: tuple[RejectionRecord, ...]
    layering_errors: int
    series: SeriesRecord | None
    unresolved: tuple[FindingRecord, ...]


def suggest_document(advice: Advice, stack: Stack | None = None) -> SuggestDocument:
    series = _series_record(stack) if stack else None
    suggestions = (
        SuggestionRecord(str(found.candidate.action), found.candidate.why, _gain_record(found.gain))
        for found in advice.suggestions
    )
    unresolved = tuple(map(finding_record, advice.unresolved))
    return SuggestDocument(tuple(suggestions), _rejections(advice.rejected), advice.layering_errors, series, unresolved)


def _series_record(stack: Stack) -> SeriesRecord:
    commands = tuple(str(action) for action in stack.taken)
    return SeriesRecord(commands, _rejections(stack.skipped), _gain_record(stack.gain))


def _gain_record(gain: Gain) -> GainRecord:
    removes, adds = (tuple(map(finding_record, findings)) for findings in (gain.removed, gain.added))
    flags = dict(gain.renamed_flags)
    return GainRecord(gain.errors, gain.warnings, gain.edges, gain.files, flags, round(gain.score, 2), removes, adds)


def _rejections(rejections: tuple[Rejection, ...]) -> tuple[RejectionRecord, ...]:
    return tuple(RejectionRecord(str(rejection.action), rejection.reason) for rejection in rejections)
