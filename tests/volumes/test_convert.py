import gzip
import json
import os

import pytest

from tests.volumes.reading import UNPACKERS, assert_all_marked, ids_in, orders, rows_of

AWKWARD = 'id,item\n1,"a,b"\n2,"say ""hi"""\n3,"two\nlines"\n4,007\n5,\n6,茶\n'
AWKWARD_ITEMS = ["a,b", 'say "hi"', "two\nlines", "007", "", "茶"]


@pytest.mark.parametrize(
    "ending", ["csv", "tsv", "txt", "dat", "json", "jsonl", "parquet", "json.gz", *(f"csv.{one}" for one in UNPACKERS)]
)
def test_the_name_decides_the_format(feed, ending):
    feed.deliver({"a.csv": AWKWARD, "b.csv": orders(range(7, 60_000))})
    feed.define(file=f"all.{ending}")
    assert feed.run()["rows"]["loaded"] == 59_999
    [(name, data)] = feed.landed().items()
    rows = rows_of(name, data)
    assert [row["item"] for row in rows[:6]] == AWKWARD_ITEMS
    assert [int(row["id"]) for row in rows] == list(range(1, 60_000))


def test_snappy_reads_back(feed):
    feed.deliver({"a.csv": orders(range(60_000))})
    feed.define(file="all.csv.snappy")
    feed.run()
    feed.workspace.call("convert", feed.store.path / "out/all.csv.snappy", "back.csv")
    assert (feed.workspace / "back.csv").read_text() == orders(range(60_000))


def test_settings_win_over_the_name(feed):
    feed.deliver({"a.csv": "id,item\n1,茶\n2,\n"})
    write = {"compression": "gzip", "delimiter": "pipe", "row_delimiter": "\r\n", "encoding": "gbk", "null_value": "NA"}
    feed.define(file="all.out", write=write)
    feed.run()
    assert gzip.decompress(feed.landed()["all.out"]) == "id|item\r\n1|茶\r\n2|NA\r\n".encode("gbk")


@pytest.mark.parametrize("file", ["a.xlsx", "a.parquet.gz"])
def test_what_cannot_be_written_is_refused(feed, file):
    feed.deliver({"a.csv": orders([1])})
    feed.define(file=file)
    feed.run(status=2)


def test_a_late_surprise_starts_the_output_again(any_feed):
    any_feed.deliver({"a.csv": orders(range(250_000)) + "n/a,last\n", "b.csv": "id,note\n1,new\n"})
    any_feed.define(file="all.jsonl")
    any_feed.run()
    [data] = any_feed.landed().values()
    lines = data.splitlines()
    assert len(lines) == 250_002
    assert json.loads(lines[0]) == {"id": "0", "item": "item 0", "note": None}


def test_each_file_gets_an_output_of_its_own(any_feed):
    any_feed.deliver({f"f{number:02}.csv": orders([number]) for number in range(40)})
    any_feed.define(file="${file_stem}.json", markers=["ok", "ctl"])
    any_feed.run()
    landed = any_feed.landed()
    assert ids_in(landed) == list(range(40))
    assert len(landed) == 120
    assert_all_marked(landed)


def test_files_with_one_stem_are_an_error(feed):
    feed.deliver({"a.csv": orders([1]), "a.txt": orders([2])})
    feed.define(file="${file_stem}.json")
    assert feed.errors(status=1) == ["volume.same_name"]


def test_a_regex_group_gives_one_output_for_each_value(feed):
    feed.deliver({"1_eu.csv": orders([1]), "2_us.csv": orders([2]), "3_eu.csv": orders([3])})
    feed.define(source={"regex": "_(?P<region>..)"}, file="${region}.csv")
    feed.run()
    assert feed.landed() == {"eu.csv": orders([1, 3]).encode(), "us.csv": orders([2]).encode()}


def test_a_character_that_the_encoding_lacks_is_located(feed):
    feed.deliver({"a.csv": orders([1]), "b.csv": orders(range(50_000)) + "7,茶\n", "c.csv": orders([2])})
    feed.define(source={"mode": "incremental"}, file="all.csv", write={"encoding": "latin1"})
    [error] = feed.run(status=3)["errors"]
    assert (error["file"], error["line"], error["column"]) == (str(feed.inbox / "b.csv"), 50_002, "item")
    assert "茶" in error["cause"]
    assert ids_in(feed.landed()) == [1, 2]


@pytest.mark.parametrize("spoiled", [orders([2]) + "3,ragged,row\n", "id,item\n"])
def test_a_full_run_keeps_the_old_output_if_the_source_is_bad_or_empty(any_feed, spoiled):
    any_feed.deliver({"a.csv": orders([1])})
    any_feed.define(file="all.csv", markers=["ok", "ctl"])
    any_feed.run()
    before = any_feed.landed()
    any_feed.deliver({"a.csv": spoiled})
    any_feed.run(status=1)
    assert any_feed.landed() == before


def test_an_allowed_empty_result_keeps_its_header(feed):
    feed.deliver({"a.csv": orders([1])})
    feed.define(source={"allow_empty": True}, file="all.csv")
    feed.run()
    (feed.inbox / "a.csv").unlink()
    feed.run()
    assert feed.landed() == {"all.csv": b"id,item\n"}


@pytest.mark.parametrize("write_mode", ["overwrite", "upsert"])
def test_an_incremental_overwrite_holds_the_last_new_files(feed, write_mode):
    feed.define(source={"mode": "incremental"}, file="new.csv", write_mode=write_mode)
    feed.deliver({"a.csv": orders([1])})
    feed.run()
    feed.deliver({"b.csv": orders([2]), "c.csv": orders([3])})
    feed.run()
    written = (feed.store.path / "out/new.csv").stat()
    feed.run()
    assert ids_in(feed.landed()) == [2, 3]
    assert (feed.store.path / "out/new.csv").stat().st_mtime_ns == written.st_mtime_ns


@pytest.mark.parametrize("ending", ["csv", "json", "csv.gz", "parquet"])
def test_parts_keep_to_the_size_and_stale_ones_go(feed, ending):
    feed.deliver({"a.csv": orders(range(30_000))})
    feed.define(file=f"all.{ending}", write={"max_file_size": "50KB"}, markers=["ok", "ctl"])
    feed.run()
    landed = feed.landed()
    sizes = [len(data) for name, data in landed.items() if name.endswith(ending)]
    assert len(sizes) > 2
    if ending != "parquet":
        assert all(48_000 < size <= 50_000 for size in sizes[:-1])
    assert ids_in(landed) == list(range(30_000))
    assert_all_marked(landed)

    feed.deliver({"a.csv": orders([1])})
    feed.run()
    assert list(feed.landed()) == [f"all-00001.{ending}{marker}" for marker in ("", ".ctl", ".ok")]


def test_rejected_rows_are_kept_raw_until_they_are_mended(feed):
    feed.deliver({"a.csv": orders([1]) + "2,ragged,row\n"})
    feed.define(file="all.csv", read={"max_bad_rows": 1})
    assert feed.run()["rows"] == {"read": 2, "loaded": 1, "rejected": 1}
    row = json.loads(feed.landed()["all.csv.rejected.jsonl"])
    assert (row["file"], row["line"], row["raw"]) == (str(feed.inbox / "a.csv"), 3, "2,ragged,row")

    feed.deliver({"a.csv": orders([1, 2])})
    feed.run()
    assert list(feed.landed()) == ["all.csv"]


def test_markers_follow_their_templates(feed):
    feed.deliver({"a.csv": orders([1, 2])})
    feed.define(file="sub/all.csv", markers=[{"name": "${name}.done", "content": "${rows} rows, ${bytes} bytes"}])
    feed.run()
    assert feed.landed()["sub/all.csv.done"] == f"2 rows, {len(orders([1, 2]))} bytes".encode()


def test_a_special_file_is_not_replaced(workspace):
    workspace.put("a.csv", orders([1]))
    os.mkfifo(workspace / "pipe.csv")
    workspace.call("convert", "a.csv", "pipe.csv", status=1)
    assert (workspace / "pipe.csv").is_fifo()
