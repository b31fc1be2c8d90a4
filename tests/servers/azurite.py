"""Azurite, Microsoft's emulator of Azure Blob Storage."""

import base64
import contextlib
import datetime
import hmac
import os
import urllib.parse
import uuid
from dataclasses import dataclass

import pytest

from tests.servers.process import free_port, running
from tests.support.cache import installed
from tests.support.rclone import Rclone

VERSION = "3.37.0"


@dataclass
class Azurite:
    port: int
    account: str = "landfall"
    key: str = base64.b64encode(b"azurite-secret-5d2e").decode()

    @property
    def endpoint(self):
        return f"http://127.0.0.1:{self.port}/{self.account}"

    @property
    def settings(self):
        """A connection's definition."""
        return {"type": "azure", "endpoint": self.endpoint, "account": self.account, "key": self.key}

    @property
    def connection_string(self):
        return f"AccountName={self.account};AccountKey={self.key};BlobEndpoint={self.endpoint};"

    @property
    def client(self):
        return Rclone(type="azureblob", endpoint=self.endpoint, account=self.account, key=self.key)

    def new_folder(self):
        """The path of a new, empty container."""
        path = f"/c{uuid.uuid4().hex[:12]}"
        self.client.run("mkdir", self.client.place(path))
        return path

    def sas(self, container, rights):
        """A shared access signature for one container."""
        expiry = (datetime.datetime.now(datetime.UTC) + datetime.timedelta(hours=1)).strftime("%Y-%m-%dT%H:%M:%SZ")
        signed = [rights, "", expiry, f"/blob/{self.account}{container}", "", "", "", "2019-12-12", "c", *[""] * 6]
        signature = base64.b64encode(hmac.digest(base64.b64decode(self.key), "\n".join(signed).encode(), "sha256"))
        return urllib.parse.urlencode({"sv": "2019-12-12", "sr": "c", "sp": rights, "se": expiry, "sig": signature})


@contextlib.contextmanager
def azurite_server(folder, *flags):
    quiet = ["--no-package-lock", "--no-audit", "--no-fund", "--no-update-notifier", "--ignore-scripts"]
    home = installed(f"azurite-{VERSION}", lambda to: ["npm", "install", *quiet, "--prefix", to, f"azurite@{VERSION}"])
    server = Azurite(free_port())
    folder.mkdir(parents=True, exist_ok=True)
    command = ["node", home / "node_modules/azurite/dist/src/blob/main.js", "--blobHost", "127.0.0.1"]
    command += ["--blobPort", server.port, "--inMemoryPersistence", "--disableTelemetry", "--silent"]
    env = {"PATH": os.environ["PATH"], "AZURITE_ACCOUNTS": f"{server.account}:{server.key}"}
    with running([*command, "--skipApiVersionCheck", *flags], server.port, folder / "azurite.log", env=env, cwd=folder):
        yield server


@pytest.fixture(scope="session")
def azurite(tmp_path_factory):
    with azurite_server(tmp_path_factory.mktemp("azurite")) as server:
        yield server
