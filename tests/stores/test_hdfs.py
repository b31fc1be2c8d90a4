"""WebHDFS and HttpFS on a real cluster. Fronts stand before it only for faults."""

import json
import subprocess
from dataclasses import replace

import pytest

from tests.servers.front import Reply
from tests.servers.process import free_port
from tests.support.conformance import check_conformance
from tests.support.sites import NO_WAIT, failure, landed, noise, site_on
from tests.support.workspace import read_tree

pytestmark = pytest.mark.extended

FILES = {f"{name}.csv": name.encode() * 1000 for name in "abcdefg"}
# Hadoop takes most of a minute to write so many, and the ring of stores has it do so once more.
FEWER = {"GTEST_FILTER": "-*OverAThousand*"}


@pytest.fixture(scope="module")
def folder(hdfs):
    """Holds FILES."""
    path = hdfs.new_folder()
    hdfs.client.upload(path, FILES)
    return path


@pytest.fixture
def fronts(workspace, hdfs, start_front):
    """Before the active NameNode and the DataNode."""
    namenode, datanode = start_front(hdfs.namenode_ports[0]), start_front(hdfs.datanode_port)
    detour = {f"127.0.0.1:{hdfs.datanode_port}": f"127.0.0.1:{datanode.port}"}
    workspace.connection("store", hdfs.settings | {"url": namenode.endpoint, "datanodes": detour})
    return namenode, datanode


def exception(status, name, message=""):
    return Reply(status, json.dumps({"RemoteException": {"exception": name, "message": message}}).encode())


def test_conformance(tmp_path, hdfs):
    check_conformance(tmp_path, hdfs.settings, hdfs.new_folder())


def test_conformance_through_httpfs(tmp_path, hdfs):
    check_conformance(tmp_path, hdfs.httpfs_settings, hdfs.new_folder(), env=FEWER)


def test_httpfs_loses_no_name_after_one_with_a_space(workspace, hdfs):
    site = site_on(workspace, hdfs, **hdfs.httpfs_settings)
    files = {f"{space}{name}.csv": b"" for space in ("", " ") for name in "abcdefg"}
    site.upload("in", files)
    assert landed(workspace, site / "in") == files


def test_urls(workspace, hdfs, folder):
    assert landed(workspace, f"webhdfs://feeds@localhost:{hdfs.namenode_ports[0]}{folder}", "plain") == FILES
    assert failure(workspace, "copy", f"hdfs://lake{folder}", "out", status=2)["code"] == "store.no_connection"
    workspace.connection("cluster", hdfs.settings | {"nameservice": "lake"})
    for index, host in enumerate(["lake", "localhost:8020", ""]):
        assert landed(workspace, f"hdfs://{host}{folder}", f"out{index}") == FILES
    assert failure(workspace, "copy", f"hdfs://other{folder}", "out", status=2)["code"] == "store.no_connection"


def test_a_failover_loads_nothing_twice(workspace, hdfs, folder):
    workspace.connection("store", hdfs.settings)
    assert landed(workspace, f"store:{folder}") == FILES
    hdfs.make_active(1)
    try:
        assert workspace.json("copy", f"store:{folder}", "out", settings=NO_WAIT)["files"]["unchanged"] == len(FILES)
        urls = hdfs.settings["url"]
        workspace.connection("store", hdfs.settings | {"url": [f"http://127.0.0.1:{free_port()}", *urls]})
        assert landed(workspace, f"store:{folder}", "past-a-dead-one") == FILES
        workspace.connection("store", hdfs.settings | {"url": urls[0]})
        assert failure(workspace, "copy", f"store:{folder}", "out")["code"] == "hdfs.standby"
    finally:
        hdfs.make_active(0)


def test_a_user_without_rights_is_told_so(workspace, hdfs):
    site = site_on(workspace, hdfs, user="stranger")
    workspace.put("in/a.csv", "a\n")
    assert failure(workspace, "copy", "in", site / "up")["code"] == "store.denied"


def test_a_name_that_hdfs_forbids(workspace, hdfs):
    site = site_on(workspace, hdfs)
    workspace.put("in/12:30.csv", "a\n")
    assert "colon" in failure(workspace, "copy", "in", site / "up", status=None)["remedy"]


def test_an_unreachable_datanode_is_left_out_and_named(workspace, hdfs, folder, start_front):
    namenode = start_front(hdfs.namenode_ports[0])
    detour = {"127.0.0.1": f"127.0.0.1:{free_port()}"}
    workspace.connection("store", hdfs.settings | {"url": namenode.endpoint, "datanodes": detour})
    assert "datanodes" in failure(workspace, "copy", f"store:{folder}/a.csv", "out", status=None)["remedy"]
    assert namenode.requests[-1].query["excludedatanodes"] == "127.0.0.1"


def test_a_server_without_paged_listings(workspace, folder, fronts):
    old = exception(400, "IllegalArgumentException", 'Invalid value for webhdfs parameter "op"')
    fronts[0].rule = lambda request: old if request.query["op"] == "LISTSTATUS_BATCH" else None
    assert landed(workspace, f"store:{folder}") == FILES


def test_a_bad_listing_is_an_error(workspace, folder, fronts):
    namenode = fronts[0]

    def cut(request):
        reply = namenode.forward(request)
        return replace(reply, body=reply.body[:-20]) if "startAfter" in request.query else reply

    def repeat(request):
        return namenode.forward(replace(request, target=request.target.replace("startAfter", "other")))

    def escape(request):
        reply = namenode.forward(request)
        return replace(reply, body=reply.body.replace(b'"a.csv"', b'"../x"'))

    for namenode.rule, code in ((cut, "store.bad_answer"), (repeat, "store.bad_answer"), (escape, "store.unsafe_name")):
        assert failure(workspace, "copy", f"store:{folder}", "out")["code"] == code
        assert read_tree(workspace / "out") == {}


def test_passing_faults_are_retried(workspace, folder, fronts):
    namenode, datanode = fronts
    faults = [exception(403, "RetriableException")]
    namenode.rule = lambda request: faults.pop() if faults else None
    # A DataNode that fails just closes the connection, which looks like the end of the file.
    cuts = [500]
    datanode.rule = lambda request: Reply(body=b"c" * cuts.pop()) if request.path.endswith("c.csv") and cuts else None
    assert landed(workspace, f"store:{folder}") == FILES
    assert not faults and not cuts


def test_a_file_that_is_still_open_is_not_taken(workspace, folder, fronts):
    def stale_length(request):
        reply = fronts[0].forward(request)
        return replace(reply, body=reply.body.replace(b'"length":1000', b'"length":600'))

    fronts[0].rule = stale_length
    assert workspace.json("copy", f"store:{folder}", "out", settings=NO_WAIT, status=None)["files"]["loaded"] == 0
    assert read_tree(workspace / "out") == {}


def test_an_upload_that_ends_short_is_not_published(workspace, hdfs, fronts):
    def shorten(request):
        headers = request.headers | {"content-length": "1"}
        return fronts[1].forward(replace(request, body=request.body[:1], headers=headers))

    fronts[1].rule = shorten
    workspace.put("in/a.csv", "a whole file\n")
    path = hdfs.new_folder()
    assert "length" in failure(workspace, "copy", "in", f"store:{path}", status=None)["cause"]
    assert "a.csv" not in hdfs.client.download(path)


class TestKerberos:
    @pytest.fixture
    def env(self, kerberos_hdfs):
        return kerberos_hdfs.realm.env | {"KRB5_CLIENT_KTNAME": kerberos_hdfs.realm.keytab("feeds")}

    def round_trip(self, workspace, settings, env):
        files = {"a b.csv": b"a\n", "large.bin": noise(6_000_000)}
        for name, content in files.items():
            workspace.put(f"in/{name}", content)
        workspace.connection("store", settings)
        place = f"store:/{workspace.folder.parent.name}"
        workspace.call("copy", "in", place, env=env)
        assert landed(workspace, place, env=env) == files

    @pytest.mark.parametrize("gateway", ["settings", "httpfs_settings"])
    def test_a_keytab(self, workspace, kerberos_hdfs, env, gateway):
        self.round_trip(workspace, getattr(kerberos_hdfs, gateway), env)

    def test_acting_for_another_user(self, workspace, kerberos_hdfs, env, start_front):
        front = start_front(kerberos_hdfs.namenode_ports[0])
        settings = kerberos_hdfs.settings | {"url": f"http://localhost:{front.port}"}
        self.round_trip(workspace, settings | {"doas": "partner"}, env)
        assert b'"owner":"partner"' in front.forward(front.requests[-1]).body
        workspace.connection("store", settings | {"doas": "stranger"})
        assert failure(workspace, "copy", "store:/in", "out", env=env)["code"] == "store.login"

    def test_a_ticket_and_a_token(self, workspace, kerberos_hdfs, start_front):
        realm = kerberos_hdfs.realm
        env = realm.env | {"KRB5CCNAME": f"FILE:{workspace.home}/tickets"}
        subprocess.run([realm.kinit, "-k", "-t", realm.keytab("feeds"), "feeds"], env=env, check=True)
        front = start_front(kerberos_hdfs.namenode_ports[0])
        address = {"type": "hdfs", "url": f"http://localhost:{front.port}"}
        workspace.connection("store", address | {"kerberos": True})
        workspace.call("ls", "store:/", env=env)
        token = front.requests[-1].query["delegation"]

        self.round_trip(workspace, address | {"token": token}, {})
        wrong = token[:-60] + token[-60:-50].swapcase() + token[-50:]
        workspace.connection("store", address | {"token": wrong})
        front.requests.clear()
        outcome = workspace.call("ls", "store:/", status=1)
        assert "store.login" in outcome.text
        assert wrong[:30] not in outcome.text
        assert len(front.requests) == 1

    def test_a_lapsed_token_is_replaced(self, workspace, kerberos_hdfs, env, start_front):
        lapses = [exception(403, "InvalidToken", "token is expired")]
        front = start_front(
            kerberos_hdfs.namenode_ports[0],
            lambda request: lapses.pop() if "delegation" in request.query and lapses else None,
        )
        workspace.connection("store", kerberos_hdfs.settings | {"url": f"http://localhost:{front.port}"})
        workspace.call("ls", "store:/", env=env)
        assert len({request.query.get("delegation") for request in front.requests} - {None}) == 2

    @pytest.mark.parametrize(
        ("login", "remedy"), [({}, "kinit"), ({"kerberos": False, "user": "feeds"}, "kerberos: true")]
    )
    def test_without_a_ticket(self, workspace, kerberos_hdfs, login, remedy):
        workspace.connection("store", kerberos_hdfs.settings | login)
        error = failure(workspace, "copy", "store:/in", "out", env=kerberos_hdfs.realm.env)
        assert error["code"] == "store.login"
        assert remedy in error["remedy"]
