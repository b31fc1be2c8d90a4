"""What each command prints and leaves behind."""

import contextlib
import os
import pty
import sqlite3

import pytest

from tests.support.workspace import read_tree

COMMANDS = [
    "load",
    "copy",
    "convert",
    "run",
    "backfill",
    "plan",
    "preview",
    "files",
    "forget",
    "runs",
    "ls",
    "test",
    "check",
    "sql",
    "options",
]


@pytest.mark.parametrize("command", [*COMMANDS, "volume create"])
def test_help_has_examples(workspace, command):
    assert f"Examples:\n  landfall {command}" in workspace.call(*command.split(), "--help").stdout


def test_a_run_prints_one_object(workspace):
    workspace.put("in/a.csv", "id\n1\n2\n")
    workspace.put("in/b.csv", "id\n3\n4,5\n")
    report = workspace.json("load", "in", "sales.orders", "--save", "orders", status=3)
    assert {key: report[key] for key in ("task", "status", "bytes", "files", "rows")} == {
        "task": "orders",
        "status": "partial",
        "bytes": 7,
        "files": {"listed": 2, "loaded": 1, "unchanged": 0, "waiting": 0, "failed": 1, "remaining": 0},
        "rows": {"read": 2, "loaded": 2, "rejected": 0},
    }
    assert [(error["file"], error["line"]) for error in report["errors"]] == [(str(workspace / "in/b.csv"), 3)]
    (remembered,) = workspace.json("runs", "orders")["runs"]
    assert all(remembered[key] == report[key] for key in ("run", "status", "files", "rows", "errors"))


def test_a_saved_line_is_the_same_task(workspace):
    workspace.put("in/a.txt", "id|zip\n1|5\n")
    line = ("load", "in/*.txt", "t", "--delimiter", "|", "--key", "id", "--set", "read.columns={zip: text}")
    workspace.call(*line, "--save", "feed")
    workspace.put("in/b.txt", "id|zip\n1|6\n")
    assert workspace.json("run", "feed")["files"]["loaded"] == 1
    assert workspace.rows("t") == [{"id": 1, "zip": "6"}]
    assert workspace.json(*line)["files"]["unchanged"] == 2
    assert "exists, with other settings" in workspace.call("load", "in", "u", "--save", "feed", status=2).stderr


def test_forget_reads_files_again_and_doubles_nothing(workspace):
    for name in ("a", "b"):
        workspace.put(f"in/{name}.csv", "id\n1\n")
    task = workspace.json("load", "in", "t")["task"]
    assert "No file in the ledger" in workspace.call("forget", task, "c*", status=1).stderr
    workspace.call("forget", task, "a*")
    files = workspace.json("files", task)["files"]
    assert [(file["name"], file["rows"], file["forgotten"]) for file in files] == [
        ("a.csv", 1, True),
        ("b.csv", 1, False),
    ]
    assert workspace.json("run", task)["files"]["loaded"] == 1
    assert workspace.json("run", task, "--full")["files"]["loaded"] == 2
    assert len(workspace.rows("t")) == 2


def test_preview_writes_nothing(workspace):
    workspace.put("in/a.csv", "Order ID;Zip\n1;007\n2;\n")
    preview = workspace.json("preview", "in")
    assert preview["settings"]["delimiter"] in (";", "semicolon")
    assert preview["columns"] == [{"name": "order_id", "type": "bigint"}, {"name": "zip", "type": "text"}]
    assert preview["rows"] == [["1", "007"], ["2", None]]
    assert [path.name for path in workspace.folder.iterdir()] == ["in"]


def test_volumes_are_created_listed_and_downloaded(workspace):
    workspace.put("catalog.yml", "# Ours.\nvolumes:\n  raw.a.first:\n    location: elsewhere\n")
    for _ in range(2):
        workspace.call("volume", "create", "raw.partners.acme")
    assert (workspace / "catalog.yml").read_text().startswith("# Ours.\n")
    assert [volume["name"] for volume in workspace.json("volume", "list")["volumes"]] == [
        "raw.a.first",
        "raw.partners.acme",
    ]
    volume = "volume://raw.partners.acme"
    assert workspace.json("ls", volume)["entries"] == []

    workspace.put("in/a.csv", "id\n1\n")
    workspace.call("copy", "in", volume + "/${yyyy/MM}", "--at", "2031-07-01")
    assert read_tree(workspace / "volumes/raw/partners/acme") == {"2031/07/a.csv": b"id\n1\n"}
    assert [(entry["name"], entry["type"]) for entry in workspace.json("ls", volume)["entries"]] == [("2031", "folder")]
    assert [(entry["name"], entry["bytes"]) for entry in workspace.json("ls", "-r", volume)["entries"]] == [
        ("2031/07/a.csv", 5)
    ]
    workspace.call("copy", volume + "/2031/07/a.csv", "download", "--settle", "0")
    assert read_tree(workspace / "download") == {"a.csv": b"id\n1\n"}
    assert '".."' in workspace.call("ls", volume + "/../..", status=2).stderr


def test_names_and_values_cannot_steer_the_terminal(workspace):
    workspace.put("in/\x1b[2Ja.csv", "note\n\x1b[2J\n")
    task = workspace.json("load", "in", "t")["task"]
    for command in (["ls", "in"], ["plan", task], ["files", task], ["preview", task], ["sql", "from t"]):
        text = workspace.call(*command).text
        assert "\x1b" not in text and r"\x1b[2J" in text


def test_progress_is_drawn_only_on_a_terminal(workspace):
    workspace.put("in/a.bin", b"x" * 300_000)
    assert workspace.call("copy", "in", "plain").stderr == ""
    ours, theirs = pty.openpty()
    shown = b""
    with workspace.start("copy", "in", "out", "--rate-limit", "200kB/s", stderr=theirs):
        os.close(theirs)
        with contextlib.suppress(OSError):
            while chunk := os.read(ours, 4096):
                shown += chunk
    os.close(ours)
    assert b"of 300.0 kB" in shown and shown.endswith(b"\r\x1b[K")


def test_a_history_from_a_later_release_is_left_alone(workspace):
    workspace.put("in/a.csv", "id\n1\n")
    workspace.call("copy", "in", "out")
    with contextlib.closing(sqlite3.connect(workspace / ".landfall/history.sqlite")) as history:
        history.execute("pragma user_version = 99")
    assert "later release" in workspace.call("runs", status=1).stderr
