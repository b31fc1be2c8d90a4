"""Servers that conda-forge lacks are installed once, into the cache that ./dev uses."""

import fcntl
import os
import shutil
import subprocess
from pathlib import Path


def installed(name, command):
    """The cache's folder `name`, in which `command` has been run to its end."""
    home = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "landfall"
    folder = Path(os.environ.get("LANDFALL_DEV_CACHE") or home) / "servers" / name
    folder.parent.mkdir(parents=True, exist_ok=True)
    with open(folder.parent / f"{name}.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (folder / ".complete").exists():
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir()
            done = subprocess.run(command(folder), cwd=folder, capture_output=True, text=True)
            assert done.returncode == 0, f"could not install {name}:\n{(done.stdout + done.stderr)[-3000:]}"
            (folder / ".complete").touch()
    return folder
