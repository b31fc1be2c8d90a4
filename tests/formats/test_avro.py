"""Reading Avro container files."""

import io
import json
import random
from datetime import UTC, date, datetime, time
from decimal import Decimal

import fastavro
import pytest

from tests.support.typed_files import (
    AVRO_CODECS,
    avro_bytes,
    avro_file,
    avro_long,
    avro_record,
    converted_column,
    converted_lines,
    exact_json,
    refusal,
)

CHAIN = avro_record(next=["null", "row"])


def written(schema, rows, **options):
    sink = io.BytesIO()
    fastavro.writer(sink, schema, rows, **options)
    return sink.getvalue()


def logical(kind, name, /, **more):
    return {"type": kind, "logicalType": name, **more}


@pytest.mark.parametrize("codec", AVRO_CODECS)
def test_every_codec_with_small_blocks_and_a_huge_one(workspace, codec):
    rows = [avro_long(row) + avro_bytes(b"w%d" % row) for row in range(90_000)]
    parts = [rows[:7], rows[7:80_000], rows[80_000:]]
    content = avro_file(avro_record(id="long", word="string"), [(len(part), b"".join(part)) for part in parts], codec)
    lines = converted_lines(workspace, "in.avro", content, "out.csv")
    assert lines[1:] == [f"{row},w{row}" for row in range(len(rows))]


def test_each_type_is_spelled_exactly_whether_nested_or_not(workspace):
    cases = [
        ("float", 0.1, "0.1"),
        ("long", -(2**63), "-9223372036854775808"),
        ("bytes", b"a\x00", "a\\x00"),
        (logical("bytes", "decimal", precision=6, scale=3), Decimal("-1.5"), "-1.500"),
        (logical("bytes", "decimal", precision=45, scale=0), Decimal("8" * 45), "8" * 45),
        (logical("int", "date"), date(1, 1, 1), "0001-01-01"),
        (logical("int", "time-millis"), time(6, 30, 0, 250_000), "06:30:00.250"),
        (logical("long", "timestamp-millis"), datetime(2031, 7, 1, tzinfo=UTC), "2031-07-01T00:00:00+00:00"),
        (logical("long", "local-timestamp-nanos"), 1, "1970-01-01T00:00:00.000000001"),
        (logical("long", "not-yet-invented"), 7, "7"),
        (
            logical("fixed", "duration", name="span", size=12),
            bytes([1, 0, 0, 0, 2, 0, 0, 0, 3, 0, 0, 0]),
            "P1M2DT0.003S",
        ),
        ({"type": "enum", "name": "hue", "namespace": "paint", "symbols": ["red", "tan"]}, "tan", "tan"),
    ]
    fields, row = {}, {}
    for index, (kind, value, _) in enumerate(cases):
        again = {"span": "span", "hue": "paint.hue"}[kind["name"]] if "name" in kind else kind
        fields |= {f"c{index}": kind, f"m{index}": {"type": "map", "values": again}}
        row |= {f"c{index}": value, f"m{index}": {"k": value}}
    (line,) = converted_lines(workspace, "in.avro", written(avro_record(**fields), [row], codec="deflate"))
    assert list(exact_json(line).values()) == [form for _, _, text in cases for form in (text, {"k": text})]


def test_a_union_gives_the_value_of_its_branch(workspace):
    values = [None, 5, "five", [5]]
    schema = avro_record(any=["null", "long", "string", {"type": "array", "items": "long"}])
    content = written(schema, [{"any": value} for value in values])
    assert converted_lines(workspace, "in.avro", content, "out.csv")[2:] == ["5", "five", "[5]"]


def test_values_that_are_not_records_make_one_column(workspace):
    assert converted_lines(workspace, "in.avro", written("long", [4, 5]), "out.csv") == ["value", "4", "5"]


def test_arrays_in_sized_parts(workspace):
    row = avro_long(-2) + avro_bytes(avro_long(1) + avro_long(2)) + avro_long(1) + avro_long(3) + avro_long(0)
    content = avro_file(avro_record(items={"type": "array", "items": "int"}), [(1, row)])
    assert converted_column(workspace, "in.avro", content) == [["1", "2", "3"]]


def test_recursion_up_to_the_nesting_limit(workspace):
    assert refusal(workspace, "in.avro", avro_file(CHAIN, [(1, b"\x02" * 257 + b"\0")]))["code"] == "format.too_large"
    (line,) = converted_lines(workspace, "in.avro", avro_file(CHAIN, [(1, b"\x02" * 256 + b"\0")]))
    assert line == '{"next":' * 257 + "null" + "}" * 257


def test_invalid_utf8_within_a_nested_value_is_a_bad_row(workspace):
    rows = b"".join(avro_long(1) + avro_bytes(word) + avro_long(0) for word in (b"a", b"\xff", b"c"))
    content = avro_file(avro_record(tags={"type": "array", "items": "string"}), [(3, rows)])
    error = refusal(workspace, "in.avro", content)
    assert (error["code"], error["row"], error["column"]) == ("format.bad_utf8", 2, "tags")
    assert converted_column(workspace, "in.avro", content, settings={"read.max_bad_rows": 1}) == [["a"], ["c"]]


WORD = avro_record(word="string")
WHOLE = avro_file(WORD, [(1, avro_bytes(b"harbour"))], "snappy")
DAMAGE = {
    "ends within": WHOLE[:-20],
    "sync marker": WHOLE[:-1] + b"?",
    "checksum": WHOLE.replace(b"harbour", b"harbeur"),
    "within a value": avro_file(WORD, [(1, avro_long(2**60))]),
    "negative": avro_file(WORD, [(1, avro_long(-1))]),
    "more than the rows": avro_file(WORD, [(1, avro_bytes(b"a") * 2)]),
    "within a block": avro_file(WORD, []) + avro_long(1) + avro_long(2**60),
    "not in the schema": avro_file(CHAIN, [(1, avro_long(2))]),
    "without defining": avro_file(avro_record(word="sentence"), []),
    "empty rows": avro_file(avro_record(nothing="null"), [(2**60, b"")]),
    "limit": avro_file(avro_record(nulls={"type": "array", "items": "null"}), [(1, avro_long(2**60))]),
}


@pytest.mark.parametrize("cause", DAMAGE)
def test_damage_is_named(workspace, cause):
    assert cause in refusal(workspace, "in.avro", DAMAGE[cause])["cause"]


def test_damage_fails_only_the_damaged_files(workspace):
    schema = avro_record(id=["null", "long"], tags={"type": "map", "values": ["string", "double", "row"]})
    rows = [{"id": row, "tags": {"a": "b", "c": 0.5, "d": {"id": None, "tags": {}}}} for row in range(40)]
    draw = random.Random(3)
    for index in range(200):
        damaged = bytearray(written(schema, rows, codec=("null", "deflate")[index % 2], sync_marker=bytes(16)))
        damaged[draw.randrange(4, len(damaged))] = draw.randrange(256)
        workspace.put(f"in/{index}.avro", bytes(damaged))
    workspace.put("in/whole.avro", written(schema, rows))
    workspace.call("convert", "in", "out/${file_stem}.jsonl", settings={"source.mode": "incremental"}, status=3)
    assert list(map(json.loads, (workspace / "out/whole.jsonl").read_text().splitlines())) == rows
