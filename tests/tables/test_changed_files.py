"""Files that change, are read again, or are swapped in whole."""

from decimal import Decimal

import pytest

FULL = {"source.mode": "full"}


def replaced(dwh, columns="id, item"):
    return sorted(tuple(row.values()) for row in dwh.query(f"select {columns} from sales.orders__replaced"))


def test_a_correction_replaces_its_own_rows(dwh):
    dwh.put("a.csv", "id,item\n1,bolt\n2,\n2,\n2,\n3,nut\n")
    dwh.put("b.csv", "id,item\n3,nut\n")
    dwh.load()
    dwh.put("a.csv", "id,item\n2,\n1,bolt\n2,\n3,NUT\n")
    dwh.load()
    assert dwh.tuples() == [(2, None), (1, "bolt"), (2, None), (3, "NUT"), (3, "nut")]
    assert replaced(dwh) == [(2, None), (3, "nut")]
    assert dwh.column("select is_current from sales._landfall_files where name = 'a.csv' order by load_id") == [
        False,
        True,
    ]


def test_a_file_that_only_grows_archives_nothing(dwh):
    dwh.put("a.csv", "id\n1\n")
    dwh.load()
    dwh.put("a.csv", "id,note\n1.0,new column\n2.5,x\n")
    dwh.load()
    assert dwh.tuples() == [(1, "new column"), (2.5, "x")]
    assert not dwh.exists("sales.orders__replaced")


@pytest.mark.parametrize(("on_change", "ids"), [("replace", [1, 8, 9, 5]), ("append", [1, 2, 3, 1, 8, 9, 5])])
def test_a_mostly_new_file_waits_for_on_change(dwh, on_change, ids):
    dwh.put("a.csv", "id\n1\n2\n3\n")
    dwh.load()
    dwh.put("a.csv", "id,extra\n1,\n8,\n9,\n")
    dwh.put("b.csv", "id\n5\n")
    error = dwh.refusal()
    assert error["file"].endswith("a.csv") and "2 of the 3 rows" in error["cause"] and "on_change" in error["remedy"]
    assert dwh.rows() == [{"id": 1}, {"id": 2}, {"id": 3}, {"id": 5}]
    dwh.load({"source.on_change": on_change})
    assert [row["id"] for row in dwh.rows()] == ids


def test_a_file_cut_to_nothing_is_not_taken_for_a_correction(dwh):
    dwh.put("a.csv", "id\n1\n")
    dwh.load()
    dwh.put("a.csv", "")
    assert dwh.refusal()["code"] == "table.mostly_changed"
    dwh.load({"source.on_change": "replace"})
    assert (dwh.tuples(), replaced(dwh, "id")) == ([], [(1,)])


def test_the_archive_follows_the_tables_columns(dwh):
    settings = {"source.on_change": "replace"}
    for content in ("id,zip\n1,10\n", "id,zip,item\n2.5,20,x\n", "id,zip,item\n3,30,y\n"):
        dwh.put("a.csv", content)
        dwh.load(settings)
    dwh.put("a.csv", "id,zip,item\n4,040,z\n")
    dwh.load(settings | {"read.columns": {"zip": "text"}})
    assert replaced(dwh, "id, zip, item") == [(1, "10", None), (Decimal("2.5"), "20", "x"), (3, "30", "y")]


@pytest.mark.parametrize("key", [[], ["id"]])
@pytest.mark.parametrize("on_change", [None, "replace", "append", "ignore"])
def test_reading_again_doubles_nothing(dwh, on_change, key):
    settings = {"read.max_bad_rows": 1} | ({"source.on_change": on_change} if on_change else {})
    settings |= {"target.unique_key": key} if key else {}
    dwh.put("a.csv", "id\n1\n2\n3,3\n")
    gone = dwh.put("gone.csv", "id\n4\n")
    dwh.load(settings)
    gone.unlink()
    assert dwh.load(settings, "--full")["files"]["loaded"] == 1
    dwh.workspace.call("forget", "orders", "*a.csv")
    assert dwh.load(settings)["files"]["loaded"] == 1
    assert dwh.tuples() == [(1,), (2,), (4,)]
    assert dwh.column("select count(*) from sales.orders__rejected") == [1]
    assert not dwh.exists("sales.orders__replaced")


def test_reading_again_keeps_earlier_deliveries_under_the_name(dwh):
    settings = {"source.on_change": "append"}
    for content in ("id\n1\n", "id\n2\n"):
        dwh.put("a.csv", content)
        dwh.load(settings)
    dwh.load(settings, "--full")
    assert dwh.tuples() == [(1,), (2,)]


def test_rejected_rows_are_kept_raw(dwh):
    dwh.put("a.csv", b"id,qty\n1,5\n2,many\n3,6,7\x00\n4,8\n")
    report = dwh.load({"read.max_bad_rows": 2, "read.columns": {"qty": "bigint"}})
    assert report["rows"] == {"read": 4, "loaded": 2, "rejected": 2}
    assert dwh.column("select _row from sales.orders order by id") == [1, 4]
    rows = dwh.query("select _file, _row, line, column_name, raw from sales.orders__rejected order by _row")
    assert [tuple(row.values()) for row in rows] == [
        ("a.csv", 2, 3, "qty", "2,many"),
        ("a.csv", 3, 4, "", "3,6,7\ufffd00"),
    ]
    dwh.put("a.csv", "id,qty\n1,5\n2,9\n3,6\n4,8\n")
    dwh.load()
    assert dwh.query("select * from sales.orders__rejected") == []


def test_many_rejected_rows_all_arrive(dwh):
    dwh.put("a.csv", "id\n1\n" + "".join(f"{number},{'x' * 900}\n" for number in range(12_000)))
    dwh.load({"read.max_bad_rows": 12_000, "read.delimiter": ",", "read.skip_rows": 0})
    assert dwh.query("select count(distinct raw) as raws, max(_row) as last from sales.orders__rejected") == [
        {"raws": 12_000, "last": 12_001}
    ]


def test_full_mode_swaps_only_its_own_rows(dwh):
    dwh.workspace.put("other/x.csv", "id\n100\n")
    dwh.load({"source.path": "other"}, name="other")
    first = dwh.put("a.csv", "id\n1\n")
    dwh.load(FULL)
    dwh.query("insert into sales.orders (id) values (50); create view sales.v as select id from sales.orders")
    first.unlink()
    second = dwh.put("b.csv", "id\n2\n")
    dwh.load(FULL, name="renamed")
    assert dwh.column("select id from sales.v order by id") == [2, 50, 100]
    second.unlink()
    dwh.workspace.put("moved/c.csv", "id\n3\n")
    dwh.load(FULL | {"source.path": "moved"}, name="renamed")
    assert dwh.column("select id from sales.v order by id") == [3, 50, 100]
    assert sorted(dwh.column("select name from sales._landfall_files")) == ["c.csv", "x.csv"]


def test_full_mode_is_all_or_nothing(dwh):
    dwh.make("id integer check (id < 100)")
    dwh.put("a.csv", "id\n1\n")
    dwh.load(FULL)
    dwh.put("a.csv", "id\n2\n")
    for bad in ("id\n3,4\n", "id\nx\n", "id\n3000000000\n", "id\n100\n"):
        dwh.put("b.csv", bad)
        report = dwh.load(FULL, status=1)
        assert report["files"]["loaded"] == 0
        assert dwh.tuples() == [(1,)]


@pytest.mark.parametrize("content", [None, "id\n"])
def test_full_mode_refuses_to_swap_in_nothing(dwh, content):
    path = dwh.put("a.csv", "id\n1\n")
    dwh.load(FULL)
    dwh.put("a.csv", content) if content else path.unlink()
    assert "allow_empty" in dwh.refusal(FULL, status=1)["remedy"]
    assert dwh.tuples() == [(1,)]
    dwh.load(FULL | {"source.allow_empty": True})
    assert dwh.tuples() == []


def test_a_reader_keeps_its_snapshot_through_a_swap(pg):
    pg.put("a.csv", "id\n1\n")
    pg.load(FULL)
    with pg.server.connect() as reader:
        reader.execute("begin isolation level repeatable read")
        assert reader.execute("select id from sales.orders").fetchall() == [(1,)]
        pg.put("a.csv", "id\n2\n")
        pg.load(FULL)
        assert reader.execute("select id from sales.orders").fetchall() == [(1,)]
    assert pg.tuples() == [(2,)]
