"""Builds Parquet, ORC and Avro files, and reads what landfall makes of them."""

import bz2
import io
import json
import lzma
import re
import zlib

import pyarrow as pa
import pyarrow.orc
import pyarrow.parquet

MARKER = b"0123456789abcdef"


def parquet_bytes(columns, **options):
    sink = io.BytesIO()
    pa.parquet.write_table(pa.table(columns), sink, **options)
    return sink.getvalue()


def orc_bytes(columns, **options):
    sink = io.BytesIO()
    pa.orc.write_table(pa.table(columns), sink, **options)
    return sink.getvalue()


def avro_long(value):
    bits, encoded = (value << 1) ^ (value >> 63), bytearray()
    while bits > 127:
        encoded.append(bits & 127 | 128)
        bits >>= 7
    return bytes([*encoded, bits])


def avro_bytes(content):
    return avro_long(len(content)) + content


AVRO_CODECS = {
    "null": bytes,
    "deflate": lambda rows: zlib.compress(rows, wbits=-15),
    "snappy": lambda rows: pa.compress(rows, "snappy", asbytes=True) + zlib.crc32(rows).to_bytes(4),
    "zstandard": lambda rows: pa.compress(rows, "zstd", asbytes=True),
    "bzip2": bz2.compress,
    "xz": lambda rows: lzma.compress(rows, preset=0),
}


def avro_record(**fields):
    return {"type": "record", "name": "row", "fields": [{"name": name, "type": kind} for name, kind in fields.items()]}


def avro_file(schema, blocks, codec="null"):
    """`blocks` holds pairs of a count of rows and their encoding."""
    notes = [b"avro.schema", json.dumps(schema).encode(), b"avro.codec", codec.encode()]
    header = b"Obj\x01" + avro_long(2) + b"".join(map(avro_bytes, notes)) + avro_long(0) + MARKER
    return header + b"".join(avro_long(count) + avro_bytes(AVRO_CODECS[codec](rows)) + MARKER for count, rows in blocks)


def original_bytes(text):
    """Undoes the way that binary values are spelled."""
    return re.sub(rb"\\x([0-9A-F]{2})", lambda escape: bytes([int(escape[1], 16)]), text.encode())


def exact_json(text):
    """Numbers are left as they are spelled."""
    return json.loads(text, parse_float=str, parse_int=str)


def converted_lines(workspace, name, content, target="out.jsonl", **options):
    workspace.put(name, content)
    workspace.call("convert", name, target, **options)
    return (workspace / target).read_bytes().decode().split("\n")[:-1]


def converted_column(workspace, name, content, **options):
    """The values of a file's only column."""
    lines = converted_lines(workspace, name, content, **options)
    return [next(iter(exact_json(line).values())) for line in lines]


def refusal(workspace, name, content):
    """The error for a file that cannot be converted."""
    workspace.put(name, content)
    error = workspace.json("convert", name, "out.csv", status=1)["errors"][0]
    assert error["file"].endswith(name)
    assert not (workspace / "out.csv").exists()
    return error
