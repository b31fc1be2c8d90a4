"""OpenSSH's server, with key logins, and rclone's SFTP server, with a password."""

import contextlib
import glob
import os
import shutil
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

import pytest

from tests.servers.process import free_port, running


def make_key(path, kind="ed25519", passphrase="", options=()):
    subprocess.run(["ssh-keygen", "-q", "-t", kind, "-N", passphrase, "-f", path, *options], check=True)
    return path


def fingerprint(key):
    listed = subprocess.run(["ssh-keygen", "-l", "-f", f"{key}.pub"], check=True, capture_output=True, text=True)
    return listed.stdout.split()[1]


@dataclass
class SftpServer:
    port: int
    folder: Path  # Keys, settings and the log.
    home: Path  # Where a login starts, on this machine.
    root: Path  # What the server calls "/".
    login: dict
    user: str = "feeds"

    @property
    def host_key(self):
        return self.folder / "host_key"

    @property
    def key_file(self):
        return self.folder / "user_key"

    @property
    def log(self):
        return (self.folder / "server.log").read_text(errors="replace")

    @property
    def settings(self):
        """A connection's definition."""
        address = {"type": "sftp", "host": "127.0.0.1", "port": self.port}
        return address | {"user": self.user, "host_key": fingerprint(self.host_key)} | self.login

    def path(self, local):
        """What the server calls a path on this machine."""
        return f"/{local.relative_to(self.root)}"

    def new_folder(self):
        """A new, empty folder in the login's home, as a path on this machine."""
        return Path(tempfile.mkdtemp(dir=self.home))

    def authorize(self, key):
        with open(self.folder / "authorized_keys", "a") as keys:
            keys.write(Path(f"{key}.pub").read_text())


def new_server(folder, home, login, jailed):
    home = home or folder / "home"
    for one in (folder, home):
        one.mkdir(parents=True, exist_ok=True)
    server = SftpServer(free_port(), folder, home, home if jailed else Path("/"), login)
    make_key(server.host_key)
    return server


@contextlib.contextmanager
def openssh_server(folder, home=None, config=(), wrapper=()):
    """`config` holds more lines for sshd_config, and `wrapper` is a command to run the server under."""
    server = new_server(folder, home, {"key_file": str(folder / "user_key")}, jailed=False)
    server.authorize(make_key(server.key_file))
    lines = [
        *config,
        f"ListenAddress 127.0.0.1:{server.port}",
        f"HostKey {server.host_key}",
        f"AuthorizedKeysFile {folder}/authorized_keys",
        "PidFile none",
        "StrictModes no",
        "PasswordAuthentication no",
        "KbdInteractiveAuthentication no",
        "PerSourcePenalties no",
        "MaxStartups 200",
        "DisableForwarding yes",
        "Subsystem sftp internal-sftp",
        "ForceCommand internal-sftp",
    ]
    (folder / "sshd_config").write_text("\n".join(lines) + "\n")
    # A private list of users, so that the account exists and is whoever runs the tests.
    users = [f"{server.user}:*:{os.getuid()}:{os.getgid()}::{server.home}:/bin/sh", "sshd:*:65534:65534::/:/bin/false"]
    (folder / "passwd").write_text("\n".join(users) + "\n")
    (folder / "group").write_text(f"{server.user}:*:{os.getgid()}:\n")
    if os.geteuid() == 0:
        Path("/var/empty").mkdir(mode=0o755, exist_ok=True)  # As root, sshd confines its network side to this.
    sshd = Path(shutil.which("sshd"))
    env = {
        "LD_PRELOAD": glob.glob(f"{sshd.parents[1]}/lib*/libnss_wrapper.so")[0],
        "NSS_WRAPPER_PASSWD": str(folder / "passwd"),
        "NSS_WRAPPER_GROUP": str(folder / "group"),
        "PATH": os.environ["PATH"],
    }
    with running(
        [*wrapper, sshd, "-D", "-e", "-f", folder / "sshd_config"], server.port, folder / "server.log", env=env
    ):
        yield server


@contextlib.contextmanager
def password_sftp_server(folder, home=None, remembers="10ms"):
    """It sees changes made behind its back only once it no longer `remembers` a listing."""
    server = new_server(folder, home, {"password": "sftp-secret-5d2e"}, jailed=True)
    command = ["rclone", "serve", "sftp", server.home, "--config", os.devnull, "--addr", f"127.0.0.1:{server.port}"]
    command += [
        "--key",
        server.host_key,
        "--authorized-keys",
        "",
        "--dir-cache-time",
        remembers,
        "--local-encoding",
        "None",
    ]
    env = {"PATH": os.environ["PATH"], "HOME": str(folder)}
    env |= {"RCLONE_USER": server.user, "RCLONE_PASS": server.login["password"]}
    with running(command, server.port, folder / "server.log", env=env):
        yield server


@pytest.fixture(scope="session")
def openssh(tmp_path_factory):
    with openssh_server(tmp_path_factory.mktemp("openssh")) as server:
        yield server


@pytest.fixture(scope="session")
def password_sftp(tmp_path_factory):
    with password_sftp_server(tmp_path_factory.mktemp("password_sftp")) as server:
        yield server
