import os
import random
import resource
import signal

import pytest

from tests.support.workspace import put_file, read_tree
from tests.volumes.reading import assert_all_marked

LARGE = random.Random(1).randbytes(5 << 20)


def test_files_keep_their_bytes_and_names(any_feed):
    files = {"a.csv": b"a", "deep/er/b +%#;é.bin": b"\0\xff", "empty.txt": b"", "large.bin": LARGE}
    any_feed.deliver(files)
    any_feed.define()
    assert any_feed.run()["files"]["loaded"] == 4
    assert any_feed.landed() == files

    any_feed.store.remove("out/a.csv")
    any_feed.deliver({"empty.txt": b"filled"})
    assert any_feed.run()["files"]["loaded"] == 1
    assert any_feed.landed() == {name: files[name] for name in files if name != "a.csv"} | {"empty.txt": b"filled"}


def test_folder_takes_each_files_parameters(feed):
    feed.deliver({"orders_eu.csv": "1", "orders_us.csv": "2"})
    feed.define(source={"regex": r"orders_(?P<region>\w+)\.csv"}, folder="${region}/${yyyy/MM}")
    feed.run("--at", "2031-07-01")
    assert feed.landed() == {"eu/2031/07/orders_eu.csv": b"1", "us/2031/07/orders_us.csv": b"2"}


def test_no_group_or_parameter_leads_outside_the_folder(feed):
    feed.deliver({"x_.._a.csv": "1", "x_eu_b.csv": "2"})
    feed.define(source={"regex": "x_(?P<region>[^_]+)_"}, folder="${region}")
    assert feed.errors() == ["volume.outside_folder"]
    feed.define(folder="${team}")
    assert set(feed.errors("--param", "team=a/../..", status=None)) == {"volume.outside_folder"}
    feed.define(folder="../beside")
    feed.run(status=2)
    assert list(read_tree(feed.store.path)) == ["out/eu/x_eu_b.csv"]


def test_two_files_with_one_name_stop_the_run_before_any_write(feed):
    feed.deliver({"eu/a.csv": "1", "eu/b.csv": "2", "us/b.csv": "3"})
    feed.define(source={"path": [str(feed.inbox / "eu"), str(feed.inbox / "us")]})
    assert feed.errors(status=1) == ["volume.same_name"]
    assert feed.landed() == {}


def test_another_sources_file_is_not_overwritten_unasked(feed):
    feed.deliver({"eu/a.csv": "1", "eu/same.csv": "2", "us/a.csv": "3", "us/same.csv": "2"})
    feed.define("eu", source={"path": str(feed.inbox / "eu")})
    feed.define(source={"path": str(feed.inbox / "us")})
    feed.run(name="eu")
    assert feed.errors() == ["volume.name_taken"]
    assert feed.landed() == {"a.csv": b"1", "same.csv": b"2"}

    feed.define(source={"path": str(feed.inbox / "us")}, write_mode="overwrite")
    assert [notice["code"] for notice in feed.run()["notices"]] == ["volume.overwritten"]
    assert feed.landed()["a.csv"] == b"3"


def test_the_only_copy_of_a_delivery_is_not_overwritten(feed):
    feed.define(source={"after_load": "delete"})
    feed.deliver({"a.csv": "monday"})
    feed.run()
    feed.deliver({"a.csv": "tuesday"})
    assert feed.errors(status=None) == ["source.only_copy"]
    assert feed.landed() == {"a.csv": b"monday"}
    assert read_tree(feed.inbox) == {"a.csv": b"tuesday"}


def test_markers_describe_each_file(any_feed):
    any_feed.deliver({"a.bin": b"abc", "sub/large.bin": LARGE})
    any_feed.define(markers=["ok", "ctl"])
    any_feed.run()
    assert len(any_feed.landed()) == 6
    assert_all_marked(any_feed.landed())


def test_append_adds_bytes_once(any_feed):
    any_feed.store.put("out/a.log", b"old\n")
    any_feed.deliver({"a.log": b"one\n"})
    any_feed.define(write_mode="append", source={"on_change": "append"}, markers=["ok", "ctl"])
    any_feed.run()
    any_feed.deliver({"a.log": b"two\n"})
    any_feed.run()
    any_feed.run("--full")
    assert any_feed.landed()["a.log"] == b"old\none\ntwo\n"
    assert_all_marked(any_feed.landed())


def test_append_refuses_to_spoil_a_whole_format(feed):
    feed.store.put("out/a.json", b"[1]")
    feed.deliver({"a.json": b"[2]", "b.json": b"[3]"})
    feed.define(write_mode="append")
    assert feed.errors() == ["volume.cannot_append"]
    assert feed.landed() == {"a.json": b"[1]", "b.json": b"[3]"}


def test_a_full_run_swaps_only_its_own_outputs(any_feed):
    any_feed.deliver({"mine/a": "1", "mine/b": "2", "theirs/c": "3"})
    any_feed.store.put("out/stranger", "4")
    any_feed.define(source={"path": str(any_feed.inbox / "mine"), "mode": "full"}, markers=["ok"])
    any_feed.define("other", source={"path": str(any_feed.inbox / "theirs")})
    any_feed.run()
    any_feed.run(name="other")
    (any_feed.inbox / "mine/a").unlink()
    any_feed.run()
    assert any_feed.landed() == {"b": b"2", "b.ok": b"", "c": b"3", "stranger": b"4"}
    assert any_feed.run(name="other")["files"]["unchanged"] == 1


def test_a_full_run_leaves_other_dates_alone(feed):
    feed.deliver({"a": "1"})
    feed.define(source={"mode": "full"}, folder="${yyyyMMdd}")
    feed.run("--at", "2031-07-01")
    feed.run("--at", "2031-07-02")
    assert list(feed.landed()) == ["20310701/a", "20310702/a"]


def test_a_full_run_swaps_in_nothing_only_if_allowed(feed):
    feed.deliver({"a": "1"})
    feed.define(source={"mode": "full"})
    feed.run()
    (feed.inbox / "a").unlink()
    feed.run(status=1)
    assert feed.landed() == {"a": b"1"}
    feed.define(source={"mode": "full", "allow_empty": True})
    feed.run()
    assert feed.landed() == {}


def test_a_folder_in_the_way_fails_only_that_file(feed):
    feed.store.put("out/a/inner", "x")
    feed.deliver({"a": "1", "b": "2"})
    feed.define()
    assert feed.run(status=3)["files"]["failed"] == 1
    assert feed.landed() == {"a/inner": b"x", "b": b"2"}

    feed.deliver({"b": "3"})
    feed.define(source={"mode": "full"})
    feed.run(status=1)
    assert feed.landed() == {"a/inner": b"x", "b": b"2"}


@pytest.mark.parametrize("write_mode", ["overwrite", "append"])
def test_a_full_disk_leaves_no_short_file(feed, write_mode):
    def limit_file_size():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (3 << 19, 3 << 19))

    old, new = LARGE[: 1 << 20], LARGE[-(1 << 20 if write_mode == "append" else 2 << 20) :]
    feed.store.put("out/a.bin", old)
    feed.deliver({"a.bin": new})
    feed.define(write_mode=write_mode)
    assert feed.errors(status=1, preexec_fn=limit_file_size) == ["disk.full"]
    assert feed.landed() == {"a.bin": old}
    feed.run()
    assert feed.landed() == {"a.bin": old + new if write_mode == "append" else new}


def test_the_ledger_outlives_a_renamed_task_and_a_moved_workspace(workspace, tmp_path):
    put_file(tmp_path / "in" / os.fsdecode(b"caf\xe9.csv"), "1")
    workspace.task("old", {"source": {"path": str(tmp_path / "in")}, "target": {"location": "out"}})
    assert workspace.json("run", "old")["files"]["loaded"] == 1
    (workspace / "tasks/old.yml").rename(workspace / "tasks/new.yml")
    workspace.folder = workspace.folder.rename(tmp_path / "moved")
    assert workspace.json("run", "new")["files"]["unchanged"] == 1
