"""Inputs that other tools get wrong, from ../shared/cases/load_cases.py."""

import runpy
from collections import Counter

import pytest

from tests.support.workspace import SHARED

SOURCE = SHARED / "cases" / "load_cases.py"
CASES = runpy.run_path(str(SOURCE))["CASES"] if SOURCE.exists() else []
FIXTURES = {"duckdb": "duck", "postgres": "pg"}
RUNS = [
    pytest.param(case, fixture, one_by_one, id=f"{case['id']}-{fixture}{'-one-by-one' * one_by_one}")
    for case in CASES
    for kind, fixture in FIXTURES.items()
    if case.get("warehouse", kind) == kind
    for one_by_one in ([False, True] if "target.unique_key" in case.get("set", {}) else [False])
] or [pytest.param(None, None, None, marks=pytest.mark.skip(reason="../shared/cases/load_cases.py is not there"))]


def frozen(value):
    if isinstance(value, dict):
        return frozenset((key, frozen(item)) for key, item in value.items())
    if isinstance(value, list):
        return tuple(map(frozen, value))
    return (value, isinstance(value, bool), isinstance(value, float))


@pytest.mark.parametrize(("case", "fixture", "one_by_one"), RUNS)
def test_case(case, fixture, one_by_one, request):
    dwh = request.getfixturevalue(fixture)
    table = "sales." + case.get("table", "orders")
    settings = {"target.connection": "dwh"} | case.get("set", {})
    for name, content in case["files"].items():
        dwh.put(name, content)
        if one_by_one:
            dwh.workspace.call("load", "in", table, settings=settings)
    outcome = dwh.workspace.call("load", "in", table, settings=settings, status=None)

    if "error" in case:
        assert outcome.status in (1, 3)
        assert [word for word in case["error"] if word not in outcome.text] == [], outcome.text
        assert not dwh.exists(table)
        return
    assert outcome.status == 0, outcome.text
    rows, expected = dwh.rows(table), case["expect"]
    if case.get("any_names"):
        rows, expected = ([list(row.values()) for row in side] for side in (rows, expected))
    assert Counter(map(frozen, rows)) == Counter(map(frozen, expected))
