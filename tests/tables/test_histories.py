"""Random histories of files arriving, changing, vanishing and failing, with kills between, against a model."""

import os
import random
from collections import Counter
from dataclasses import dataclass, field

import pytest

from tests.support.warehouse import CRASH_POINTS

SEEDS = int(os.environ.get("LANDFALL_HISTORIES", "2"))
KEY = {"target.unique_key": ["id"], "target.time_column": "rev"}
POLICIES = {
    "default": {},
    "replace": {"source.on_change": "replace"},
    "append": {"source.on_change": "append"},
    "ignore": {"source.on_change": "ignore"},
    "key": KEY,
    "key-replace": KEY | {"source.on_change": "replace"},
    "full": {"source.mode": "full", "source.allow_empty": True},
    "full-key": KEY | {"source.mode": "full", "source.allow_empty": True},
}


@dataclass
class Version:
    name: str
    rows: list  # Of (id, rev, qty).
    modified: int
    is_broken: bool

    @property
    def text(self):
        lines = [",".join("" if value is None else str(value) for value in row) for row in self.rows]
        return "\n".join(["id,rev,qty", *lines, *["1,2,3,4"] * self.is_broken, ""])


@dataclass
class Model:
    settings: dict
    ledger: dict = field(default_factory=dict)  # The Version loaded under each name.
    table: list = field(default_factory=list)  # Of (Version, row number, row).

    def run(self, files):
        """Returns the names that fail."""
        if self.settings.get("source.mode") == "full":
            if broken := {name for name, file in files.items() if file.is_broken}:
                return broken
            self.ledger, self.table = {}, []
        failed = {name for name, file in files.items() if not self.take(file)}
        if "target.unique_key" in self.settings:
            self.table.sort(key=lambda it: (it[2][1] is not None, it[2][1], it[0].modified, it[0].name, it[1]))
            self.table = list({row[0]: (file, number, row) for file, number, row in self.table}.values())
        return failed

    def take(self, file):
        old, on_change = self.ledger.get(file.name), self.settings.get("source.on_change")
        if old and (old.text == file.text or on_change == "ignore"):
            return True
        if file.is_broken:
            return False
        if old and not on_change and "target.unique_key" not in self.settings:
            if 2 * (Counter(old.rows) - Counter(file.rows)).total() > len(old.rows):
                return False
            on_change = "replace"
        if on_change == "replace":
            self.table = [entry for entry in self.table if entry[0].name != file.name]
        self.ledger[file.name] = file
        self.table += [(file, number, row) for number, row in enumerate(file.rows, 1)]
        return True


def random_row(chance):
    return (chance.choice([None, *range(6)]), chance.choice([None, 1, 2]), chance.choice([0, 1, 2, 3, 4, 0.5]))


@pytest.mark.parametrize("seed", [0, *(pytest.param(seed, marks=pytest.mark.extended) for seed in range(1, SEEDS))])
@pytest.mark.parametrize("policy", POLICIES)
def test_the_table_matches_the_model(dwh, policy, seed):
    chance = random.Random(f"{policy} {seed} {dwh.kind}")
    model, files = Model(POLICIES[policy]), {}
    dwh.define(model.settings)
    for step in range(10):
        for name in chance.sample(["a.csv", "b.csv", "c.csv", "d.csv", "e.csv"], chance.randint(1, 3)):
            if name in files and chance.random() < 0.2:
                (dwh.workspace / "in" / files.pop(name).name).unlink()
                continue
            rows = [row for row in (files[name].rows if name in files else []) if chance.random() < 0.65]
            rows += [random_row(chance) for _ in range(chance.randint(0, 4))]
            files[name] = Version(name, rows, 1_600_000_000 + step, chance.random() < 0.15)
            dwh.put(name, files[name].text, files[name].modified)
        if chance.random() < 0.5:
            dwh.workspace.call("run", "orders", env={"LANDFALL_CRASH_AT": chance.choice(CRASH_POINTS)}, status=None)
        report = dwh.workspace.json("run", "orders", status=None)

        failed = {os.path.basename(error["file"]) for error in report["errors"] if error.get("file")}
        assert failed == model.run(files), (step, report)
        rows = dwh.query("select * from sales.orders") if dwh.exists() else []
        assert Counter((row["_file"], row["_row"], row["id"], row["rev"], row["qty"]) for row in rows) == Counter(
            (file.name, number, *row) for file, number, row in model.table
        ), step
