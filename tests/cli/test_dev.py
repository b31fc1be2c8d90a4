"""`./dev` on a machine with no conda, against a loopback stand-in for micromamba's releases."""

import contextlib
import functools
import hashlib
import http.server
import os
import shutil
import subprocess
import threading

from tests.support.workspace import ROOT

# It records its arguments in the environment that it is asked to make.
MICROMAMBA = b'#!/bin/sh\nmkdir -p "$5" && echo "$@" > "$5/arguments"\n'
TOOLS = "bash dirname sha256sum uname mkdir flock sed rm touch curl head chmod mv"


@contextlib.contextmanager
def release(folder, checksum):
    folder.mkdir()
    (folder / "micromamba-linux-64").write_bytes(MICROMAMBA)
    (folder / "micromamba-linux-64.sha256").write_text(checksum + "\n")
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=folder)
    with http.server.HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def set_up(tmp_path, checksum):
    (tmp_path / "bin").mkdir()
    for tool in TOOLS.split():
        os.symlink(shutil.which(tool), tmp_path / "bin" / tool)
    with release(tmp_path / "release", checksum) as url:
        env = {"PATH": str(tmp_path / "bin"), "HOME": str(tmp_path), "LANDFALL_MICROMAMBA_RELEASE": url}
        return subprocess.run([ROOT / "dev", "prefix", "build"], env=env, capture_output=True, text=True)


def test_it_fetches_micromamba_and_installs_from_conda_forge_alone(tmp_path):
    outcome = set_up(tmp_path, hashlib.sha256(MICROMAMBA).hexdigest())
    assert outcome.returncode == 0, outcome.stderr
    (environment,) = (tmp_path / ".cache/landfall/env").glob("build-*")
    assert outcome.stdout == f"{environment}\n"
    assert "--override-channels --channel conda-forge gxx_linux-64" in (environment / "arguments").read_text()


def test_a_download_with_the_wrong_checksum_is_never_run(tmp_path):
    outcome = set_up(tmp_path, "0" * 64)
    assert outcome.returncode == 1 and "does not match its published checksum" in outcome.stderr
    assert [path.name for path in (tmp_path / ".cache/landfall").rglob("*") if path.is_file()] == [".lock"]
