import json

import pytest


class Feed:
    """A folder of files that is loaded into one table, run after run."""

    def __init__(self, workspace):
        self.workspace = workspace
        self.count = 0

    def put(self, content, ending="csv"):
        self.count += 1
        self.workspace.put(f"in/{self.count:02}.{ending}", content)

    def load(self, *contents, ending="csv", settings=None, **options):
        for content in contents:
            self.put(content, ending)
        return self.workspace.json("load", "in", "s.t", settings=settings, **options)

    def refusal(self, *contents, **options):
        """The one error of a load in which a file fails."""
        (error,) = self.load(*contents, status=None, **options)["errors"]
        return error

    def convert(self, *contents, to="out.jsonl", ending="csv", **options):
        for content in contents:
            self.put(content, ending)
        self.report = self.workspace.json("convert", "in", to, **options)
        return (self.workspace / to).read_text() if to.endswith(("jsonl", "csv")) else self.workspace / to

    def rows(self):
        return self.workspace.rows("s.t")

    def column(self, name):
        return [row[name] for row in self.rows()]

    def types(self):
        columns = self.workspace.query("describe select * exclude (_file, _row, _loaded_at, _load_id) from s.t")
        return {column["column_name"]: column["column_type"] for column in columns}

    @staticmethod
    def csv(*values):
        """One column, v, beside the row's number, with every value quoted."""
        return "n,v\n" + "".join(f'{n},"{value}"\n' for n, value in enumerate(values, 1))

    @staticmethod
    def jsonl(*rows):
        return "".join(json.dumps(row) + "\n" for row in rows)

    @staticmethod
    def notices(report, code):
        return [notice["message"] for notice in report["notices"] if notice["code"] == code]


@pytest.fixture
def feed(workspace):
    return Feed(workspace)
