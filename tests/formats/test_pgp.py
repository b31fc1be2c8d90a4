import gzip
import shutil
import subprocess
import tempfile
import time
from pathlib import Path

import pytest

from tests.support.reading import read, refusal

CSV = b"id,site\n1,east\n2,west\n"
ROWS = [{"id": 1, "site": "east"}, {"id": 2, "site": "west"}]
PASSPHRASE = "open sesame; $HOME"


class Sender:
    """GnuPG with a home of its own, and the keys "locked" and "bare"."""

    def __init__(self, home):
        self.home = home
        (home / "gpg-agent.conf").write_text("s2k-count 65536\ndisable-scdaemon\n")
        for name, passphrase in ("locked", PASSPHRASE), ("bare", ""):
            self.gpg("--passphrase", passphrase, "--quick-generate-key", name, "future-default", "default", "never")
            self.key(name).write_bytes(self.gpg("--passphrase", passphrase, "--armor", "--export-secret-keys", name))

    def key(self, name):
        return self.home / f"{name}.asc"

    def gpg(self, *args, data=b""):
        command = ["gpg", "--homedir", self.home, "--batch", "--disable-dirmngr", "--pinentry-mode=loopback", *args]
        return subprocess.run(command, input=data, capture_output=True, check=True).stdout

    def encrypt(self, name, *args, data=CSV):
        return self.gpg("--encrypt", "--recipient", name, *args, data=data)


@pytest.fixture
def short_folder():
    """One with room in its path for an agent's sockets."""
    with tempfile.TemporaryDirectory() as folder:
        yield Path(folder)


@pytest.fixture(scope="module")
def sender():
    home = Path(tempfile.mkdtemp())
    try:
        yield Sender(home)
    finally:
        subprocess.run(["gpgconf", "--homedir", home, "--kill", "gpg-agent"], check=True)
        shutil.rmtree(home, ignore_errors=True)


def test_messages_in_every_usual_form(workspace, sender):
    locked = {"pgp_key": str(sender.key("locked")), "pgp_passphrase": PASSPHRASE}
    assert read(workspace, "a.csv.gz.pgp", sender.encrypt("locked", data=gzip.compress(CSV)), **locked).rows == ROWS
    assert read(workspace, "a.csv.asc", sender.encrypt("locked", "--armor"), **locked).rows == ROWS
    assert read(workspace, "a.csv", sender.encrypt("locked", "--sign", "--local-user", "bare"), **locked).rows == ROWS
    assert read(workspace, "a.gpg", sender.encrypt("bare"), pgp_key=str(sender.key("bare"))).rows == ROWS
    symmetric = sender.gpg("--symmetric", "--passphrase", PASSPHRASE, data=CSV)
    assert read(workspace, "a.dat", symmetric, pgp_passphrase=PASSPHRASE).rows == ROWS
    assert refusal(workspace, "a.dat", symmetric, pgp_passphrase="guess")["code"] == "pgp.bad_passphrase"


def test_the_wrong_key_or_passphrase_is_named(workspace, sender):
    message = sender.encrypt("locked")
    public = workspace.put("public.asc", sender.gpg("--armor", "--export", "locked"))
    for settings, code in [
        ({}, "pgp.no_key"),
        ({"pgp_key": str(sender.key("bare"))}, "pgp.wrong_key"),
        ({"pgp_key": str(public)}, "pgp.bad_key"),
        ({"pgp_key": str(sender.key("locked"))}, "pgp.bad_passphrase"),
        ({"pgp_key": str(sender.key("locked")), "pgp_passphrase": "hunter2"}, "pgp.bad_passphrase"),
    ]:
        error = refusal(workspace, "a.csv.pgp", message, **settings)
        assert error["code"] == code
        assert "hunter2" not in str(error)


def test_an_altered_or_unprotected_message_lands_nothing(workspace, sender):
    message = sender.encrypt("bare", "--compress-algo", "none", data=CSV + b"3,north\n" * 100)
    altered = message[:-60] + bytes([message[-60] ^ 1]) + message[-59:]
    unprotected = sender.encrypt("bare", "--rfc2440", "--cipher-algo", "AES")
    unencrypted = sender.gpg("--store", data=CSV)
    for content in altered, message[:-10], unprotected, unencrypted, message + unencrypted, CSV:
        error = refusal(workspace, "a.csv.pgp", content, pgp_key=str(sender.key("bare")), max_bad_rows=1000)
        assert error["code"] in ("pgp.damaged", "pgp.unprotected")


def processes_that_mention(folder):
    def mentions(path):
        try:
            return bytes(folder) in path.read_bytes()
        except OSError:
            return False

    return [path for path in Path("/proc").glob("[0-9]*/cmdline") if mentions(path)]


@pytest.mark.parametrize("killed", [False, True])
def test_no_keyring_or_agent_is_left(workspace, sender, short_folder, killed):
    workspace.env["TMPDIR"] = str(short_folder)
    message = sender.encrypt("bare")
    for number in range(40):
        workspace.put(f"in/{number}.csv.pgp", message)
    with workspace.start("convert", "in", "out/a.csv", settings={"read.pgp_key": str(sender.key("bare"))}) as process:
        while not list(short_folder.glob("*/private-keys-v1.d/*")):
            assert process.poll() is None, process.communicate()
            time.sleep(0.002)
        if killed:
            process.kill()
        process.communicate()
    deadline = time.monotonic() + 60
    while left := processes_that_mention(short_folder) + list(short_folder.iterdir()):
        assert time.monotonic() < deadline, left
        time.sleep(0.05)
    assert not (workspace.home / ".gnupg").exists()
