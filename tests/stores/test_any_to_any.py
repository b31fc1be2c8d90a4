"""Every store as a source, a target, a volume's location and a manifest's home."""

import gzip
import itertools
import shutil
import tempfile
from pathlib import Path

import pytest

from tests.support.sites import AWKWARD, NO_WAIT, landed, noise, site_on

PLAIN = ["local", "openssh", "minio", "cos", "azurite"]
EXTENDED = ["proftpd", "hdfs"]
STORES = [*PLAIN, *(pytest.param(name, marks=pytest.mark.extended) for name in EXTENDED)]


class Local:
    settings = {"type": "local"}
    path = staticmethod(str)

    def __init__(self, folder):
        self.folder = folder

    def new_folder(self):
        return Path(tempfile.mkdtemp(dir=self.folder))


@pytest.fixture
def local(tmp_path):
    return Local(tmp_path)


@pytest.fixture
def site(request, workspace):
    return lambda store: site_on(workspace, request.getfixturevalue(store), store)


@pytest.mark.parametrize("store", STORES)
def test_names_and_bytes_survive_both_ways(workspace, site, store):
    there = site(store)
    there.upload("in", AWKWARD)
    assert landed(workspace, there / "in") == AWKWARD
    workspace.call("copy", "out", there / "back", settings=NO_WAIT)
    assert there.download("back") == AWKWARD


@pytest.mark.parametrize(
    "stores", [PLAIN, pytest.param(["local", *EXTENDED], marks=pytest.mark.extended)], ids="-".join
)
def test_a_ring_of_stores(workspace, site, stores):
    files = AWKWARD | {"large.bin": noise(17_000_001)} | {f"many/{n}.txt": str(n).encode() for n in range(1050)}
    ring = [site(store) for store in stores]
    ring[0].upload("ring", files)
    for source, target in itertools.pairwise([*(one / "ring" for one in ring), ring[0] / "home"]):
        assert workspace.json("copy", source, target, settings=NO_WAIT)["files"]["loaded"] == len(files)
    assert ring[0].download("home") == files


@pytest.mark.parametrize("store", STORES)
def test_as_a_volume(workspace, site, store):
    there = site(store)
    workspace.call("volume", "create", "raw.partners.acme", "--location", there / "volume")
    volume = "volume://raw.partners.acme"
    for day in (1, 2):
        workspace.put(f"in/{day}.csv", f"day\n{day}\n")
        assert workspace.json("copy", "in", f"{volume}/copies")["files"]["loaded"] == 1
        workspace.call("convert", "in", f"{volume}/all.csv", settings={"source.mode": "incremental"})
    expected = {"copies/1.csv": b"day\n1\n", "copies/2.csv": b"day\n2\n", "all.csv": b"day\n1\n2\n"}
    assert there.download("volume") == expected
    assert "all.csv" in workspace.call("ls", volume).stdout
    assert landed(workspace, volume) == expected


@pytest.mark.parametrize("store", STORES)
def test_as_a_manifests_home(workspace, site, store):
    there = site(store)
    settings = {"source.manifest": there / "state/orders.gz"}
    workspace.put("in/a.csv", "a\n")
    workspace.call("copy", "in", "out", settings=settings)
    assert b"in/a.csv" in gzip.decompress(there.download("state")["orders.gz"])

    shutil.rmtree(workspace / ".landfall")
    workspace.put("in/b.csv", "b\n")
    files = workspace.json("copy", "in", "out", settings=settings)["files"]
    assert (files["loaded"], files["unchanged"]) == (1, 1)


@pytest.mark.extended
@pytest.mark.parametrize("part_size", ["8MiB", "100MiB"])
def test_large_files_go_from_store_to_store_in_little_memory(workspace, minio, part_size):
    there = site_on(workspace, minio, part_size=part_size)
    for name in "ab":
        with open(workspace.put(f"in/{name}.bin", b""), "wb") as file:
            for seed in range(30):
                file.write(noise(1_000_003, seed) * 10)
    assert workspace.peak_megabytes("copy", "in", there / "one") < 256
    assert workspace.peak_megabytes("copy", there / "one", there / "two") < 256
    minio.client.run("check", "--download", workspace / "in", minio.client.place(f"{there.path}/two"))
