"""What a table remembers, and for how long."""

import os

import pytest


def test_each_file_loads_once_and_the_ledger_says_so(dwh):
    dwh.put("a.csv", "id,item\n1,bolt\n2,nut\n")
    assert dwh.load()["rows"]["loaded"] == 2
    assert dwh.load()["files"]["loaded"] == 0
    dwh.put("old.csv", "id,item\n3,shim\n", modified=1_000_000_000)
    assert dwh.load()["files"]["loaded"] == 1

    rows = dwh.query(
        "select id, _file, _row, name, rows_loaded, task, _loaded_at = loaded_at as agrees, run, version "
        "from sales.orders join sales._landfall_files on load_id = _load_id and table_name = 'orders' order by id"
    )
    assert [tuple(row.values())[:7] for row in rows] == [
        (1, "a.csv", 1, "a.csv", 2, "orders", True),
        (2, "a.csv", 2, "a.csv", 2, "orders", True),
        (3, "old.csv", 1, "old.csv", 1, "orders", True),
    ]
    assert len({row["run"] for row in rows}) == len({row["version"] for row in rows}) == 2


def test_reading_the_ledger_creates_nothing(dwh):
    dwh.put("a.csv", "id\n1\n")
    dwh.define()
    for command in ("plan", "files", "preview"):
        dwh.workspace.call(command, "orders")
    assert not (dwh.workspace / "warehouse.duckdb").exists()
    assert "sales" not in dwh.column("select schema_name from information_schema.schemata")


@pytest.mark.parametrize(
    "remake",
    [
        "drop table sales.orders",
        "drop table sales.orders; create table sales.orders (id bigint)",
        "drop table sales.orders; create table sales.orders (id bigint); insert into sales.orders values (null)",
        "create table x as select * from sales.orders where false; drop table sales.orders;"
        "create table sales.orders as select * from x",
    ],
)
def test_a_dropped_table_loads_afresh(dwh, remake):
    dwh.put("a.csv", "id\n1\n2\n3,4\n")
    settings = {"read.max_bad_rows": 1}
    dwh.load(settings)
    dwh.query(remake)
    assert dwh.load(settings)["files"]["loaded"] == 1
    assert dwh.column("select id from sales.orders where id is not null order by id") == [1, 2]
    assert dwh.column("select count(*) from sales.orders__rejected") == [1]
    assert dwh.load(settings)["files"]["loaded"] == 0


def test_a_table_restored_with_its_rows_does_not_load_again(dwh):
    dwh.put("a.csv", "id\n1\n")
    dwh.load()
    dwh.query(
        "create table x as select * from sales.orders; drop table sales.orders;"
        "create table sales.orders as select * from x"
    )
    dwh.put("b.csv", "id\n2\n")
    assert dwh.load()["files"]["loaded"] == 1
    dwh.query("delete from sales.orders where id = 1")
    assert dwh.load()["files"]["loaded"] == 0
    assert dwh.tuples() == [(2,)]


def test_rows_that_the_user_purges_stay_gone(dwh):
    dwh.put("a.csv", "id\n1\n")
    dwh.load()
    dwh.query("truncate sales.orders")
    assert dwh.load()["files"]["loaded"] == 0


def test_load_ids_never_collide_with_rows_that_are_there(dwh):
    dwh.put("a.csv", "id\n1\n")
    dwh.load()
    dwh.query("alter table sales.orders rename to moved")
    (dwh.workspace / "in/a.csv").unlink()
    dwh.put("b.csv", "id\n2\n")
    dwh.load({"target.table": "moved"})
    dwh.load({"target.table": "moved"}, "--full")
    assert dwh.tuples("sales.moved") == [(1,), (2,)]


def test_a_later_format_is_refused(dwh):
    dwh.put("a.csv", "id\n1\n")
    dwh.load()
    dwh.query("update sales._landfall_tables set format = 2")
    dwh.put("b.csv", "id\n2\n")
    assert dwh.refusal(status=1)["code"] == "table.later_format"
    assert dwh.tuples() == [(1,)]


def test_file_names_are_any_bytes(dwh):
    names = [os.fsdecode(b"caf\xe9.csv"), os.fsdecode(b"caf\xe8.csv"), "caf\ufffde9.csv", "it's \\ \ufffd,.csv"]
    for number, name in enumerate(names):
        dwh.put(name, f"id\n{number}\n")
    assert dwh.load()["files"]["loaded"] == 4
    assert dwh.load()["files"]["loaded"] == 0
    dwh.load({}, "--full")
    assert sorted(dwh.tuples()) == [(0,), (1,), (2,), (3,)]


@pytest.mark.parametrize(
    ("schema", "table"),
    [("warehouse", "x'; drop table y; --"), ('Mixed "Case"', 'a "b" \\ {c} %s'), ("temp", "订单"), ("s", "select")],
)
def test_odd_names_are_safe(dwh, schema, table):
    settings = {"target.schema": schema, "target.table": table, "target.unique_key": ['a"; --']}
    settings |= {"source.on_change": "replace", "read.max_bad_rows": 1}
    dwh.put("a.csv", '"a""; --",_row,xmin,rowid\n1,2,3,4\n5,6,7,8\nbad\n')
    dwh.load(settings)
    dwh.put("a.csv", '"a""; --",_row,xmin,rowid\n1,2.5,3,4\n')
    dwh.put("b.csv", '"a""; --",_row,xmin,rowid\n9,9,9,9\n')
    dwh.load(settings)
    dwh.put("c.csv", '"a""; --",_row,xmin,rowid\n9,0,0,0\n')
    dwh.load(settings)
    if dwh.kind == "duckdb":
        dwh.path = dwh.path.rename(dwh.path.with_name("moved.duckdb"))
        schema = schema.replace("temp", "moved.temp")
    name = ".".join('"' + part.replace('"', '""') + '"' for part in [*schema.split("."), table])
    assert sorted(tuple(row.values())[:4] for row in dwh.query(f"select * from {name}")) == [
        (1, 2.5, 3, 4),
        (9, 0, 0, 0),
    ]


def test_long_table_names_stay_distinct(pg):
    pg.put("a.csv", "id\n1\n2,3\n")
    for ending in "xy":
        report = pg.load({"target.table": "é" * 40 + ending, "read.max_bad_rows": 1})
        assert report["files"]["loaded"] == 1
        assert "table.name_shortened" in [notice["code"] for notice in report["notices"]]
    assert pg.column("select count(*) from pg_tables where tablename like 'é%'") == [4]


def test_a_table_is_the_same_in_any_case(duck):
    duck.put("a.csv", "id\n1\n")
    duck.load()
    assert duck.load({"target.schema": "SALES", "target.table": "Orders"})["files"]["loaded"] == 0


@pytest.mark.parametrize("table", ["_landfall_files", "orders__replaced"])
def test_reserved_names_are_refused(duck, table):
    assert table in duck.refusal({"target.table": table}, status=2)["cause"]


def test_the_default_schema_and_name(dwh):
    dwh.put("a.csv", "id\n1\n")
    dwh.workspace.task("acme/bills", {"source": {"path": "in"}, "target": {"connection": "dwh"}})
    dwh.workspace.call("run", "acme/bills")
    assert dwh.column("select id from ds_acme_bills") == [1]


@pytest.mark.parametrize("names", [["it's.csv"], ["a.csv", "b.csv"]])
def test_lineage_agrees_with_the_ledger_and_leaves_no_default(dwh, names):
    for name in names:
        dwh.put(name, "id\n1\n")
    dwh.load()
    dwh.put("later.csv", "id\n2\n")
    dwh.load()
    same = "_load_id = load_id and _loaded_at = loaded_at and _file = name"
    assert dwh.column(f"select _file from sales.orders join sales._landfall_files on {same} order by 1") == [
        *names,
        "later.csv",
    ]
    assert set(dwh.column("select column_default from information_schema.columns where table_name = 'orders'")) == {
        None
    }
