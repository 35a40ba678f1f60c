"""Which names and pages a server with no token answers."""

import pytest
from starlette.datastructures import Headers
from starlette.exceptions import HTTPException

from pipeocr.server import Settings
from pipeocr.server.sites import refuse_other_sites
from support.serving import serving


def is_answered(on_loopback=True, **headers):
    settings = Settings(None, "box.example.net", frozenset(["ocr.example.com"]), on_loopback, 1, 1, False)
    try:
        refuse_other_sites(Headers({name.replace("_", "-"): headers[name] for name in headers}), settings)
    except HTTPException:
        return False
    return True


@pytest.mark.parametrize(
    "host",
    [
        *("127.0.0.1:8828", "[::1]:80", "192.0.2.7", "LocalHost.:1", "app.localhost"),
        *("host.docker.internal:8828", "box.example.net:8828", "OCR.example.com"),
    ],
)
def test_its_own_names_are_answered(host):
    assert is_answered(host=host)
    assert is_answered(host=host, origin=f"http://{host}")


@pytest.mark.parametrize("host", ["ocr:8828", "ocr.default.svc", "ocr.default.svc.cluster.local"])
def test_a_containers_names_are_answered_only_beyond_loopback(host):
    assert is_answered(on_loopback=False, host=host)
    assert not is_answered(host=host)


@pytest.mark.parametrize(
    "host", ["example.org", "localhost.example.org", "127.0.0.1.example.org", "x.ocr.example.com", "[", ":80"]
)
def test_any_other_name_is_refused(host):
    assert not is_answered(on_loopback=False, host=host)
    assert not is_answered(host=host, origin=f"http://{host}", sec_fetch_site="same-origin")


@pytest.mark.parametrize(
    "origin", ["https://example.org", "null", "http://127.0.0.1:3000", "http://192.0.2.7", ""]
)
def test_any_other_page_is_refused(origin):
    assert not is_answered(host="127.0.0.1:8828", origin=origin)
    assert not is_answered(host="127.0.0.1:8828", origin=origin, sec_fetch_site="same-site")
    assert not is_answered(origin=origin)


def test_a_proxy_may_change_the_host():
    assert is_answered(host="127.0.0.1:8828", origin="https://ocr.example.com")
    assert is_answered(host="127.0.0.1:8828", origin="http://localhost:5173", sec_fetch_site="same-origin")


def test_every_route_refuses_by_default(server, hello):
    for headers in ({"Host": "example.org"}, {"Origin": "https://example.org"}):
        gets = [server.client.get(path, headers=headers) for path in ("/", "/health", "/metrics")]
        for refusal in [server.post(hello, headers=headers), *gets]:
            assert (refusal.status_code, refusal.json()["code"]) == (403, "forbidden")
            assert "--allow-host" in refusal.json()["error"]


@pytest.mark.parametrize("flags", [("--allow-host", "OCR.example.com"), ("--token", "sesame")], ids=str)
def test_a_name_can_be_allowed_and_a_token_allows_any(models, hello, tmp_path, flags):
    headers = {
        "Host": "ocr.example.com",
        "Origin": "https://ocr.example.com",
        "Authorization": "Bearer sesame",
    }
    with serving(tmp_path, "--workers", "1", *flags) as server:
        assert server.post(hello, headers=headers).status_code == 200
