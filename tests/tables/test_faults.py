"""Kills, lost connections, held files and races."""

import json
import select
import signal
import socket
import threading
from dataclasses import replace

import pytest

from tests.servers.process import free_port
from tests.support.warehouse import CRASH_POINTS
from tests.support.workspace import Workspace

SHAPES = {
    "first": ({}, None),
    "change": ({}, [(1, None), (3, None), (10**20, "x")]),
    "key": ({"target.unique_key": ["id"]}, [(1, None), (2, None), (3, None), (10**20, "x")]),
    "full": ({"source.mode": "full"}, [(1, None), (3, None), (10**20, "x")]),
}


@pytest.mark.parametrize("shape", SHAPES)
def test_a_kill_at_any_step_loses_and_doubles_nothing(dwh, shape):
    settings, expected = SHAPES[shape]
    dwh.put("a.csv", "id\n1\n2\n")
    dwh.define(settings)
    if expected:
        dwh.load(settings)
    dwh.put("a.csv", f"id,note\n1,\n{10**20},x\n")
    dwh.put("b.csv", "id\n3\n")
    for point in CRASH_POINTS[:-1]:
        dwh.workspace.crash(point, "run", "orders")
        assert dwh.tuples() == [(1,), (2,)] if expected else not dwh.exists()
    dwh.workspace.crash(CRASH_POINTS[-1], "run", "orders")
    assert dwh.load(settings)["files"]["loaded"] == (2 if shape == "full" else 0)
    assert sorted(dwh.tuples()) == (expected or SHAPES["change"][1])


class CommitSaboteur:
    """Forwards PostgreSQL's protocol, and hangs up on the first COMMIT after a COPY: before or after passing it on."""

    def __init__(self, port, delivers):
        self.server_port, self.delivers, self.struck = port, delivers, False
        self.listener = socket.create_server(("127.0.0.1", 0))
        self.port = self.listener.getsockname()[1]
        threading.Thread(target=self.accept, daemon=True).start()

    def accept(self):
        for _ in range(2):
            with (
                self.listener.accept()[0] as client,
                socket.create_connection(("127.0.0.1", self.server_port)) as server,
            ):
                self.relay(client, server)

    def relay(self, client, server):
        sent = b""
        while True:
            source = select.select([client, server], [], [])[0][0]
            if not (data := source.recv(1 << 16)):
                return
            if source is client and b"COMMIT\0" in data and b"COPY " in sent and not self.struck:
                self.struck = True
                if self.delivers:
                    server.sendall(data)
                    assert b"COMMIT" in server.recv(1 << 16)
                return
            sent += data if source is client else b""
            (server if source is client else client).sendall(data)


@pytest.mark.parametrize("delivers", [True, False], ids=["reply lost", "request lost"])
@pytest.mark.parametrize("settings", [{"source.on_change": "append"}, {"source.mode": "full"}], ids=["append", "full"])
def test_a_lost_commit_loads_once(pg, settings, delivers):
    pg.put("a.csv", "id\n1\n2\n")
    proxy = CommitSaboteur(pg.server.port, delivers)
    with proxy.listener:
        pg.workspace.connection("dwh", replace(pg.server, port=proxy.port).settings)
        report = pg.load(settings)
    assert proxy.struck
    assert (report["files"]["loaded"], report["rows"]["loaded"]) == (1, 2)
    assert pg.tuples() == [(1,), (2,)]


def test_a_connection_cut_while_rows_flow(pg, proxy):
    pg.put("a.csv", "id\n" + "".join(f"{number}\n" for number in range(100_000)))
    link = proxy(pg.server.port)
    link.cut_after(1_000_000, upload=True)
    pg.workspace.connection("dwh", replace(pg.server, port=link.port).settings)
    pg.load()
    assert link.mishaps == 1
    assert pg.query("select count(*) as n, count(distinct id) as ids from sales.orders") == [
        {"n": 100_000, "ids": 100_000}
    ]


def test_a_server_that_is_down(pg):
    pg.put("a.csv", "id\n1\n")
    pg.workspace.connection("dwh", replace(pg.server, port=free_port()).settings)
    assert pg.refusal({"retries": 0}, status=1)["code"] == "postgres.unreachable"


@pytest.mark.parametrize(
    ("password", "code"),
    [("hunter2", "postgres.login_failed"), ("x@hunter2", None), ("x/hunter2", None), ("%hunter2", None)],
)
def test_a_wrong_password_is_never_shown(pg, password, code):
    pg.workspace.connection("dwh", replace(pg.server, password=password).settings)
    report = pg.load(status=1 if code else 2)
    assert report["errors"][0]["code"] == code or "url" in report["errors"][0]["cause"]
    assert "hunter2" not in json.dumps(report)


def test_the_password_may_stand_apart(pg):
    settings = replace(pg.server, password="").settings | {"password": pg.server.password}
    pg.workspace.connection("dwh", settings)
    pg.workspace.call("sql", "--connection", "dwh", "select 1")


def test_a_server_elsewhere_must_prove_who_it_is(pg):
    url = pg.server.url.replace("127.0.0.1", "db.localhost") + "?hostaddr=127.0.0.1"
    pg.workspace.connection("dwh", {"type": "postgres", "url": url})
    assert pg.refusal(status=1)["code"] == "postgres.unverified"
    pg.workspace.connection("dwh", {"type": "postgres", "url": url + "&sslmode=prefer"})
    pg.load()


@pytest.mark.parametrize("read_only", [False, True])
def test_a_held_file_makes_the_run_wait_and_say_so(duck, read_only):
    duck.query("select 1")
    duck.put("a.csv", "id\n1\n")
    duck.define()
    with duck.connect(read_only=read_only):
        run = duck.workspace.start("run", "orders")
        assert "Waiting for another program to close" in run.stderr.readline()
        assert run.poll() is None
    run.communicate()
    assert run.returncode == 0
    assert duck.tuples() == [(1,)]


def test_a_signal_ends_the_wait(duck):
    duck.put("a.csv", "id\n1\n")
    duck.define()
    with duck.connect():
        run = duck.workspace.start("run", "orders")
        run.stderr.readline()
        run.send_signal(signal.SIGTERM)
        assert "duckdb.held" in "".join(run.communicate())


def test_a_file_that_is_no_database_is_left_alone(duck):
    duck.put("a.csv", "id\n1\n")
    duck.path.write_text("notes")
    assert duck.refusal(status=1)["code"] == "duckdb.cannot_open"
    assert duck.path.read_text() == "notes"


def test_racing_machines_load_each_file_once(dwh, tmp_path):
    """Separate workspaces share no lock but the warehouse's."""
    machines = [Workspace(tmp_path / name) for name in "abc"]
    settings = {"type": "duckdb", "path": str(dwh.path)} if dwh.kind == "duckdb" else dwh.server.settings
    for machine in machines:
        machine.connection("dwh", settings)
    for turn in range(4):
        for number in range(turn * 20, turn * 20 + 20):
            dwh.put(f"{number}.csv", f"id,c{turn}\n{number},x\n")
        command = ("load", dwh.workspace / "in", "sales.orders", "--json")
        runs = [machine.start(*command, settings={"target.connection": "dwh"}) for machine in machines]
        reports = [json.loads(run.communicate()[0]) for run in runs]
        assert [run.returncode for run in runs] == [0, 0, 0], reports
        assert sum(report["files"]["loaded"] for report in reports) == 20
    assert dwh.column("select id from sales.orders order by id") == list(range(80))


def test_a_datasources_tasks_share_a_warehouse_and_a_table(dwh):
    for number in range(6):
        dwh.put(f"{number}/a.csv", f"id\n{number}\n")
        dwh.define({"source.path": f"in/{number}", "target.table": f"t{number % 2}"}, name=f"acme/task{number}")
    dwh.workspace.call("run", "acme")
    assert [sorted(dwh.tuples(f"sales.t{number}")) for number in range(2)] == [[(0,), (2,), (4,)], [(1,), (3,), (5,)]]
