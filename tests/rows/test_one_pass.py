"""A conversion guesses from the first rows. Whatever comes later, the result is as if it had read them all first."""

import json
from datetime import date
from decimal import Decimal as D

import pyarrow.parquet as pq
import pytest

ROWS = 150_000


def ending_in(usual, last):
    return "n;v\n" + f"1;{usual}\n" * ROWS + f"2;{last}\n"


@pytest.mark.parametrize(
    ("usual", "last", "first_json", "last_json"),
    [
        ("7", "007", '"7"', '"007"'),
        ("7", "2,5", "7", "2.5"),
        ("", "5", "null", "5"),
        ("1.234", "2,5", "1234", "2.5"),
        ("1.234", "2.5", "1.234", "2.5"),
        ("7", "(1.002,50)", "7", "-1002.50"),
        ("true", "FALSE", "true", "false"),
        ("7", "1,234", '"7"', '"1,234"'),
        ("1.50", "9" * 40, '"1.50"', '"' + "9" * 40 + '"'),
    ],
)
def test_json_follows_the_last_row(feed, usual, last, first_json, last_json):
    lines = feed.convert(ending_in(usual, last)).splitlines()
    assert (len(lines), lines[0], lines[-1]) == (ROWS + 1, f'{{"n":1,"v":{first_json}}}', f'{{"n":2,"v":{last_json}}}')


@pytest.mark.parametrize(
    ("usual", "last", "values"),
    [
        ("7", "4.75", [D(7), D("4.75")]),
        ("1.5", "9" * 25, [D("1.5"), D("9" * 25)]),
        ("03/04/2031", "03/25/2031", [date(2031, 3, 4), date(2031, 3, 25)]),
        ("2031-03-04", "soon", ["2031-03-04", "soon"]),
        ("", "2031-03-04", [None, date(2031, 3, 4)]),
    ],
)
def test_parquet_follows_the_last_row(feed, usual, last, values):
    column = pq.read_table(feed.convert(ending_in(usual, last), to="out.parquet"))["v"]
    assert [column[0].as_py(), column[ROWS].as_py()] == values


def test_a_later_file_is_not_read_as_the_first_was(feed):
    lines = feed.convert(ending_in("1,5", "1.234"), "n,v\n3,2.5\n4,1.234\n").splitlines()
    assert [json.loads(line)["v"] for line in lines[-3:]] == [1234, 2.5, 1.234]


def test_a_column_that_comes_late_is_kept(feed):
    lines = feed.convert('{"ref":1}\n' * ROWS + '{"Ref":2}\n', ending="jsonl", to="out.csv").splitlines()
    assert (lines[0], lines[1], lines[-1]) == ("ref,Ref", "1,", ",2")


def test_json_keeps_digits_and_spellings(feed):
    line = '{"big":' + "9" * 50 + ',"price":1.50,"tiny":1E-7,"day":"03/04/2031","code":"12"}\n'
    assert feed.convert(line, ending="jsonl") == line


def test_a_json_column_of_strings_stays_one_when_rows_are_appended(feed):
    settings = {"source.mode": "incremental"}
    feed.convert(feed.csv("007"), settings=settings)
    assert feed.convert(feed.csv("8"), settings=settings) == '{"n":1,"v":"007"}\n{"n":1,"v":"8"}\n'


def test_many_small_files_keep_their_order(feed, workspace):
    for number in range(700):
        workspace.put(f"in/{number:03}.csv", f"n\n{number}\n")
    assert feed.convert(to="out.csv", env={"LANDFALL_THREADS": "3"}).split() == ["n", *map(str, range(700))]
    feed.load(env={"LANDFALL_THREADS": "3"})
    assert feed.column("n") == list(range(700))
