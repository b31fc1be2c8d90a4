"""Settings that must hold together: clean-up, dates, manifests and a task's own output."""

import shutil
import time

import pytest

from tests.support.workspace import put_file, read_tree

DELETE = {"source.after_load": "delete"}


@pytest.mark.parametrize("folder", ["in/${yyyy}", "in/${yyyy/MM}", "in/done/${file_stem}"])
def test_an_archive_in_the_source_is_not_loaded(workspace, folder):
    workspace.put("in/a.csv", "id\n1\n")
    workspace.put("in/east/b.csv", "id\n2\n")
    for _ in range(2):
        workspace.call("load", "in", "t", settings={"source.after_load": {"move": folder}})
    assert workspace.rows("t") == [{"id": 1}, {"id": 2}]


def test_a_folder_that_could_be_any_in_the_source_is_refused(workspace):
    workspace.put("in/a.csv", "x")
    assert "any folder" in workspace.call("copy", "in", "in/${file_stem}", status=2).stderr
    workspace.call("copy", "in/*.csv", "in/${file_stem}")
    assert list(read_tree(workspace / "in")) == ["a/a.csv", "a.csv"]


@pytest.mark.parametrize(
    ("name", "target", "output"),
    [
        ("a.csv", "in/${yyyyMMdd}.csv", "20310701.csv"),
        ("a.csv.txt", "in/a.csv", "a.csv"),
        ("a.csv", "in/all.v2.csv", "all.v2-00001.csv"),
    ],
)
def test_an_output_beside_its_sources_is_told_from_them(workspace, name, target, output):
    workspace.put(f"in/{name}", "id\n1\n")
    settings = {"write.max_file_size": "1MB"} if "-" in output else {}
    for _ in range(2):
        workspace.call("convert", "in", target, "--at", "2031-07-01", "--settle", "0", settings=settings)
    assert read_tree(workspace / "in") == {name: b"id\n1\n", output: b"id\n1\n"}


def test_move_takes_a_whole_place_on_the_same_store(workspace, openssh, tmp_path):
    workspace.connection("acme", openssh.settings)
    put_file(tmp_path / "in/a.csv", "x")
    line = ("copy", f"acme:{tmp_path}/in", "out")
    workspace.connection("disk", {"type": "local"})
    refused = workspace.call(*line, settings={"source.after_load": {"move": f"disk:{tmp_path}/done"}}, status=2)
    assert "within the store" in refused.stderr
    workspace.call(*line, settings={"source.after_load": {"move": f"acme:{tmp_path}/done"}})
    assert read_tree(tmp_path / "done") == {"a.csv": b"x"}


def test_a_shared_marker_stays_until_all_its_files_have_landed(workspace):
    settings = DELETE | {"source.wait_for": "${file_stem}.done"}
    for name, content in {"a.csv": "id\n1\n", "a.txt": "id\n2,3\n", "a.done": ""}.items():
        workspace.put(f"in/{name}", content)
    workspace.call("load", "in", "t", settings=settings, status=3)
    assert list(read_tree(workspace / "in")) == ["a.done", "a.txt"]


@pytest.mark.parametrize(
    ("line", "second"),
    [
        (("copy", "in", "out", "--on-change", "append"), "east/a.csv"),
        (("convert", "in", "out/${file_stem}.csv"), "west/a.csv"),
        (("convert", "in", "out/${timestamp}/all.csv", "--at", "2031-07-01"), "b.csv"),
    ],
)
def test_no_output_of_a_deleted_file_is_overwritten(workspace, line, second):
    settings = DELETE | {"source.mode": "incremental", "target.write_mode": "overwrite"}
    workspace.put("in/east/a.csv", "id\n1\n")
    workspace.call(*line, settings=settings)
    workspace.put(f"in/{second}", "id\n22\n")
    assert "only copy" in workspace.call(*line, settings=settings, status=3).stderr
    assert list(read_tree(workspace / "out").values()) == [b"id\n1\n"]
    assert list(read_tree(workspace / "in")) == [second]


def test_each_delivery_of_one_name_lands_under_its_own_date(workspace):
    for day, content in (("2031-07-01", "1"), ("2031-07-02", "22")):
        workspace.put("in/a.csv", content)
        workspace.call("copy", "in", "out/${yyyyMMdd}", "--at", day, settings=DELETE)
    assert read_tree(workspace / "out") == {"20310701/a.csv": b"1", "20310702/a.csv": b"22"}


def test_taking_the_latest_away_does_not_promote_an_older_file(workspace):
    settings = DELETE | {"source.pick": "latest"}
    for days, expected in (((1, 2), [2]), ((), [2]), ((3,), [2, 3])):
        for day in days:
            workspace.put(f"in/stock_2031-07-0{day}.csv", f"qty\n{day}\n")
        workspace.call("load", "in", "t", settings=settings)
        assert [row["qty"] for row in workspace.rows("t")] == expected


def test_a_missing_folder_behind_a_parameter_is_an_error(workspace):
    workspace.put("in/acme/notes.txt", "x")
    line = ("copy", "in/${partner}/*.csv", "out", "--param")
    workspace.call(*line, "partner=acme")
    (error,) = workspace.json(*line, "partner=acne", status=1)["errors"]
    assert (error["code"], error["file"]) == ("source.missing", str(workspace / "in/acne"))


def test_the_next_run_finishes_what_full_asked_for(workspace):
    workspace.put("in/a.csv", "id\n1\n")
    workspace.put("in/a.csv.ok", "")
    settings = {"source.wait_for": "${file}.ok"}
    workspace.call("load", "in", "t", settings=settings)
    (workspace / "in/a.csv.ok").unlink()
    assert "nothing landed" in workspace.call("load", "in", "t", "--full", settings=settings).stdout
    workspace.put("in/a.csv.ok", "")
    assert workspace.json("load", "in", "t", settings=settings)["files"]["loaded"] == 1
    assert workspace.rows("t") == [{"id": 1}]


def test_forget_missing_keeps_the_dates_that_a_run_did_not_list(workspace):
    today = time.strftime("%Y%m%d", time.gmtime())
    workspace.put(f"in/{today}/a.csv", "id\n1\n")
    workspace.put("in/20200101/b.csv", "id\n2\n")
    line = ("convert", "in/${yyyyMMdd}", "out/all.csv", "--mode", "incremental")
    settings = {"source.manifest": "state/m.gz", "source.forget_missing": True}
    for flags in ((), ("--at", "2020-01-01"), ()):
        workspace.call(*line, *flags, settings=settings)
        shutil.rmtree(workspace / ".landfall")
    assert read_tree(workspace / "out") == {"all.csv": b"id\n1\n2\n"}


def test_a_backfill_in_full_mode_needs_a_dated_target(workspace):
    for day in (1, 2):
        workspace.put(f"in/2031070{day}/a.csv", f"id\n{day}\n")
    workspace.task("t", {"source": {"path": "in/${yyyyMMdd}"}, "target": {"location": "out", "file": "all.csv"}})
    line = ("backfill", "t", "--from", "2031-07-01", "--to", "2031-07-02")
    assert "replace the one before" in workspace.call(*line, status=2).stderr
    workspace.call(*line, settings={"target.folder": "${dd}"})
    assert read_tree(workspace / "out") == {"01/all.csv": b"id\n1\n", "02/all.csv": b"id\n2\n"}


def test_a_password_in_any_setting_is_never_saved(workspace):
    workspace.put("in/a.csv", "x")
    line = ("copy", "in", "out", "--plan", "--save", "t")
    listed = {"source.path": ["in", "sftp://feeds:hunter2@127.0.0.1:1/in"]}
    assert "holds a password" in workspace.call(*line, settings=listed, status=2).stderr
    assert not (workspace / "tasks").exists()


@pytest.mark.parametrize("words", [("plan",), ("sql", "select 1", "--connection")])
def test_a_url_in_place_of_a_name_is_not_repeated(workspace, words):
    text = workspace.call(*words, "postgres://feeds:hunter2@127.0.0.1:1/db", status=2).text
    assert "not by a URL" in text and "hunter2" not in text


def test_an_empty_prefix_is_an_error_until_files_have_come_from_it(workspace, minio):
    workspace.connection("lake", minio.settings)
    bucket = minio.new_folder()
    minio.client.upload(bucket, {"in/a.csv": "id\n1\n"})
    settings = {"source.manifest": "m.gz", "source.forget_missing": True}
    workspace.call("copy", f"lake:{bucket}/in", "out", settings=settings)
    workspace.call("load", f"lake:{bucket}/in", "t")
    minio.client.run("deletefile", minio.client.place(f"{bucket}/in/a.csv"))
    workspace.call("load", f"lake:{bucket}/in", "t")
    assert "no such file" in workspace.call("load", f"lake:{bucket}/i", "t", status=1).stderr
    for _ in range(2):
        shutil.rmtree(workspace / ".landfall")
        workspace.call("copy", f"lake:{bucket}/in", "out", settings=settings)


def test_minutes_in_place_of_the_month_are_refused(workspace):
    assert "Write MM" in workspace.call("copy", "in/${yyyymmdd}", "out", status=2).stderr
