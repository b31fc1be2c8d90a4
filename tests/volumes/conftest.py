"""Targets on a local disk, on OpenSSH and on MinIO, behind one interface."""

import shutil

import pytest

from tests.support.workspace import Workspace, put_file, read_tree

STORES = ("local", "sftp", "s3")


class Disk:
    """A folder on this machine, however landfall reaches it."""

    def __init__(self, folder, settings):
        self.path = folder
        self.settings = settings

    def read(self, folder):
        return read_tree(self.path / folder)

    def put(self, name, content):
        put_file(self.path / name, content)

    def remove(self, name):
        (self.path / name).unlink()


class Bucket:
    def __init__(self, minio):
        self.path = minio.new_folder()
        self.settings = minio.settings
        self.client = minio.client

    def read(self, folder):
        return self.client.download(f"{self.path}/{folder}")

    def put(self, name, content):
        self.client.upload(self.path, {name: content})

    def remove(self, name):
        self.client.run("deletefile", self.client.place(f"{self.path}/{name}"))


class Feed:
    """The task `feed`, from a folder outside the workspace to the folder `out` of a store."""

    def __init__(self, folder, store, kind):
        self.inbox = folder / "inbox"
        self.inbox.mkdir(parents=True)
        self.workspace = Workspace(folder / "workspace")
        self.workspace.connection("store", store.settings)
        self.store = store
        self.kind = kind

    def place(self, name):
        return f"store:{self.store.path}/{name}"

    def define(self, name="feed", source=None, write=None, read=None, **target):
        definition = {
            "source": {"path": str(self.inbox)} | (source or {}),
            "target": {"location": self.place("out")} | target,
        }
        self.workspace.task(name, definition | {key: one for key, one in (("write", write), ("read", read)) if one})

    def deliver(self, files):
        for name, content in files.items():
            put_file(self.inbox / name, content)

    def run(self, *args, name="feed", **options):
        return self.workspace.json("run", name, *args, **options)

    def errors(self, *args, status=3, **options):
        """The codes of a run that must have errors."""
        return [error["code"] for error in self.run(*args, status=status, **options)["errors"]]

    def landed(self):
        return self.store.read("out")

    def route_through(self, proxy):
        settings = self.store.settings
        if self.kind == "s3":
            link = proxy(int(settings["endpoint"].rpartition(":")[2]))
            self.workspace.connection("store", settings | {"endpoint": f"http://127.0.0.1:{link.port}"})
        else:
            link = proxy(settings["port"])
            self.workspace.connection("store", settings | {"port": link.port})
        return link

    def lose_state(self):
        """As in a new container, which has only the definitions."""
        shutil.rmtree(self.workspace / ".landfall")


@pytest.fixture
def make_feed(request, tmp_path):
    def make(kind, name="one"):
        folder = tmp_path / name
        if kind == "s3":
            return Feed(folder, Bucket(request.getfixturevalue("minio")), kind)
        settings = request.getfixturevalue("openssh").settings if kind == "sftp" else {"type": "local"}
        return Feed(folder, Disk(folder / "store", settings), kind)

    return make


@pytest.fixture
def feed(make_feed):
    return make_feed("local")


@pytest.fixture(params=STORES)
def any_feed(request, make_feed):
    return make_feed(request.param)
