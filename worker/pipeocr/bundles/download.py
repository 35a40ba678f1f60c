"""Downloading one file from a model hub. The caller checks what it gets."""

import os
import re
import ssl
import threading
from concurrent.futures import Future
from contextlib import suppress
from http import HTTPStatus
from typing import Any

import requests
import truststore
from requests.adapters import HTTPAdapter
from tqdm import tqdm
from urllib3 import Retry

_HUGGING_FACE = "https://huggingface.co/"
_QUICK_SECONDS = 4.0  # for the name, the connection, the redirects and the headers together
_STALL_SECONDS = 30.0  # for connecting, and for each read
_RETRIES = Retry(
    total=5,
    connect=2,
    read=2,
    other=0,  # such as a certificate that is not trusted
    status_forcelist=(408, 429, 500, 502, 503, 504),
    backoff_factor=0.5,
    retry_after_max=30,
    raise_on_status=False,
)
_MOST_PIECES = 5  # how often a download that breaks off is taken up again


class Failed(Exception):
    """This source cannot give the file; another may."""


def mirrored(url: str) -> str:
    """The address to ask: $HF_ENDPOINT stands in for Hugging Face, as it does for that hub's own client."""
    if (endpoint := os.environ.get("HF_ENDPOINT")) and url.startswith(_HUGGING_FACE):
        return f"{endpoint.rstrip('/')}/{url.removeprefix(_HUGGING_FACE)}"
    return url


def host(url: str) -> str:
    """The host alone: the rest of an address may hold a password or a token."""
    return re.split("[/?#]", url.split("//", 1)[-1])[0].rpartition("@")[2]


def from_hub(url: str, size: int, *, patient: bool) -> bytes:
    """The body at `url`, cut off soon after it passes `size`. Unless `patient`, the hub gets one quick try."""
    body = bytearray()
    with requests.Session() as session:
        for scheme in ("http://", "https://"):
            session.mount(scheme, _SystemCertificates(max_retries=_RETRIES if patient else 0))
        session.headers.update({"User-Agent": "pipeocr", "Accept-Encoding": "identity"})
        for _ in range(_MOST_PIECES if patient else 1):
            with _ask(session, url, len(body)) if patient else _ask_quickly(session, url) as response:
                _receive(response, body, size)
            if len(body) >= size:
                return bytes(body)
    raise Failed(f"the download from the hub was cut short at {len(body):,} of {size:,} bytes")


def _ask(session: requests.Session, url: str, start: int) -> requests.Response:
    headers = {"Range": f"bytes={start}-"} if start else {}
    # The libraries' own messages quote the address, so none is passed on.
    try:
        response = session.get(url, headers=headers, stream=True, timeout=_STALL_SECONDS)
    except requests.exceptions.SSLError:
        raise Failed(
            "no secure connection to the hub could be made; if a proxy has its own certificate,"
            " name that in REQUESTS_CA_BUNDLE"
        ) from None
    except (OSError, ValueError) as error:
        raise Failed(f"the hub cannot be reached ({type(error).__name__})") from None
    if not response.ok:
        response.close()
        raise Failed(f"the hub answered {response.status_code}")
    return response


def _ask_quickly(session: requests.Session, url: str) -> requests.Response:
    # A socket's timeout does not cover looking up the name, and starts again for each address.
    response: Future[requests.Response] = Future()

    def ask() -> None:
        try:
            response.set_result(_ask(session, url, 0))
        except Exception as error:
            response.set_exception(error)

    threading.Thread(target=ask, daemon=True).start()
    try:
        return response.result(_QUICK_SECONDS)
    except TimeoutError:
        raise Failed(f"the hub did not answer within {_QUICK_SECONDS:.0f} s") from None


def _receive(response: requests.Response, body: bytearray, size: int) -> None:
    """Add to `body` until the response ends, breaks off or passes `size`."""
    if response.status_code != HTTPStatus.PARTIAL_CONTENT:
        body.clear()
    bar = tqdm(total=size, initial=len(body), unit="B", unit_scale=True, leave=False, disable=None)
    with bar, suppress(requests.RequestException):
        for chunk in response.iter_content(1 << 16):
            body += chunk
            bar.update(len(chunk))
            if len(body) > size:
                return


class _SystemCertificates(HTTPAdapter):
    """Trusts what the system does, as well as $REQUESTS_CA_BUNDLE or else the roots that come with requests."""

    def build_connection_pool_key_attributes(self, *args: Any, **kwargs: Any) -> Any:
        address, settings = super().build_connection_pool_key_attributes(*args, **kwargs)
        return address, {**settings, "ssl_context": truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)}
