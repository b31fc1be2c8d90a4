import pytest

from tests.support.conformance import check_conformance

pytestmark = pytest.mark.extended


def test_conformance(tmp_path, hdfs):
    check_conformance(tmp_path, hdfs.settings, hdfs.new_folder())


def test_conformance_through_httpfs(tmp_path, hdfs):
    check_conformance(tmp_path, hdfs.httpfs_settings, hdfs.new_folder())


@pytest.mark.parametrize("g", ["settings", "httpfs_settings"])
def test_k(tmp_path, kerberos_hdfs, g):
    r = kerberos_hdfs.realm
    check_conformance(tmp_path, getattr(kerberos_hdfs, g), "/k"+g, env=r.env | {"KRB5_CLIENT_KTNAME": r.keytab("feeds"), "GTEST_FILTER": "*Rename*:*Large*:*Replaces*"})
