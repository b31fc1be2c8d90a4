"""Parquet that landfall writes, as pyarrow reads it."""

import shutil
import subprocess
from datetime import UTC, date, datetime
from decimal import Decimal

import pyarrow as pa
import pyarrow.parquet
import pytest

from tests.support.typed_files import parquet_bytes
from tests.support.workspace import PROGRAM

EVERY_TYPE = pa.table(
    {
        "flag": [True, None, False],
        "count": [-(2**63), None, 2**63 - 1],
        "price": pa.array([Decimal("-0.03"), None, Decimal("9" * 16)], pa.decimal128(18, 2)),
        "balance": pa.array([Decimal("-" + "9" * 30), None, Decimal("0.00000001")], pa.decimal128(38, 8)),
        "ratio": [5e-324, None, float("inf")],
        "day": [date(1, 1, 1), None, date(9999, 12, 31)],
        "local": [datetime(1969, 12, 31, 23, 59, 59, 999999), None, datetime(2031, 7, 1)],
        "instant": [datetime(2031, 7, 1, 6, 30, tzinfo=UTC), None, datetime(1, 1, 1, tzinfo=UTC)],
        "word": ["", None, "海\0"],
        "doc": pa.array(['{"a":1.10}', None, "[]"], pa.json_()),
    }
)
CODECS = {None: "SNAPPY", "none": "UNCOMPRESSED", "snappy": "SNAPPY", "gzip": "GZIP", "zstd": "ZSTD", "lz4": "LZ4"}


@pytest.mark.parametrize("word", CODECS)
def test_every_type_in_every_compression(workspace, word):
    workspace.put("in.parquet", parquet_bytes(EVERY_TYPE))
    workspace.call("convert", "in.parquet", "out.parquet", settings={"write.compression": word} if word else {})
    file = pa.parquet.ParquetFile(workspace / "out.parquet", page_checksum_verification=True)
    assert file.read().to_pylist() == EVERY_TYPE.to_pylist()
    assert file.schema.column(9).logical_type.type == "JSON"
    assert file.metadata.row_group(0).column(0).compression == CODECS[word]


@pytest.mark.parametrize("word", ["bzip2", "xz", "zip"])
def test_a_compression_that_parquet_lacks_is_a_usage_error(workspace, word):
    workspace.put("in.csv", "id\n1\n")
    outcome = workspace.call("convert", "in.csv", "out.parquet", settings={"write.compression": word}, status=2)
    assert "write.compression" in outcome.text
    assert not (workspace / "out.parquet").exists()


def test_many_rows_make_row_groups_that_do_not_depend_on_threads(workspace):
    rows = 1_500_000
    workspace.put("in.csv", "id,word\n" + "".join(f"{row},w{row % 9}\n" for row in range(rows)))
    for threads in ("1", "5"):
        workspace.call("convert", "in.csv", f"{threads}.parquet", env={"LANDFALL_THREADS": threads})
    assert (workspace / "1.parquet").read_bytes() == (workspace / "5.parquet").read_bytes()
    file = pa.parquet.ParquetFile(workspace / "1.parquet")
    assert file.num_row_groups == 2
    assert file.read().to_pydict() == {"id": list(range(rows)), "word": [f"w{row % 9}" for row in range(rows)]}


def test_the_module_outlives_the_thread_that_loaded_it(workspace):
    rows = "".join(f"{row},w{row}\n" for row in range(60_000))
    for index in range(6):
        workspace.put(f"in/{index}.csv", "id,word\n" + rows)
    workspace.call("convert", "in", "out/${file_stem}.parquet", env={"LANDFALL_THREADS": "16"})
    assert pa.parquet.read_table(workspace / "out").num_rows == 360_000


def test_only_parquet_and_orc_need_the_module(workspace):
    alone = shutil.copy(PROGRAM, workspace.home)
    workspace.put("in.csv", "id\n1\n")

    def convert(target):
        command = [alone, "convert", "in.csv", target]
        return subprocess.run(command, cwd=workspace.folder, env=workspace.env, capture_output=True, check=False)

    assert convert("out.jsonl").returncode == 0
    failed = convert("out.parquet")
    assert failed.returncode == 1
    assert b"landfall-arrow.so" in failed.stdout + failed.stderr
