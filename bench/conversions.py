"""Converting one local file to another format."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import duckdb

from bench.race import Contender, Race, landfall, python_peer, python_text, sql_text
from bench.setting import ORDERS, Setting

COLUMNS = {
    "order_id": "bigint",
    "customer_id": "bigint",
    "customer": "text",
    "country": "text",
    "sku": "text",
    "quantity": "bigint",
    "amount": "decimal(18,2)",
    "status": "text",
    "paid": "boolean",
    "order_date": "date",
    "updated_at": "timestamp",
    "note": "text",
}
ROWS_CHECKSUM = f"count(*), sum(hash({', '.join(f'{name}::{kind}' for name, kind in COLUMNS.items())}))"


def rows_in(path: Path) -> object:
    """A checksum of the orders in a file, however it spells them."""
    readers = {".jsonl": "read_json", ".csv": "read_csv"}
    source = (
        f"{readers[path.suffix]}({sql_text(path)}, columns={COLUMNS})" if path.suffix in readers else sql_text(path)
    )
    return duckdb.execute(f"select {ROWS_CHECKSUM} from {source}").fetchall()


def polars(source: Path, output: str, delimiter: str) -> Contender:
    path = python_text(source)
    # Text bound for text is not typed, which is the fastest that Polars can be.
    scans = {".jsonl": f"scan_ndjson({path})", ".parquet": f"scan_parquet({path})"}
    typing = {".csv": "infer_schema=False", ".jsonl": "", ".parquet": "try_parse_dates=True"}[Path(output).suffix]
    sinks = {".csv": f"sink_csv('{output}', separator='{delimiter}')", ".jsonl": f"sink_ndjson('{output}')"}
    scan = scans.get(source.suffix, f"scan_csv({path}, {typing})")
    return python_peer(
        "Polars", "polars", f"polars.{scan}.{sinks.get(Path(output).suffix, f'sink_parquet({output!r})')}"
    )


def duckdb_copy(source: Path, output: str, delimiter: str) -> Contender:
    to_text = output.endswith(".csv")
    scan = f"read_csv({sql_text(source)}, all_varchar=true)" if to_text and ".csv" in source.name else sql_text(source)
    options = f"(delimiter '{delimiter}')" if to_text else ""
    return Contender("DuckDB", ["duckdb", "-c", f"copy (from {scan}) to '{output}' {options}"])


def conversion(setting: Setting, ending: str, output: str, delimiter: str = ",") -> Race:
    source = setting.orders() if ending == "csv" else setting.orders_as(ending)
    flags = ["--set", f"write.delimiter={delimiter}"] if output.endswith(".csv") else []
    peers = [polars(source, output, delimiter), duckdb_copy(source, output, delimiter)]
    ours = landfall("convert", source, output, *flags)
    return Race([ours, *peers], lambda folder: rows_in(folder / output), rows_in(setting.orders()))


def ten_times_larger(setting: Setting) -> Race:
    source = setting.orders(10 * ORDERS)
    ours = landfall("convert", source, "out.jsonl")
    return Race([ours], lambda folder: rows_in(folder / "out.jsonl"), rows_in(source), on_disk=True)


def one_file(setting: Setting, command: str, target: str, output: str) -> Race:
    source = setting.orders(1000)
    found = output.replace("*", source.name)
    return Race(
        [landfall(command, source, target)], lambda folder: rows_in(folder / found), rows_in(source), on_disk=True
    )


RACES: dict[str, Callable[[Setting], Race]] = {
    "csv-to-delimited": partial(conversion, ending="csv", output="out.csv", delimiter="|"),
    "csv-to-jsonl": partial(conversion, ending="csv", output="out.jsonl"),
    "jsonl-to-csv": partial(conversion, ending="jsonl", output="out.csv"),
    "parquet-to-csv": partial(conversion, ending="parquet", output="out.csv"),
    "gzip-to-delimited": partial(conversion, ending="csv.gz", output="out.csv", delimiter="|"),
    "csv-to-parquet": partial(conversion, ending="csv", output="out.parquet"),
    "5gb-to-jsonl": ten_times_larger,
    "one-file-copy": partial(one_file, command="copy", target="out", output="out/*"),
    "one-file-convert": partial(one_file, command="convert", target="out.jsonl", output="out.jsonl"),
}
