"""Copying files from a server to a local folder."""

import hashlib
import shutil
import subprocess
from collections.abc import Callable
from functools import partial
from pathlib import Path

from bench.race import Contender, Race, landfall
from bench.setting import Setting
from tests.servers.ftp import vsftpd_server
from tests.servers.proxy import proxy_to
from tests.support.workspace import PROGRAM


def tree_checksum(folder: Path) -> str:
    whole = hashlib.sha256()
    for path in sorted(path for path in folder.rglob("*") if path.is_file()):
        with open(path, "rb") as file:
            whole.update(bytes(path.relative_to(folder)) + hashlib.file_digest(file, "sha256").digest())
    return whole.hexdigest()


def copy_race(source: Path, place: str, connection: object, peers: list[Contender]) -> Race:
    ours = landfall("copy", f"server:{place}", "out", connections={"server": connection})
    return Race([ours, *peers], lambda folder: tree_checksum(folder / "out"), tree_checksum(source))


def rclone(place: str, remote: dict[str, object], *flags: str) -> Contender:
    env = {f"RCLONE_CONFIG_SERVER_{key.upper()}": str(value) for key, value in remote.items()}
    command = ["rclone", "copy", f"server:{place}", "out", "--no-check-dest", "--ignore-checksum", "--inplace", *flags]
    return Contender(f"rclone {' '.join(flags)}", command, env)


def source_of(setting: Setting, large: bool) -> Path:
    return setting.large_file() if large else setting.small_files()


def rclone_settings(large: bool, counts: list[int]) -> list[list[str]]:
    if large:
        return [[f"--multi-thread-streams={count}"] for count in counts]
    return [[f"--transfers={count}", f"--checkers={count}"] for count in counts]


def from_sftp(setting: Setting, large: bool, round_trip_ms: int) -> Race:
    source, server = source_of(setting, large), setting.sftp
    port = setting.servers.enter_context(proxy_to(server.port, round_trip_ms)).port if round_trip_ms else server.port
    remote = {"type": "sftp", "host": "127.0.0.1", "port": port, "user": server.user, "key_file": server.key_file}
    remote |= {"shell_type": "none", "disable_hashcheck": "true", "ciphers": "aes128-gcm@openssh.com"}
    if large:
        remote["chunk_size"] = "255k"
    counts = ([8, 16] if large else [64, 128]) if round_trip_ms else [2, 8]
    peers = [rclone(str(source), remote, *flags) for flags in rclone_settings(large, counts)]
    if not round_trip_ms:
        known = setting.scratch / "known_hosts"
        known.write_text(f"[127.0.0.1]:{port} {Path(f'{server.host_key}.pub').read_text()}")
        login = ["-F", "none", "-i", server.key_file, "-P", port, "-o", f"UserKnownHostsFile={known}"]
        tuning = ["-c", "aes128-gcm@openssh.com", "-qr", f"{server.user}@127.0.0.1:{source}", "out"]
        peers.append(Contender("OpenSSH sftp", ["sftp", *login, *tuning]))
    return copy_race(source, str(source), server.settings | {"port": port}, peers)


def from_s3(setting: Setting, large: bool) -> Race:
    source, server = source_of(setting, large), setting.minio
    bucket = server.new_folder()
    server.client.run("copy", source, server.client.place(bucket))
    env = {"AWS_ACCESS_KEY_ID": server.access_key, "AWS_SECRET_ACCESS_KEY": server.secret_key}
    env |= {"AWS_REGION": "us-east-1", "S3_ENDPOINT_URL": server.endpoint}
    peers = [
        Contender(
            f"s5cmd --numworkers {n}",
            ["s5cmd", "--log=error", f"--numworkers={n}", "cp", f"s3:/{bucket}/*", "out/"],
            env,
        )
        for n in (16, 256)
    ]
    remote: dict[str, object] = {"type": "s3", "provider": "Minio", "endpoint": server.endpoint, "no_head_object": True}
    remote |= {"access_key_id": server.access_key, "secret_access_key": server.secret_key}
    peers += [rclone(bucket, remote, "--use-server-modtime", *flags) for flags in rclone_settings(large, [4, 16])]
    return copy_race(source, bucket, server.settings, peers)


def from_ftp(setting: Setting, large: bool) -> Race:
    """Both get four connections."""
    source, server = source_of(setting, large), setting.servers.enter_context(vsftpd_server())
    shutil.copytree(source, server.home / "in")
    place = server.path(server.home / "in")
    password = subprocess.check_output(["rclone", "obscure", "guest"], text=True).strip()
    remote = {"type": "ftp", "host": "127.0.0.1", "port": server.port, "user": "anonymous", "pass": password}
    peers = [rclone(place, remote, *flags) for flags in rclone_settings(large, [1, 4] if large else [4])]
    return copy_race(source, place, server.settings | {"max_connections": 4}, peers)


def nothing_new(setting: Setting) -> Race:
    """A run over a million known files, beside listing them."""
    source, workspace = setting.million_files(), setting.scratch / "million"
    workspace.mkdir()
    line = ("-C", str(workspace), "copy", str(source), "out")
    subprocess.run([PROGRAM, *line], check=True, capture_output=True)
    listing = landfall("copy", source, "out", "--regex", "^none$", name="landfall, only listing")
    return Race([landfall(*line), listing], lambda folder: (folder / "out").exists(), False)


RACES: dict[str, Callable[[Setting], Race]] = {
    "sftp-small-40ms": partial(from_sftp, large=False, round_trip_ms=40),
    "sftp-small": partial(from_sftp, large=False, round_trip_ms=0),
    "sftp-large-40ms": partial(from_sftp, large=True, round_trip_ms=40),
    "sftp-large": partial(from_sftp, large=True, round_trip_ms=0),
    "s3-small": partial(from_s3, large=False),
    "s3-large": partial(from_s3, large=True),
    "ftp-small": partial(from_ftp, large=False),
    "ftp-large": partial(from_ftp, large=True),
    "million-known-files": nothing_new,
}
