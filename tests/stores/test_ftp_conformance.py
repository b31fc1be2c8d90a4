import pytest

from tests.servers.ftp import proftpd_server, vsftpd_server
from tests.support.conformance import check_conformance

pytestmark = pytest.mark.extended


@pytest.mark.parametrize("tls", [None, "explicit", "implicit"])
def test_vsftpd(tmp_path, tls):
    with vsftpd_server(tls) as server:
        check_conformance(tmp_path, server.settings, server.new_folder())


@pytest.mark.parametrize("tls", [None, "explicit"])
def test_proftpd(tmp_path, tls):
    deviations = {"NamesWithWildcards": "It makes no folder whose name holds a star."}
    with proftpd_server(tls) as server:
        check_conformance(tmp_path, server.settings, server.new_folder(), deviations)
