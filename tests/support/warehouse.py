"""One face for both warehouses: loads go through the program, and checks through the warehouse's own client."""

import json

from tests.support.workspace import LINEAGE

TABLE = "sales.orders"
CRASH_POINTS = [f"table.{step}" for step in ("locked", "altered", "deleted", "recorded", "inserted", "committed")]


def quoted(table):
    return ".".join('"' + part.replace('"', '""') + '"' for part in table.split(".", 1))


class Warehouse:
    """The task `orders` loads the workspace's folder `in` into sales.orders."""

    def __init__(self, workspace, settings):
        self.workspace = workspace
        self.kind = settings["type"]
        workspace.connection("dwh", settings)
        (workspace / "in").mkdir()

    def put(self, name, content, modified=None):
        return self.workspace.put(f"in/{name}", content, modified)

    def define(self, settings=None, name="orders"):
        definition = {"source": {"path": "in"}, "target": {"connection": "dwh", "schema": "sales", "table": "orders"}}
        for key, value in (settings or {}).items():
            section, _, option = key.rpartition(".")
            (definition.setdefault(section, {}) if section else definition)[option] = value
        self.workspace.task(name, definition)

    def load(self, settings=None, *args, name="orders", **options):
        """Defines the task with these dotted settings, runs it, and returns the report."""
        self.define(settings, name)
        return self.workspace.json("run", name, *args, **options)

    def refusal(self, settings=None, *args, status=3, **options):
        """The one error of a run."""
        (error,) = self.load(settings, *args, status=status, **options)["errors"]
        return error

    def rows(self, table=TABLE):
        """In file order, without the lineage columns."""
        rows = self.query(f"select * from {quoted(table)}")
        rows.sort(key=lambda row: (row.get("_file") or "", row.get("_load_id") or 0, row.get("_row") or 0))
        return [{name: value for name, value in row.items() if name not in LINEAGE} for row in rows]

    def tuples(self, table=TABLE):
        return [tuple(row.values()) for row in self.rows(table)]

    def column(self, sql):
        return [next(iter(row.values())) for row in self.query(sql)]

    def exists(self, table=TABLE):
        return table in self.column("select table_schema || '.' || table_name from information_schema.tables")

    def make(self, columns):
        self.query(f"create schema if not exists sales; create table {TABLE} ({columns})")


class DuckDB(Warehouse):
    def __init__(self, workspace):
        super().__init__(workspace, {"type": "duckdb"})
        self.path = workspace / "warehouse.duckdb"

    def connect(self, **options):
        import duckdb

        return duckdb.connect(self.path, config={"autoinstall_known_extensions": False, "threads": 1}, **options)

    def query(self, sql):
        with self.connect() as connection:
            cursor = connection.execute(sql)
            columns = [(column[0], str(column[1]) == "JSON") for column in cursor.description or []]
            return [
                {
                    name: json.loads(value) if is_json and value else value
                    for (name, is_json), value in zip(columns, row, strict=True)
                }
                for row in cursor.fetchall()
            ]


class PostgreSQL(Warehouse):
    def __init__(self, workspace, server):
        super().__init__(workspace, server.settings)
        self.server = server

    def query(self, sql):
        with self.server.connect() as connection:
            cursor = connection.execute(sql)
            names = [column.name for column in cursor.description or []]
            return [dict(zip(names, row, strict=True)) for row in cursor.fetchall()] if names else []
