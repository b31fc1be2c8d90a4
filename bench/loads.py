"""Loading local files into a table. Peers write the lineage columns too."""

import os
import shutil
import subprocess
from collections.abc import Callable
from functools import partial
from pathlib import Path

import duckdb

from bench.conversions import COLUMNS, ROWS_CHECKSUM, rows_in
from bench.race import Contender, Race, landfall, sql_text
from bench.setting import ORDERS, Setting
from tests.support.workspace import LONG_AGO, PROGRAM, put_file


def rows_in_duckdb(folder: Path) -> object:
    with duckdb.connect(folder / "warehouse.duckdb") as database:
        return database.execute(f"select {ROWS_CHECKSUM} from orders").fetchall()


def into_duckdb(setting: Setting) -> Race:
    source = setting.orders()
    lineage = f"{sql_text(source.name)} as _file, order_id as _row, now() as _loaded_at, 1::bigint as _load_id"
    load = (
        f"create table orders as select *, {lineage} from read_csv({sql_text(source)}, columns={COLUMNS}, header=true)"
    )
    peers = [
        Contender(
            f"DuckDB, order {name}",
            ["duckdb", "warehouse.duckdb", "-c", f"set preserve_insertion_order={kept}; {load}"],
        )
        for name, kept in (("kept", "true"), ("not kept", "false"))
    ]
    return Race([landfall("load", source, "orders"), *peers], rows_in_duckdb, rows_in(source), on_disk=True)


def into_postgres(setting: Setting) -> Race:
    source, server = setting.orders(), setting.postgres.new_database()
    ours = landfall("load", source, "orders", "--warehouse", "dwh", connections={"dwh": server.settings})
    define = ours.prepare

    def start_empty(folder: Path) -> None:
        define(folder)
        with server.connect() as connection:
            connection.execute("drop table if exists orders")
            connection.execute("checkpoint")

    def summary(_: Path) -> object:
        with server.connect() as connection:
            sums = "count(*), sum(amount), sum(hashtext(customer || note)), sum(extract(epoch from updated_at))"
            return connection.execute(f"select {sums} from orders").fetchall()

    columns = ", ".join(f"{name} {kind}" for name, kind in COLUMNS.items())
    lineage = f"_file text default {sql_text(source.name)}, _row bigint default 1, _loaded_at timestamptz default now()"
    create = f"create table orders ({columns}, {lineage}, _load_id bigint default 1)"
    copy = f"\\copy orders ({', '.join(COLUMNS)}) from {sql_text(source)} (format csv, header, freeze)"
    psql = Contender("psql \\copy", ["psql", "-X1", "-v", "ON_ERROR_STOP=1", server.url, "-c", create, "-c", copy])
    ours.prepare = psql.prepare = start_empty
    return Race([ours, psql], summary)


def many_small_files(setting: Setting) -> Race:
    rows = 1_000_000
    contenders = [
        landfall("load", setting.orders_in_files(10_000, rows), "orders"),
        landfall("load", setting.orders(rows), "orders", name="landfall, as one file"),
    ]
    return Race(contenders, rows_in_duckdb, on_disk=True)


def one_size(setting: Setting, rows: int) -> Race:
    source = setting.orders(rows)
    return Race([landfall("load", source, "orders")], rows_in_duckdb, rows_in(source), on_disk=True)


def into_large_table(setting: Setting, keyed: bool) -> Race:
    """One small file into 50 million rows."""
    rows = 50_000_000

    def fill(folder: Path) -> None:
        folder.mkdir()
        numbers = f"select i as id, i % 1000 as qty, 'SKU-' || i % 99991 as sku from range({rows}) numbers(i)"
        duckdb.execute(f"copy ({numbers}) to {sql_text(folder / 'all.parquet')}")
        # Of two rows with one key, that of the later file wins.
        os.utime(folder / "all.parquet", (LONG_AGO - 60, LONG_AGO - 60))
        subprocess.run([PROGRAM, "load", "all.parquet", "stock"], cwd=folder, check=True, capture_output=True)

    def start_full(folder: Path) -> None:
        shutil.copy(full / "warehouse.duckdb", folder)
        put_file(folder / "new.csv", "id,qty,sku\n" + "".join(f"{n * 49_999},1,new\n" for n in range(1000)))

    def count(folder: Path) -> object:
        with duckdb.connect(folder / "warehouse.duckdb") as database:
            return database.execute("select count(*), count_if(sku = 'new') from stock").fetchall()

    full = setting.made("large-table", fill)
    ours = landfall("load", "new.csv", "stock", *(["--key", "id"] if keyed else []))
    ours.prepare = start_full
    return Race([ours], count, [(rows if keyed else rows + 1000, 1000)], on_disk=True)


RACES: dict[str, Callable[[Setting], Race]] = {
    "csv-into-duckdb": into_duckdb,
    "csv-into-postgres": into_postgres,
    "10000-files-into-duckdb": many_small_files,
    "5gb-into-duckdb": partial(one_size, rows=10 * ORDERS),
    "one-file-load": partial(one_size, rows=1000),
    "one-file-into-50m-rows": partial(into_large_table, keyed=False),
    "one-file-into-50m-rows-by-key": partial(into_large_table, keyed=True),
}
