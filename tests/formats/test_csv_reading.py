"""Delimited text, read through `convert` to JSON so that NULL, empty strings and names all show."""

import json

import pytest

from tests.support.workspace import SHARED

SPECTRUM = SHARED / "corpus" / "csv-spectrum"
CLEAN = [{"id": 1, "item": "bolt, M4", "qty": 30}, {"id": 2, "item": "nut", "qty": 45}]
BODY = 'id,item,qty\n1,"bolt, M4",30\n2,nut,45\n'
MIB = 1 << 20


def convert(workspace, content, status=0, **read):
    workspace.put("in.csv", content)
    settings = {f"read.{key}": value for key, value in read.items()}
    return workspace.json("convert", "in.csv", "out.json", settings=settings, status=status)


def rows(workspace, content, **read):
    convert(workspace, content, **read)
    return json.loads((workspace / "out.json").read_text())


def refusal(workspace, content, **read):
    (error,) = convert(workspace, content, status=1, **read)["errors"]
    assert error["file"].endswith("in.csv")
    assert not (workspace / "out.json").exists()
    return error


@pytest.mark.skipif(not SPECTRUM.exists(), reason="the public corpus is not beside the project")
def test_csv_spectrum(workspace):
    samples = sorted((SPECTRUM / "csvs").glob("*.csv"))
    assert samples
    for sample in samples:
        expected = json.loads((SPECTRUM / "json" / f"{sample.stem}.json").read_text())
        assert rows(workspace, sample.read_bytes(), columns=dict.fromkeys(expected[0], "text")) == expected, sample.name


SAVED = {
    "crlf": (BODY.replace("\n", "\r\n"), None),
    "cr": (BODY.replace("\n", "\r"), None),
    "mixed line ends": (BODY.replace("\n", "\r\n", 1), None),
    "no last line end": (BODY.rstrip(), None),
    "dos end mark": (BODY + "\x1a", None),
    "semicolons": ("id;item;qty\n1;bolt, M4;30\n2;nut;45\n", None),
    "tabs": ("id\titem\tqty\n1\tbolt, M4\t30\n2\tnut\t45\n", None),
    "pipes": ("id|item|qty\n1|bolt, M4|30\n2|nut|45\n", None),
    "all quoted": ('"id";"item";"qty"\n"1";"bolt, M4";"30"\n"2";"nut";"45"\n', None),
    "sep line": ("sep=^\nid^item^qty\n1^bolt, M4^30\n2^nut^45\n", "csv.sep_line"),
    "doubled line ends": (BODY.replace("\n", "\r\r\n"), "csv.blank_rows"),
    "blank rows": ('\n\nid,item,qty\n1,"bolt, M4",30\n  \n2,nut,45\n,,\n\n', "csv.blank_rows"),
    "title": ("Parts in stock\n" + BODY, "header.title_skipped"),
    "padded title": ("Parts in stock,,\n,,\n" + BODY, "header.title_skipped"),
    "title with another delimiter": ("Stock, March\n\nid;item;qty\n1;bolt, M4;30\n2;nut;45\n", "header.title_skipped"),
    "comments": ("# from: depot, north, bay 2, upper\n# by: night shift\n" + BODY, "header.title_skipped"),
    "export details": ("Depot,North\nExported,2031-04-06\n\n" + BODY, "header.title_skipped"),
    "trailing delimiters": (BODY.replace("\n", ",\n"), "csv.trailing_delimiters"),
    "trailing delimiters in rows": ('id,item,qty\n1,"bolt, M4",30,\n2,nut,45,\n', "csv.trailing_delimiters"),
    "trailing delimiter in header": (BODY.replace("qty", "qty,"), None),
    "spaces after delimiters": ('id, item, qty\n1, "bolt, M4", 30\n2, nut, 45\n', "csv.spaces_skipped"),
}


@pytest.mark.parametrize(("content", "notice"), SAVED.values(), ids=SAVED)
def test_files_as_people_save_them(workspace, content, notice):
    report = convert(workspace, content)
    assert json.loads((workspace / "out.json").read_text()) == CLEAN
    told = [one["code"] for one in report["notices"] if one["code"].startswith(("csv.", "header."))]
    assert told == ([notice] if notice else [])


WITH_OPTIONS = {
    "long delimiters": (
        "id|@|item|@|qty~~1|@|bolt, M4|@|30~~2|@|nut|@|45~~",
        {"delimiter": "|@|", "row_delimiter": "~~"},
    ),
    "row delimiter ends in a line": ("id|item|qty|\n1|bolt, M4|30|\n2|nut|45|\n", {"row_delimiter": "|\n"}),
    "quote": ("id,item,qty\n1,'bolt, M4',30\n2,nut,45\n", {"quote": "'"}),
    "escape": ("id,item,qty\n1,bolt\\, M4,30\n2,nut,45\n", {"escape": "\\"}),
    "names": ('1,"bolt, M4",30\n2,nut,45\n', {"names": ["id", "item", "qty"]}),
    "names over a header": (BODY.replace("item", "what"), {"names": ["id", "item", "qty"], "header": True}),
    "head and foot": ('"BEGIN\n\n' + BODY + '"END\n2 rows\n\n', {"skip_rows": 2, "skip_footer": 2}),
    "totals": (BODY + "Total,,75\n", {"skip_footer": 1}),
}


@pytest.mark.parametrize(("content", "read"), WITH_OPTIONS.values(), ids=WITH_OPTIONS)
def test_options(workspace, content, read):
    assert rows(workspace, content, **read) == CLEAN


def test_null_is_bare_and_text_is_quoted(workspace):
    content = 'k,v\na,\nb,""\nc,NA\nd,"NA"\ne,null\n'
    assert [row["v"] for row in rows(workspace, content, null_values=["NA"])] == [None, "", None, "NA", "null"]


def test_quotes_inside_bare_fields_are_text(workspace):
    content = 'k,v\na,3" pipe\nb,"Heroes" on vinyl\nc,12"\nd,"x" \n'
    assert [row["v"] for row in rows(workspace, content)] == ['3" pipe', '"Heroes" on vinyl', '12"', "x"]


def test_backslash_escapes(workspace):
    content = 'k,v\na,"say \\"hi\\""\nb,one\\ntwo\\x01\nc,C:\\data\nd,\\N\ne,\\\\N\n'
    found = rows(workspace, content, escape="\\", null_values=["\\N"])
    assert [row["v"] for row in found] == ['say "hi"', "one\ntwo\x01", "C:\\data", None, "\\N"]


def test_one_column_keeps_every_row(workspace):
    assert [row["tag"] for row in rows(workspace, "tag\nred\n\n#1\na;b\n \n")] == ["red", None, "#1", "a;b", " "]


@pytest.mark.parametrize(
    "content",
    [
        "country,2030,2031\nFR,1.5,2.5\n",
        "#,country,size\n1,FR,2\n",
        "#name,city,country\nAnn,,NO\nBob,Oslo,NO\n",
        ",name\nx,a\ny,b\n",
        "country,,\nFR,1,2\n",
        "company,country\nBP,GB\nTotal,FR\n",
    ],
)
def test_unusual_headers_and_rows_are_not_skipped(workspace, content):
    assert convert(workspace, content)["rows"]["loaded"] == content.count("\n") - 1


def test_the_last_comment_may_be_the_header(workspace):
    assert rows(workspace, "##made by hand\n#site,size\neast,5\nwest,6\n") == [
        {"#site": "east", "size": 5},
        {"#site": "west", "size": 6},
    ]


def test_no_header(workspace):
    assert rows(workspace, "1;x\n2;y\n", header=False) == [
        {"column_1": 1, "column_2": "x"},
        {"column_1": 2, "column_2": "y"},
    ]


UNCLEAR = {
    "first row like data": ("1,bolt,30\n2,nut,45\n", 1, "read.header", {"header": True}, 1),
    "two delimiters": ("a,b;c\n1,2;3\n", 1, "read.delimiter", {"delimiter": ";"}, 1),
    "title or short header": ("people\nAnn,Paris\nBob,Rome\n", 1, "read.skip_rows", {"skip_rows": 1}, 1),
    "title over one column": ("Report\n\nid\n1\n2\n", 1, "read.skip_rows", {"skip_rows": 2}, 2),
    "comment or header": ("#name,size\nAnn,n/a\nBob,5\nCy,6\n", 1, "read.skip_rows", {"skip_rows": 0}, 3),
    "title or unnamed index": (",size\nAnn,n/a\nBob,5\nCy,6\n", 1, "read.skip_rows", {"skip_rows": 0}, 3),
    "two tables": ("bay,bins\n1,4\n2,6\n\n" + BODY, 1, "read.skip_rows", {"skip_rows": 4}, 2),
    "units": ("id,mass\n,kg\n1,5\n2,6\n", 2, "read.skip_rows", {"skip_rows": 2, "names": ["id", "mass"]}, 2),
    "totals": (BODY + "Total,,75\n\n", 4, "read.skip_footer", {"skip_footer": 0}, 3),
}


@pytest.mark.parametrize(("content", "line", "setting", "read", "count"), UNCLEAR.values(), ids=UNCLEAR)
def test_two_readings_name_the_setting_that_decides(workspace, content, line, setting, read, count):
    error = refusal(workspace, content)
    assert error["line"] == line
    assert setting in error["remedy"]
    assert len(rows(workspace, content, **read)) == count


@pytest.mark.parametrize(
    "content",
    [
        "name,city\n\nAnn,Oslo,\nBob,Rome,x\n",
        "name,city\n\nAnn,Oslo,y\nBob,Rome,x\n",
        "name\n\nAnn,Oslo,\nBob,Rome,x\n",
        "id,name,,,\n1,a,x,y,z\nn/a,b,x,y,z\n",
        "id,name,,,\nn/a,a,p,q,r\n1,b,x,y,z\n",
        "id,,,,\n1,a,p,q,r\nn/a,b,x,y,z\n",
    ],
)
def test_a_short_header_is_not_taken_for_a_title(workspace, content):
    error = refusal(workspace, content)
    assert (error["code"], error["line"]) == ("header.unclear", 1)


@pytest.mark.parametrize(
    "title", ["Staff\n\n", "Staff, March\n\n", "Depot:,North\n\n", "Depot,North\nShift,Night\n\n", "# staff\n"]
)
def test_a_title_above_words_alone_is_skipped(workspace, title):
    assert rows(workspace, title + "name,city,land\nAnn,Oslo,NO\n") == [{"name": "Ann", "city": "Oslo", "land": "NO"}]


FILLER = '7,"two\nlines",1\r\n' * 50_000  # Several pieces, and 100,000 lines.
BAD = {
    "short header": ("id,item\n1,bolt,30\n2,nut,45\n", "csv.ragged_row", 2, None),
    "long row": (BODY + FILLER + "3,shim,8,9\n", "csv.ragged_row", 100_004, None),
    "split value before a null": (BODY + "3,shim, thin,\n", "csv.ragged_row", 4, None),
    "short row": (BODY + FILLER + "3,sh", "csv.ragged_row", 100_004, None),
    "value in no column": ("id,item,\n" + "1,a,\n" * 99 + "2,b,c\n", "csv.ragged_row", 101, None),
    "unclosed quote": (BODY + FILLER + '3,"shim,8\n4,pin,9\n', "csv.unclosed_quote", 100_004, "item"),
    "unclosed before other quotes": (BODY + '3,"shim,8\n' + FILLER, "csv.unclosed_quote", 4, "item"),
    "unclosed in header": ('id,"item\n1,2\n', "csv.unclosed_quote", 1, None),
    "undoubled quotes": (BODY + '3,"a "b" c",8\n', "csv.text_after_quote", 4, "item"),
    "latin-1": ((BODY + FILLER).encode() + b'3,"x\ncaf\xe9",8\n', "csv.bad_utf8", 100_005, "item"),
    "latin-1 header": (b"id,caf\xe9\n1,2\n", "csv.bad_utf8", 1, None),
    "too many columns": (",".join(f"c{n}" for n in range(16_385)) + "\n", "csv.too_many_columns", 1, None),
}


@pytest.mark.parametrize(("content", "code", "line", "column"), BAD.values(), ids=BAD)
def test_bad_input_names_line_and_cause(workspace, content, code, line, column):
    error = refusal(workspace, content)
    assert (error["code"], error["line"], error.get("column") or None) == (code, line, column)


def test_bad_rows_are_kept_raw(workspace):
    report = convert(workspace, 'id,item,qty\n1,"bolt, M4",30\n9,"a\nb"\n2,nut,45\r\n8,x,1,2\r\n', max_bad_rows=2)
    assert report["rows"] == {"read": 4, "loaded": 2, "rejected": 2}
    assert json.loads((workspace / "out.json").read_text()) == CLEAN
    rejected = map(json.loads, (workspace / "out.json.rejected.jsonl").read_text().splitlines())
    assert [(row["line"], row["raw"]) for row in rejected] == [(3, '9,"a\nb"'), (6, "8,x,1,2")]


def test_sizes_up_to_the_limits_are_read(workspace):
    assert len(rows(workspace, 'k,v\na,"' + "x\n" * (4 * MIB) + '"\nb,y\n')[0]["v"]) == 8 * MIB
    names = [f"c{n}" for n in range(16_384)]
    assert rows(workspace, ",".join(names) + "\n" + "x," * 16_383 + "x\n") == [dict.fromkeys(names, "x")]


@pytest.mark.parametrize(
    ("start", "unit", "size", "code"),
    [
        ('a,"', "text\n", 70, "csv.unclosed_quote"),
        ("a,", "text ", 70, "csv.field_too_long"),
        ("", "x" * 99_999 + ",", 135, "csv.row_too_long"),
    ],
    ids=["quote", "field", "row"],
)
def test_sizes_past_the_limits_are_refused(workspace, start, unit, size, code):
    error = refusal(workspace, "k,v\n" + "a,b\n" * 99 + start + unit * (size * MIB // len(unit)))
    assert (error["code"], error["line"]) == (code, 101)
    assert "limit" in error["cause"]


@pytest.mark.parametrize("content", ["", "\n\n", "id,item,qty", "id;item;qty\r\n"])
def test_files_without_rows_add_none(workspace, content):
    workspace.put("in/1.csv", content)
    workspace.put("in/2.csv", BODY)
    workspace.call("convert", "in", "out.json")
    assert json.loads((workspace / "out.json").read_text()) == CLEAN
