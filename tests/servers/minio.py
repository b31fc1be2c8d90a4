"""MinIO, a real S3 server."""

import contextlib
import os
import time
import urllib.request
import uuid
from dataclasses import dataclass

import pytest

from tests.servers.process import free_port, running
from tests.support.rclone import Rclone


@dataclass
class Minio:
    port: int
    access_key: str = "landfall-test"
    secret_key: str = "minio-secret-8c1f"

    @property
    def endpoint(self):
        return f"http://127.0.0.1:{self.port}"

    @property
    def settings(self):
        """A connection's definition."""
        return {"type": "s3", "endpoint": self.endpoint, "access_key": self.access_key, "secret_key": self.secret_key}

    @property
    def client(self):
        keys = {"access_key_id": self.access_key, "secret_access_key": self.secret_key}
        return Rclone(type="s3", provider="Minio", endpoint=self.endpoint, **keys)

    def new_folder(self):
        """The path of a new, empty bucket."""
        path = f"/b{uuid.uuid4().hex[:12]}-1250000000"
        self.client.run("mkdir", self.client.place(path))
        return path


def wait_until_ready(server):
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    for _ in range(1200):
        with contextlib.suppress(OSError), opener.open(f"{server.endpoint}/minio/health/cluster"):
            return
        time.sleep(0.05)
    raise RuntimeError("MinIO did not become ready")


@contextlib.contextmanager
def minio_server(folder):
    server = Minio(free_port())
    folder.mkdir(parents=True, exist_ok=True)
    env = {
        "PATH": os.environ["PATH"],
        "HOME": str(folder),
        "MINIO_ROOT_USER": server.access_key,
        "MINIO_ROOT_PASSWORD": server.secret_key,
        "MINIO_DOMAIN": "cos.ap-test.localhost,s3.localhost",
        "MINIO_UPDATE": "off",
        "MINIO_BROWSER": "off",
    }
    command = ["minio", "server", "--quiet", "--address", f"127.0.0.1:{server.port}", folder / "data"]
    with running(command, server.port, folder / "minio.log", env=env):
        wait_until_ready(server)
        yield server


@pytest.fixture(scope="session")
def minio(tmp_path_factory):
    with minio_server(tmp_path_factory.mktemp("minio")) as server:
        yield server
