"""Downloading from a hub on loopback, and from a package index through the real pip and uv."""

import socket
import ssl
import sys
from importlib import metadata

import pytest
import trustme

from pipeocr.bundles import download, install
from support.bundling import TOY, WHOLE, Hub, contents, failing, pin_of, toy_manifest
from support.toolchains import need


def endless(request):
    request.answer(b"")
    while True:
        request.wfile.write(bytes(1 << 16))


def stalled(request):
    request.answer(b"r" * 1000, 400_000)
    request.server.closing.wait()


def silent(request):
    request.server.closing.wait()


def refusing(status, headers=()):
    return lambda request: request.answer(b"", 0, status, headers)


def whole(request):
    request.answer(data := TOY[request.path[1:]], len(data))


def in_turn(*answers):
    answers = iter(answers)
    return lambda request: next(answers)(request)


@pytest.fixture(autouse=True)
def _no_back_off(monkeypatch):
    monkeypatch.setattr(download, "_RETRIES", download._RETRIES.new(backoff_factor=0))


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        (None, "the hub answered 404"),
        (refusing(503), "the hub answered 503"),
        (b"R" * 400_000, "does not have the pinned size and SHA-256"),
        (endless, "does not have the pinned size and SHA-256"),
        (lambda request: request.answer(b"r" * 1000, 400_000), "cut short"),
        (lambda request: request.answer(b"r" * 1000), "cut short at 1,000 of 400,000 bytes"),
        (lambda request: request.wfile.write(b"nonsense\r\n"), "the hub cannot be reached"),
    ],
    ids=["absent", "down", "altered", "endless", "cut short", "cut short without a length", "not HTTP"],
)
def test_a_bad_download_leaves_nothing_and_the_next_fetch_carries_on(tmp_path, folder, hub, answer, cause):
    hub.files["recogniser"] = answer
    with failing("model_not_found", cause):
        install.fetch(toy_manifest(tmp_path, hub), folder)
    assert contents(folder) == [TOY["detector"]]
    hub.files = TOY
    install.fetch(toy_manifest(tmp_path, hub), folder)
    assert contents(folder) == WHOLE
    assert hub.requests.count("detector") == 1


def test_a_download_that_stalls_is_given_up(tmp_path, folder, hub, monkeypatch):
    monkeypatch.setattr(download, "_STALL_SECONDS", 0.2)
    hub.files["detector"] = stalled
    with failing("model_not_found", "cut short|cannot be reached"):
        install.fetch(toy_manifest(tmp_path, hub), folder)
    assert contents(folder) == []


def test_a_busy_or_dropped_request_is_tried_again(tmp_path, folder, hub):
    hub.files["detector"] = in_turn(refusing(429, {"Retry-After": "1"}), refusing(502), lambda _: None, whole)
    install.fetch(toy_manifest(tmp_path, hub), folder)
    assert contents(folder) == WHOLE


@pytest.mark.parametrize("has_ranges", [True, False])
def test_a_download_that_breaks_off_is_taken_up_again(tmp_path, folder, hub, has_ranges):
    data = TOY["detector"]

    def rest(request):
        request.answer(data[int(request.headers["Range"][6:-1]) :], status=206)

    broken = lambda request: request.answer(data[:200_000], len(data))  # noqa: E731
    hub.files["detector"] = in_turn(broken, rest if has_ranges else whole)
    install.fetch(toy_manifest(tmp_path, hub), folder)
    assert contents(folder) == WHOLE


def test_a_hub_that_is_the_only_source_is_waited_for(tmp_path, folder, hub, monkeypatch):
    monkeypatch.setattr(download, "_QUICK_SECONDS", 0)
    monkeypatch.delenv("PIPEOCR_MODEL_SOURCE")
    install.fetch(toy_manifest(tmp_path, hub), folder)
    assert hub.requests == list(TOY)


@pytest.mark.parametrize("answer", [silent, refusing(429, {"Retry-After": "30"})], ids=["silent", "busy"])
def test_a_hub_gets_one_quick_try_where_there_is_a_wheel(tmp_path, folder, hub, wheel, monkeypatch, answer):
    monkeypatch.setattr(download, "_QUICK_SECONDS", 0.5)
    monkeypatch.delenv("PIPEOCR_MODEL_SOURCE")
    hub.files = dict.fromkeys(TOY, answer)
    install.fetch(toy_manifest(tmp_path, hub, wheel=wheel), folder)
    assert contents(folder) == WHOLE
    assert hub.requests == ["detector"]


def test_the_hub_is_tried_in_earnest_when_the_wheel_fails_too(tmp_path, folder, hub, wheel, monkeypatch):
    monkeypatch.delenv("PIPEOCR_MODEL_SOURCE")
    hub.files["detector"] = in_turn(refusing(429), refusing(429), whole)
    install.fetch(toy_manifest(tmp_path, hub, wheel=wheel | {"requirement": "toy-models==2.0"}), folder)
    assert contents(folder) == WHOLE


def test_hf_endpoint_stands_in_for_hugging_face_alone(hub, tmp_path, folder, monkeypatch):
    monkeypatch.setenv("HF_ENDPOINT", f"{hub.url}/mirror/")
    url = "https://huggingface.co/toy/detector"
    assert download.mirrored(url) == f"{hub.url}/mirror/toy/detector"
    hub.files["mirror/toy/detector"] = hub.files.pop("detector")
    install.fetch(toy_manifest(tmp_path, hub, detector=pin_of(TOY["detector"], url=url)), folder)
    assert hub.requests == ["mirror/toy/detector", "recogniser", "dictionary"]


@pytest.mark.parametrize("variable", ["REQUESTS_CA_BUNDLE", "SSL_CERT_FILE"])
def test_a_certificate_must_be_trusted(hub, tmp_path, folder, monkeypatch, variable):
    """$SSL_CERT_FILE is the system's store where OpenSSL keeps that."""
    if variable == "SSL_CERT_FILE" and sys.platform != "linux":
        pytest.skip("this system keeps its certificates elsewhere")
    authority, tls = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("127.0.0.1").configure_cert(tls)
    authority.cert_pem.write_to_path(tmp_path / "root.pem")
    with Hub(TOY, tls) as secure:
        with failing("model_not_found", "REQUESTS_CA_BUNDLE"):
            install.fetch(toy_manifest(tmp_path, secure), folder)
        monkeypatch.setenv(variable, str(tmp_path / "root.pem"))
        install.fetch(toy_manifest(tmp_path, secure), folder)
    assert contents(folder) == WHOLE


def test_the_variable_picks_one_source(tmp_path, folder, hub, wheel, monkeypatch):
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        detector = pin_of(TOY["detector"], url=f"http://me:secret@127.0.0.1:{unheard.getsockname()[1]}/")
        with failing("model_not_found", "the hub cannot be reached") as raised:
            install.fetch(toy_manifest(tmp_path, wheel=wheel, detector=detector), folder)
    assert "secret" not in str(raised.value)
    monkeypatch.setenv("PIPEOCR_MODEL_SOURCE", "wheel")
    with failing("model_not_found", "pip could not download"):
        install.fetch(toy_manifest(tmp_path, hub, wheel=wheel | {"sha256": "0" * 64}), folder)
    monkeypatch.setenv("PIPEOCR_MODEL_SOURCE", "cloud")
    with failing("unavailable", "must be hub or wheel"):
        install.fetch(toy_manifest(tmp_path, hub), folder)
    assert (hub.requests, contents(folder)) == ([], [])


def test_when_pip_fails_its_reason_is_shown(tmp_path, folder, wheel, capsys):
    with failing("model_not_found", "pip could not download toy-models==2.0"):
        install.fetch(toy_manifest(tmp_path, wheel=wheel | {"requirement": "toy-models==2.0"}), folder)
    assert "No matching distribution" in capsys.readouterr().err


def test_a_uv_users_own_index_is_asked(tmp_path, folder, hub, wheel, monkeypatch):
    need("uv")
    if metadata.distribution("msgspec").read_text("INSTALLER").strip() != "uv":
        pytest.skip("uv did not make this installation")
    (path,) = (tmp_path / "index").iterdir()
    listing = f'<a href="/{path.name}">{path.name}</a>'.encode()
    hub.files = {
        "simple/toy-models/": lambda request: request.answer(listing, headers={"Content-Type": "text/html"}),
        path.name: path.read_bytes(),
    }
    (tmp_path / "pyproject.toml").write_text(f"""
        [project]
        name = "theirs"
        version = "1"
        [tool.uv]
        constraint-dependencies = ["numpy>=2"]
        index = [{{url = "{hub.url}/simple", default = true}}]""")
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("PIP_NO_INDEX")
    monkeypatch.setenv("PIPEOCR_MODEL_SOURCE", "wheel")
    with failing("model_not_found", "uv could not download"):
        install.fetch(toy_manifest(tmp_path, wheel=wheel | {"sha256": "0" * 64}), folder)
    install.fetch(toy_manifest(tmp_path, wheel=wheel), folder)
    assert contents(folder) == WHOLE
    assert path.name in hub.requests
