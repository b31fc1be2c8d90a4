"""Which type a column gets, and that its values arrive unchanged."""

import json
from datetime import UTC, date, datetime
from decimal import Decimal as D

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

INSTANT = "TIMESTAMP WITH TIME ZONE"
MARCH_4 = date(2031, 3, 4)
MARCH_25 = date(2031, 3, 25)

TYPED = {
    "flags": (["TRUE", "false"], "BOOLEAN", [True, False]),
    "int_limits": (["9223372036854775807", "-9223372036854775808"], "BIGINT", [2**63 - 1, -(2**63)]),
    "past_int": (["9223372036854775808", "1"], "DECIMAL(38,0)", [2**63, 1]),
    "money": (["4", "-0.75"], "DECIMAL(18,2)", [4, D("-0.75")]),
    "bare_mark": ([".5", " 12 "], "DECIMAL(18,1)", [D("0.5"), 12]),
    "all_digits": (["9" * 30 + ".5", "0.12345678"], "DECIMAL(38,8)", [D("9" * 30 + ".5"), D("0.12345678")]),
    "exponent": (["1.5e300", "0.30000000000000004"], "DOUBLE", [1.5e300, 0.1 + 0.2]),
    "exact_exponent": (["1e-3", "9007199254740993"], "DECIMAL(38,3)", [D("0.001"), 2**53 + 1]),
    "comma": (["1.234,50", "-2,5"], "DECIMAL(18,2)", [D("1234.5"), D("-2.5")]),
    "thousands": (["1,234,567", "1,234"], "BIGINT", [1234567, 1234]),
    "other_groups": (["1'234.5", "1\u202f234"], "DECIMAL(18,1)", [D("1234.5"), 1234]),
    "ledger": (["(1,234.50)", "0.75-"], "DECIMAL(18,2)", [D("-1234.5"), D("-0.75")]),
    "iso": (["2024-02-29", "0001-01-01"], "DATE", [date(2024, 2, 29), date(1, 1, 1)]),
    "day_first": (["4/3/2031", "25/03/2031"], "DATE", [MARCH_4, MARCH_25]),
    "month_first": (["03/04/2031", "3/25/2031"], "DATE", [MARCH_4, MARCH_25]),
    "dotted": (["04.03.2031", "2031/03/25"], "DATE", [MARCH_4, MARCH_25]),
    "named": (["04-Mar-2031", "March 25, 2031"], "DATE", [MARCH_4, MARCH_25]),
    "clock": (["2031-03-04", "3/25/2031 12:05 AM"], "TIMESTAMP", [datetime(2031, 3, 4), datetime(2031, 3, 25, 0, 5)]),
    "zoned": (
        ["2031-03-04T05:30:00.000001000+05:30", "Tue, 25 Mar 2031 06:00:00 GMT"],
        INSTANT,
        [datetime(2031, 3, 4, 0, 0, 0, 1, UTC), datetime(2031, 3, 25, 6, tzinfo=UTC)],
    ),
    "quoted_blank": (["", "5"], "BIGINT", [None, 5]),
}

TEXT = {
    "zeros": ["007", "12"],
    "phone": ["+4930123", "4930124"],
    "words": ["NA", "1"],
    "nan": ["NaN", "1.5"],
    "yes": ["yes", "no"],
    "codes": ["12E3", "45"],
    "overflow": ["12E345", "1.5"],
    "underflow": ["1e-400", "1.5"],
    "too_long": ["9" * 39, "1"],
    "too_long_together": ["9" * 30, "0.123456789"],
    "spaced": ["612 345 678", "699 111 222"],
    "addresses": ["192.168.100.200", "172.116.254.101"],
    "both_marks": ["1.5", "1,5"],
    "footnotes": ["(3)", "12-"],
    "currency": ["$5", "12%"],
    "no_such_day": ["2031-02-29", "2031-02-28"],
    "both_orders": ["25/03/2031", "03/25/2031"],
    "no_century": ["25/03/31", "04/03/31"],
    "nanoseconds": ["2031-03-04T05:30:00.123456789", "2031-03-04T05:30:00"],
    "mixed_zones": ["2031-03-04T05:30:00Z", "2031-03-04T05:30:00"],
    "empty": ["", ""],
}


def table_of(columns):
    rows = [",".join(f'"{value}"' for value in row) for row in zip(*columns.values(), strict=True)]
    return "\n".join([",".join(columns), *rows]) + "\n"


def test_values_get_the_type_that_holds_them(feed):
    report = feed.load(table_of({name: case[0] for name, case in TYPED.items()}))
    types, rows = feed.types(), feed.rows()
    assert {name: (types[name], [row[name] for row in rows]) for name in TYPED} == {
        name: case[1:] for name, case in TYPED.items()
    }
    assert feed.notices(report, "types.decimal_comma") == ['Column "comma" has decimal commas.']
    assert 'Column "month_first" has dates with the month first.' in feed.notices(report, "types.date_order")
    assert "quoted_blank" in feed.notices(report, "types.blank_as_null")[0]


def test_what_no_type_holds_unchanged_stays_text(feed):
    report = feed.load(table_of(TEXT), settings={"read.header": True})
    rows = feed.rows()
    assert {name: [row[name] for row in rows] for name in TEXT} == TEXT
    explained = " ".join(feed.notices(report, "types.kept_as_text"))
    assert all(name in explained for name in ("no_century", "nanoseconds", "mixed_zones", "too_long"))


def test_json_strings_are_never_numbers_and_nested_values_are_json(feed):
    first = {"id": "12", "on": "true", "day": "2031-03-04", "any": {"a": 1}, "mixed": 1}
    second = {"id": "13", "on": "false", "day": None, "any": 'say "hi"', "mixed": "x"}
    feed.load(feed.jsonl(first, second), ending="jsonl")
    assert feed.types() == {"id": "VARCHAR", "on": "VARCHAR", "day": "DATE", "any": "JSON", "mixed": "VARCHAR"}
    assert [json.loads(value) for value in feed.column("any")] == [{"a": 1}, 'say "hi"']


def test_parquet_keeps_its_types_and_joins_text_files(feed, tmp_path):
    columns = {
        "price": pa.array([D("1.5")], pa.decimal128(9, 1)),
        "count": [3],
        "ratio": [0.5],
        "code": ["12"],
        "unused": pa.array([None], pa.date32()),
    }
    pq.write_table(pa.table(columns), tmp_path / "a.parquet")
    feed.put((tmp_path / "a.parquet").read_bytes(), "parquet")
    feed.load("price,count,ratio,code\n2.25,4.5,7,13\n")
    assert feed.rows() == [
        {"price": D("1.5"), "count": 3, "ratio": 0.5, "code": "12", "unused": None},
        {"price": D("2.25"), "count": D("4.5"), "ratio": 7.0, "code": "13", "unused": None},
    ]
    assert list(feed.types().values()) == ["DECIMAL(18,2)", "DECIMAL(18,1)", "DOUBLE", "VARCHAR", "DATE"]


def test_the_whole_first_batch_decides(feed):
    feed.load(feed.csv("1", "2"), feed.csv("A3"))
    assert feed.column("v") == ["1", "2", "A3"]


def test_a_column_is_open_until_it_has_a_value(feed):
    feed.load("n,v\n1,\n")
    feed.load(feed.csv("2031-03-04"))
    assert feed.column("v") == [None, MARCH_4]


def test_later_batches_widen_within_the_family(feed):
    feed.load("a,b,c,d\n1,1.5,2031-03-04,7\n")
    feed.load("a,b,c,d\n2.25,1e-4,2031-03-04 06:00:00,8.0\n")
    assert feed.types() == {"a": "DECIMAL(38,2)", "b": "DECIMAL(38,4)", "c": "TIMESTAMP", "d": "BIGINT"}
    assert feed.rows() == [
        {"a": 1, "b": D("1.5"), "c": datetime(2031, 3, 4), "d": 7},
        {"a": D("2.25"), "b": D("0.0001"), "c": datetime(2031, 3, 4, 6), "d": 8},
    ]


@pytest.mark.parametrize(
    ("first", "later", "advice"),
    [
        ("1", "007", '{"v": bigint}'),
        ("1", "12E3", '{"v": text}'),
        ("1.5", "1e300", '{"v": double}'),
        ("1e-3", "9007199254740993", '{"v": double}'),
        ("2031-03-04", "2031-03-04T00:00:00Z", '{"v": timestamptz}'),
        ("2031-03-04T00:00:00Z", "2031-03-04 00:00:00", "timezone"),
        ("2031-03-04", "25/03/31", '"dd/MM/yy"'),
        ("true", "maybe", '{"v": text}'),
    ],
)
def test_a_later_value_that_would_change_is_a_bad_row(feed, first, later, advice):
    feed.load(feed.csv(first))
    before = feed.types()
    error = feed.refusal(feed.csv(first, later))
    assert (error["code"], error["line"], error["column"]) == ("value.wrong_type", 3, "v")
    assert later in error["cause"]
    assert advice in error["remedy"]
    assert (feed.types(), len(feed.rows())) == (before, 1)


def test_declared_types_take_more_spellings(feed):
    declared = {"Qty": "bigint", "ok": "boolean", "seen_at": "timestamptz", "doc": "json", "ratio": "double"}
    content = 'qty,ok,Seen At,doc,ratio\n+007,Y,2031-07-01 08:00:00,"{""a"": [1]}",-inf\n'
    feed.load(content, settings={"read.columns": declared, "timezone": "Europe/Berlin"})
    seen = datetime(2031, 7, 1, 6, tzinfo=UTC)
    assert feed.rows() == [{"qty": 7, "ok": True, "seen_at": seen, "doc": '{"a": [1]}', "ratio": float("-inf")}]


@pytest.mark.parametrize(
    ("declared", "value"),
    [
        ("decimal(5,2)", "1.2345"),
        ("decimal(5,2)", "1000"),
        ("bigint", "1.5"),
        ("date", "2031-03-04 06:00:00"),
        ("timestamp", "2031-03-04 06:00:00+02:00"),
        ("timestamptz", "2031-10-26 02:30:00"),
        ("json", "{oops}"),
    ],
)
def test_declared_types_never_round_or_guess(feed, declared, value):
    error = feed.refusal(feed.csv(value), settings={"read.columns": {"v": declared}, "timezone": "Europe/Berlin"})
    assert (error["code"], error["line"], error["column"]) == ("value.wrong_type", 2, "v")


def test_a_declaration_that_matches_nothing_is_reported(feed):
    report = feed.load("amount\n1\n", settings={"read.columns": {"amuont": "text"}})
    assert feed.notices(report, "columns.unknown") == [
        'read.columns names "amuont", which is no column. Did you mean "amount"?'
    ]
