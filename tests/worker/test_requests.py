"""Each operation and each refusal, through one warm worker that must outlive them all."""

import json
import os

import numpy as np
import pytest

import pipeocr
from support.drawing import encoded, page_of
from support.wire import frame

PAGE = page_of("Total", ink="navy", paper="wheat")
PNG = encoded(PAGE)


def test_a_path_a_payload_and_raw_pixels_give_the_same_result(wire, tmp_path):
    (path := tmp_path / "reçu 收据.png").write_bytes(PNG)
    expected = wire.result({}, PNG)
    assert expected["text"] == "Total"
    assert wire.result({"image": {"path": str(path)}}) == expected
    rgb = np.asarray(PAGE)
    for format, array in {
        "rgb8": rgb,
        "bgr8": rgb[..., ::-1],
        "rgba8": np.asarray(PAGE.convert("RGBA")),
    }.items():
        padded = np.pad(array.reshape(PAGE.height, -1), ((0, 0), (0, 5)))
        pixels = {"format": format, "width": PAGE.width, "height": PAGE.height, "stride": padded.shape[1]}
        assert wire.result({"image": {"pixels": pixels}}, padded.tobytes()) == expected
        assert wire.result({"image": {"pixels": pixels}}, padded.tobytes()[:-5]) == expected


@pytest.mark.parametrize(
    ("pixels", "length", "code"),
    [
        ({}, 11, "invalid_image"),
        ({}, 13, "invalid_image"),
        ({"stride": 3}, 9, "invalid_request"),
        ({"stride": 2**53}, 12, "invalid_image"),
        ({"width": 2**53, "height": 2**53}, 12, "resource_limit_exceeded"),
    ],
)
def test_raw_pixels_must_be_what_they_claim(wire, pixels, length, code):
    image = {"pixels": {"format": "gray8", "width": 4, "height": 3} | pixels}
    assert wire.error({"image": image}, bytes(length))["code"] == code


@pytest.mark.parametrize("id", [0, -7, 2**53, "", "päge 1"])
def test_the_id_is_echoed_even_with_a_refusal(wire, id):
    assert wire.ask({"op": "inspect", "id": id}, PNG) == {
        "id": id,
        "ok": True,
        "result": {"format": "png", "page_count": 1},
    }
    assert wire.ask({"colour": 1, "id": id}, PNG)["id"] == id


def test_a_reply_takes_the_framing_of_its_request(wire):
    assert wire.exchange(b'{"op":"info"}\n')[0].endswith(b"}\n")
    assert wire.exchange(frame({"op": "info"}))[0].endswith(b"}")


def test_info_describes_the_worker(wire):
    info = wire.result({"op": "info"})
    assert (info["version"], info["protocol"], info["bundle"]) == (pipeocr.__version__, 1, "ppocrv6-small")
    assert info["detector"]["provider"] == info["recogniser"]["requested_provider"] == "CPUExecutionProvider"
    assert len(info["detector"]["sha256"]) == 64
    assert "en" in info["languages"]
    assert info["limits"]["max_pixels"] == 120_000_000


def test_export_returns_the_file_as_the_payload(wire):
    request = {"op": "export", "format": "text", "results": [wire.result({}, PNG)]}
    reply, file = wire.exchange(frame(request))
    assert json.loads(reply)["result"] == {"format": "text", "media_type": "text/plain; charset=utf-8"}
    assert file.strip() == b"Total"
    assert "framed" in json.loads(wire.exchange(json.dumps(request).encode() + b"\n")[0])["error"]["message"]


@pytest.mark.parametrize(
    ("request_", "named"),
    [
        ({"bundle": "ppocrv6-tiny"}, "bundle"),
        ({"image": {"url": "x"}}, "url"),
        ({"options": {"wrods": "line"}}, "wrods"),
        ({"limits": {"max_pixel": 1}}, "max_pixel"),
        ({"options": {"min_confidence": 1.5}}, "min_confidence"),
        ({"options": {"regions": [[[0, 0], [1, 1]]]}}, "regions"),
        ({"options": {"rotate": 45}}, "rotate"),
        ({"limits": {"timeout_ms": 0}}, "timeout_ms"),
        ({"id": 1.5}, "id"),
        ({"id": "x" * 5000}, "id"),
        ({"op": "write"}, "op"),
        ({"op": "info"}, "no image"),
        ({"op": "export"}, "format and results"),
        ({"op": "export", "format": "text", "results": [{}]}, "page"),
        ({"format": "text"}, "export"),
        ({"image": {"path": "a.png"}}, "not both"),
        (b"", "truncated"),
        (b"[]", "object"),
        (b'{"id":1}{"id":2}', "trailing"),
        (b'{"id":"\xff"}', "UTF-8"),
    ],
)
def test_a_bad_request_is_refused_by_name(wire, request_, named):
    error = wire.error(request_, PNG)
    assert error["code"] == "invalid_request"
    assert named in error["message"]


def test_a_request_with_no_image_says_so(wire):
    assert "no image" in wire.error({})["message"]


def test_only_a_regular_file_is_opened(wire, tmp_path):
    paths = [tmp_path, tmp_path / "missing.png", os.devnull, "", "a\0b", "x" * 9000]
    if hasattr(os, "mkfifo"):
        os.mkfifo(fifo := tmp_path / "fifo")
        paths += [fifo, "/dev/zero", "/dev/stdin"]
    assert {wire.error({"image": {"path": str(path)}})["code"] for path in paths} == {"input_not_found"}


def test_a_language_that_the_bundle_cannot_write_names_one_that_can(wire):
    assert wire.result({"options": {"language": "eng+deu"}}, PNG)["text"] == "Total"
    error = wire.error({"options": {"language": "th"}}, PNG)
    assert error["code"] == "unsupported_language"
    assert "thai" in error["message"]


@pytest.mark.parametrize(
    "limit",
    [
        "max_input_bytes",
        "max_side",
        "max_pixels",
        "max_regions",
        "max_line_width",
        "max_text_units",
        "max_output_bytes",
        "max_temporary_bytes",
    ],
)
def test_a_request_can_lower_each_limit_for_itself_alone(wire, limit):
    image = encoded(page_of("Total", "Paid"))
    error = wire.error({"limits": {limit: 1}}, image)
    assert (error["code"], error["limit"], error["allowed"]) == ("resource_limit_exceeded", limit, 1)
    assert error["actual"] > 1
    assert wire.ask({"op": "inspect"}, image)["ok"]


def test_a_deadline_is_an_ordinary_error(wire):
    assert (
        wire.error({"limits": {"timeout_ms": 1}}, encoded(PAGE.resize((2000, 2000))))["code"]
        == "deadline_exceeded"
    )


def test_a_reply_does_not_depend_on_what_came_before(wire):
    first = wire.exchange(frame({}, PNG))
    wire.ask({"options": {"words": "none", "allowlist": "0123", "diagnostics": True}}, PNG)
    wire.ask({}, PNG[:50])
    assert wire.exchange(frame({}, PNG)) == first
