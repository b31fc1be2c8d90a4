"""Reads one file through the program, to see what a reader makes of it."""

import csv
import json
from dataclasses import dataclass
from decimal import Decimal


@dataclass
class Reading:
    rows: list
    report: dict
    rejected: list

    def notice(self, code):
        [message] = [notice["message"] for notice in self.report["notices"] if notice["code"] == code]
        return message


def read_settings(read):
    return {f"read.{key}": value for key, value in read.items()}


def json_lines(path):
    lines = path.read_bytes().splitlines() if path.exists() else []
    return [json.loads(line, parse_float=Decimal) for line in lines]


def read(workspace, name, content, **read):
    """The file's rows as JSON values. Keywords are `read` settings."""
    workspace.put(f"in/{name}", content)
    report = workspace.json("convert", f"in/{name}", "out/rows.jsonl", settings=read_settings(read))
    rejected = [row for path in sorted((workspace / "out").glob("*.rejected.jsonl")) for row in json_lines(path)]
    return Reading(json_lines(workspace / "out/rows.jsonl"), report, rejected)


def spellings(workspace, name, content, **read):
    """The header and then each row, as the text of its values. NULL is None."""
    workspace.put(f"in/{name}", content)
    workspace.call("convert", f"in/{name}", "out/rows.csv", settings=read_settings(read) | {"write.null_value": "∅"})
    with open(workspace / "out/rows.csv", newline="", encoding="utf-8") as text:
        return [[None if value == "∅" else value for value in row] for row in csv.reader(text)]


def refusal(workspace, name, content, **read):
    """The error of a file that must land nothing."""
    workspace.put(f"in/{name}", content)
    report = workspace.json("convert", f"in/{name}", "refused/rows.jsonl", settings=read_settings(read), status=None)
    assert report["status"] == "failed", report
    assert not (workspace / "refused/rows.jsonl").exists()
    return report["errors"][0]
