"""Independent readers of what landfall writes."""

import bz2
import csv
import gzip
import hashlib
import io
import json
import lzma
import zipfile

import pyarrow
import pyarrow.parquet


def unzip(data):
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        [member] = archive.namelist()
        return archive.read(member)


def through_arrow(codec):
    return lambda data: pyarrow.CompressedInputStream(pyarrow.BufferReader(data), codec).read()


UNPACKERS = {
    "gz": gzip.decompress,
    "bz2": bz2.decompress,
    "xz": lzma.decompress,
    "zst": through_arrow("zstd"),
    "lz4": through_arrow("lz4"),
    "zip": unzip,
}


def rows_of(name, data, encoding="utf-8"):
    """Rows as dictionaries, with every value as text and NULL as an empty one."""
    stem, _, ending = name.rpartition(".")
    if ending in UNPACKERS:
        return rows_of(stem, UNPACKERS[ending](data), encoding)
    if ending == "parquet":
        rows = pyarrow.parquet.read_table(pyarrow.BufferReader(data)).to_pylist()
    elif ending == "json":
        rows = json.loads(data.decode(encoding))
    elif ending == "jsonl":
        rows = [json.loads(line) for line in data.decode(encoding).split("\n")[:-1]]
    else:
        text = io.StringIO(data.decode(encoding), newline="")
        rows = list(csv.DictReader(text, delimiter="\t" if ending == "tsv" else ","))
    return [{key: "" if value is None else str(value) for key, value in row.items()} for row in rows]


def ids_in(files, encoding="utf-8"):
    """The `id` of every row of every data file, in name order."""
    data = {name: content for name, content in sorted(files.items()) if not is_marker(name) and "rejected" not in name}
    return [int(row["id"]) for name, content in data.items() for row in rows_of(name, content, encoding)]


def orders(ids):
    return "id,item\n" + "".join(f"{number},item {number * 7919 % 10007}\n" for number in ids)


def is_marker(name):
    return name.endswith((".ok", ".ctl"))


def assert_markers_are_true(files):
    """Any marker that is there describes its file as it is."""
    for name in filter(is_marker, files):
        data_name = name.rpartition(".")[0]
        data = files[data_name]
        stated_name, size, rows, md5 = files[f"{data_name}.ctl"].decode().strip().split("|")
        assert (stated_name, int(size)) == (data_name.rpartition("/")[2], len(data))
        assert md5 == hashlib.md5(data).hexdigest()
        assert rows == "" or int(rows) == len(rows_of(data_name, data))


def assert_all_marked(files):
    assert_markers_are_true(files)
    assert [
        name for name in files if not is_marker(name) and "rejected" not in name and f"{name}.ok" not in files
    ] == []
