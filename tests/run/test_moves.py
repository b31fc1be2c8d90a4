"""A path that is written as before, but leads elsewhere."""

import shutil

import pytest

from tests.support.workspace import Workspace, put_file, read_tree


def moved(workspace):
    folder = workspace.folder.with_name(workspace.folder.name + "-moved")
    workspace.folder.rename(folder)
    return Workspace(folder)


def ids(workspace):
    return sorted(row["id"] for row in workspace.rows("t"))


def codes(report):
    return [notice["code"] for notice in report["notices"]]


def define(workspace, path="in", name="t", **source):
    workspace.task(name, {"source": {"path": path, **source}, "target": {"table": "t"}})


@pytest.mark.parametrize("line", [("run", "t"), ("load", "in", "t")])
def test_a_moved_workspace_loads_only_what_is_new_or_changed(workspace, line):
    define(workspace)
    for name, content in {"a": "1", "sub/b": "2\n3", "c": "4\n5", "gone": "6"}.items():
        workspace.put(f"in/{name}.csv", f"id\n{content}\n")
    workspace.call(*line)
    workspace = moved(workspace)
    (workspace / "in/gone.csv").unlink()
    workspace.put("in/sub/b.csv", "id\n2\n3\n7\n")
    workspace.put("in/c.csv", "id\n4\n8\n", modified=(workspace / "in/c.csv").stat().st_mtime)
    workspace.put("in/new.csv", "id\n9\n")
    report = workspace.json(*line)
    assert (report["files"]["loaded"], report["files"]["unchanged"]) == (3, 1)
    assert "source.moved" in codes(report)
    workspace.put("in/gone.csv", "id\n6\n")
    report = workspace.json(*line)
    assert report["files"]["loaded"] == 0 and "source.moved" not in codes(report)
    assert ids(workspace) == [1, 2, 3, 4, 6, 7, 8, 9]


def test_plan_shows_a_move_and_a_kill_does_not_lose_it(workspace):
    define(workspace)
    workspace.put("in/a.csv", "id\n1\n")
    workspace.call("run", "t")
    workspace = moved(workspace)
    assert "its folder has moved" in workspace.call("plan", "t").stdout
    workspace.crash("planned", "run", "t")
    assert workspace.json("run", "t")["files"]["loaded"] == 0
    assert ids(workspace) == [1]


def test_each_of_several_paths_follows_its_own_folder(workspace):
    define(workspace, ["east", "west"])
    workspace.put("east/a.csv", "id\n1\n")
    workspace.put("west/a.csv", "id\n1\n")
    workspace.put("east/b.csv", "id\n2\n")
    workspace.call("run", "t")
    workspace = moved(workspace)
    workspace.put("west/b.csv", "id\n2\n")
    assert workspace.json("run", "t")["files"]["loaded"] == 1
    assert ids(workspace) == [1, 1, 2, 2]


def test_the_same_file_from_another_folder_still_loads(workspace):
    for folder in "abcde":
        workspace.put(f"{folder}/x.csv", "id\n1\n")
    define(workspace, "a")
    workspace.call("run", "t")
    define(workspace, "b")
    workspace.call("run", "t")
    define(workspace, "c", name="other")
    workspace.call("run", "other")
    define(workspace, "${folder}/*.csv")
    for folder in "de":
        workspace.call("run", "t", "--param", f"folder={folder}")
    assert ids(workspace) == [1] * 5


def test_a_folder_with_nothing_in_common_is_another_source(workspace):
    define(workspace)
    workspace.put("in/a.csv", "id\n1\n")
    workspace.put("in/empty.csv", "")
    workspace.call("run", "t", status=None)
    workspace = moved(workspace)
    workspace.put("in/a.csv", "id\n2\n")
    assert "source.moved" not in codes(workspace.json("run", "t", status=None))
    assert ids(workspace) == [1, 2]


@pytest.mark.parametrize("keeps_state", [True, False])
def test_an_appended_output_follows_also_through_its_manifest(workspace, keeps_state):
    line = ("convert", "in", "out/all.csv", "--mode", "incremental")
    line += ("--set", "source.manifest=seen.gz", "--set", "source.on_change=replace")
    workspace.put("in/a.csv", "id\n1\n")
    workspace.put("in/b.csv", "id\n2\n")
    workspace.call(*line)
    workspace = moved(workspace)
    for loaded in (0, 1):
        if not keeps_state:
            shutil.rmtree(workspace / ".landfall")
        assert workspace.json(*line)["files"]["loaded"] == loaded
        workspace.put("in/b.csv", "id\n3\n")
    assert (workspace / "out/all.csv").read_text().split() == ["id", "1", "3"]


def test_a_copy_stays_its_own_files_output(workspace):
    workspace.put("in/a.csv", "1")
    workspace.call("copy", "in", "out")
    workspace = moved(workspace)
    assert workspace.json("copy", "in", "out")["files"]["loaded"] == 0
    workspace.put("in/a.csv", "2")
    assert "volume.overwritten" not in codes(workspace.json("copy", "in", "out"))
    assert read_tree(workspace / "out") == {"a.csv": b"2"}


def test_a_server_under_another_name_loads_nothing_again(workspace, proftpd, postgres):
    database = postgres.new_database()
    workspace.connection("db", database.settings)
    path = put_file(proftpd.home / "renamed-host/a.csv", "id\n1\n")
    workspace.task("t", {"source": {"path": "acme:renamed-host"}, "target": {"connection": "db", "table": "t"}})
    workspace.connection("acme", proftpd.settings | {"host": "127.0.0.1"})
    workspace.call("run", "t")
    workspace.connection("acme", proftpd.settings | {"host": "localhost"})
    report = workspace.json("run", "t")
    assert report["files"]["loaded"] == 0 and "source.moved" in codes(report)
    put_file(path, "id\n1\n2\n")
    workspace.call("run", "t")
    with database.connect() as connection:
        assert connection.execute("select id from t order by id").fetchall() == [(1,), (2,)]
