"""Input that is built to exhaust a worker, tried under a cap on its memory."""

import json
import re
import struct
import sys
from pathlib import Path

import numpy as np
import pikepdf
import pytest
from PIL import Image

from support.drawing import Sheet, encoded, page_of
from support.files import add_page, png, saved, typed_pdf
from support.wire import COMMAND, Wire, frame

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the cap and the peak come from Linux")

SMALL = page_of("Total")
MB = 1_000_000


def capped(megabytes):
    return ["sh", "-c", f'ulimit -d {megabytes * 1000} && exec "$@"', "sh", *COMMAND, "--threads", "2"]


def peak(wire):
    status = Path(f"/proc/{wire.process.pid}/status").read_text()
    return int(re.search(r"VmHWM:\s*(\d+)", status)[1]) * 1024


@pytest.fixture(scope="module")
def tight(models):
    with Wire(command=capped(1000)) as wire:
        wire.result({"op": "info"})
        yield wire


@pytest.fixture(scope="module")
def reading(models):
    """Apart from `tight`, because a worker keeps the models' working memory once it has read a page."""
    with Wire(command=capped(1000)) as wire:
        yield wire


def claiming(format, old, new, **settings):
    data = encoded(SMALL, format, **settings)
    assert old in data
    return data.replace(old, new)


def huge_pdf():
    document = pikepdf.new()
    add_page(document, (1e9, 1e9), "0 0 9 9 re f")
    return saved(document)


def huge_tiff():
    data = encoded(SMALL, "TIFF", compression="tiff_lzw")
    for tag, side in zip((256, 257), SMALL.size, strict=True):
        data = data.replace(struct.pack("<HHII", tag, 3, 1, side), struct.pack("<HHII", tag, 3, 1, 60_000))
    return data


def huge_webp():
    data = encoded(SMALL, "WEBP", lossless=True)
    return data[:21] + b"\xff\xff\xff\x0f" + data[25:]


BOMBS = {
    "png": png(90_000, 90_000, [[0]]),
    "jpeg": claiming("JPEG", struct.pack(">HH", *SMALL.size[::-1]), struct.pack(">HH", 65_000, 65_000)),
    "bmp": claiming("BMP", struct.pack("<II", *SMALL.size), struct.pack("<II", 90_000, 90_000)),
    "gif": claiming("GIF", struct.pack("<HH", *SMALL.size), b"\xff" * 4, disposal=2),
    "tiff": huge_tiff(),
    "webp": huge_webp(),
    "pdf of the largest legal page": typed_pdf("Total", size=(14_400, 14_400)),
    "pdf of an absurd page": huge_pdf(),
}


@pytest.mark.parametrize("name", BOMBS)
def test_a_tiny_file_that_claims_a_vast_page_is_refused_by_max_pixels(tight, name):
    assert tight.error({}, BOMBS[name])["limit"] == "max_pixels"
    assert peak(tight) < 300 * MB


def test_a_vast_file_is_refused_unread(tight, tmp_path):
    with (path := tmp_path / "sparse.png").open("wb") as file:
        file.truncate(600 * MB)
    assert tight.error({"image": {"path": str(path)}})["limit"] == "max_input_bytes"
    assert peak(tight) < 300 * MB


@pytest.mark.parametrize("template", [b"%s", b'{"id":%s}', b'{"x":%s}', b'{"op":"export","results":[%s]}'])
def test_deeply_nested_json_is_an_ordinary_refusal(tight, template):
    nest = b"[" * 1_000_000 + b"]" * 1_000_000
    assert json.loads(tight.exchange(frame(template % nest))[0])["error"]["code"] == "invalid_request"
    assert peak(tight) < 300 * MB


@pytest.mark.parametrize("size", [(1, 60_000), (60_000, 1)])
def test_a_sliver_is_read(reading, size):
    assert reading.result({}, encoded(Image.new("L", size, 200)))["text"] == ""


def test_a_million_specks_are_read_or_refused_by_max_regions(reading):
    specks = np.full((2000, 2000), 255, np.uint8)
    specks[::2, ::2] = np.random.default_rng(0).integers(0, 128, (1000, 1000))
    reply = reading.ask({}, encoded(Image.fromarray(specks), compress_level=1))
    assert reply["ok"] or reply["error"]["limit"] == "max_regions"


def test_running_out_of_memory_is_a_coded_error_and_the_worker_goes_on(models):
    with Wire(command=capped(560)) as wire:
        wire.result({"op": "info"})
        error = wire.error({}, png(10_900, 10_900, [[0]], colour_type=2))
        assert (error["code"], error["stage"]) == ("resource_limit_exceeded", "decode")
        assert wire.result({}, encoded(SMALL))["text"] == "Total"


def test_a_108_megapixel_photo_is_read(models):
    sheet = Sheet(12_000, 9_000, "wheat")
    sheet.write(4000, 4000, "Harbour Lane", size=500, ink="navy")
    with Wire(command=capped(2000)) as wire:
        assert wire.result({}, encoded(sheet.image, "JPEG"))["text"] == "Harbour Lane"
        assert peak(wire) < 1000 * MB
