"""A wrong definition or call names its place and its remedy, and does nothing."""

import pytest

GOOD = "source:\n  path: in\ntarget:\n  table: t\n"


@pytest.mark.parametrize(
    ("text", "line", "words"),
    [
        ("source:\n  path: in\n  setle: 3s\ntarget:\n  table: t\n", 3, 'Did you mean "settle"?'),
        (GOOD + "delimiter: ;\n", 5, "It belongs under read"),
        (GOOD + "read.delimiter: ;\n", 5, "It belongs under read"),
        (GOOD + "retries: many\n", 5, "from 0 to 100"),
        (GOOD + "max_runtime: 30\n", 5, "such as 30s"),
        (GOOD + "timezone: Europe/Atlantis\n", 5, "no time zone"),
        (GOOD + "read:\n  format: cvs\n", 6, 'Did you mean "csv"?'),
        (GOOD + "read:\n  encoding: klingon\n", 6, "klingon"),
        (GOOD + "read:\n  columns: {amount: decimal(18,2)}\n", 6, "in quotes"),
        (GOOD + "target:\n  table: u\n", 5, "given twice"),
        (GOOD + "  time_column: at\n", 5, "unique_key"),
        (GOOD + "  connection: dwh\n", 5, "connections/dwh.yml"),
        (GOOD + "fields: [id, id]\n", 5, "given twice"),
        ("source:\n  path: in/${yyyyMMDD}\ntarget:\n  table: t\n", 2, 'Did you mean "yyyyMMdd"?'),
        ("source:\n  path: in\n  regex: (\ntarget:\n  table: t\n", 3, "regex is not valid"),
        ("source:\n  path: *.csv\n", 2, "quotes"),
        ("source:\n  path: ${env:NOT_SET}\ntarget:\n  table: t\n", 2, "NOT_SET"),
        ("source:\n  path: sfpt://host/in\ntarget:\n  table: t\n", 2, 'Did you mean "sftp"?'),
        ("source:\n  path: in\nread:\n  header: no\ntarget:\n  location: out\n", 3, "a copy keeps files as they are"),
        ("source:\n  path: in\ntarget:\n  volume: raw.a.b\n", 4, "landfall volume create raw.a.b"),
        ("source:\n  path: in\n", None, "no target"),
        ("", None, "source.path is missing"),
        (
            "a: &a [1,1,1,1,1,1,1,1]\n"
            + "".join(f"{n}: &{n} [{f'*{p},' * 9}]\n" for p, n in zip("abcdefgh", "bcdefghi", strict=True)),
            1,
            "alias",
        ),
    ],
)
def test_a_wrong_task_is_refused_by_run_and_by_check(workspace, text, line, words):
    workspace.put("in/a.csv", "id\n1\n")
    workspace.put("tasks/t.yml", text)
    for command in (["run", "t"], ["check"]):
        (error,) = workspace.json(*command, status=2)["errors"]
        assert (error["file"], error["line"]) == ("tasks/t.yml", line)
        assert words in f"{error['cause']} {error['remedy']}"
    assert sorted(path.name for path in workspace.folder.iterdir()) == ["in", "tasks"]


def test_check_reports_each_broken_file_once(workspace):
    workspace.put("connections/acme.yml", "type: sftp\nhost: localhost\npasword: hunter2\n")
    workspace.put("connections/odd.yml", "type: postgress\n")
    for name in ("a", "b"):
        workspace.task(name, {"source": {"path": "acme:/in"}, "target": {"table": name}})
    workspace.put("tasks/fine.yml", GOOD)
    outcome = workspace.call("check", status=2)
    assert 'connections/acme.yml, line 3\n  There is no option "pasword".\n  Did you mean "password"?' in outcome.stderr
    assert 'Did you mean "postgres"?' in outcome.stderr and "hunter2" not in outcome.text
    assert outcome.stdout == "Checked 2 connections and 3 tasks: 2 errors.\n"


@pytest.mark.parametrize(
    ("args", "words"),
    [
        (["lod", "in", "t"], 'Did you mean "load"?'),
        (["load", "in", "t", "--delimeter", ";"], 'Did you mean "--delimiter"?'),
        (["load", "in"], "SOURCE... SCHEMA.TABLE"),
        (["load", "in/a.csv", "in/b.csv"], "is not a table"),
        (["load", "in", "t", "--set", "read.delimter=;"], 'Did you mean "delimiter"?'),
        (["load", "in", "t", "--set", "retries"], "KEY=VALUE"),
        (["load", "in", "t", "--at", "2031-02-30"], "is not a time"),
        (["load", "acne:/in", "t"], 'no connection "acne"'),
        (["convert", "in", "out/"], "names a folder"),
        (["run", "orders"], 'no task "orders"'),
        (["run", "../in/a"], "no task"),
        (["load", "in", "t", "--save", "../t"], "cannot name a task"),
        (["load", "sftp://me:hunter2@localhost/in", "t", "--save", "t"], "holds a password"),
        (["volume", "create", "raw.acme"], "catalog.schema.volume"),
        (["-C", "nowhere", "check"], "no such folder"),
    ],
)
def test_a_wrong_call(workspace, args, words):
    workspace.put("in/a.csv", "id\n1\n")
    outcome = workspace.call(*args, status=2)
    assert words in outcome.stderr and "hunter2" not in outcome.text
    assert [path.name for path in workspace.folder.iterdir()] == ["in"]
