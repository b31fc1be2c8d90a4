"""Rows that cannot be landed: which is reported, how many are borne, and what becomes of them."""

from decimal import Decimal as D

import pytest

NUMBERS = {"read.columns": {"v": "bigint"}}


def long_file(bad_lines, lines=120_000):
    return "n,v\n" + "".join(f"{line},{bad_lines.get(line, 5)}\n" for line in range(2, lines + 2))


@pytest.mark.parametrize("threads", ["1", "7"])
def test_the_earliest_bad_row_is_reported(feed, threads):
    feed.load(feed.csv("1"))
    error = feed.refusal(long_file({70_000: "x", 70_001: "1,2", 110_000: "y"}), env={"LANDFALL_THREADS": threads})
    assert (error["line"], error["column"]) == (70_000, "v")
    assert error["file"].endswith("02.csv")


def test_rejected_rows_are_kept_raw_and_take_up_row_numbers(feed, workspace):
    report = feed.load("n,v\n1,x\n2,5\n3,5,5\n4,y\n5,\n6,7\n", settings=NUMBERS | {"read.max_bad_rows": 3})
    assert report["rows"] == {"read": 6, "loaded": 3, "rejected": 3}
    assert workspace.query("select n, v, _row from s.t order by n") == [
        {"n": 2, "v": 5, "_row": 2},
        {"n": 5, "v": None, "_row": 5},
        {"n": 6, "v": 7, "_row": 6},
    ]
    rejected = workspace.query("select raw from s.t__rejected order by _row")
    assert [row["raw"].strip() for row in rejected] == ["1,x", "3,5,5", "4,y"]


@pytest.mark.parametrize("limit", [1, "25%"])
def test_the_limit_holds_for_each_file(feed, limit):
    files = feed.csv(1, 2, 3, "x"), feed.csv(4, "y", "z", 5), feed.csv(6, 7, 8, "x")
    error = feed.refusal(*files, settings=NUMBERS | {"read.max_bad_rows": limit})
    assert error["file"].endswith("02.csv")
    assert error["line"] == 3
    assert "max_bad_rows" in error["cause"]
    assert feed.column("v") == [1, 2, 3, 6, 7, 8]


def test_good_rows_beside_bad_ones_widen_and_keep_their_reading(feed):
    settings = {"read.max_bad_rows": 1}
    feed.load(feed.csv("1"), settings=settings)
    feed.load("n;v\n1;2,25\n2;n/a\n3;1.234\n", settings=settings)
    assert feed.column("v") == [1, D("2.25"), 1234]


def test_a_failed_file_leaves_no_mark_on_the_columns(feed):
    feed.refusal("n,v,extra\n1,text,x\n2,too,many,fields\n", feed.csv("5"))
    assert feed.types() == {"n": "BIGINT", "v": "BIGINT"}


def test_a_conversion_checks_declared_types_and_keeps_spellings(feed, workspace):
    output = feed.convert(feed.csv("007", "x", "8"), to="out.csv", settings=NUMBERS | {"read.max_bad_rows": 1})
    assert output == "n,v\n1,007\n3,8\n"
    assert "x" in (workspace / "out.csv.rejected.jsonl").read_text()


def test_more_columns_than_the_limit_are_refused(feed):
    halves = [{f"{prefix}{number}": 1 for number in range(9000)} for prefix in "ab"]
    for half in halves:
        feed.put(feed.jsonl(half), "jsonl")
    report = feed.workspace.json("convert", "in", "out.csv", status=None)
    assert [error["code"] for error in report["errors"]] == ["columns.too_many"]
