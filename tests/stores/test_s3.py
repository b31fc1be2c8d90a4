"""S3's logins, URLs and addressing. Logins that a cloud provides are tried against stand-ins on loopback."""

import json
import urllib.parse

import pytest

from tests.servers.front import Reply, self_signed, xml_error
from tests.support.conformance import check_conformance
from tests.support.sites import failure, landed, site_on
from tests.support.workspace import put_file

FILES = {"a.csv": b"a\n"}
ROLE = "arn:aws:iam::123456789012:role/feeds"
NO_KEYS = {"access_key": None, "secret_key": None}


@pytest.fixture
def front(minio, start_front):
    return start_front(minio.port)


@pytest.fixture
def source(workspace, minio, front):
    """Gives a place that holds FILES, by a connection with these settings."""

    def place(**settings):
        site = site_on(workspace, minio, **{"endpoint": front.endpoint} | settings)
        site.upload("in", FILES)
        return site / "in"

    return place


def temporary_keys(minio):
    return {"AccessKeyId": minio.access_key, "SecretAccessKey": minio.secret_key, "Expiration": "2100-01-01T00:00:00Z"}


def test_conformance(tmp_path, minio):
    check_conformance(tmp_path, minio.settings, minio.new_folder())


@pytest.mark.parametrize("scheme", ["s3", "s3a"])
def test_a_url_takes_the_environments_settings(workspace, minio, scheme):
    bucket = minio.new_folder()
    minio.client.upload(f"{bucket}/in", FILES)
    keys = {"AWS_ACCESS_KEY_ID": minio.access_key, "AWS_SECRET_ACCESS_KEY": minio.secret_key}
    assert landed(workspace, f"{scheme}:/{bucket}/in", env=keys | {"AWS_ENDPOINT_URL": minio.endpoint}) == FILES


def test_a_url_takes_the_connection_for_its_bucket(workspace, minio, source):
    url = source().replace("store:", "s3:/")
    assert landed(workspace, url) == FILES
    workspace.connection("other", minio.settings | {"secret_key": "wrong"})
    assert failure(workspace, "copy", url, "out", status=2)["code"] == "store.several_connections"
    workspace.connection("store", minio.settings | {"buckets": [url.split("/")[2]]})
    assert landed(workspace, url, "again") == FILES


def test_the_bucket_can_go_in_the_host_name(workspace, source, front):
    place = source(endpoint=f"http://s3.localhost:{front.port}", addressing="virtual")
    assert landed(workspace, place) == FILES
    assert {request.headers["host"] for request in front.requests} == {
        f"{place.split('/')[1]}.s3.localhost:{front.port}"
    }


def test_a_buckets_region_is_learnt_once(workspace, source, front):
    def is_lost(request):
        return "/eu-north-1/" not in request.headers["authorization"]

    moved = xml_error(301, "PermanentRedirect", **{"x-amz-bucket-region": "eu-north-1"})
    front.rule = lambda request: moved if is_lost(request) else None
    assert landed(workspace, source()) == FILES
    assert sum(map(is_lost, front.requests)) == 1


def test_rights_that_start_below_a_folder_are_enough(workspace, source, front):
    front.rule = lambda request: Reply(403) if request.path.endswith("/in") else None
    assert landed(workspace, source()) == FILES


def test_without_keys_it_is_anonymous_and_asks_no_metadata_service(workspace, source, front, start_front):
    metadata = start_front(rule=lambda _: Reply(404))
    env = {"AWS_CONTAINER_CREDENTIALS_FULL_URI": metadata.endpoint}
    error = failure(workspace, "copy", source(**NO_KEYS, metadata_endpoint=metadata.endpoint), "out", env=env)
    assert error["code"] == "store.denied"
    assert "anonymous" in error["remedy"]
    assert not metadata.requests
    assert not any("authorization" in request.headers for request in front.requests)


def test_a_role_is_assumed_once(workspace, source, front):
    assert landed(workspace, source(role_arn=ROLE)) == FILES
    login, *others = front.requests
    assert b"Action=AssumeRole&" in login.body
    assert all("x-amz-security-token" in request.headers for request in others)


def test_a_refused_role_is_tried_once(workspace, source, front):
    error = failure(workspace, "copy", source(role_arn=ROLE, secret_key="wrong"), "out", retries=3)
    assert (error["code"], len(front.requests)) == ("store.login", 1)


def test_profiles(workspace, minio, source, front):
    keys = f"aws_access_key_id = {minio.access_key}\naws_secret_access_key = {minio.secret_key}\n"
    put_file(workspace.home / ".aws/credentials", f"[default]\n{keys}[base]\n{keys}")
    given = put_file(workspace.home / "keys.json", json.dumps(temporary_keys(minio) | {"Version": 1}))
    put_file(
        workspace.home / ".aws/config",
        f"[profile role]\nrole_arn = {ROLE}\nsource_profile = base\nregion = eu-west-3\n"
        f"[profile process]\ncredential_process = cat {given}\n",
    )
    for profile in (None, "base", "process", "role"):
        assert landed(workspace, source(**NO_KEYS, profile=profile), f"by-{profile}") == FILES
    assert "x-amz-security-token" in front.requests[-1].headers
    assert "/eu-west-3/" in front.requests[-1].headers["authorization"]
    assert '"absent"' in failure(workspace, "copy", source(**NO_KEYS, profile="absent"), "out")["cause"]


def test_a_web_identity_is_renewed_when_it_expires(workspace, minio, source, start_front):
    def answer(_):
        keys = temporary_keys(minio) | ({} if len(sts.requests) > 1 else {"Expiration": "2020-01-01T00:00:00Z"})
        body = "".join(f"<{name}>{value}</{name}>" for name, value in keys.items())
        for tag in ("Credentials", "AssumeRoleWithWebIdentityResult", "AssumeRoleWithWebIdentityResponse"):
            body = f"<{tag}>{body}</{tag}>"
        return Reply(body=body.encode())

    sts = start_front(rule=answer)
    env = {"AWS_ROLE_ARN": ROLE, "AWS_WEB_IDENTITY_TOKEN_FILE": str(workspace.put("token", "a.b+c\n"))}
    assert landed(workspace, source(**NO_KEYS, login="web_identity", sts_endpoint=sts.endpoint), env=env) == FILES
    asked = [urllib.parse.parse_qs(request.body.decode()) for request in sts.requests]
    assert [(form["WebIdentityToken"], form["RoleArn"]) for form in asked] == [(["a.b+c"], [ROLE])] * 2


def test_a_containers_role(workspace, minio, source, start_front):
    agent = start_front(rule=lambda _: Reply(body=json.dumps(temporary_keys(minio)).encode()))
    env = {"AWS_CONTAINER_CREDENTIALS_FULL_URI": f"{agent.endpoint}/keys", "AWS_CONTAINER_AUTHORIZATION_TOKEN": "pass"}
    assert landed(workspace, source(**NO_KEYS, login="container"), env=env) == FILES
    assert [request.headers["authorization"] for request in agent.requests] == ["pass"]


def test_an_instances_role(workspace, minio, source, start_front):
    answers = {
        "/latest/api/token": "session",
        "/latest/meta-data/iam/security-credentials": "feeds",
        "/latest/meta-data/iam/security-credentials/feeds": json.dumps(temporary_keys(minio) | {"Code": "Success"}),
        "/latest/meta-data/placement/availability-zone": "eu-west-1a",
    }
    metadata = start_front(rule=lambda request: Reply(body=answers[request.path.rstrip("/")].encode()))
    assert landed(workspace, source(**NO_KEYS, login="instance", metadata_endpoint=metadata.endpoint)) == FILES


def test_a_token_that_the_server_repeats_is_hidden(workspace, source, front):
    front.rule = lambda _: xml_error(400, "InvalidToken", "Token secret/7f3a is not valid")
    outcome = workspace.call("copy", source(session_token="secret/7f3a"), "out", status=1)
    assert "InvalidToken" in outcome.text
    assert "7f3a" not in outcome.text


@pytest.mark.parametrize(
    "settings",
    [
        {"secret_key": None},
        {"profile": "other"},
        {"part_size": "1MB"},
        {"endpoint": "http://user:hunter2@127.0.0.1:1"},
        {"endpoint": "ftp://127.0.0.1:1"},
    ],
)
def test_wrong_settings_are_refused_before_any_request(workspace, source, front, settings):
    outcome = workspace.call("copy", source(**settings), "out", status=2)
    assert "connections/store.yml" in outcome.text
    assert "hunter2" not in outcome.text
    assert not front.requests


def test_a_line_break_cannot_add_a_header(workspace, source, front):
    assert failure(workspace, "copy", source(session_token="a\r\nx-extra: 1"), "out")["code"] == "store.bad_header"
    assert not front.requests


def test_certificates_are_verified(workspace, minio, source, start_front):
    certificate = workspace / "ca.pem"
    port = start_front(minio.port, tls=self_signed(certificate)).port

    named = f"https://127.0.0.1:{port}"
    assert failure(workspace, "copy", source(endpoint=named), "out")["code"] == "tls.untrusted"
    other_name = source(endpoint=f"https://localhost:{port}", ca_file="ca.pem")
    assert failure(workspace, "copy", other_name, "out")["code"] == "tls.untrusted"
    assert landed(workspace, source(endpoint=named, ca_file="ca.pem")) == FILES
    assert landed(workspace, source(endpoint=named), "system", env={"SSL_CERT_FILE": str(certificate)}) == FILES
