"""A fresh folder on a store, with a connection to it and an independent way to look inside."""

import random
from dataclasses import dataclass
from pathlib import Path

from tests.support.workspace import put_file, read_tree

AWKWARD = {
    "empty.csv": b"",
    "a b+c.csv": b"space and plus",
    "100% #1;x.csv": b"percent, hash and semicolon",
    "a%20b&c=d.csv": b"looks encoded",
    "订单/día=1/заказы.csv": b"other scripts",
}
NO_WAIT = {"source.settle": "0s"}


def noise(size, seed=1):
    return random.Random(seed).randbytes(size)


class Disk:
    """The client for a server whose files are on this machine."""

    def upload(self, path, files):
        for name, content in files.items():
            put_file(Path(path) / name, content)

    def download(self, path):
        return read_tree(Path(path))


@dataclass
class Site:
    name: str
    path: str  # As the connection knows it.
    client: object
    client_path: str

    def __truediv__(self, relative):
        return f"{self.name}:{self.path}/{relative}"

    def upload(self, folder, files):
        self.client.upload(f"{self.client_path}/{folder}", files)

    def download(self, folder):
        return self.client.download(f"{self.client_path}/{folder}")


def site_on(workspace, server, name="store", **settings):
    """`settings` are added to the connection's own, and None takes one away."""
    merged = server.settings | settings
    workspace.connection(name, {key: value for key, value in merged.items() if value is not None})
    folder = server.new_folder()
    if isinstance(folder, Path):
        return Site(name, server.path(folder), Disk(), str(folder))
    return Site(name, folder, server.client, folder)


def landed(workspace, source, folder="out", **options):
    """Copies to a local folder, and returns what is in it."""
    workspace.call("copy", source, folder, **options | {"settings": NO_WAIT | options.get("settings", {})})
    return read_tree(workspace / folder)


def failure(workspace, *args, status=1, retries=0, **options):
    """The first error of a run that must fail."""
    return workspace.json(*args, status=status, settings=NO_WAIT | {"retries": retries}, **options)["errors"][0]
