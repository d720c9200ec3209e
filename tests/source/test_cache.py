import os
import pickle
import sqlite3
import zlib
from concurrent.futures import ThreadPoolExecutor

import pytest

from pipeline_planner._base.errors import InputError
from pipeline_planner._base.locations import Span
from pipeline_planner._source import facts, workers
from pipeline_planner._source.cache import Cache, user_cache
from pipeline_planner._source.facts import FactStore
from pipeline_planner._source.source import blob_id
from pipeline_planner._source.workers import run_reader
from pipeline_planner._syntax.cpp.scan import read_directives
from tests.sample_tree import sample_repository
from tests.trees import planner, write_tree


def stored(directory, key, value, **options):
    cache = Cache(directory, **options)
    cache.put(key, value)
    cache.flush()


def test_a_later_run_gets_the_value(tmp_path):
    stored(tmp_path, "key", {"span": Span(1, 2)})
    assert Cache(tmp_path).get("key") == {"span": Span(1, 2)}


def test_a_damaged_file_is_started_anew(tmp_path):
    (tmp_path / "cache-1.sqlite3").write_bytes(b"not a database" * 100)
    assert Cache(tmp_path).get("key") is None
    stored(tmp_path, "key", 1)
    assert Cache(tmp_path).get("key") == 1


def test_a_place_that_cannot_be_written_costs_only_time(tmp_path):
    (tmp_path / "file").touch()
    stored(tmp_path / "file" / "cache", "key", 1)
    assert Cache(tmp_path / "file" / "cache").get("key") is None


def test_an_entry_that_is_damaged_or_would_run_code_is_a_miss(tmp_path):
    stored(tmp_path, "damaged", "value")
    call = pickle.dumps(os.getcwd)
    with sqlite3.connect(tmp_path / "cache-1.sqlite3") as database:
        database.execute("UPDATE entries SET value = ?", [pickle.dumps("other")])
        database.execute("INSERT INTO entries VALUES (?, ?, ?, 0)", [b"code", call, zlib.crc32(call)])
    assert Cache(tmp_path).get_many(["damaged", "code"]) == {}


@pytest.mark.parametrize("value", [Cache, Cache(None), FactStore(Cache(None)), InputError("x")])
def test_a_class_that_does_more_than_hold_values_is_a_miss(tmp_path, value):
    stored(tmp_path, "key", value)
    assert Cache(tmp_path).get_many(["key"]) == {}


def test_all_that_the_commands_store_can_be_restored(tmp_path, monkeypatch):
    tree = sample_repository(tmp_path / "tree")
    monkeypatch.setenv("PLANNER_CACHE_DIR", str(tmp_path))
    for command in (["check"], ["suggest"], ["report", "-o", str(tmp_path / "report.html")]):
        planner(*command, cwd=tree)
    user_cache().flush()
    with sqlite3.connect(tmp_path / "cache-1.sqlite3") as database:
        keys = [os.fsdecode(key) for (key,) in database.execute("SELECT key FROM entries")]
    assert len(keys) > 50
    assert Cache(tmp_path).get_many(keys).keys() == set(keys)


def test_a_failure_in_the_worker_alone_is_reported(second_core):
    parent = os.getpid()
    with (
        workers.run_in_fork(lambda: 1 // (os.getpid() == parent)) as wait,
        pytest.raises(workers.WorkerError, match="ZeroDivisionError"),
    ):
        wait()


def test_the_oldest_entries_go_when_it_is_full(tmp_path):
    for number in range(30):
        stored(tmp_path, str(number), b"x" * 50_000, max_bytes=400_000)
    kept = Cache(tmp_path).get_many([str(number) for number in range(30)])
    assert "29" in kept
    assert len(kept) <= 8


def test_concurrent_writers_never_give_a_wrong_value(tmp_path):
    stored(tmp_path, "0", 0)
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda number: stored(tmp_path, str(number), number), range(40)))
    assert Cache(tmp_path).get_many([str(number) for number in range(40)]) == {str(n): n for n in range(40)}


def test_facts_are_read_once_for_each_content(tmp_path):
    reads = []
    for path in ("first.h", "second.h"):
        store = FactStore(Cache(tmp_path))
        store.facts(read_directives, (), {path: "same blob"}, lambda name: reads.append(name) or b"")
        store.cache.flush()
    assert reads == ["first.h"]


@pytest.mark.parametrize(
    ("reader", "edited", "is_read_again"),
    [
        (read_directives, "_syntax/cpp/bodies/nodes.py", True),
        (read_directives, "_syntax/cmake/lexer.py", False),
        (blob_id, "_model/tablegen/records.py", True),
        (blob_id, "_pipelines/upstream.toml", True),
    ],
)
def test_facts_are_read_again_by_a_release_that_could_read_them_otherwise(
    tmp_path, monkeypatch, reader, edited, is_read_again
):
    package, reads = write_tree(tmp_path / "package", {edited: "", "_base/locations.py": ""}), []
    monkeypatch.setattr(facts, "_PACKAGE", package)
    monkeypatch.setattr(facts, "code_version", facts.code_version.__wrapped__)
    for release in ("old", "new"):
        write_tree(package, {edited: release})
        facts._directory_digest.cache_clear()
        store = FactStore(Cache(tmp_path))
        store.facts(reader, (), {"a.h": "blob"}, lambda name: reads.append(name) or b"")
        store.cache.flush()
    assert len(reads) == 1 + is_read_again


def test_many_files_are_read_in_order():
    contents = [b'#include "%d.h"\n' % number * 300 for number in range(500)]
    found = run_reader(read_directives, (), contents, len(contents))
    assert [scan.includes[0].spelled for scan in found] == [f"{number}.h" for number in range(500)]
