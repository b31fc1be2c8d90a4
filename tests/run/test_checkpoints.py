"""Runs that stop early, run twice at once, or run side by side."""

import json
import signal

import pytest

from tests.support.workspace import read_tree


def put_files(workspace, count, padding=0):
    for number in range(count):
        workspace.put(f"in/{number:03}.csv", f"id,note\n{number},x{'x' * padding}\n")


def ids(workspace):
    return [row["id"] for row in workspace.rows("t")]


def test_every_run_makes_progress_however_short_its_time(workspace):
    put_files(workspace, 9)
    remaining = [9]
    while remaining[-1]:
        files = workspace.json("load", "in", "t", "--max-runtime", "0s")["files"]
        assert files["loaded"] > 0 and files["failed"] == 0
        remaining.append(files["remaining"])
        assert len(ids(workspace)) == 9 - remaining[-1]
    assert len(remaining) > 2
    assert ids(workspace) == list(range(9))


def test_bad_files_cannot_use_up_a_run(workspace):
    for number in range(12):
        workspace.put(f"in/{number:02}.csv", "id\n1,2\n" if number < 11 else "id\n11\n")
    assert workspace.json("load", "in", "t", "--max-runtime", "0s", status=3)["files"]["failed"] == 11
    assert ids(workspace) == [11]


def test_a_kill_keeps_the_checkpoints_before_it(workspace):
    put_files(workspace, 7)
    line = ("load", "in", "t", "--set", "checkpoint.files=2")
    workspace.crash("staged:3", *line)
    assert ids(workspace) == [0, 1, 2, 3]
    assert workspace.json(*line)["files"]["loaded"] == 3
    assert ids(workspace) == list(range(7))


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_stops_at_a_checkpoint(workspace, number):
    put_files(workspace, 200, padding=20_000)
    line = ("copy", "in", "out", "--json", "--set", "checkpoint.files=2")
    with workspace.start(*line, "--rate-limit", "100kB/s") as process:
        while process.poll() is None and not (workspace / "out/000.csv").exists():
            pass
        process.send_signal(number)
        files = json.loads(process.stdout.read())["files"]
    assert process.returncode == 0
    assert files["remaining"] > 0 and files["loaded"] == len(read_tree(workspace / "out"))
    assert workspace.json(*line)["files"]["loaded"] == files["remaining"]
    assert read_tree(workspace / "out") == read_tree(workspace / "in")


def test_a_second_run_of_a_task_waits_for_the_first(workspace):
    workspace.put("in/a.csv", "id\n1\n", modified=4_000_000_000)
    with workspace.start("load", "in", "t", "--settle", "60s") as first:
        assert "Waiting 60s" in first.stderr.readline()
        with workspace.start("load", "in", "t", "--settle", "0") as second:
            assert "Waiting for another run" in second.stderr.readline()
            first.kill()
            assert second.wait() == 0
    assert ids(workspace) == [1]


def test_a_datasource_runs_its_tasks_with_shared_settings(workspace):
    workspace.put("files/orders/a.txt", "id|qty\n1|5\n")
    workspace.put("files/stock/a.txt", "id|qty\n1|5|9\n")
    workspace.connection("drop", {"type": "local", "path": "files"})
    shared = {"source": {"connection": "drop"}, "read": {"delimiter": "pipe"}, "target": {"schema": "acme"}}
    workspace.task("acme/_datasource", shared)
    workspace.task("acme/orders", {"source": {"path": "orders"}})
    workspace.task("acme/stock", {"source": {"path": "stock"}, "target": {"table": "stock"}})
    workspace.task("acme/raw", {"source": {"path": "orders"}, "target": {"location": "raw"}})
    workspace.task("acme0", {"source": {"path": "nowhere"}, "target": {"table": "other"}})

    report = workspace.json("run", "acme", status=3)
    statuses = {run["task"]: run["status"] for run in report["runs"]}
    assert statuses == {"acme/orders": "succeeded", "acme/raw": "succeeded", "acme/stock": "partial"}
    assert workspace.rows("acme.ds_acme_orders") == [{"id": 1, "qty": 5}]
    assert list(read_tree(workspace / "raw")) == ["a.txt"]
    workspace.call("run", "acme0", status=1)
    assert {run["task"]: run["status"] for run in workspace.json("runs", "acme")["runs"]} == statuses


@pytest.mark.parametrize("target", [{"table": "t"}, {"location": "out"}])
def test_renaming_a_task_loads_nothing(workspace, target):
    put_files(workspace, 2)
    workspace.task("before", {"source": {"path": "in"}, "target": target})
    workspace.call("run", "before")
    (workspace / "tasks/before.yml").rename(workspace / "tasks/after.yml")
    assert workspace.json("run", "after")["files"]["unchanged"] == 2


def test_a_file_that_cannot_settle_within_max_runtime_is_left_to_the_next_run(workspace):
    workspace.put("in/a.csv", "id\n1\n")
    workspace.put("in/b.csv", "id\n2\n", modified=4_000_000_000)
    files = workspace.json("load", "in", "t", "--settle", "1h", "--max-runtime", "1m")["files"]
    assert (files["loaded"], files["waiting"]) == (1, 1)
    assert workspace.json("load", "in", "t", "--settle", "1s", "--max-runtime", "0s")["files"]["loaded"] == 1
