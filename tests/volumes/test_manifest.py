import gzip
import json
import os
import shutil

import pytest

from tests.volumes.reading import ids_in, orders


def define(feed, source=None, **target):
    feed.define(source={"manifest": feed.place("state/feed.gz"), "mode": "incremental"} | (source or {}), **target)


def lines_of(feed):
    [data] = feed.store.read("state").values()
    return [json.loads(line) for line in gzip.decompress(data).splitlines()]


def names_in(feed):
    return sorted(line["name"] for line in lines_of(feed) if "place" in line)


def test_a_fresh_workspace_carries_on(any_feed):
    define(any_feed, {"on_change": "replace"}, file="all.csv")
    any_feed.deliver({"a.csv": orders([1]), "b.csv": orders([2])})
    any_feed.run()
    assert lines_of(any_feed)[0]["version"] == 1
    any_feed.lose_state()
    any_feed.deliver({"a.csv": orders([3]), "c.csv": orders([4])})
    files = any_feed.run()["files"]
    assert (files["loaded"], files["unchanged"]) == (2, 1)
    assert ids_in(any_feed.landed()) == [2, 3, 4]
    assert names_in(any_feed) == ["a.csv", "b.csv", "c.csv"]


def test_a_run_with_nothing_new_does_not_write_it(feed):
    define(feed)
    feed.deliver({"a.csv": "1"})
    feed.run()
    manifest = feed.store.path / "state/feed.gz"
    written = manifest.stat().st_mtime_ns
    feed.run()
    feed.lose_state()
    feed.run()
    assert manifest.stat().st_mtime_ns == written


def test_a_newer_manifest_wins_and_an_older_one_does_not(feed):
    define(feed, file="all.csv")
    feed.deliver({"a.csv": orders([1])})
    feed.run()
    old_state = shutil.copytree(feed.workspace / ".landfall", feed.workspace / "old")
    old_manifest = feed.store.read("state")["feed.gz"]
    feed.deliver({"b.csv": orders([2])})
    feed.run()

    feed.lose_state()
    old_state.rename(feed.workspace / ".landfall")
    assert feed.run()["files"]["loaded"] == 0
    feed.store.put("state/feed.gz", old_manifest)
    assert feed.run()["files"]["loaded"] == 0
    assert ids_in(feed.landed()) == [1, 2]
    assert names_in(feed) == ["a.csv", "b.csv"]


def test_deleting_it_reads_everything_again(feed):
    define(feed, file="all.csv")
    feed.deliver({"a.csv": orders([1])})
    feed.run()
    feed.store.remove("state/feed.gz")
    assert feed.run()["files"]["loaded"] == 1
    assert ids_in(feed.landed()) == [1]
    assert feed.run()["files"]["loaded"] == 0


@pytest.mark.parametrize(("forget_missing", "expected"), [(False, ["a", "b"]), (True, ["b"])])
def test_files_that_are_gone(feed, forget_missing, expected):
    define(feed, {"forget_missing": forget_missing})
    feed.deliver({"a": "1", "b": "2"})
    feed.run()
    (feed.inbox / "a").unlink()
    feed.run()
    assert names_in(feed) == expected


def test_any_name_survives(feed):
    define(feed)
    feed.deliver({os.fsdecode(b"caf\xe9 100%.csv"): "1", 'tab\t"quote"\\.csv': "2"})
    feed.run()
    assert {"escaped": "caf%E9 100%25.csv"} in [line.get("name") for line in lines_of(feed)]
    feed.lose_state()
    assert feed.run()["files"]["unchanged"] == 2


@pytest.mark.parametrize(
    ("content", "code"),
    [
        (b"someone's notes", "manifest.unreadable"),
        (gzip.compress(b"id,item\n"), "manifest.unreadable"),
        (gzip.compress(b'{"format":"landfall-manifest","version":2}\n'), "state.newer_version"),
        (gzip.compress(b'{"format":"landfall-manifest","version":1,"target":"/other/"}\n'), "manifest.other_target"),
    ],
    ids=["text", "gzip", "newer", "other"],
)
def test_what_is_not_this_targets_manifest_stops_the_run(feed, content, code):
    define(feed)
    feed.deliver({"a": "1"})
    feed.store.put("state/feed.gz", content)
    assert feed.errors(status=1) == [code]
    assert feed.store.read("") == {"state/feed.gz": content}


def test_a_cut_manifest_is_not_half_believed(feed):
    define(feed)
    feed.deliver({f"{number}.csv": "1" for number in range(200)})
    feed.run()
    feed.store.put("state/feed.gz", feed.store.read("state")["feed.gz"][:-20])
    feed.lose_state()
    assert feed.errors(status=1) == ["manifest.unreadable"]


def test_a_table_writes_it_and_never_trusts_it(feed):
    source = {"path": str(feed.inbox), "manifest": feed.place("state/feed.gz")}
    feed.workspace.task("feed", {"source": source, "target": {"table": "orders"}})
    feed.deliver({"a.csv": orders([1])})
    feed.run()
    assert names_in(feed) == ["a.csv"]
    (feed.workspace / "warehouse.duckdb").unlink()
    assert feed.run()["files"]["loaded"] == 1
