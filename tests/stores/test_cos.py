import re
from dataclasses import replace

import pytest

from tests.support.conformance import check_conformance
from tests.support.sites import failure, landed, site_on

FILES = {"a.csv": b"a\n"}


@pytest.fixture
def site(workspace, cos):
    site = site_on(workspace, cos)
    site.upload("in", FILES)
    return site


def test_conformance(tmp_path, cos):
    check_conformance(tmp_path, cos.settings, cos.new_folder())


def test_the_stand_in_refuses_a_plain_s3_client(workspace, cos):
    plain = site_on(workspace, cos, type="s3")
    assert "PathStyleDomainForbidden" in failure(workspace, "copy", plain / "in", "out")["cause"]


@pytest.mark.parametrize("suffix", ["", ".cos.ap-test.localhost"])
def test_a_url_takes_the_connection(workspace, site, suffix):
    assert landed(workspace, f"cosn:/{site.path}{suffix}/in") == FILES


def test_a_url_needs_a_region(workspace):
    assert "region" in failure(workspace, "copy", "cosn://orders-125/in", "out", status=2)["cause"]


def test_a_bucket_needs_its_appid(workspace, site):
    assert "APPID" in failure(workspace, "copy", "store:orders/in", "out", status=2)["remedy"]


def test_a_listing_without_next_marker_goes_on_from_its_last_key(workspace, cos, site):
    files = {f"{number:04}.csv": b"" for number in range(5)}
    site.upload("many", files)

    def two_at_a_time(request):
        reply = cos.answer(request)
        entries = re.findall(rb"<Contents>.*?</Contents>", reply.body)
        for entry in entries[2:]:
            reply.body = reply.body.replace(entry, b"").replace(b"<IsTruncated>false", b"<IsTruncated>true")
        return reply

    cos.front.rule = two_at_a_time
    assert landed(workspace, site / "many") == files
    assert sum("marker" in request.query for request in cos.front.requests) == 2


def test_bytes_that_fail_the_checksum_do_not_land(workspace, cos, site):
    cos.front.rule = lambda request: (
        replace(cos.answer(request), body=b"b\n") if request.path.endswith("a.csv") else cos.answer(request)
    )
    assert "checksum" in failure(workspace, "copy", site / "in", "out", status=None)["cause"]
    assert not (workspace / "out/a.csv").exists()


def test_a_key_over_850_bytes_is_refused(workspace, site):
    workspace.put("in/" + "/".join(["x" * 200] * 5), "a\n")
    assert "850" in failure(workspace, "copy", "in", site / "up", status=None)["cause"]
