"""A kill at any point, then a run, loses nothing and doubles nothing."""

import pytest

from tests.volumes.conftest import STORES
from tests.volumes.reading import assert_all_marked, assert_markers_are_true, ids_in, orders

BEFORE_LANDING = ["opened", "written", "decided", "unmarked"]
AFTER_LANDING = ["renamed", "synced", "committed", "half_marked", "marked", "closed"]

TASKS = {
    "copy": {},
    "overwrite": {"file": "all.csv", "write": {"max_file_size": "2KB"}},
    "append": {"file": "all.json", "source": {"mode": "incremental"}},
    "append_parts": {"file": "all.csv.gz", "source": {"mode": "incremental"}, "write": {"max_file_size": "2KB"}},
}


def crash_points(store, task, has_manifest):
    points = BEFORE_LANDING + AFTER_LANDING
    appends = task.startswith("append")
    if store == "s3" or appends:
        points.append("landed")
    if store != "s3" and appends:
        points.append("cut")
    points = [f"volume.{point}" for point in points]
    if has_manifest:
        points += ["manifest.replaced"] + ([] if store == "s3" else [f"manifest.written:{n}" for n in (1, 2, 3, 4)])
    return points


def start_feed(feed, task, has_manifest):
    """Lands the first 100 rows, and delivers 500 more."""
    settings = dict(TASKS[task])
    source = settings.pop("source", {}) | ({"manifest": feed.place("state/feed.gz")} if has_manifest else {})
    feed.define(source=source, markers=["ok", "ctl"], **settings)
    feed.deliver({"a.csv": orders(range(100))})
    feed.run()
    feed.deliver({"b.csv": orders(range(100, 300)), "c.csv": orders(range(300, 600))})


def assert_settled(feed, rows):
    landed = feed.landed()
    assert [name for name in landed if name.startswith(".")] == []
    assert ids_in(landed) == list(range(rows))
    assert_all_marked(landed)


def cases():
    for store in STORES:
        for task in TASKS:
            for has_manifest in (False, True):
                is_quick = store == "local" or (task, has_manifest) == ("append", True)
                if is_quick or task != "append_parts" or has_manifest:
                    yield pytest.param(store, task, has_manifest, marks=[] if is_quick else [pytest.mark.extended])


@pytest.mark.parametrize(("store", "task", "has_manifest"), list(cases()))
def test_a_kill_at_every_point(make_feed, subtests, store, task, has_manifest):
    for point in crash_points(store, task, has_manifest):
        with subtests.test(point):
            feed = make_feed(store, point.replace(":", "-"))
            start_feed(feed, task, has_manifest)
            feed.workspace.crash(point, "run", "feed")
            assert_markers_are_true(feed.landed())
            if has_manifest:
                feed.lose_state()
            feed.run()
            assert_settled(feed, 600)


@pytest.mark.parametrize("second", ["renamed", "undone", "committed", "closed"])
def test_a_kill_during_recovery(feed, second):
    start_feed(feed, "append", has_manifest=True)
    feed.workspace.crash("volume.cut", "run", "feed")
    feed.workspace.crash(f"volume.{second}", "run", "feed")
    feed.run()
    assert_settled(feed, 600)


@pytest.mark.parametrize("store", ["local", "sftp"])
def test_half_an_append_is_undone_and_its_markers_restored(make_feed, store):
    feed = make_feed(store)
    start_feed(feed, "append", has_manifest=False)
    before = feed.landed()
    feed.workspace.crash("volume.landed", "run", "feed")
    feed.store.put("out/all.json", feed.landed()["all.json"][:-1000])
    for name in ("b.csv", "c.csv"):
        (feed.inbox / name).unlink()
    feed.run()
    assert feed.landed() == before


def test_half_the_renames_are_finished_without_the_source(feed):
    start_feed(feed, "copy", has_manifest=False)
    feed.workspace.crash("volume.unmarked", "run", "feed")
    temporaries = {data: name for name, data in feed.landed().items() if name.startswith(".")}
    out = feed.store.path / "out"
    (out / temporaries[(feed.inbox / "b.csv").read_bytes()]).rename(out / "b.csv")
    for name in ("b.csv", "c.csv"):
        (feed.inbox / name).unlink()
    feed.run()
    assert_settled(feed, 600)


def test_lost_temporaries_are_written_again(feed):
    start_feed(feed, "copy", has_manifest=False)
    feed.workspace.crash("volume.decided", "run", "feed")
    for temporary in (feed.store.path / "out").glob(".landfall-*"):
        temporary.unlink()
    assert feed.run()["files"]["loaded"] == 2
    assert_settled(feed, 600)


def test_an_old_intent_does_not_undo_what_another_workspace_appended(feed):
    start_feed(feed, "append", has_manifest=True)
    feed.workspace.crash("volume.cut", "run", "feed")
    state = feed.workspace / ".landfall"
    killed = state.rename(state.with_name("killed"))
    (feed.inbox / "c.csv").unlink()
    feed.run()
    feed.lose_state()
    killed.rename(state)
    assert feed.run()["files"]["loaded"] == 0
    assert_settled(feed, 300)


@pytest.mark.parametrize("store", ["sftp", "s3"])
@pytest.mark.parametrize("task", ["copy", "append"])
def test_a_dropped_connection_lands_each_row_once(make_feed, proxy, store, task):
    feed = make_feed(store)
    link = feed.route_through(proxy)
    start_feed(feed, task, has_manifest=False)
    feed.deliver({"d.csv": orders(range(600, 300_000))})
    link.cut_after(1 << 20, upload=True)
    assert feed.run()["files"]["loaded"] == 3
    assert link.mishaps == 1
    assert_settled(feed, 300_000)
