import gzip
import io
import json
from decimal import Decimal

import pyarrow
import pyarrow.parquet
import pytest

from tests.volumes.reading import assert_all_marked, ids_in, orders, rows_of

INCREMENTAL = {"mode": "incremental"}
REPLACING = {"mode": "incremental", "on_change": "replace"}


@pytest.mark.parametrize("ending", ["csv", "json.gz", "parquet"])
def test_rows_are_added_and_replaced(any_feed, ending):
    any_feed.define(source=REPLACING, file=f"all.{ending}", markers=["ok", "ctl"])
    steps = [
        ({"a.csv": orders([1, 2]), "b.csv": orders([3])}, [1, 2, 3]),
        ({"c.csv": "ITEM,id\nx,4\n"}, [1, 2, 3, 4]),
        ({"a.csv": orders([5])}, [3, 4, 5]),
        ({"c.csv": orders([6, 7])}, [3, 5, 6, 7]),
    ]
    for files, expected in steps:
        any_feed.deliver(files)
        any_feed.run()
        landed = any_feed.landed()
        assert ids_in(landed) == expected
        assert_all_marked(landed)


@pytest.mark.parametrize("ending", ["csv.gz", "json", "jsonl", "parquet"])
@pytest.mark.parametrize("write", [None, {"max_file_size": "2KB"}])
def test_reading_again_doubles_no_rows(feed, ending, write):
    feed.define(source=INCREMENTAL, file=f"all.{ending}", write=write)
    for index, name in enumerate("abc"):
        feed.deliver({f"{name}.csv": orders(range(index * 300, index * 300 + 300))})
        feed.run()
    assert ids_in(feed.landed()) == list(range(900))

    (feed.inbox / "c.csv").unlink()
    feed.workspace.call("forget", "feed", "b.csv")
    assert feed.run()["files"]["loaded"] == 1
    assert ids_in(feed.landed()) == [*range(300), *range(600, 900), *range(300, 600)]
    feed.run("--full")
    assert ids_in(feed.landed()) == [*range(600, 900), *range(600)]


def test_a_changed_file_waits_for_on_change(feed):
    feed.define(source=INCREMENTAL, file="all.csv")
    feed.deliver({"a.csv": orders([1])})
    feed.run()
    feed.deliver({"a.csv": orders([2]), "b.csv": orders([3])})
    assert feed.errors() == ["volume.changed_file"]
    assert ids_in(feed.landed()) == [1, 3]
    feed.define(source=INCREMENTAL | {"on_change": "append"}, file="all.csv")
    feed.run()
    assert ids_in(feed.landed()) == [1, 3, 2]


def test_a_correction_goes_back_to_the_output_that_holds_its_rows(feed):
    feed.define(source=REPLACING, file="${yyyyMMdd}.csv")
    feed.deliver({"a.csv": orders([1]), "b.csv": orders([2])})
    feed.run("--at", "2031-07-01")
    feed.deliver({"a.csv": orders([3]), "c.csv": orders([4])})
    feed.run("--at", "2031-07-02")
    assert feed.landed() == {"20310701.csv": orders([2, 3]).encode(), "20310702.csv": orders([4]).encode()}


def test_rows_are_not_cut_from_an_edited_output(feed):
    feed.define(source=REPLACING, file="all.csv")
    feed.deliver({"a.csv": orders([1]), "b.csv": orders([2])})
    feed.run()
    feed.store.put("out/all.csv", orders([2, 1]))
    feed.deliver({"a.csv": orders([3]), "c.csv": orders([4])})
    assert feed.errors() == ["volume.cannot_replace"]
    assert ids_in(feed.landed()) == [2, 1, 4]


def test_an_output_that_was_taken_away_starts_afresh(any_feed):
    any_feed.define(source=REPLACING, file="all.json")
    any_feed.deliver({"a.csv": orders([1]), "b.csv": orders([2])})
    any_feed.run()
    any_feed.store.remove("out/all.json")
    any_feed.deliver({"c.csv": orders([3])})
    any_feed.run()
    any_feed.deliver({"a.csv": orders([4])})
    any_feed.run()
    assert ids_in(any_feed.landed()) == [3, 4]


def test_a_full_task_appends_each_file_once(feed):
    feed.deliver({"a.csv": orders([1])})
    feed.define(source={"mode": "full"}, file="all.csv", write_mode="append")
    feed.run()
    feed.deliver({"b.csv": orders([2])})
    feed.run()
    assert ids_in(feed.landed()) == [1, 2]


@pytest.mark.parametrize("ending", ["csv", "json", "parquet"])
def test_a_new_column_is_never_dropped(feed, ending):
    feed.define(source=INCREMENTAL, file=f"all.{ending}")
    feed.deliver({"a.csv": orders([1])})
    feed.run()
    feed.deliver({"b.csv": "id,item,note\n2,x,new\n", "c.csv": "id\n3\n"})
    report = feed.run(status=3 if ending == "csv" else 0)
    [(name, data)] = feed.landed().items()
    if ending == "csv":
        assert "note" in json.dumps(report["errors"])
        assert data.decode() == orders([1]) + "3,\n"
    else:
        assert [row.get("note", "") for row in rows_of(name, data)] == ["", "new", ""]


def parquet_bytes(columns):
    out = io.BytesIO()
    pyarrow.parquet.write_table(pyarrow.table(columns), out)
    return out.getvalue()


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("all.csv", b"item,id\nold,0"),
        ("all.csv.gz", gzip.compress(b"item,id\r\nold,0\r\n")),
        ("all.json", b'[\n  {"item": "old", "id": 0}\n]\n\n'),
        ("all.json.gz", gzip.compress(b'[{"item": "old", "id": 0}]')),
        ("all.jsonl", b'{"item": "old", "id": 0}'),
        ("all.parquet", parquet_bytes({"item": ["2031-07-01"], "id": [0]})),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_another_programs_file_is_added_to(feed, name, content):
    feed.store.put(f"out/{name}", content)
    feed.define(source=REPLACING, file=name, markers=["ok", "ctl"])
    for files in ({"a.csv": orders([1])}, {"b.csv": orders([2])}, {"a.csv": orders([3])}):
        feed.deliver(files)
        feed.run()
    landed = feed.landed()
    assert ids_in(landed) == [0, 2, 3]
    assert list(rows_of(name, landed[name])[-1]) == ["item", "id"]
    assert_all_marked(landed)
    if name == "all.csv.gz":
        assert gzip.decompress(landed[name]).count(b"\r\n") == 4


@pytest.mark.parametrize(("name", "content"), [("all.json", b'{"id": 0}\n'), ("all.csv.gz", b"id,item\n")])
def test_a_file_of_another_kind_is_left_alone(feed, name, content):
    feed.store.put(f"out/{name}", content)
    feed.deliver({"a.csv": orders([1])})
    feed.define(source=INCREMENTAL, file=name)
    assert feed.errors(status=None) == ["volume.cannot_append"]
    assert feed.landed() == {name: content}


def test_parquet_types_widen(feed):
    feed.define(source=INCREMENTAL, file="all.parquet")
    for name, amount in (("a.csv", "1"), ("b.csv", "2.125")):
        feed.deliver({name: f"id,amount\n1,{amount}\n"})
        feed.run()
    table = pyarrow.parquet.read_table(feed.store.path / "out/all.parquet")
    assert table["amount"].to_pylist() == [Decimal(1), Decimal("2.125")]


def test_utf16_gets_one_byte_order_mark(feed):
    feed.define(source=INCREMENTAL, file="all.csv", write={"encoding": "utf-16"})
    for number in (1, 2):
        feed.deliver({f"{number}.csv": orders([number])})
        feed.run()
    assert feed.landed()["all.csv"].decode("utf-16") == orders([1, 2])


def test_rejected_rows_follow_their_file(any_feed):
    any_feed.define(source=REPLACING, file="all.csv", read={"max_bad_rows": 1})
    for files in ({"a.csv": orders([1]) + "a,b,c\n"}, {"b.csv": orders([2]) + "d,e,f\n"}, {"a.csv": orders([1, 3])}):
        any_feed.deliver(files)
        any_feed.run()
    landed = any_feed.landed()
    assert ids_in(landed) == [2, 1, 3]
    assert [row["raw"] for row in rows_of("rejected.jsonl", landed.pop("all.csv.rejected.jsonl"))] == ["d,e,f"]
    assert list(landed) == ["all.csv"]


def test_tasks_that_share_an_output_take_turns(feed):
    for index in range(4):
        feed.deliver({f"{index}/a.csv": orders(range(index * 20_000, (index + 1) * 20_000))})
        feed.define(f"t{index}", source=INCREMENTAL | {"path": str(feed.inbox / str(index))}, file="all.json")
    runs = [feed.workspace.start("run", f"t{index}") for index in range(4)]
    for run in runs:
        output = run.communicate()
        assert run.returncode == 0, output
    assert sorted(ids_in(feed.landed())) == list(range(80_000))
