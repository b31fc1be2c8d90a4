"""What `convert` writes as delimited text and JSON, read back by Python's csv and json and by landfall itself."""

import csv
import io
import json

import pyarrow
import pyarrow.parquet
import pytest

VALUES = ["plain", "", None, "a,b", "a|b", 'say "hi"', "'tis", "two\nlines", "cr\rlf\r\n", "tab\there", "back\\slash"]
VALUES += ["NULL", "\\N", " ", "nul\x00\x1f", "語 😀", "x" * 100, "ends|@"]
ROWS = [{"key": f"k{index}", "the, value": value} for index, value in enumerate(VALUES)]


def write(workspace, name, rows=ROWS, status=0, **options):
    workspace.put("in.jsonl", "".join(json.dumps(row) + "\n" for row in rows))
    settings = {f"write.{key}": value for key, value in options.items()}
    report = workspace.json("convert", "in.jsonl", name, settings=settings, status=status)
    return (workspace / name).read_bytes().decode() if status == 0 else report["errors"][0]


def read_back(workspace, name, **options):
    workspace.call("convert", name, "back.json", settings={f"read.{key}": value for key, value in options.items()})
    return json.loads((workspace / "back.json").read_text())


@pytest.mark.parametrize(
    "options",
    [{}, {"delimiter": "|"}, {"delimiter": "\t"}, {"row_delimiter": "\r\n"}, {"quote": "'"}, {"header": False}],
    ids=str,
)
def test_python_reads_delimited_text(workspace, options):
    text = write(workspace, "out.csv", **options)
    dialect = {"delimiter": options.get("delimiter", ","), "quotechar": options.get("quote", '"')}
    found = list(csv.reader(io.StringIO(text, newline=""), strict=True, **dialect))
    assert found == ([list(ROWS[0])] if options.get("header", True) else []) + [
        [value or "" for value in row.values()] for row in ROWS
    ]
    assert text.endswith(options.get("row_delimiter", "\n"))


@pytest.mark.parametrize(
    ("options", "reading"),
    [
        ({"delimiter": "|@|", "row_delimiter": "~~"}, {"delimiter": "|@|", "row_delimiter": "~~"}),
        ({"null_value": "NULL"}, {"null_values": ["NULL"]}),
        ({"escape_controls": True}, {"escape": "\\"}),
        ({"escape_controls": True, "null_value": "NULL"}, {"escape": "\\", "null_values": ["NULL"]}),
        (
            {"escape_controls": True, "delimiter": "\t", "quote": "none", "null_value": "\\N"},
            {"escape": "\\", "delimiter": "\t", "quote": "none", "null_values": ["\\N"]},
        ),
    ],
    ids=["long delimiters", "null word", "escapes", "escapes and null word", "postgres text"],
)
def test_landfall_reads_its_own_text(workspace, options, reading):
    write(workspace, "out.txt", **options)
    assert read_back(workspace, "out.txt", **reading) == ROWS


def test_spelling_of_nulls_and_escapes(workspace):
    rows = [{"a": None, "b": ""}, {"a": "\\N", "b": "x|y\n\x01"}]
    assert write(workspace, "1.txt", rows, delimiter="|", null_value="\\N") == 'a|b\n\\N|""\n"\\N"|"x|y\n\x01"\n'
    escaped = write(workspace, "2.txt", rows, delimiter="|", null_value="\\N", escape_controls=True)
    assert escaped == 'a|b\n\\N|""\n\\\\N|x\\|y\\n\\x01\n'


@pytest.mark.parametrize(
    "rows", [[{"a": None}, {"a": "x"}, {"a": ""}, {"a": None}], [{"a": " ", "b": None}, {"a": "x", "b": "y"}]]
)
def test_rows_that_look_blank_survive(workspace, rows):
    write(workspace, "out.csv", rows)
    assert read_back(workspace, "out.csv") == rows


def test_new_delimiter_in_bare_values_is_quoted(workspace):
    lines = [f"{n},x{'|' * (n == 30_000)}y,{'' if n % 7 else 'z'}" for n in range(60_000)]
    workspace.put("in.csv", "a,b,c\n" + "\n".join(lines))
    workspace.call("convert", "in.csv", "out.txt", settings={"write.delimiter": "|"})
    found = list(csv.reader((workspace / "out.txt").read_text().splitlines(), delimiter="|"))
    assert found[1:] == [line.split(",") for line in lines]


@pytest.mark.parametrize(
    ("name", "value", "options"),
    [
        ("out.csv", "a,b", {"quote": "none"}),
        ("out.csv", "a\nb", {"quote": "none"}),
        ("out.csv", "", {"quote": "none"}),
        ("out.csv", "NULL", {"quote": "none", "null_value": "NULL"}),
        ("out.json", "NULL", {"null_value": "NULL"}),
    ],
)
def test_values_with_no_faithful_spelling_are_refused(workspace, name, value, options):
    error = write(workspace, name, [{"k": "a", "v": "fine"}, {"k": "b", "v": value}], status=1, **options)
    assert (error["code"], error["line"], error["column"]) == ("write.unwritable_value", 2, "v")
    assert not (workspace / name).exists()


@pytest.mark.parametrize("options", [{"null_value": "a,b"}, {"delimiter": "~", "row_delimiter": "~~"}], ids=str)
def test_options_that_clash_are_refused(workspace, options):
    assert write(workspace, "out.csv", status=2, **options)["code"] == "write.options_clash"


def test_json_layouts(workspace):
    assert json.loads(write(workspace, "1.json")) == ROWS
    assert json.loads(write(workspace, "2.jsonl", layout="array")) == ROWS
    assert json.loads(write(workspace, "3.json", header=False)) == [list(row.values()) for row in ROWS]
    lines = write(workspace, "4.jsonl", row_delimiter="\r\n").split("\r\n")
    assert [json.loads(line) for line in lines[:-1]] == ROWS
    assert write(workspace, "5.jsonl", [{"a": None, "b": 1}], null_value="-") == '{"a":"-","b":1}\n'


def test_json_types_and_nested_values(workspace):
    workspace.put("in.json", '[{"n": 1.50, "t": true, "s": "7", "j": {\n"a": [1,\n2]}}]')
    workspace.call("convert", "in.json", "out.jsonl")
    (line,) = (workspace / "out.jsonl").read_text().splitlines()
    assert json.loads(line, parse_float=str) == {"n": "1.50", "t": True, "s": "7", "j": {"a": [1, 2]}}


def test_json_stays_valid_without_finite_numbers(workspace):
    table = pyarrow.table({"x": [1.5, float("nan"), float("inf"), float("-inf"), None]})
    content = io.BytesIO()
    pyarrow.parquet.write_table(table, content)
    workspace.put("in.parquet", content.getvalue())
    workspace.call("convert", "in.parquet", "out.json")
    found = json.loads((workspace / "out.json").read_text(), parse_constant=pytest.fail)
    assert [row["x"] for row in found] == [1.5, "NaN", "Infinity", "-Infinity", None]


def test_repeated_names_lose_no_value_in_json(workspace):
    workspace.put("in.csv", "stop,stop,stop_2\npier,mill,barn\n")
    workspace.call("convert", "in.csv", "out.json")
    (row,) = json.loads((workspace / "out.json").read_text())
    assert list(row.values()) == ["pier", "mill", "barn"]
    assert row["stop_2"] == "barn"
