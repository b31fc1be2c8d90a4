"""Columns that come, go, widen and change type."""

import random
from datetime import UTC, date, datetime
from decimal import Decimal

import pytest


def test_every_type_arrives_exactly(dwh):
    dwh.put(
        "a.jsonl",
        '{"b":true,"i":-9223372036854775808,"f":1e-300,"d":"0001-01-01","t":"1969-12-31T23:59:59.999999",'
        '"z":"2031-07-01T08:30:00+02:00","j":{"k":[1,null]},"s":"twelve bytes"}\n'
        '{"s":"thirteen byte"}\n'
        '{"b":false,"i":9223372036854775807,"f":-2.5e10,"d":"9999-12-31","s":""}\n',
    )
    dwh.load()
    instant = datetime(2031, 7, 1, 6, 30, tzinfo=UTC)
    last = datetime(1969, 12, 31, 23, 59, 59, 999999)
    assert dwh.tuples() == [
        (True, -(2**63), 1e-300, date(1, 1, 1), last, instant, {"k": [1, None]}, "twelve bytes"),
        (*[None] * 7, "thirteen byte"),
        (False, 2**63 - 1, -2.5e10, date(9999, 12, 31), None, None, None, ""),
    ]


def test_decimals_text_and_nulls_of_every_size(dwh):
    chance = random.Random(5)
    shapes = [(4, 1), (9, 2), (18, 3), (19, 4), (38, 0), (38, 5), (38, 37), (38, 38)]

    def decimal(precision, scale):
        return Decimal(f"{chance.choice('+-')}{chance.randrange(10 ** chance.randint(0, precision))}e-{scale}")

    rows = [(*(decimal(*shape) for shape in shapes), "é" + "x" * chance.randrange(40)) for _ in range(5000)]
    rows = [(row, *(value if chance.random() < 0.9 else None for value in values)) for row, values in enumerate(rows)]
    names = [f"d{precision}_{scale}" for precision, scale in shapes]
    spell = lambda value: "" if value is None else f"{value:f}" if isinstance(value, Decimal) else str(value)  # noqa: E731
    dwh.put("a.csv", "\n".join([",".join(["n", *names, "s"]), *(",".join(map(spell, row)) for row in rows)]))
    dwh.load(
        {"read.columns": {name: "decimal({},{})".format(*shape) for name, shape in zip(names, shapes, strict=True)}}
    )
    assert dwh.tuples() == rows


def test_columns_are_added_left_out_and_reordered(dwh):
    for name, content in [("a", "Order ID,hue\n1,red\n"), ("b", "finish, ORDER id \nmatt,2\n"), ("c", "order_id\nx\n")]:
        dwh.put(f"{name}.csv", content)
        dwh.load()
    assert list(dwh.rows()[0]) == ["order_id", "hue", "finish", "order_id_2"]
    assert dwh.tuples() == [(1, "red", None, None), (2, None, "matt", None), (None, None, None, "x")]


def test_on_schema_change_fail_stops_only_the_file_with_a_new_column(dwh):
    settings = {"target.on_schema_change": "fail"}
    dwh.put("0.csv", "")
    dwh.load(settings)
    dwh.put("a.csv", "id\n1\n")
    dwh.load(settings)
    dwh.put("b.csv", "id,extra\n2,x\n")
    dwh.put("c.csv", "id\n3\n")
    assert dwh.refusal(settings)["file"].endswith("b.csv")
    assert dwh.rows() == [{"id": 1}, {"id": 3}]


def test_types_widen_and_open_columns_take_their_first_values(dwh):
    dwh.put("a.csv", "n,at,later,flag\n9223372036854775807,2024-01-02,,\n")
    dwh.load()
    dwh.put("b.csv", "n,at,later,flag\n0.25,2024-01-02 03:04:05,7,true\n")
    dwh.load()
    dwh.put("c.csv", "n\n0.00001\n")
    dwh.load()
    assert dwh.tuples() == [
        (2**63 - 1, datetime(2024, 1, 2), None, None),
        (Decimal("0.25"), datetime(2024, 1, 2, 3, 4, 5), 7, True),
        (Decimal("0.00001"), None, None, None),
    ]
    dwh.put("d.csv", "later\nsoon\n")
    error = dwh.refusal(status=None)
    assert (error["line"], error["column"]) == (2, "later")


def test_widening_under_views_and_indexes(dwh):
    dwh.put("a.csv", "id,qty\n1,2\n")
    dwh.load()
    dwh.query(
        "create view sales.v as select id, qty from sales.orders; create index by_id on sales.orders (id);"
        "create view sales.w as select v.qty + o.qty as twice from sales.v v join sales.orders o using (id)"
    )
    dwh.put("b.csv", "id,qty\n2,0.5\n")
    dwh.load()
    assert dwh.column("select twice from sales.w order by 1") == [1, 4]
    assert dwh.column("select count(*) from pg_catalog.pg_indexes where indexname = 'by_id'") == [1]


def test_views_keep_their_owner_options_grants_and_comments(pg):
    pg.put("a.csv", "id,qty\n1,2\n")
    pg.load()
    owner, reader = (f"{pg.server.database}_{role}" for role in ("owner", "reader"))
    pg.query(
        f"create role {owner}; create role {reader}; grant select on sales.orders to {reader};"
        "create view sales.v with (security_barrier) as select id, qty from sales.orders;"
        f"alter view sales.v owner to {owner}; grant select on sales.v to {reader} with grant option;"
        "grant update (qty) on sales.v to public; comment on view sales.v is 'it''s';"
        "comment on column sales.v.qty is 'kg'; alter default privileges grant delete on tables to public"
    )
    facts = (
        "select relname, relowner, reloptions, relacl::text, obj_description(c.oid), col_description(c.oid, 2), "
        "attacl::text from pg_class c join pg_attribute on attrelid = c.oid and attnum = 2 "
        "where relname in ('v', 'orders') order by 1"
    )
    before = pg.query(facts)
    pg.put("b.csv", "id,qty\n2,0.5\n")
    pg.load()
    assert pg.query(facts) == before


def test_a_materialized_view_blocks_only_the_file_that_would_widen(pg):
    pg.put("a.csv", "qty\n2\n")
    pg.load()
    pg.query("create materialized view sales.m as select qty from sales.orders")
    pg.put("b.csv", "qty\n0.5\n")
    pg.put("c.csv", "qty\n3\n")
    error = pg.refusal()
    assert error["file"].endswith("b.csv") and "sales.m" in error["cause"]
    assert (pg.tuples(), pg.tuples("sales.m")) == ([(2,), (3,)], [(2,)])


def retype(dwh, old_type, value, new_type, **options):
    dwh.put("a.csv", f"v\n{value}\n")
    dwh.load({"read.columns": {"v": old_type}})
    dwh.put("b.csv", "id,v\n2,\n")
    return dwh.load({"read.columns": {"v": new_type}, "timezone": "Europe/Paris"}, **options)


@pytest.mark.parametrize(
    ("old_type", "value", "new_type", "expected"),
    [
        ("bigint", "917", "text", "917"),
        ("text", "1.5", "decimal(9,2)", Decimal("1.5")),
        ("text", "2024-01-02", "date", date(2024, 1, 2)),
        ("decimal(9,2)", "3.00", "bigint", 3),
        ("decimal(9,2)", "0.10", "double", 0.1),
        ("timestamp", "2024-01-02 01:00:00", "timestamptz", datetime(2024, 1, 2, tzinfo=UTC)),
        ("timestamptz", "2024-01-02 01:00:00+01", "text", "2024-01-02 00:00:00+00"),
    ],
)
def test_read_columns_retypes_a_column(dwh, old_type, value, new_type, expected):
    retype(dwh, old_type, value, new_type)
    kept = dwh.rows()[0]["v"]
    assert (kept, type(kept)) == (expected, type(expected))


@pytest.mark.parametrize(
    ("old_type", "value", "new_type"),
    [
        ("decimal(9,2)", "1.55", "decimal(9,1)"),
        ("decimal(9,2)", "1.50", "bigint"),
        ("bigint", "123456", "decimal(4,0)"),
        ("bigint", "9007199254740993", "double"),
        ("double", "0.125", "decimal(9,2)"),
        ("text", "1.5", "bigint"),
        ("text", "007", "bigint"),
        ("text", "0.1234567890123456789", "double"),
        ("text", "2024-01-02 03:04:05+02", "timestamp"),
        ("timestamp", "2024-01-02 03:04:05", "date"),
    ],
)
def test_retyping_never_changes_a_value(dwh, old_type, value, new_type):
    (error,) = retype(dwh, old_type, value, new_type, status=2)["errors"]
    assert error["code"] == "table.cannot_retype"
    assert dwh.column("select cast(v as text) from sales.orders") == [value]


def test_rows_that_are_read_again_do_not_block_retyping(dwh):
    dwh.put("a.csv", "v\n1\nn/a\n")
    dwh.load({"read.header": True})
    dwh.load({"read.header": True, "read.columns": {"v": "bigint"}, "read.null_values": ["n/a"]}, "--full")
    assert dwh.tuples() == [(1,), (None,)]


def test_rows_that_are_read_again_do_not_block_a_narrower_decimal(dwh):
    dwh.put("a.csv", "v\n123456.25\n")
    dwh.load()
    dwh.put("a.csv", "v\n1.25\n")
    dwh.load({"read.columns": {"v": "decimal(5,2)"}, "source.mode": "full"})
    assert dwh.tuples() == [(1.25,)]


def test_a_scale_cannot_grow_at_the_cost_of_old_rows(dwh):
    large = "9" * 36 + ".25"
    dwh.put("a.csv", f"v\n{large}\n")
    dwh.load()
    dwh.put("b.csv", "v\n0.12345\n")
    error = dwh.refusal()
    assert error["file"].endswith("b.csv")
    assert "read.columns" in error["remedy"]
    dwh.load({"read.columns": {"v": "text"}})
    assert dwh.tuples() == [(large,), ("0.12345",)]


@pytest.mark.parametrize("count", [1100, 1700])
def test_a_file_that_is_too_wide_fails_alone(pg, count):
    pg.put("a.csv", "c0\n1\n")
    pg.put("wide.csv", ",".join(f"c{number}" for number in range(count)) + "\n" + ",".join(["1"] * count) + "\n")
    assert pg.refusal()["file"].endswith("wide.csv")
    assert pg.rows() == [{"c0": 1}]


def test_a_wide_file(dwh):
    dwh.put("a.csv", ",".join(f"c{number}" for number in range(900)) + "\n" + ",".join(map(str, range(900))) + "\n")
    dwh.load()
    assert dwh.tuples() == [tuple(range(900))]


@pytest.mark.parametrize("method", ["RANGE", "HASH"])
def test_a_partitioned_table_takes_every_row(pg, method):
    settings = {"target.create_clause": f"PARTITION BY {method} (day)"}
    pg.put("0.csv", "id,day\n")
    pg.load(settings)
    pg.put("a.csv", "id,day\n1,2024-01-02\n")
    assert pg.load(settings)["files"]["loaded"] == 1
    assert pg.tuples("sales.orders__default") == [(1, date(2024, 1, 2))]


@pytest.mark.parametrize("clause", ["PARTITION BAD", "WITH (fillfactor = 1)", "; create table sales.more (id bigint)"])
def test_a_bad_create_clause_is_refused_before_any_file_is_read(dwh, clause):
    assert "create_clause" in dwh.refusal({"target.create_clause": clause}, status=2)["cause"]
    assert not dwh.exists("sales.more")


@pytest.mark.parametrize("is_users", [False, True])
def test_a_decimal_mark_is_remembered(dwh, is_users):
    if is_users:
        dwh.make("k bigint, v decimal(12,3)")
    dwh.put("a.csv", "k|v\n1|1.234,50\n")
    dwh.load()
    dwh.put("b.csv", "k|v\n2|1.234\n")
    error = dwh.refusal(status=None)
    assert error["code"] == "value.ambiguous_number"
    assert dwh.column("select k from sales.orders") == [1]
