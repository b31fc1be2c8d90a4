import bz2
import gzip
import io
import lzma
import struct
import tarfile
import zipfile

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from tests.support.reading import read, refusal

ROWS = [{"id": n, "site": f"site {n}"} for n in range(300)]
CSV = b"id,site\n" + b"".join(b"%d,site %d\n" % (n, n) for n in range(300))


def arrow_codec(name):
    return lambda data: pa.compress(data, name, asbytes=True)


def hadoop_snappy(data):
    parts = map(arrow_codec("snappy"), (data[:100], data[100:]))
    return struct.pack(">I", len(data)) + b"".join(struct.pack(">I", len(part)) + part for part in parts)


def framed_snappy(data):
    crc = 0xFFFFFFFF
    for byte in data:
        crc ^= byte
        for _ in range(8):
            crc = (crc >> 1) ^ (0x82F63B78 * (crc & 1))
    crc ^= 0xFFFFFFFF
    body = struct.pack("<I", ((crc >> 15 | crc << 17) + 0xA282EAD8) & 0xFFFFFFFF) + arrow_codec("snappy")(data)
    return b"\xff\x06\0\0sNaPpY" + struct.pack("<I", len(body) << 8) + body


CODECS = {
    "gz": gzip.compress,
    "bz2": bz2.compress,
    "xz": lzma.compress,
    "zst": arrow_codec("zstd"),
    "lz4": arrow_codec("lz4"),
    "sz": framed_snappy,
    "snappy": hadoop_snappy,
}


def zipped(members, method=zipfile.ZIP_DEFLATED):
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w", method) as archive:
        for name, data in members.items():
            archive.writestr(name, data)
    return out.getvalue()


def tarred(members):
    out = io.BytesIO()
    with tarfile.open(fileobj=out, mode="w") as archive:
        for name, data in members.items():
            info = tarfile.TarInfo(name)
            info.size = len(data)
            info.type = tarfile.DIRTYPE if name.endswith("/") else tarfile.REGTYPE
            archive.addfile(info, io.BytesIO(data))
    return out.getvalue()


def parquet(rows):
    out = io.BytesIO()
    pq.write_table(pa.Table.from_pylist(rows), out)
    return out.getvalue()


@pytest.mark.parametrize("ending", CODECS)
def test_every_member_of_every_codec_is_read(workspace, ending):
    packed = CODECS[ending](CSV[:1000]) + CODECS[ending](CSV[1000:])
    assert read(workspace, f"A.CSV.{ending.upper()}", packed).rows == ROWS
    by_setting = {"compression": "snappy"} if ending == "snappy" else {}
    assert read(workspace, "no_ending", packed, **by_setting).rows == ROWS
    assert refusal(workspace, f"cut.csv.{ending}", packed[:-3])["code"] == "compression.cut"


@pytest.mark.parametrize(("ending", "codec"), [("gz", "gzip"), ("bz2", "bz2"), ("zst", "zstd"), ("lz4", "lz4")])
def test_others_read_what_is_written(workspace, ending, codec):
    workspace.put("in/a.csv", CSV)
    workspace.call("convert", "in/a.csv", f"out/a.csv.{ending}")
    assert pa.input_stream(workspace / f"out/a.csv.{ending}", compression=codec).read() == CSV


def test_gzip_takes_padding_but_no_other_damage(workspace):
    packed = gzip.compress(CSV)
    assert read(workspace, "a.csv.gz", packed + bytes(700)).rows == ROWS
    assert "checksum" in refusal(workspace, "a.csv.gz", packed[:-8] + bytes(4) + packed[-4:])["cause"]
    assert "follow its end" in refusal(workspace, "a.csv.gz", packed + b"300,site 300\n")["cause"]
    assert refusal(workspace, "a.csv.gz", b"")["code"] == "compression.cut"


def test_a_plain_file_with_a_compressed_name_needs_the_setting(workspace):
    assert "read.compression" in refusal(workspace, "a.csv.gz", CSV)["remedy"]
    assert read(workspace, "a.csv.gz", CSV, compression="none").rows == ROWS


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", gzip.compress(CSV)),
        ("a.csv.gz", gzip.compress(gzip.compress(CSV))),
        ("a.parquet.gzip", parquet(ROWS)),
        ("a.parquet.gz", gzip.compress(parquet(ROWS))),
        ("000000_0", parquet(ROWS)),
        ("a.dat", zipped({"a": CSV})),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_signature_overrules_the_name(workspace, name, content):
    assert read(workspace, name, content).rows == ROWS


@pytest.mark.parametrize("first", ["PAR1", "ORCID", "ORC", "BZh9", "PK", "[id]"])
def test_a_header_is_not_taken_for_a_signature(workspace, first):
    assert read(workspace, "no_ending", f"{first},name\n1,x\n").rows == [{first: 1, "name": "x"}]


@pytest.mark.parametrize(
    ("name", "content", "words"),
    [
        ("a.csv", b"%PDF-1.7\n", "PDF"),
        ("a.xls", b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(600), ".xls"),
        ("a.csv", b"<!DOCTYPE html>\n<p>Not found</p>\n", "HTML"),
        ("a.ods", zipped({"mimetype": "application/vnd.oasis.opendocument.spreadsheet"}), "OpenDocument"),
        ("a.bin", b"\x7fELF\x02\x01\x01\0\0\0", "no known format"),
    ],
    ids=["pdf", "xls", "html", "ods", "binary"],
)
def test_a_file_of_no_known_format_is_named_for_what_it_is(workspace, name, content, words):
    error = refusal(workspace, name, content)
    assert error["code"] == "format.unknown"
    assert words in error["cause"]


@pytest.mark.parametrize(
    ("encoding", "setting"), [("gbk", "GBK"), ("utf-16", ""), ("utf-32", ""), ("utf-16-le", "UTF-16LE")]
)
@pytest.mark.parametrize("text", ["id|城市\n1|北京億\n", '{"id":1,"城市":"北京億"}'], ids=["delimited", "json"])
def test_encodings(workspace, text, encoding, setting):
    # In GBK the second byte of 億 is a pipe.
    settings = {"encoding": setting} if setting else {}
    assert read(workspace, "a.txt", text.encode(encoding), **settings).rows == [{"id": 1, "城市": "北京億"}]


@pytest.mark.parametrize("bad", [b"\x81 \n4,x\n", b"\xb1"])
def test_bytes_that_do_not_decode_name_their_line(workspace, bad):
    error = refusal(workspace, "a.csv", b"id,name\n1,x\n2," + bad, encoding="GBK")
    assert (error["code"], error["line"]) == ("encoding.invalid", 3)


MEMBERS = {
    "./east.csv": b"id,site\n1,east\n",
    "sub/": b"",
    "sub/西.jsonl.gz": gzip.compress(b'{"id":2,"site":"west"}'),
    "empty.csv": b"",
    "__MACOSX/._east.csv": b"\0\5\26\7",
    "sub/.DS_Store": b"\0\0\0\1Bud1",
    "inner.zip": zipped({"north.parquet": parquet([{"id": 3, "site": "north"}])}),
}
ARCHIVES = {
    "a.zip": zipped,
    "a.tar": tarred,
    "a.tgz": lambda members: gzip.compress(tarred(members)),
    "a.tar.xz": lambda members: lzma.compress(tarred(members)),
}


@pytest.mark.parametrize("name", ARCHIVES)
def test_members_follow_one_another(workspace, name):
    reading = read(workspace, name, ARCHIVES[name](MEMBERS))
    assert reading.rows == [{"id": 1, "site": "east"}, {"id": 2, "site": "west"}, {"id": 3, "site": "north"}]
    assert reading.notice("archive.hidden_skipped")


@pytest.mark.parametrize("name", ARCHIVES)
def test_an_error_names_the_member(workspace, name):
    members = {"ok.csv": CSV, "inner.zip": zipped({"西.csv": "id,site\n1,a\n2,b,c\n"})}
    error = refusal(workspace, name, ARCHIVES[name](members))
    assert name in error["file"]
    assert "inner.zip/西.csv" in error["file"]
    assert error["line"] == 3


TWO = {"a.csv": b"id\n1\n", "b.csv": b"id\n2\n"}
DAMAGED = {
    "no_list.zip": zipped(TWO).split(b"PK\x01\x02")[0],
    "cut_end.zip": zipped(TWO)[:-5],
    "checksum.zip": zipped(TWO, zipfile.ZIP_STORED).replace(b"id\n2", b"id\n7"),
    "second_entry.zip": b"PK\0\0".join(zipped(TWO).rsplit(b"PK\x01\x02", 1)),
    "no_bytes.zip": b"",
    "in_member.tar": tarred(TWO)[:1538],
    "between_members.tar": tarred(TWO)[:1024],
    "header.tar": tarred(TWO).replace(b"b.csv", b"c.csv"),
    "zeroed_header.tar": tarred(TWO)[:1024] + bytes(512) + tarred(TWO)[1536:],
    "joined.tar": tarred(TWO) * 2,
    "trailer.tgz": gzip.compress(tarred(TWO) + bytes(300_000))[:-4],
}


@pytest.mark.parametrize("name", DAMAGED)
def test_a_damaged_archive_lands_nothing(workspace, name):
    assert refusal(workspace, name, DAMAGED[name])["code"] in ("archive.damaged", "compression.cut")


def test_an_empty_archive_is_reported_and_blocks_nothing(workspace):
    workspace.put("in/a.zip", zipped({}))
    workspace.put("in/b.tar", tarred({}))
    workspace.put("in/c.csv", CSV)
    report = workspace.json("convert", "in", "out/a.csv")
    assert (workspace / "out/a.csv").read_bytes() == CSV
    assert [notice["files"] for notice in report["notices"] if notice["code"] == "archive.empty"] == [2]


def test_nesting_is_limited(workspace):
    content = zipped({"a.csv": CSV})
    for _ in range(7):
        content = zipped({"a.zip": content})
    assert read(workspace, "a.zip", content).rows == ROWS
    assert refusal(workspace, "a.zip", zipped({"a.zip": content}))["code"] == "archive.too_deep"


def test_expansion_is_limited(workspace):
    blanks = arrow_codec("zstd")(b" " * (16 << 20))
    assert refusal(workspace, "a.json.zst", blanks * 100)["code"] == "archive.too_large"
    members = {f"{n}.json.zst": blanks for n in range(100)}
    assert refusal(workspace, "a.zip", zipped(members))["code"] == "archive.too_large"
