"""Spellings with two readings: settled by the file or a setting, or refused."""

import json
from datetime import date, datetime
from decimal import Decimal as D

import pytest


@pytest.mark.parametrize(
    ("content", "line", "setting"),
    [
        ('n,v\n1,7\n2,"1,234"\n', 3, "read.decimal_mark"),
        ("n;v\n1;1.234\n", 2, "read.decimal_mark"),
        ("n;v\n1;(1.234)\n", 2, "read.decimal_mark"),
        ('list,v\n"1,2",1.234\n', 2, "read.decimal_mark"),
        ("n,v\n1,01/01/2031\n2,03/04/2031\n", 3, 'read.date_format to "dd/MM/yyyy" or "MM/dd/yyyy"'),
        ("a,b,v\n25/03/2031,03/25/2031,03/04/2031\n", 2, "read.date_format"),
    ],
)
def test_two_readings_are_refused_with_the_setting_to_give(feed, content, line, setting):
    error = feed.refusal(content, settings={"read.max_bad_rows": 10})
    assert (error["line"], error["column"]) == (line, "v")
    assert setting in error["remedy"]


@pytest.mark.parametrize(
    ("content", "settings", "value"),
    [
        ("n,v\n1,1.234\n", {}, D("1.234")),
        ("n;v\n1,5;1.234\n", {}, 1234),
        ("n;v\n1.5;1,234\n", {}, 1234),
        ('n,v\n"1,234,567","1,234"\n', {}, 1234),
        ("n;v\n1;1,234\n", {"read.decimal_mark": ","}, D("1.234")),
        ("n;v\n1;1,234\n", {"read.decimal_mark": "."}, 1234),
        ("n,v\n25/03/2031,03/04/2031\n", {}, date(2031, 4, 3)),
        ("n,v\n1,03/04/2031\n", {"read.date_format": "MM/dd/yyyy"}, date(2031, 3, 4)),
        ("n,v\n1,03/04/2031 06:30\n", {"read.date_format": "dd/MM/yyyy"}, datetime(2031, 4, 3, 6, 30)),
        ("n,v\n1,03/04/2031\n", {"read.date_format": "MM/dd/yyyy HH:mm:ss"}, date(2031, 3, 4)),
        ("n,v\n1,2031-03-04\n", {"read.date_format": "dd/MM/yyyy"}, date(2031, 3, 4)),
        ("n,v\n1,2031-03-04\n", {"read.date_format": "yyyy-dd-MM"}, date(2031, 4, 3)),
        ("n,v\n1,20310304063000\n", {"read.date_format": "yyyyMMddHHmmss"}, datetime(2031, 3, 4, 6, 30)),
        ("n,v\n1,4-MAR-99\n", {"read.date_format": "dd-MMM-yy"}, date(1999, 3, 4)),
        ("n,v\n1,03/04/2031\n", {"read.columns": {"v": "text"}}, "03/04/2031"),
    ],
)
def test_the_file_or_a_setting_settles_it(feed, content, settings, value):
    feed.load(content, settings=settings)
    assert feed.column("v") == [value]


def test_each_file_is_read_its_own_way(feed):
    feed.load("v;d\n1,5;25/03/2031\n1.234;03/04/2031\n", "v,d\n1.5,03/25/2031\n1.234,03/04/2031\n")
    assert feed.column("v") == [D("1.5"), 1234, D("1.5"), D("1.234")]
    assert feed.column("d")[1::2] == [date(2031, 4, 3), date(2031, 3, 4)]


def test_a_column_that_is_text_anyway_is_not_ambiguous(feed):
    feed.load(feed.csv("1,234"), feed.csv("none"))
    assert feed.column("v") == ["1,234", "none"]


def test_a_date_format_without_a_day_is_a_wrong_call(feed):
    report = feed.load(feed.csv("1"), settings={"read.date_format": "DD/MM/YYYY"}, status=2)
    assert "dd/MM/yyyy" in report["errors"][0]["remedy"]


AGAINST = {
    "default mark": ("k|v\n1|1.234,50\n", "k|v\n2|1.234\n", "read.decimal_mark"),
    "mark of another column": ("k|v\n1|2.5\n", "k|v\n2,5|1.234\n", "read.decimal_mark"),
    "settled by another column": ("k|v\n1,5|1.234\n", "k|v\n2|1.234\n", "read.decimal_mark"),
    "dotted date": ("k|v\n1|04.25.2031\n", "k|v\n2|03.04.2031\n", "read.date_format"),
    "order of another column": ("k|v\nx|25/03/2031\n", "k|v|w\nx|03/04/2031|03/25/2031\n", "read.date_format"),
}


@pytest.mark.parametrize("arrival", ["later", "together", "together and first"])
@pytest.mark.parametrize(("shown", "doubtful", "setting"), AGAINST.values(), ids=AGAINST)
def test_no_value_is_read_against_other_files(feed, shown, doubtful, setting, arrival):
    settings = {"read.max_bad_rows": 5}
    if arrival == "later":
        feed.load(shown)
    files = {"later": [doubtful], "together": [shown, doubtful], "together and first": [doubtful, shown]}[arrival]
    error = feed.refusal(*files, settings=settings)
    assert error["file"].endswith("01.csv" if arrival == "together and first" else "02.csv")
    assert (error["line"], error["column"]) == (2, "v")
    assert setting in error["remedy"]
    assert len(feed.rows()) == 1


def test_a_setting_overrules_what_other_files_have_shown(feed):
    feed.load("k|v\n1|1.234,50\n")
    feed.load("k|v\n2|7\n")
    feed.refusal("k|v\n3|1.234\n")
    feed.load(settings={"read.decimal_mark": ","})
    assert feed.column("v") == [D("1234.5"), 7, 1234]


def test_a_mark_that_was_set_is_remembered(feed):
    feed.load("k|v\n1|1.234\n", settings={"read.decimal_mark": ","})
    assert feed.refusal("k|v\n2|1.234\n")["code"] == "value.ambiguous_number"


def test_files_that_agree_are_not_refused(feed):
    feed.load("k|v|d\n1|2.5|25.03.2031\n")
    feed.load("k|v|d\n2|1.234|03.04.2031\n")
    assert feed.rows()[1] == {"k": 2, "v": D("1.234"), "d": date(2031, 4, 3)}


def test_json_keeps_the_spelling_where_files_disagree(feed):
    output = feed.convert("k|v\n1|1.234,50\n", "k|v\n2|1.234\n")
    assert [json.loads(line)["v"] for line in output.splitlines()] == ["1.234,50", "1.234"]


def test_parquet_refuses_where_files_disagree(feed):
    feed.convert("k|v\n1|1.234,50\n", "k|v\n2|1.234\n", to="out.parquet", status=None)
    (error,) = feed.report["errors"]
    assert error["code"] == "value.ambiguous_number"
    assert error["file"].endswith("02.csv")


@pytest.mark.parametrize(
    ("first", "values", "code"),
    [
        ("2020-01-01", ["03/04/2020", "25/04/2020", "04/25/2020", "04/26/2020"], "value.ambiguous_date"),
        ("2020-01-01", ["03.04.2020", "25.04.2020", "26.04.2020", "04.25.2020"], "value.ambiguous_date"),
        ("7", ["1.234", "1,5", "2.5", "3.5"], "value.ambiguous_number"),
        ("7", ["1,234", "1,5", "2,5", "n/a", "3.5"], "value.ambiguous_number"),
    ],
)
def test_no_majority_settles_a_column_that_shows_both_readings(feed, first, values, code):
    feed.load(feed.csv(first))
    error = feed.refusal(feed.csv(*values), settings={"read.max_bad_rows": 10})
    assert (error["code"], error["line"]) == (code, 2)
    assert len(feed.rows()) == 1


def test_a_stray_word_does_not_unsettle_a_column(feed):
    feed.load(feed.csv("7"))
    feed.load("n|v\n1|1.234\n2|n/a\n3|2,5\n", settings={"read.max_bad_rows": 1})
    assert feed.column("v") == [7, 1234, D("2.5")]
