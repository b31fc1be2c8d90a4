"""Copies from a partner's server, for the tests of each protocol."""

import random

from tests.support.workspace import put_file, read_tree


def fill(folder, count=1, size=100):
    """Writes files of noise, and returns them by name."""
    files = {f"f{index}.bin": random.Random(index).randbytes(size) for index in range(count)}
    for name, content in files.items():
        put_file(folder / name, content)
    return files


def copy_from(workspace, connection, path, **options):
    workspace.connection("partner", connection)
    return workspace.json("copy", f"partner:{path}", "out", **options)


def landed(workspace):
    return read_tree(workspace / "out")


def only_error(report):
    (error,) = report["errors"]
    return error
