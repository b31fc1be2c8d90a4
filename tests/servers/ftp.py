"""vsftpd and ProFTPD from Debian's packages, which are unpacked rather than installed, so no service starts."""

import contextlib
import grp
import os
import pwd
import shutil
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

import pytest

from tests.servers.process import free_port, running
from tests.support.cache import installed

PACKAGES = (
    "vsftpd proftpd-core proftpd-mod-crypto libwrap0 libnsl2 libtirpc3 libhiredis0.14 libmemcached11 "
    "libmemcachedutil2 libhashkit2 libsasl2-2 libpcre2-posix3 libncursesw6 libssl3"
)
PASSWORD = "ftp-secret-91ab"


def unpacked():
    script = f"apt-get download {PACKAGES} && for one in *.deb; do dpkg -x $one . || exit; done"
    return installed("ftp-servers", lambda folder: ["sh", "-c", script])


@dataclass
class FtpServer:
    port: int
    folder: Path
    tls: str | None
    login: dict
    jailed: bool

    @property
    def home(self):
        return self.folder / "home"

    @property
    def settings(self):
        """A connection's definition."""
        secure = {"type": "ftps", "tls": self.tls, "ca_file": str(self.folder / "certificate.pem")}
        return {"host": "127.0.0.1", "port": self.port} | (secure if self.tls else {"type": "ftp"}) | self.login

    def path(self, local):
        """What the server calls a path on this machine."""
        return f"/{local.relative_to(self.home if self.jailed else '/')}"

    def new_folder(self):
        folder = Path(tempfile.mkdtemp(dir=self.home))
        folder.chmod(0o777)
        return folder


@contextlib.contextmanager
def prepared(tls, login):
    """Not under pytest's folder, which only its owner may enter: as root, ProFTPD serves as another user."""
    server = FtpServer(free_port(), Path(tempfile.mkdtemp(prefix="landfall-ftp-")), tls, login, jailed=False)
    try:
        server.home.mkdir()
        server.folder.chmod(0o755)
        server.home.chmod(0o777)
        command = "openssl req -x509 -newkey rsa:2048 -nodes -keyout key.pem -out certificate.pem -days 2"
        command += " -subj /CN=ftp-test -addext subjectAltName=IP:127.0.0.1"
        subprocess.run(command.split(), cwd=server.folder, check=True, capture_output=True)
        yield server
    finally:
        shutil.rmtree(server.folder, ignore_errors=True)


def serving(server, program, lines, *flags):
    tree = unpacked()
    config = server.folder / "server.conf"
    config.write_text("\n".join(lines) + "\n")
    env = {"LD_LIBRARY_PATH": f"{tree}/usr/lib/x86_64-linux-gnu:{tree}/lib/x86_64-linux-gnu"}
    return running([tree / "usr/sbin" / program, *flags, config], server.port, server.folder / "server.log", env=env)


@contextlib.contextmanager
def vsftpd_server(tls=None):
    """Anonymous, with LIST but no MLSD. Its data connections must reuse the TLS session."""
    with prepared(tls, {}) as server:
        yes = "listen run_as_launching_user anonymous_enable write_enable anon_upload_enable anon_other_write_enable"
        yes += " anon_mkdir_write_enable"
        if tls:
            yes += " ssl_enable allow_anon_ssl force_anon_logins_ssl force_anon_data_ssl require_ssl_reuse"
        if tls == "implicit":
            yes += " implicit_ssl"
        values = dict.fromkeys(yes.split(), "YES") | {
            "listen_address": "127.0.0.1",
            "listen_port": server.port,
            "seccomp_sandbox": "NO",
            "anon_world_readable_only": "NO",
            "max_per_ip": 0,
            "lock_upload_files": "NO",  # Else a download holds up the tests that rewrite its file.
            "ftp_username": pwd.getpwuid(os.getuid()).pw_name,
            "anon_root": server.home,
            "ssl_ciphers": "HIGH",
            "rsa_cert_file": server.folder / "certificate.pem",
            "rsa_private_key_file": server.folder / "key.pem",
        }
        with serving(server, "vsftpd", [f"{key}={value}" for key, value in values.items()]):
            yield server


@contextlib.contextmanager
def proftpd_server(tls=None, config=()):
    """With a password and MLSD."""
    with prepared(tls, {"user": "feeds", "password": PASSWORD}) as server:
        account = pwd.getpwnam("nobody") if os.geteuid() == 0 else pwd.getpwuid(os.getuid())
        digest = subprocess.run(["openssl", "passwd", "-6", PASSWORD], check=True, capture_output=True, text=True)
        users = server.folder / "users"
        users.write_text(f"feeds:{digest.stdout.strip()}:{account.pw_uid}:{account.pw_gid}::{server.home}:/bin/sh\n")
        users.chmod(0o600)
        off = "UseIPv6 UseReverseDNS DelayEngine ControlsEngine RequireValidShell UseFtpUsers WtmpLog"
        lines = [f"{switch} off" for switch in off.split()] + [
            f"ModulePath {unpacked()}/usr/lib/proftpd",
            f"User {account.pw_name}",
            f"Group {grp.getgrgid(account.pw_gid).gr_name}",
            "DefaultAddress 127.0.0.1",
            "SocketBindTight on",
            f"Port {server.port}",
            f"PidFile {server.folder}/pid",
            f"ScoreboardFile {server.folder}/scoreboard",
            "DelayTable none",
            "TransferLog none",
            "AuthOrder mod_auth_file.c",
            f"AuthUserFile {users}",
            "AllowOverwrite on",
            *config,
        ]
        if tls:
            lines += ["LoadModule mod_tls.c", "TLSEngine on", "TLSRequired on"]
            lines += [f"TLSRSACertificateFile {server.folder}/certificate.pem"]
            lines += [f"TLSRSACertificateKeyFile {server.folder}/key.pem"]
        with serving(server, "proftpd", lines, "-n", "-c"):
            yield server


@pytest.fixture(scope="session")
def proftpd():
    with proftpd_server() as server:
        yield server
