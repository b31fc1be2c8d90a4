"""Azure's logins and URLs. Entra ID is a stand-in on loopback."""

import json
import urllib.parse
from dataclasses import replace

import pytest

from tests.servers.front import Reply, Request, self_signed
from tests.support.conformance import check_conformance
from tests.support.sites import failure, landed, noise, site_on

FILES = {"a.csv": b"a\n"}


@pytest.fixture
def site(workspace, azurite):
    site = site_on(workspace, azurite)
    site.upload("in", FILES)
    return site


def test_conformance(tmp_path, azurite):
    check_conformance(tmp_path, azurite.settings, azurite.new_folder())


def test_a_connection_string(workspace, azurite, site):
    workspace.connection("store", {"type": "azure", "connection_string": azurite.connection_string})
    assert landed(workspace, site / "in") == FILES


@pytest.mark.parametrize(
    "url",
    [
        "az://{}/in",
        "az://landfall.blob.localhost/{}/in",
        "abfss://{}@landfall.dfs.localhost/in",
        "wasbs://{}@landfall.blob.localhost/in",
    ],
)
def test_a_url_takes_the_connection_or_the_environment(workspace, azurite, site, url):
    url = url.format(site.path[1:])
    assert landed(workspace, url) == FILES
    (workspace / "connections/store.yml").unlink()
    env = {"AZURE_STORAGE_CONNECTION_STRING": azurite.connection_string}
    assert landed(workspace, url, "again", env=env) == FILES


def test_a_container_alone_names_no_account(workspace):
    assert failure(workspace, "copy", "az://orders/in", "out", status=2)["code"] == "store.no_connection"


def test_a_sas_reads_and_writes_as_far_as_it_may(workspace, azurite, site):
    def use(sas):
        workspace.connection("store", {"type": "azure", "endpoint": azurite.endpoint, "sas": sas})

    large = {"x.bin": noise(9_000_000)}
    workspace.put("up/x.bin", large["x.bin"])
    use(sas := azurite.sas(site.path, "rl"))
    assert landed(workspace, site / "in") == FILES
    refused = workspace.call("copy", "up", site / "up", status=1).text
    assert "store.denied" in refused
    assert sas.rpartition("=")[2][:10] not in refused
    use("?" + azurite.sas(site.path, "rcwdl"))
    workspace.call("copy", "up", site / "up")
    assert site.download("up") == large


def test_folder_markers_are_not_files(workspace, azurite, site, start_front):
    sas = azurite.sas(site.path, "cw")
    for name, metadata in {"sub": {"x-ms-meta-hdi_isfolder": "true"}, "empty/": {}}.items():
        headers = {"x-ms-blob-type": "BlockBlob"} | metadata
        marker = Request("PUT", f"/{azurite.account}{site.path}/in/{name}?{sas}", headers, b"")
        assert start_front(azurite.port).forward(marker).status == 201
    site.upload("in", {"sub/b.csv": b"b\n"})
    assert landed(workspace, site / "in") == FILES | {"sub/b.csv": b"b\n"}
    assert landed(workspace, site / "in/sub", "below") == {"b.csv": b"b\n"}


@pytest.fixture
def entra(workspace, azurite, site, start_front):
    """Logs the connection in by an identity, at a storage front that takes only the stand-in's token."""
    token = {"access_token": "bearer-91c4", "expires_in": 3600, "token_type": "Bearer"}
    authority = start_front(
        rule=lambda _: Reply(body=json.dumps(token).encode()), tls=self_signed(workspace / "ca.pem")
    )

    def check_token(request):
        if request.headers.pop("authorization", "") != "Bearer bearer-91c4":
            return Reply(401)
        joint = "&" if "?" in request.target else "?"
        return storage.forward(replace(request, target=request.target + joint + azurite.sas(site.path, "rl")))

    storage = start_front(azurite.port, check_token)

    def log_in(**settings):
        address = {"type": "azure", "endpoint": f"{storage.endpoint}/{azurite.account}"}
        workspace.connection(
            "store", address | {"authority": f"https://127.0.0.1:{authority.port}", "ca_file": "ca.pem"} | settings
        )
        return authority

    return log_in


APPLICATION = {"tenant_id": "tenant", "client_id": "client"}


def test_a_service_principal(workspace, site, entra):
    authority = entra(identity="service_principal", **APPLICATION, client_secret="secret 3e&1")
    assert landed(workspace, site / "in") == FILES
    (request,) = authority.requests
    assert request.path == "/tenant/oauth2/v2.0/token"
    assert urllib.parse.parse_qs(request.body.decode())["client_secret"] == ["secret 3e&1"]


def test_a_rejected_service_principal_is_tried_once_and_not_shown(workspace, site, entra):
    authority = entra(identity="service_principal", **APPLICATION, client_secret="secret-3e71")
    authority.rule = lambda _: Reply(401, b'{"error": "invalid_client", "error_description": "Not secret-3e71"}')
    outcome = workspace.call("copy", site / "in", "out", status=1)
    assert "store.login" in outcome.text
    assert "3e71" not in outcome.text
    assert len(authority.requests) == 1


def test_a_workload_identity(workspace, site, entra):
    workspace.put("token", "federated")
    authority = entra(identity="workload", **APPLICATION, token_file="token")
    assert landed(workspace, site / "in") == FILES
    assert b"client_assertion=federated" in authority.requests[0].body


def test_a_managed_identity_is_used_only_when_named(workspace, site, entra, start_front):
    service = start_front(rule=entra().rule)
    env = {"IDENTITY_ENDPOINT": service.endpoint, "IDENTITY_HEADER": "pass"}
    env["AZURE_POD_IDENTITY_AUTHORITY_HOST"] = service.endpoint  # Moves the fallback to loopback too.
    assert "anonymous" in failure(workspace, "copy", site / "in", "out", env=env)["remedy"]
    assert not service.requests
    entra(identity="managed")
    assert landed(workspace, site / "in", env=env) == FILES
    assert [request.headers["x-identity-header"] for request in service.requests] == ["pass"]


@pytest.mark.parametrize(
    "settings",
    [{"key": "not base64: hunter2"}, {"sas": "sig=hunter2"}, {"account": None}, {"client_secret": "hunter2"}],
)
def test_wrong_settings_are_refused(workspace, azurite, settings):
    outcome = workspace.call("copy", site_on(workspace, azurite, **settings) / "in", "out", status=2)
    assert "connections/store.yml" in outcome.text
    assert "hunter2" not in outcome.text
