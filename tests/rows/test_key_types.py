"""Keys that differ in a file stay different in the table."""

import io
from decimal import Decimal as D

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

KEY = {"target.unique_key": ["v"]}


@pytest.mark.parametrize("keys", [["1.1", "1.10"], ["1", "1.0"], ["1e+3", "1000"], ["1,000", "1000"]])
def test_a_key_that_would_lose_its_spelling_is_text(feed, keys):
    report = feed.load(feed.csv(*keys), settings=KEY)
    assert sorted(feed.column("v")) == sorted(keys)
    assert "it is a key" in feed.notices(report, "types.kept_as_text")[0]


def test_a_key_is_found_by_its_name_in_the_table(feed):
    feed.load("fee $,fee %\n1.5,1.1\n1.5,1.10\n", settings={"target.unique_key": ["fee_2"]})
    assert feed.types() == {"fee": "DECIMAL(18,1)", "fee_2": "VARCHAR"}


@pytest.mark.parametrize("key", ["1.0", "1.10"])
def test_a_key_of_whole_numbers_takes_no_fraction(feed, key):
    feed.load(feed.csv("1", "2"), settings=KEY)
    error = feed.refusal(feed.csv("3", key), settings=KEY)
    assert (error["code"], error["line"]) == ("value.loose_key", 3)
    feed.load(settings=KEY | {"read.max_bad_rows": 1})
    assert (sorted(feed.column("v")), feed.types()["v"]) == ([1, 2, 3], "BIGINT")


def test_a_declared_key_is_compared_as_a_number(feed):
    feed.load(feed.csv("1.1", "1.10"), settings=KEY | {"read.columns": {"v": "decimal(9,2)"}})
    assert feed.column("v") == [D("1.1")]


def test_a_typed_key_keeps_its_type(feed):
    for key in (1.5, 2.5):
        out = io.BytesIO()
        pq.write_table(pa.table({"v": [key]}), out)
        feed.load(out.getvalue(), ending="parquet", settings=KEY)
    assert sorted(feed.column("v")) == [1.5, 2.5]
