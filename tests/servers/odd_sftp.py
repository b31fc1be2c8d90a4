"""An SFTP server in this process, for what OpenSSH cannot be made to do. Its login is keyboard-interactive."""

import asyncio
import contextlib
import threading
from dataclasses import dataclass, field

import asyncssh
import pytest

PASSWORD = "odd-secret-77f0"


@dataclass
class OddServer:
    """A test sets the first group of fields, and reads the second."""

    settings: dict = field(default_factory=dict)
    most_handles: int = 1000
    most_read: int = 1 << 30
    extra_name: bytes = b""
    disk_full: bool = False
    before_read: object = None
    lose_rename_to: str = ""

    answers: list = field(default_factory=list)
    opened: list = field(default_factory=list)
    offsets: list = field(default_factory=list)
    renames: list = field(default_factory=list)


def handlers(odd, home):
    class Login(asyncssh.SSHServer):
        def kbdint_auth_supported(self):
            return True

        def get_kbdint_challenge(self, username, lang, submethods):
            return "", "", "en", [("Password: ", False)]

        def validate_kbdint_response(self, username, responses):
            odd.answers += responses
            return responses == [PASSWORD]

    class Files(asyncssh.SFTPServer):
        def __init__(self, channel):
            super().__init__(channel, chroot=bytes(home))
            self.handles = 0

        def open(self, path, flags, attributes):
            if self.handles >= odd.most_handles:
                raise asyncssh.SFTPFailure("Too many open files")
            file = super().open(path, flags, attributes)
            self.handles += 1
            odd.opened.append(path.decode())
            return file

        def close(self, file):
            self.handles -= 1
            super().close(file)

        def read(self, file, offset, size):
            odd.offsets.append(offset)
            if odd.before_read:
                change, odd.before_read = odd.before_read, None
                change()
            return super().read(file, offset, min(size, odd.most_read))

        def write(self, file, offset, data):
            if odd.disk_full:
                raise asyncssh.SFTPFailure("Failure")
            return super().write(file, offset, data)

        def posix_rename(self, old, new):
            odd.renames.append(new.decode())
            super().posix_rename(old, new)
            if new.decode() == odd.lose_rename_to:
                self.channel.get_connection().abort()

        async def scandir(self, path):
            async for name in super().scandir(path):
                yield name
            if odd.extra_name:
                yield asyncssh.SFTPName(odd.extra_name, attrs=asyncssh.SFTPAttrs(size=1, permissions=0o100644))

    return {"server_factory": Login, "sftp_factory": Files}


@contextlib.contextmanager
def odd_sftp_server(home):
    odd, key = OddServer(), asyncssh.generate_private_key("ssh-ed25519")
    home.mkdir(exist_ok=True)

    async def serve():
        async with asyncssh.listen("127.0.0.1", 0, server_host_keys=[key], gss_host=None, **handlers(odd, home)) as it:
            odd.settings = {"type": "sftp", "host": "127.0.0.1", "port": it.get_port(), "user": "feeds"}
            odd.settings |= {"password": PASSWORD, "host_key": key.get_fingerprint()}
            started.set()
            await asyncio.to_thread(stopped.wait)

    started, stopped = threading.Event(), threading.Event()
    threading.Thread(target=asyncio.run, args=(serve(),), daemon=True).start()
    try:
        assert started.wait(60), "the server did not start"
        yield odd
    finally:
        stopped.set()


@pytest.fixture
def odd_sftp(tmp_path):
    """Serves `tmp_path / "server"` as its root."""
    with odd_sftp_server(tmp_path / "server") as server:
        yield server
