"""The formats' own test files, against pyarrow, fastavro and the values that their authors publish."""

import csv
import gzip
import json
import lzma
import re
import struct
from datetime import datetime, timedelta
from decimal import Decimal

import fastavro
import pyarrow as pa
import pyarrow.orc
import pyarrow.parquet
import pytest

from tests.support.typed_files import converted_lines, exact_json, original_bytes
from tests.support.workspace import LINEAGE, SHARED

CORPUS = SHARED / "corpus"
if not CORPUS.exists():
    pytest.skip(f"the public test files are not at {CORPUS}", allow_module_level=True)
EXPECTED = json.loads((CORPUS / "expected.json").read_text())
LARGE = "orc/demo-12-zlib.orc"
# pyarrow overflows on these dates.
FAR_DATES = "parquet-testing/int96_from_spark.parquet"
COMPARED = [name for name in EXPECTED if name not in (LARGE, FAR_DATES) and not name.endswith(".avro")]
NANOSECONDS = {"s": 10**9, "ms": 10**6, "us": 10**3, "ns": 1}
types = pa.types


def reference(name):
    path = CORPUS / name
    return pa.orc.read_table(path) if name.endswith(".orc") else pa.parquet.ParquetFile(path).read()


def nanoseconds(text):
    """Since 1970. The calendar repeats every 400 years, which brings any year within Python's range."""
    year, rest, fraction = re.fullmatch(r"(\d+)(-..-..(?:[T ]..:..:..)?)\.?(\d*)(?:\+00(?::00)?)?", text).groups()
    cycles, year = divmod(int(year) - 2000, 400)
    seconds = (datetime.fromisoformat(f"{2000 + year}{rest}") - datetime(1970, 1, 1)) // timedelta(seconds=1)
    return (seconds + cycles * 146097 * 86400) * 10**9 + int(fraction.ljust(9, "0"))


def real(value, kind):
    layout = {16: "e", 32: "f", 64: "d"}[kind.bit_width]
    return repr(struct.unpack(layout, struct.pack(layout, float(value)))[0])


def from_arrow(scalar):
    kind = scalar.type
    if not scalar.is_valid:
        return None
    if types.is_union(kind):
        return None if scalar.value.as_py() is None else str(scalar.value.as_py())
    if types.is_map(kind):
        return [(from_arrow(entry[0]), from_arrow(entry[1])) for entry in scalar.values]
    if types.is_struct(kind):
        return {field.name: from_arrow(scalar[field.name]) for field in kind}
    if types.is_nested(kind):
        return [from_arrow(item) for item in scalar.values]
    if types.is_timestamp(kind):
        return scalar.value * NANOSECONDS[kind.unit]
    if types.is_date(kind):
        return scalar.value * 86400 * 10**9
    return real(scalar.as_py(), kind) if types.is_floating(kind) else scalar.as_py()


def from_text(value, kind):
    """A value from landfall's output, or from upstream's, in the form that `from_arrow` gives."""
    if value is None:
        return None
    if types.is_union(kind):
        return value["value"] if isinstance(value, dict) else value
    if types.is_nested(kind):
        return from_json(exact_json(value) if isinstance(value, str) else value, kind)
    if types.is_timestamp(kind) or types.is_date(kind):
        return nanoseconds(value)
    if types.is_floating(kind):
        return real(value, kind)
    if types.is_integer(kind) or types.is_decimal(kind):
        return Decimal(value)
    if types.is_boolean(kind):
        return {"true": True, "false": False}.get(value, value)
    if types.is_binary(kind) or types.is_fixed_size_binary(kind):
        return original_bytes(value) if isinstance(value, str) else bytes(map(int, value))
    return value


def from_json(value, kind):
    if types.is_map(kind):
        pairs = value.items() if isinstance(value, dict) else [(entry["key"], entry["value"]) for entry in value]
        return [(from_text(key, kind.key_type), from_text(item, kind.item_type)) for key, item in pairs]
    if types.is_struct(kind):
        assert len(value) == kind.num_fields
        return {field.name: from_text(value[field.name], field.type) for field in kind}
    return [from_text(item, kind.value_type) for item in value]


def assert_same(rows, table):
    assert len(rows) == table.num_rows
    for column, values, expected in zip(table.schema, zip(*rows, strict=True), table.columns, strict=bool(rows)):
        assert [from_text(value, column.type) for value in values] == list(map(from_arrow, expected)), column.name


def converted(workspace, name):
    path = CORPUS / name
    rows = [exact_json(line) for line in converted_lines(workspace, path.name, path.read_bytes())]
    assert len(rows) == EXPECTED[name]["rows"]
    assert all(list(row) == list(EXPECTED[name]["columns"]) for row in rows)
    return [list(row.values()) for row in rows]


def loaded(workspace, name):
    workspace.put(f"in/{(CORPUS / name).name}", (CORPUS / name).read_bytes())
    report = workspace.json("load", "in", "main.t")
    assert report["rows"]["loaded"] == EXPECTED[name]["rows"]
    if EXPECTED[name]["rows"] == 0:
        return []
    columns = f"columns(* exclude ({', '.join(LINEAGE)}))::varchar"
    rows = workspace.query(f"set timezone = 'UTC'; select {columns} from t order by _row")
    return [list(row.values()) for row in rows]


ROUTES = pytest.mark.parametrize("route", [converted, pytest.param(loaded, marks=pytest.mark.extended)])


@ROUTES
@pytest.mark.parametrize("name", COMPARED)
def test_values_are_those_that_pyarrow_reads(workspace, name, route):
    assert_same(route(workspace, name), reference(name))


@ROUTES
@pytest.mark.parametrize("name", [name for name in EXPECTED if name.endswith(".avro")])
def test_values_are_those_that_fastavro_reads(workspace, name, route):
    if upstream := EXPECTED[name].get("upstream_expected"):
        lines = (CORPUS / upstream).read_text().splitlines()
    else:
        # fastavro needs further packages for snappy and zstandard, but those files have published values.
        with (CORPUS / name).open("rb") as file:
            lines = list(map(json.dumps, fastavro.reader(file)))
    rows = route(workspace, name)
    found = [[exact_json(value) if str(value).startswith('{"') else value for value in row] for row in rows]
    assert found == [list(exact_json(line).values()) for line in lines]


@pytest.mark.extended
@pytest.mark.parametrize("name", [name for name in COMPARED if "upstream_expected" in EXPECTED[name]])
def test_values_are_those_published_upstream(workspace, name):
    path = CORPUS / EXPECTED[name]["upstream_expected"]
    rows = converted(workspace, name)
    if path.suffix == ".csv":
        with path.open(newline="") as file:
            assert [[value or "" for value in row] for row in rows] == list(csv.reader(file))[1:]
        return
    lines = (lzma if path.suffix == ".xz" else gzip).decompress(path.read_bytes()).splitlines()
    kinds = reference(name).schema.types
    for row, line in zip(rows, lines, strict=True):
        assert list(map(from_text, row, kinds)) == list(map(from_text, exact_json(line).values(), kinds))


@ROUTES
def test_sparks_far_timestamps_do_not_overflow(workspace, route):
    written = [1704141296123456, 1704070800000000, 253402225200000000, 1735599600000000, None, 9089380393200000000]
    assert [value and nanoseconds(value) // 1000 for (value,) in route(workspace, FAR_DATES)] == written


def test_two_million_rows_of_orc_become_the_same_parquet(workspace):
    workspace.put("in.orc", (CORPUS / LARGE).read_bytes())
    workspace.call("convert", "in.orc", "out.parquet")
    expected = reference(LARGE)
    assert pa.parquet.read_table(workspace / "out.parquet").cast(expected.schema).equals(expected)
