"""rclone as an independent client, to put files on a store and to read what landfall wrote there."""

import os
import subprocess
import tempfile
from pathlib import Path

from tests.support.workspace import put_file, read_tree


class Rclone:
    def __init__(self, **remote):
        self.env = {"PATH": os.environ["PATH"], "RCLONE_CONFIG": os.devnull, "AWS_EC2_METADATA_DISABLED": "true"}
        self.env |= {f"RCLONE_CONFIG_STORE_{key.upper()}": str(value) for key, value in remote.items()}

    def place(self, path):
        return f"store:{path}"

    def run(self, *args):
        done = subprocess.run(["rclone", *map(str, args)], env=self.env, capture_output=True)
        assert done.returncode == 0, done.stderr.decode(errors="replace")
        return done.stdout

    def upload(self, path, files):
        """Writes {relative name: content} below a path."""
        with tempfile.TemporaryDirectory() as folder:
            for name, content in files.items():
                put_file(Path(folder) / name, content)
            self.run("copy", "--ignore-times", folder, self.place(path))

    def download(self, path):
        """Every file below a path, by its relative name."""
        with tempfile.TemporaryDirectory() as folder:
            self.run("copy", self.place(path), folder)
            return read_tree(Path(folder))
