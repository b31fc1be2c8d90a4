"""Spellings with two readings: settled by the file or a setting, or refused."""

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
