"""`landfall sql`."""

import json
from decimal import Decimal


def test_values_are_exact_and_json_stays_valid(dwh):
    sql = (
        "create table t (n numeric(30,2)); insert into t values (1234567890123456789012345.60); select 'skipped';"
        "select n, true as yes, cast(null as text) as nothing, '' as blank, cast('nan' as double precision) as nan,"
        "cast('2024-01-02 03:00:00+02' as timestamptz) as seen, cast('{\"a\": 1}' as json) as doc from t"
    )
    output = dwh.workspace.call("sql", "--connection", "dwh", sql, "--json").stdout
    result = json.loads(output, parse_float=Decimal, parse_constant=lambda word: 1 / 0)
    (row,) = result["rows"] if isinstance(result, dict) else result
    values = list(row.values()) if isinstance(row, dict) else row
    assert values[4].lower() == "nan"
    assert values[:4] + values[5:] == [
        Decimal("1234567890123456789012345.6"),
        True,
        None,
        "",
        "2024-01-02 01:00:00+00",
        {"a": 1},
    ]


def test_many_rows_keep_their_order(dwh):
    sql = "select n from generate_series(1, 5000) as s(n) order by n desc"
    words = dwh.workspace.call("sql", "--connection", "dwh", sql).stdout.split()
    assert [int(word) for word in words if word.isdigit()] == list(range(5000, 0, -1))


def test_a_mistake_is_explained(dwh):
    assert "nowhere" in dwh.workspace.call("sql", "--connection", "dwh", "select * from nowhere", status=1).text
