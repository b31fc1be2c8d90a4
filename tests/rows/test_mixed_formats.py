"""Files of different kinds that meet in one archive or one table."""

import io
import zipfile
from datetime import datetime
from decimal import Decimal as D

import pyarrow as pa
import pyarrow.parquet as pq
import pytest


def zipped(**members):
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return out.getvalue()


@pytest.mark.parametrize(
    ("first", "second", "setting"),
    [
        ("n;v\n1;1.234,50\n", "n,v\n2,1.234\n", "read.decimal_mark"),
        ("n,v\n1,2.5\n", "n;v\n2;1.234\n", "read.decimal_mark"),
        ("n;v\n1;25/03/2031\n", "n,v\n2,03/04/2031\n", "read.date_format"),
    ],
)
def test_unlike_members_do_not_settle_each_other(feed, first, second, setting):
    error = feed.refusal(zipped(a=first, b=second), ending="zip")
    assert error["file"].endswith("01.zip!b")
    assert (error["line"], error["column"]) == (2, "v")
    assert setting in error["remedy"]


def test_like_members_settle_each_other(feed):
    feed.load(zipped(a="n;v\n1;1.234,50\n", b="n;v\n2;1.234\n"), ending="zip")
    assert feed.column("v") == [D("1234.5"), 1234]


def test_members_bind_by_name_in_any_case(feed):
    feed.load(zipped(a="ID,v\n1,2.5\n", b='{"id":2,"v":1.234}\n'), ending="zip")
    assert feed.rows() == [{"id": 1, "v": D("2.5")}, {"id": 2, "v": D("1.234")}]


def test_a_date_that_no_timestamp_holds_is_a_bad_row(feed):
    feed.load("v\n2031-03-04 06:30\n")
    out = io.BytesIO()
    pq.write_table(pa.table({"v": pa.array([0, 2**31 - 1], pa.date32())}), out)
    error = feed.refusal(out.getvalue(), ending="parquet")
    assert (error["code"], error["row"], error["column"]) == ("value.wrong_type", 2, "v")
    assert feed.column("v") == [datetime(2031, 3, 4, 6, 30)]


def test_a_refusal_names_the_type_that_the_column_has(feed):
    feed.load("v\n1.25\n")
    out = io.BytesIO()
    pq.write_table(pa.table({"v": [0.1 + 0.2, 1e22]}), out)
    cause = feed.refusal(out.getvalue(), ending="parquet")["cause"]
    assert "decimal(18,2), the type that earlier values gave this column, nor decimal(38,15)" in cause
