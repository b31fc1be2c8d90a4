"""Which files a run takes: paths, globs, regex, dates and `pick`."""

import datetime
import os
import time

import pytest

from tests.support.workspace import LONG_AGO, read_tree

TREE = ["a.csv", "b.txt", "é.csv", "q[1].csv", "east/c.csv", "east/deep/d.csv", "west/e.csv"]


def planned(workspace, *args, **options):
    return {file["name"]: file for file in workspace.json(*args, **options)["files"]}


def day(offset, pattern="%Y%m%d"):
    return (datetime.datetime.now(datetime.UTC) + datetime.timedelta(days=offset)).strftime(pattern)


@pytest.mark.parametrize(
    ("paths", "names"),
    [
        (["in"], TREE),
        (["in/"], TREE),
        (["in/east/c.csv"], ["c.csv"]),
        (["in/*.csv"], ["a.csv", "é.csv", "q[1].csv"]),
        (["in/?.csv"], ["a.csv", "é.csv"]),
        (["in/[a-b].*"], ["a.csv", "b.txt"]),
        (["in/[!a].{csv,txt}"], ["b.txt", "é.csv"]),
        (["in/q[1].csv"], ["q[1].csv"]),
        (["in/*/*.csv"], ["east/c.csv", "west/e.csv"]),
        (["in/*/deep/d.csv"], ["east/deep/d.csv"]),
        (["in/e*"], ["east/c.csv", "east/deep/d.csv"]),
        (["in/**/[ad].csv"], ["a.csv", "east/deep/d.csv"]),
        (["in/a.csv", "in/west", "in/a*"], ["a.csv", "e.csv"]),
        (["in/*.none"], []),
    ],
)
def test_paths_and_globs(workspace, paths, names):
    for name in TREE:
        workspace.put(f"in/{name}", name)
    assert workspace.json("copy", *paths, "out")["files"]["listed"] == len(names)
    assert sorted(read_tree(workspace / "out")) == sorted(names)


def test_a_name_that_is_not_utf8_is_matched_and_kept(workspace):
    name = os.fsdecode(b"caf\xe9.csv")
    workspace.put(f"in/{name}", "id\n1\n")
    assert planned(workspace, "copy", "in/*.csv", "out", "--plan")[name]["action"] == "take"
    workspace.call("copy", "in/*.csv", "out")
    assert read_tree(workspace / "out") == {name: b"id\n1\n"}


def test_plan_gives_a_reason_for_every_file_and_writes_nothing(workspace):
    for name in ("old.csv", "edited.csv"):
        workspace.put(f"in/{name}", "id\n1\n")
    workspace.task("t", {"source": {"path": "in/*.*", "regex": r"\.csv"}, "target": {"table": "t"}})
    assert planned(workspace, "plan", "t")["old.csv"]["reason"] == "new"
    assert sorted(path.name for path in workspace.folder.iterdir()) == ["in", "tasks"]

    workspace.call("run", "t")
    for name in ("edited.csv", "new.csv", ".hidden.csv", "up.csv.filepart", "notes.txt", "README"):
        workspace.put(f"in/{name}", "id\n1\n2\n")
    assert {name: (file["action"], file["reason"]) for name, file in planned(workspace, "plan", "t").items()} == {
        "old.csv": ("unchanged", "already committed"),
        "edited.csv": ("take", "changed"),
        "new.csv": ("take", "new"),
        ".hidden.csv": ("skip", "hidden"),
        "up.csv.filepart": ("skip", "still being written, by its name"),
        "notes.txt": ("skip", "does not match the regex"),
        "README": ("skip", "does not match the path"),
    }


@pytest.mark.parametrize(
    ("path", "names"),
    [("in", ["_orders.csv"]), ("in/*.tmp", ["a.tmp"]), ("in/.*", [".b"]), ("in/_SUCCESS", ["_SUCCESS"])],
)
def test_unfinished_names_are_data_only_when_asked_for(workspace, path, names):
    for name in ("_orders.csv", "a.tmp", ".b", "_SUCCESS", "c.PART", "d._COPYING_", "_temporary/e.csv"):
        workspace.put(f"in/{name}", "x")
    workspace.call("copy", path, "out")
    assert sorted(read_tree(workspace / "out")) == names


def test_regex_groups_and_params_become_values(workspace):
    for name in ("acme/orders_east.csv", "acme/orders_west.csv", "acme/stock.csv", "other/orders_east.csv"):
        workspace.put(f"in/{name}", "id\n1\n")
    fields = ["id", {"name": "region", "value": "${region}"}, {"name": "partner", "value": "${partner}"}]
    source = {"path": "in/${partner}", "regex": r"orders_(?P<region>\w+)\.csv"}
    workspace.task("t", {"source": source, "fields": fields, "target": {"table": "t"}})
    workspace.call("run", "t", "--param", "partner=acme")
    assert workspace.rows("t") == [{"id": 1, "region": region, "partner": "acme"} for region in ("east", "west")]

    assert 'no parameter "partner"' in workspace.call("run", "t", status=2).stderr
    assert "no such file or folder" in workspace.call("run", "t", "--param", "partner=*", status=1).stderr
    typo = workspace.call("run", "t", "--param", "partner=acme", "--param", "partnr=x", status=2)
    assert 'Did you mean "partner"?' in typo.stderr


@pytest.mark.parametrize(
    ("zone", "at", "pattern", "expected"),
    [
        ("Asia/Shanghai", "2021-07-10 08:00", "yyyyMMdd-1d", "20210709"),
        ("Asia/Shanghai", "2021-07-10 08:00", "yyyy-MM-dd-1M", "2021-06-10"),
        ("Asia/Shanghai", "2021-07-10 08:00", "yyyyMMddHHmmss-3h", "20210710050000"),
        ("Asia/Shanghai", "2021-07-10 08:00", "timestamp", "1625875200"),
        ("Asia/Shanghai", "2021-07-10T00:00:00Z", "timestamp_ms", "1625875200000"),
        ("Asia/Shanghai", "2021-07-09T19:30:00-04:30", "yy/MM/dd/HH+1w", "21/07/17/08"),
        ("UTC", "2024-03-31", "yyyyMMdd-1M", "20240229"),
        ("Europe/Berlin", "2031-03-31 00:30", "yyyyMMdd-1d", "20310330"),
    ],
)
def test_time_parameters(workspace, zone, at, pattern, expected):
    workspace.put(f"in/{expected}/a.csv", "x")
    workspace.call("copy", f"in/${{{pattern}}}", "out", "--at", at, settings={"timezone": zone})
    assert list(read_tree(workspace / "out")) == [f"{expected}/a.csv"]


def test_a_missing_folder_is_an_error_but_a_missing_date_waits(workspace):
    for path in ("in", "in/*.csv", "in/**/*.csv", "in/${yyyyMMdd}/*.csv"):
        (error,) = workspace.json("copy", path, "out", status=1)["errors"]
        assert (error["code"], error["file"]) == ("source.missing", str(workspace / "in"))
    (workspace / "in").mkdir()
    report = workspace.json("copy", "in/${yyyyMMdd}/*.csv", "out")
    assert [notice["code"] for notice in report["notices"]] == ["source.not_there_yet"]


def test_lookback_takes_late_files_each_with_its_own_date(workspace):
    for offset in (1, 0, -2, -6):
        workspace.put(f"in/orders_{day(offset)}.csv", "id\n1\n")
    fields = [{"name": "day", "value": "day ${yyyy-MM-dd}"}]
    workspace.call("load", "in/orders_${yyyyMMdd}.csv", "t", settings={"fields": fields})
    assert [row["day"] for row in workspace.rows("t")] == [day(-2, "day %F"), day(0, "day %F")]


def test_a_date_with_unfinished_work_stays_open_beyond_the_lookback(workspace):
    workspace.put(f"in/{day(-8)}/a.csv", "id\n1,2\n")
    workspace.put(f"in/{day(0)}/b.csv", "id\n3\n")
    line = ("load", "in/${yyyyMMdd}", "t")
    workspace.call(*line, settings={"source.lookback": "10d"}, status=3)
    workspace.put(f"in/{day(-8)}/a.csv", "id\n1\n")
    workspace.put(f"in/{day(-5)}/missed.csv", "id\n2\n")
    assert workspace.json(*line)["files"]["loaded"] == 2
    assert workspace.json(*line)["files"]["listed"] == 1


def test_backfill_runs_once_for_each_distinct_path(workspace):
    for month in ("2030-12", "2031-01", "2031-02", "2031-03", "2031-04"):
        workspace.put(f"in/{month}/a.csv", f"month\n{month}\n")
    workspace.task("t", {"source": {"path": "in/${yyyy-MM}/*.csv"}, "target": {"table": "t"}})
    report = workspace.json("backfill", "t", "--from", "2031-01-31", "--to", "2031-03-01")
    assert [run["files"]["loaded"] for run in report["runs"]] == [1, 1, 1]
    assert [row["month"] for row in workspace.rows("t")] == ["2031-01", "2031-02", "2031-03"]
    assert workspace.json("backfill", "t", "--from", "2031-01-01", "--to", "2031-03-31")["files"]["loaded"] == 0


def test_pick_latest_goes_by_the_date_in_the_name_then_the_time(workspace):
    line = ("load", "in", "t", "--mode", "full", "--set", "source.pick=latest")
    workspace.put("in/stock_2031-07-02.csv", "qty\n2\n")
    workspace.put("in/stock_2031-07-01.csv", "qty\n1\n", modified=LONG_AGO + 500)
    workspace.call(*line)
    assert workspace.rows("t") == [{"qty": 2}]
    workspace.put("in/resent_2031-07-02.csv", "qty\n3\n", modified=LONG_AGO + 100)
    workspace.call(*line)
    assert workspace.rows("t") == [{"qty": 3}]


def test_a_task_never_takes_what_it_wrote(workspace):
    workspace.put("in/a.csv", "id\n1\n")
    for _ in range(2):
        workspace.call("convert", "in", "in/all.csv", "--marker", "ok", "--settle", "0")
    assert read_tree(workspace / "in") == {"a.csv": b"id\n1\n", "all.csv": b"id\n1\n", "all.csv.ok": b""}
    workspace.put("raw/a.csv", "x")
    for _ in range(2):
        workspace.call("copy", "raw", "raw/copies", "--settle", "0")
    assert list(read_tree(workspace / "raw")) == ["a.csv", "copies/a.csv"]
    assert "the files come from" in workspace.call("copy", "raw", "raw", status=2).stderr


def test_a_doubled_slash_after_a_wildcard_is_one(workspace):
    workspace.put("in/east/a.csv", "id\n1\n")
    assert workspace.json("load", "in/*//a.csv", "t")["files"]["loaded"] == 1


def test_an_old_failing_file_keeps_only_its_own_date_open(workspace):
    def minute(days_ago):
        return time.strftime("%Y%m%d%H%M", time.gmtime(time.time() - days_ago * 86400))

    def run(lookback, status):
        source = {"path": "in/${yyyyMMddHHmm}/*.csv", "lookback": lookback}
        workspace.task("t", {"source": source, "target": {"table": "t"}, "timezone": "UTC"})
        return workspace.json("run", "t", status=status)["files"]

    bad = f"in/{minute(3)}/bad.csv"
    workspace.put(bad, "id\n1,2\n")
    run("4d", 3)
    run("1h", 3)
    workspace.put(f"in/{minute(2)}/closed.csv", "id\n2\n")
    assert run("1h", 3)["loaded"] == 0
    workspace.put(bad, "id\n1\n")
    assert run("1h", 0)["loaded"] == 1
