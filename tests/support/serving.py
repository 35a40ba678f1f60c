"""A real `pipeocr serve` on a free loopback port."""

import re
import socket
from contextlib import contextmanager

import httpx

from .commands import PATIENCE_S, PIPEOCR, eventually, running


class Server:
    def __init__(self, process, log, url):
        self.process, self.log, self.url = process, log, url
        self.client = httpx.Client(base_url=url, timeout=PATIENCE_S, trust_env=False)

    def post(self, image, route="/ocr", name="page.png", headers=None, **fields):
        return self.client.post(route, files={"file": (name, image)}, data=fields, headers=headers)

    def load(self):
        """The first bundle's `ready`, `running` and `waiting`."""
        return self.client.get("/health").json()["bundles"][0]

    def connect(self):
        return socket.create_connection(("127.0.0.1", httpx.URL(self.url).port), PATIENCE_S)

    @property
    def workers(self):
        return self.process.children()


@contextmanager
def serving(folder, *flags, **settings):
    log = folder / "server.log"
    command = [PIPEOCR, "serve", "--port", "0", *flags]
    with log.open("wb") as file, running(*command, stdout=file, stderr=file, **settings) as process:

        def address():
            assert process.poll() is None, log.read_text()
            return re.search(r"serving on (\S+)\n", log.read_text())

        server = Server(process, log, eventually(address)[1])
        with server.client:
            yield server


def raw_request(image):
    """The head and the body of a POST to /ocr, for a test that must send them its own way."""
    request = httpx.Request("POST", "http://127.0.0.1/ocr", files={"file": ("page.png", image)})
    headers = b"".join(b"%s: %s\r\n" % pair for pair in request.headers.raw)
    return b"POST /ocr HTTP/1.1\r\n" + headers + b"\r\n", request.read()
