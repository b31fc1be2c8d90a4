import pytest

from tests.servers.openssh import openssh_server, password_sftp_server
from tests.support.conformance import check_conformance


@pytest.mark.parametrize("more", [{}, {"sequential": True}], ids=["pipelined", "sequential"])
def test_openssh(tmp_path, openssh, more):
    check_conformance(tmp_path, openssh.settings | more, openssh.new_folder())


def test_openssh_at_a_distance(tmp_path, openssh, proxy):
    distant = proxy(openssh.port, round_trip_ms=5)
    check_conformance(tmp_path, openssh.settings | {"port": distant.port}, openssh.new_folder())


def test_openssh_with_one_channel_and_frequent_key_changes(tmp_path):
    with openssh_server(tmp_path / "server", config=["MaxSessions 1", "RekeyLimit 3M"]) as server:
        check_conformance(tmp_path, server.settings, server.new_folder())


def test_rclone(tmp_path):
    with password_sftp_server(tmp_path / "server", remembers="5m") as server:
        check_conformance(tmp_path, server.settings, server.path(server.new_folder()))
