"""Reads a saved review, which a fork's job may have written."""

from pathlib import Path

from pipeline_planner._base.errors import InputError
from pipeline_planner._base.records import parse_json, read_bytes, validated
from pipeline_planner._render.documents.encoding import SCHEMA_VERSION
from pipeline_planner._render.documents.review import ReviewDocument

_LARGEST_BYTES = 16 * 2**20


def load_review(path: Path) -> ReviewDocument:
    # An artifact can hold a link, which would make this job read, and quote in its errors, a file of its own.
    if path.is_symlink() or not path.is_file():
        raise InputError(f"{path}: no such regular file")
    if path.stat().st_size > _LARGEST_BYTES:
        raise InputError(f"{path}: a review may be at most {_LARGEST_BYTES // 2**20} MiB")
    data = read_bytes(path)
    saved = parse_json(str(path), data)
    if not isinstance(saved, dict) or saved.get("schema_version") != SCHEMA_VERSION:
        raise InputError(f"{path}: not the output of `planner review --format json` in version {SCHEMA_VERSION}")
    return validated(str(path), data, saved, ReviewDocument)
