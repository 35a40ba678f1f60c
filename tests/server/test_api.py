"""What the routes answer."""

import base64
import io
import json
import shutil
from typing import get_args

import jsonschema
import msgspec
import pytest
from liteparse import LiteParse
from openapi_spec_validator import validate
from PIL import Image
from prometheus_client.parser import text_string_to_metric_families

from pipeocr import Options, __version__
from pipeocr.export import FORMATS, export
from pipeocr.server.messages import bbox
from pipeocr_protocol import ExportFormat
from soak.samples import samples
from support.commands import RECEIPT, eventually, pipeocr, sheets, texts, write_scan
from support.drawing import Sheet, encoded, page_of
from support.files import png
from support.manual import examples
from support.serving import serving
from support.toolchains import run


def conforms(server, response):
    """To the schema that the server publishes for this route and status."""
    description = server.client.get("/openapi.json").json()
    operation = description["paths"][response.url.path][response.request.method.lower()]
    schema = operation["responses"][str(response.status_code)]["content"]["application/json"]["schema"]
    jsonschema.validate(response.json(), {**schema, "components": description["components"]})
    return response.json()


def test_results_are_in_reading_order_with_a_box_for_each_cell(server):
    sheet = Sheet(640, 170)
    cells = [(30, 30, "Green tea"), (450, 30, "4.50"), (30, 90, "Plum cake"), (450, 90, "12.00")]
    inks = [sheet.write(*cell) for cell in cells]
    fields = {"language": "eng", "page_number": "3", "strict_bboxes": "true", "correct_rotation": "x"}
    answer = conforms(server, server.post(encoded(sheet.image), **fields))
    results = answer.pop("results")
    assert answer == {"engine": "pipeocr", "model": "ppocrv6-small", "warnings": [], "page_number": 3}
    assert [result["text"] for result in results] == [text for *_, text in cells]
    for result, ink in zip(results, inks, strict=True):
        assert result["bbox"] == pytest.approx(ink, abs=14)
        assert [word["text"] for word in result["words"]] == result["text"].split()
        assert 0.5 < result["confidence"] <= 1


def test_a_blank_image_has_no_results(server):
    assert server.post(encoded(Image.new("L", (64, 64), "white")), language="").json()["results"] == []


def test_a_box_always_has_an_area():
    assert bbox(((0, 9), (0, 9), (0, 9), (0, 9))) == (0, 8, 1, 9)


def test_analyze_gives_the_engines_result(server, engine):
    image = encoded(page_of("First 111", "Second 222"))
    region = ((0, 68), (300, 68), (300, 140), (0, 140))
    fields = {
        "regions": json.dumps([region]),
        "rotate": "0",
        "characters": "true",
        "options": '{"tables":true}',
    }
    response = server.post(image, "/ocr/analyze", **fields)
    assert conforms(server, response)["text"] == "Second 222"
    options = Options(regions=(region,), rotate=0, characters=True, tables=True)
    assert response.content == msgspec.json.encode(engine.read(image, options))


def test_a_document_needs_its_page_named(server, tmp_path):
    document = write_scan(tmp_path / "a.pdf", *sheets(2)).read_bytes()
    assert server.post(document, "/ocr/analyze", page="1").json()["text"] == "Sheet 102"
    refusal = server.post(document, page_number="2")
    assert (refusal.status_code, "the field `page`" in refusal.json()["error"]) == (400, True)


@pytest.mark.parametrize("format", get_args(ExportFormat))
def test_every_format_is_exported(server, engine, hello, format):
    response = server.post(hello, "/ocr/export", format=format)
    expected = export(format, [engine.read(hello, FORMATS[format].options)], hello)
    assert response.headers["content-type"] == FORMATS[format].media_type
    assert response.headers["content-disposition"].endswith(f'{FORMATS[format].suffix}"')
    assert response.content == expected


def test_an_export_has_every_page_or_the_one_named(server, tmp_path):
    document = write_scan(tmp_path / "a.tiff", *sheets(3)).read_bytes()
    assert texts(server.post(document, "/ocr/export").text) == sheets(3)
    assert texts(server.post(document, "/ocr/export", page="2").text) == ["Sheet 103"]


def test_every_kind_of_file_is_read_and_drawn(server):
    for name, (data, image) in samples("Total 4.50").items():
        preview = server.post(data, "/ocr/preview", **image).json()
        assert "Total" in preview["result"]["text"], name
        assert base64.b64decode(preview["picture"]).startswith(b"\x89PNG")


def test_a_preview_of_a_large_page_is_scaled_down_and_has_no_boxes(server):
    sheet = Sheet(4000, 300, paper=(255, 240, 200))
    sheet.write(60, 60, "Hello world", size=90)
    preview = conforms(server, server.post(encoded(sheet.image), "/ocr/preview"))
    picture = Image.open(io.BytesIO(base64.b64decode(preview["picture"]))).convert("RGB")
    assert (preview["result"]["text"], preview["result"]["width"]) == ("Hello world", 4000)
    assert picture.size == (2000, 150)
    assert picture.getpixel((0, 0)) == (255, 240, 200)
    assert all(blue <= red for _, (red, _, blue) in picture.getcolors(9999))


@pytest.mark.parametrize(
    ("image", "fields", "status", "says"),
    [
        (b"", {}, 400, "the file is empty"),
        (b"plain words", {}, 400, ""),
        (RECEIPT.read_bytes()[:2000], {}, 400, ""),
        (png(60_000, 60_000, [b"\0"]), {}, 413, "max_pixels"),
        (None, {"language": "tha"}, 400, "--bundle ppocrv5-thai"),
        (None, {"language": "klingon"}, 400, "language"),
        (None, {"rotate": "45"}, 400, "rotate"),
        (None, {"regions": "[" * 50_000}, 400, "regions"),
        (None, {"options": '{"wrods":"none"}'}, 400, "wrods"),
    ],
    ids=range(9),
)
def test_a_bad_request_is_told_why_and_not_to_retry(server, hello, image, fields, status, says):
    response = server.post(hello if image is None else image, "/ocr/analyze", **fields)
    assert response.status_code == status
    assert says in conforms(server, response)["error"]
    assert "retry-after" not in response.headers


def test_every_other_error_is_json_too(server, hello):
    client, form = server.client, {"content-type": "multipart/form-data; boundary=b"}
    cut_short = b'--b\r\nContent-Disposition: form-data; name="file"; filename="a"\r\n\r\n' + hello
    for status, response in [
        (400, client.post("/ocr")),
        (400, client.post("/ocr", content=hello)),
        (400, client.post("/ocr", files={"picture": hello})),
        (400, client.post("/ocr", files=[("file", hello), ("file", hello)])),
        (400, client.post("/ocr", content=b"no boundary here", headers=form)),
        (400, client.post("/ocr", content=cut_short, headers=form)),
        (405, client.get("/ocr")),
        (404, client.get("/nowhere")),
    ]:
        assert (response.status_code, type(response.json()["error"])) == (status, str)


def test_health_metrics_and_the_description(server, hello):
    def answered():
        families = text_string_to_metric_families(server.client.get("/metrics").text)
        samples = [sample for family in families for sample in family.samples]
        assert any(sample.name == "pipeocr_workers_ready" and sample.value for sample in samples)
        wanted = ("pipeocr_requests_total", {"route": "/ocr", "status": "200"})
        return sum(sample.value for sample in samples if (sample.name, sample.labels) == wanted)

    before = answered()
    server.post(hello)
    assert answered() == before + 1
    health = conforms(server, server.client.get("/health"))
    assert (health["ready"], health["version"], health["bundle"]) == (True, __version__, "ppocrv6-small")
    validate(server.client.get("/openapi.json").json())


def test_the_log_holds_no_text_names_or_paths(server):
    server.post(encoded(page_of("marmalade")), name="marmalade.png")
    server.post(b"marmalade", name="marmalade.png", language="marmalade")
    server.client.post(
        "/ocr?marmalade", content=b"marmalade", headers={"content-type": "multipart/form-data; boundary=b"}
    )
    server.client.request("MARMALADE", "/marmalade")
    log = eventually(lambda: "other 404" in (text := server.log.read_text()) and text)
    assert "/ocr 200" in log
    assert "marmalade" not in log.lower() and ".py" not in log


def test_liteparse_reads_a_scanned_pdf(server, tmp_path):
    texts = [
        (f"Minutes of meeting {n}", "The harbour wall needs repair", f"Budget {n}50 pounds")
        for n in (1, 2, 3)
    ]
    pages = [Sheet(900, 500) for _ in texts]
    for sheet, lines in zip(pages, texts, strict=True):
        for row, line in enumerate(lines):
            sheet.write(60, 60 + 60 * row, line)
    first, *rest = (sheet.image for sheet in pages)
    first.save(tmp_path / "scan.pdf", save_all=True, append_images=rest, resolution=150)
    parsed = LiteParse(ocr_server_url=f"{server.url}/ocr", ocr_enabled=True).parse(tmp_path / "scan.pdf")
    assert [page.text.split() for page in parsed.pages] == [" ".join(lines).split() for lines in texts]


def test_language_chooses_among_the_bundles_and_a_token_guards_them(more_models, hello, tmp_path):
    flags = ["--bundle", "ppocrv6-tiny", "--bundle", "ppocrv5-mobile", "--workers", "1", "--token", "sesame"]
    with serving(tmp_path, *flags) as server:
        for headers in ({}, {"Authorization": "Bearer sesam"}, {"Authorization": b"Bearer \xff"}):
            refusal = server.post(hello, headers=headers)
            assert (refusal.status_code, refusal.headers["www-authenticate"]) == (401, "Bearer")
        assert server.client.get("/metrics").status_code == 401
        assert server.client.get("/health").status_code == 200
        token = {"Authorization": "Bearer sesame"}
        assert server.post(hello, headers=token, language="en").json()["model"] == "ppocrv6-tiny"
        japanese = server.post(hello, headers=token, language="jpn").json()
        assert japanese["model"] == "ppocrv5-mobile"
        assert len(japanese["results"][0]["words"]) == 2


def test_it_does_not_start_unsafely_or_in_vain(server, tmp_path):
    # With no models to be had, a failure of the check still could not end in a server that listens.
    nothing = ["--offline", "--models", tmp_path]
    assert "--allow-unauthenticated" in pipeocr("serve", "--host", "0.0.0.0", *nothing, status=2).err
    assert "not empty" in pipeocr("serve", "--token", "", *nothing, status=2).err
    assert "not installed" in pipeocr("serve", "--port", 0, *nothing, status=3).err
    assert "cannot listen" in pipeocr("serve", "--port", server.url.rpartition(":")[2], status=3).err


def test_the_manual(server, tmp_path):
    shutil.copy(RECEIPT, tmp_path)
    write_scan(tmp_path / "scan.pdf", "Dear reader")
    (script,) = [block for block in examples("server.md") if block.startswith("curl")]
    done = run("bash", "-euc", script.replace("http://127.0.0.1:8828", server.url), cwd=tmp_path)
    assert '{"results":[{"text":"Harbour Lane Bakery"' in done.stdout
    assert '"tables":' in done.stdout and "Dear reader" in done.stdout
