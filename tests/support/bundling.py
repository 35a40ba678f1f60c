"""Small bundles, a hub on loopback to serve them, and the `pipeocr models` command."""

import hashlib
import json
import os
import shutil
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import msgspec
import numpy as np
import onnx.parser
import pytest

from pipeocr import Engine
from pipeocr.bundles import manifest
from pipeocr.bundles.store import Layout
from pipeocr_protocol import OcrError

# Installing and loading never look inside a model, so these need not be ONNX.
TOY = {"detector": b"d" * 300_000, "recogniser": b"r" * 400_000, "dictionary": "a\n\u3000\n1\n~\n".encode()}
TOY_YML = "PostProcess:\n  character_dict:\n  - a\n  - \u3000\n  - '1'\n  - '~'\n".encode()
WHOLE = sorted(TOY.values())


def contents(folder):
    return sorted(path.read_bytes() for path in folder.iterdir())


def pin_of(data, **more):
    return {"size": len(data), "sha256": hashlib.sha256(data).hexdigest(), **more}


def toy_manifest(folder, hub=None, **fields):
    whole = {
        "manifest_version": 1,
        "name": "toy",
        "extends": ["profiles/ppocrv6.json"],
        **{role: pin_of(data, url=hub and f"{hub.url}/{role}") for role, data in TOY.items()},
        "profile": {"recognition": {"classes": 6}},
        **fields,
    }
    path = folder / "toy.json"
    path.write_text(json.dumps(whole), encoding="utf-8")
    return path


def variant_of(bundle, folder, **fields):
    path = folder / "variant.json"
    path.write_text(json.dumps({"extends": [str(manifest.locate(bundle))], **fields}), encoding="utf-8")
    return path


def with_mobile_recogniser(bundle, folder, **fields):
    """A bundle whose own recogniser is only on a hub, with ppocrv5-mobile's in its place."""
    recogniser = msgspec.to_builtins(manifest.read(manifest.locate("ppocrv5-mobile")).recogniser)
    profile = {"recognition": {"classes": 18_385}}
    return variant_of(bundle, folder, recogniser=recogniser, dictionary=None, profile=profile, **fields)


@contextmanager
def speckled(bundle, folder):
    """Reads an image of so many specks, with a detector that sees text wherever a pixel is dark."""
    model = onnx.parser.parse_model("""<ir_version: 8, opset_import: ["" : 13]>
        dark (float[N, 3, H, W] x) => (float[N, 1, H, W] y) {
            mean = ReduceMean <axes = [1]> (x)
            darkness = Neg(mean)
            y = Sigmoid(darkness) }""")
    (folder / "dark.onnx").write_bytes(data := model.SerializeToString())

    def read(count):
        pixels = np.full((288, 288), 255, np.uint8)
        pixels[2::4, 2::4].flat[:count] = 0
        return engine.read(pixels)

    with Engine(variant_of(bundle, folder, detector=pin_of(data, path="dark.onnx"))) as engine:
        yield read


def folder_of(folder, files):
    for name, data in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data)
    return folder


def copy_of(bundle, models, folder):
    """A model folder that a test may damage."""
    folder.mkdir(exist_ok=True)
    for file in Layout(bundle, models).files:
        shutil.copy(file.path, folder)
    return Layout(bundle, folder)


@contextmanager
def failing(code, match=None):
    with pytest.raises(OcrError, match=match) as raised:
        yield raised
    assert raised.value.code == code


class Hub(ThreadingHTTPServer):
    """Serves `files`. A function in a file's place answers the request itself."""

    def __init__(self, files, tls=None):
        super().__init__(("127.0.0.1", 0), _Handler)
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        self.files = dict(files)
        self.requests = []
        self.closing = threading.Event()
        self.url = f"{'https' if tls else 'http'}://127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def __exit__(self, *_):
        self.closing.set()
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        name = self.path[1:]
        self.server.requests.append(name)
        answer = self.server.files.get(name)
        with suppress(ConnectionError):
            if answer is None:
                self.send_error(404)
            elif callable(answer):
                answer(self)
            else:
                self.answer(answer, len(answer))

    def answer(self, body, promised=None, status=200, headers=()):
        self.send_response(status)
        for header in dict(headers).items():
            self.send_header(*header)
        if promised is not None:
            self.send_header("Content-Length", str(promised))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


def without_root_rights():
    """A prefix for a command that must obey file modes, as root does not."""
    if os.name != "posix":
        pytest.skip("needs POSIX file modes")
    if os.geteuid():
        return []
    if not shutil.which("setpriv"):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("as root, needs setpriv from util-linux")
    return ["setpriv", "--bounding-set=-dac_override", "--inh-caps=-dac_override"]
