import json

import pytest

from tests.support.reading import read, refusal, spellings
from tests.support.workspace import SHARED

ROWS = [{"id": 1, "tag": "x],["}, {"id": 2, "tag": 'say "}"\n'}, {"id": 3, "tag": None}]
LINES = "".join(json.dumps(row) + "\n" for row in ROWS)


@pytest.mark.parametrize(
    "text",
    [
        LINES,
        LINES.replace("\n", "\r\n\r\n"),
        LINES.replace("\n", ""),
        "\ufeff" + LINES.rstrip(),
        json.dumps(ROWS),
        json.dumps(ROWS, indent=2),
        json.dumps(ROWS[:1]) + "\n[]\n" + json.dumps(ROWS[1:]),
        "\n".join(json.dumps(row, indent=0) for row in ROWS),
        LINES.rsplit("{", 1)[0] + json.dumps(ROWS[2], indent=2),
    ],
    ids=["lines", "blank lines", "one line", "bom", "array", "pretty array", "arrays", "pretty objects", "mixed"],
)
@pytest.mark.parametrize("name", ["a.json", "no_ending"])
def test_every_layout_gives_the_same_rows(workspace, name, text):
    assert read(workspace, name, text).rows == ROWS


def test_numbers_and_nested_values_keep_their_spelling(workspace):
    text = '{"a": 12345678901234567890123456789012345678901, "b": 1.10, "c": -1E+400, "d": [ 1.0, {"é\\u00e9" : 1e2} ]}'
    assert spellings(workspace, "a.json", text)[1] == [
        "12345678901234567890123456789012345678901",
        "1.10",
        "-1E+400",
        '[1.0,{"é\\u00e9":1e2}]',
    ]


def test_a_string_is_never_a_number_and_empty_is_not_null(workspace):
    rows = [{"a": "12", "b": "true", "c": ""}, {"a": "13", "b": "false", "c": None}]
    assert read(workspace, "a.json", json.dumps(rows)).rows == rows


def test_every_value_of_the_json_test_suite_arrives_unchanged(workspace):
    files = sorted((SHARED / "corpus/jsontestsuite").glob("y_*.json"))
    if not files:
        pytest.skip("the public corpus is not beside the project")
    text = b"{" + b",".join(b'"v%d":%s' % (index, path.read_bytes()) for index, path in enumerate(files)) + b"}"
    exact = {"object_pairs_hook": list, "parse_float": str, "parse_int": str}
    for path, found in zip(files, spellings(workspace, "suite.json", text)[1], strict=True):
        expected = json.loads(path.read_bytes(), **exact)
        is_text = isinstance(expected, str) or expected is None
        assert (found if is_text else json.loads(found, **exact)) == expected, path.name


def test_keys_may_differ_from_row_to_row(workspace):
    rows = [{"id": n, f"k{n % 700}": n} for n in range(5000)] + [{"late": 1, "id": 5000}]
    found = read(workspace, "a.jsonl", "\n".join(map(json.dumps, rows))).rows
    assert [{key: value for key, value in row.items() if value is not None} for row in found] == rows


def test_null_values(workspace):
    text = '{"a":"N/A","b":-999}\n{"a":"x","b":1}'
    rows = read(workspace, "a.jsonl", text, null_values=["N/A", "-999"]).rows
    assert rows == [{"a": None, "b": None}, {"a": "x", "b": 1}]


@pytest.mark.parametrize("text", ['[1,"a"]\n[2,null]\n', '[[1,"a"],[2,null]]', '[\n[1,"a"],\n[2,null]\n]\n'])
def test_arrays_of_values_take_names(workspace, text):
    assert read(workspace, "a.json", text, names=["id", "tag"]).rows == [{"id": 1, "tag": "a"}, {"id": 2, "tag": None}]
    assert refusal(workspace, "a.json", text, names=["id"])["code"] == "json.ragged_row"
    assert refusal(workspace, "a.json", text)["code"] == "json.not_an_object"


def test_records_are_found_at_a_path_in_every_page(workspace):
    pages = [{"meta": {"rows": [0]}, "odata.body": {"rows": rows}, "next": "}"} for rows in (ROWS[:2], [], ROWS[2:])]
    assert read(workspace, "a.json", "\n".join(map(json.dumps, pages)), records="odata.body.rows").rows == ROWS


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ('{"row": []}', 'Did you mean "row"?'),
        ('{"rows": 5}', "rather than an array"),
        ('{"rows": [], "rows": []}', "appears twice"),
        ('{"rows": [{"a": 1}], "next": {"b":', "file ends"),
    ],
)
def test_a_path_that_leads_nowhere_is_an_error(workspace, text, words):
    error = refusal(workspace, "a.json", text, records="rows")
    assert words in error["cause"] + error["remedy"]


def test_a_wrapper_without_records_names_the_setting(workspace):
    reading = read(workspace, "a.json", json.dumps({"count": 3, "body": {"items": ROWS}}, indent=1))
    assert 'read.records to "body.items"' in reading.notice("json.single_object")


BAD_RECORDS = [
    (b'{"id":2,"id":3}', "json.duplicate_key"),
    (b'{"id":2,"\\u0069d":3}', "json.duplicate_key"),
    (b'{"id":NaN}', "json.syntax"),
    (b'{"id":02}', "json.syntax"),
    (b'{"id":2,"x":[1.]}', "json.syntax"),
    (b'{"id":2,"x":"a\tb"}', "json.syntax"),
    (b'{"id":2,"x":"C:\\data"}', "json.bad_escape"),
    (b'{"id":2,"x":["\\ud800"]}', "json.bad_escape"),
    (b'{"id":2,"x":"caf\xe9"}', "encoding.invalid"),
    (b"17", "json.not_an_object"),
]
BROKEN_GRAMMAR = [
    (b'{"id":2,}', "json.syntax"),
    (b'{"id":2 "x":1}', "json.syntax"),
    (b'{"id":2} x', "json.syntax"),
    (b'{"id":2,"x":"cut', "json.unclosed_string"),
    (b'{"id":' + b"[" * 300 + b"]" * 300 + b"}", "json.too_deep"),
]


@pytest.mark.parametrize(("record", "code"), [*BAD_RECORDS, *BROKEN_GRAMMAR, (b'{"id":', "json.syntax")])
def test_a_bad_line_is_named_and_can_be_set_aside(workspace, record, code):
    text = b'{"id":1}\n' + record + b'\n{"id":3}\n'
    error = refusal(workspace, "a.jsonl", text)
    assert (error["code"], error["line"]) == (code, 2)
    reading = read(workspace, "a.jsonl", text, max_bad_rows=1)
    assert reading.rows == [{"id": 1}, {"id": 3}]
    assert len(reading.rejected) == 1


@pytest.mark.parametrize(("record", "code"), BAD_RECORDS)
def test_a_bad_value_in_an_array_spoils_only_its_row(workspace, record, code):
    text = b'[{"id":1},\n' + record + b',\n{"id":3}]'
    assert refusal(workspace, "a.json", text)["code"] == code
    assert read(workspace, "a.json", text, max_bad_rows=1).rows == [{"id": 1}, {"id": 3}]


@pytest.mark.parametrize(("record", "code"), BROKEN_GRAMMAR)
def test_broken_grammar_in_an_array_spoils_the_file(workspace, record, code):
    error = refusal(workspace, "a.json", b'[{"id":1},\n' + record + b',\n{"id":3}]', max_bad_rows=10)
    assert (error["code"], error["line"]) == (code, 2)


def test_lines_are_counted_across_pieces(workspace):
    rows = ",\n".join(json.dumps({"id": n}, indent=1) for n in range(9000))
    error = refusal(workspace, "a.json", f'[{rows},\n{{"id": 1,\n"id": 2}}]')
    assert (error["line"], error["column"]) == (27002, "id")


def test_a_large_value_arrives_whole(workspace):
    rows = [{"id": 1, "text": "é\\" * 1_500_000}, {"id": 2, "text": "b"}]
    assert read(workspace, "a.jsonl", "\n".join(map(json.dumps, rows))).rows == rows


def test_limits(workspace):
    wide = json.dumps({f"k{n}": n for n in range(16385)})
    assert refusal(workspace, "wide.json", wide)["code"] == "json.too_many_columns"
    assert refusal(workspace, "long.json", b'{"a":"' + b"x" * (65 << 20) + b'"}')["code"] == "json.field_too_large"
    assert refusal(workspace, "long.json", b"[" * (129 << 20))["code"] == "json.row_too_large"
