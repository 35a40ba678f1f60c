"""The Python host, end to end."""

import asyncio
import io
import os
import pickle
import subprocess
import sys

import msgspec
import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageOps

import pipeocr_host
from pipeocr_host import Limits, OcrError, Options, Pool, RawPixels, WorkerConfig
from support.drawing import encoded, page_of

PAGE = page_of("Total 4.50")


def test_a_normalised_png_is_read_by_path_and_its_folder_is_gone(models, tmp_path):
    turned = Image.Exif()
    turned[0x0112] = 6
    photo = encoded(PAGE.rotate(90, expand=True), "JPEG", exif=turned, quality=95)
    during = []

    def normalise(image, png):
        # The tag stays in the PNG, so a worker that applied it again would return the wrong size.
        ImageOps.exif_transpose(Image.open(image)).save(png, "PNG", exif=turned)
        during.extend(tmp_path.glob("*/*"))

    config = WorkerConfig(temporary_parent=tmp_path)
    result = pipeocr_host.read(io.BytesIO(photo), config=config, normaliser=normalise)

    assert (result.text, result.width, result.height) == ("Total 4.50", *PAGE.size)
    assert len(during) == 1
    assert not list(tmp_path.iterdir())


def test_every_kind_of_source_gives_the_engines_result(worker, engine, tmp_path, monkeypatch):
    png = encoded(PAGE)
    (tmp_path / "收据 1.png").write_bytes(png)
    worker.warm()
    monkeypatch.chdir(tmp_path)  # a relative path is the caller's, wherever the worker was started
    wider = np.pad(np.asarray(PAGE), ((0, 0), (0, 9), (0, 0)))
    sources = [png, bytearray(png), memoryview(png), io.BytesIO(png), "收据 1.png", tmp_path / "收据 1.png"]
    sources += [RawPixels(wider, "rgb8", *PAGE.size, stride=wider.strides[0])]
    sources += [RawPixels(wider[:, :-9], "rgb8", *PAGE.size)]
    expected = engine.read(png)
    assert expected.text == "Total 4.50"
    assert [worker.read(source) for source in sources] == [expected] * len(sources)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux allows such a name")
def test_a_file_whose_name_is_not_unicode_is_read(worker, tmp_path):
    path = tmp_path / os.fsdecode(b"caf\xe9.png")
    PAGE.save(path)
    assert worker.read(path).text == "Total 4.50"
    assert [page.text for page in worker.pages(path)] == ["Total 4.50"]


@pytest.mark.parametrize("format", ["TIFF", "PDF"])
def test_pages_come_in_order_and_export(worker, format):
    first, *rest = (page_of(f"Page {word}") for word in ("one", "two", "six"))
    document = encoded(first, format, save_all=True, append_images=rest)

    assert worker.inspect(document).page_count == 3
    results = list(worker.pages(io.BytesIO(document), pages=[2, 0]))
    assert [(result.page, result.text) for result in results] == [(2, "Page six"), (0, "Page one")]
    file = worker.export("text", [msgspec.Raw(msgspec.json.encode(result)) for result in results])
    assert file.split() == b"Page six Page one".split()
    assert file.media_type.startswith("text/plain")
    with pytest.raises(OcrError, match="invalid_request"):
        worker.read(document)


def test_raw_pixels_are_a_document_of_one_page(worker):
    pixels = RawPixels(np.asarray(PAGE), "rgb8", *PAGE.size)
    assert [page.text for page in worker.pages(pixels)] == ["Total 4.50"]
    assert worker.convert(pixels, "pdf").startswith(b"%PDF-")


def test_one_call_converts_a_document(models):
    document = encoded(page_of("Page one"), "TIFF", save_all=True, append_images=[page_of("Page two")])
    file = pipeocr_host.convert(document, "md", pages=[1])
    assert (b"Page one" in file, b"Page two" in file, file.warnings) == (False, True, {})
    with pytest.raises(ValueError, match="not an export format"):
        pipeocr_host.convert(document, "markdown")


def test_a_match_covers_its_ink_and_no_other(worker):
    page = page_of("Please write to John", "Smith about the keys", mode="L")
    (match,) = worker.read(encoded(page)).find("john smith")
    for quad in match.quads:
        ImageDraw.Draw(page).polygon(quad, fill="white")
    assert worker.read(encoded(page)).text.split() == ["Please", "write", "to", "about", "the", "keys"]


def test_errors_keep_the_worker_and_survive_pickling(worker):
    assert worker.read(encoded(PAGE), Options(words="none")).lines[0].words == ()
    before = worker.status().pids
    with pytest.raises(OcrError) as caught:
        worker.read(encoded(PAGE), limits=Limits(max_pixels=100))
    assert pickle.loads(pickle.dumps(caught.value)).failure.limit == "max_pixels"
    with pytest.raises(OcrError, match=r"invalid_request.*min_confidence"):
        worker.read(encoded(PAGE), Options(min_confidence=7))
    assert worker.status().pids == before


def test_a_missing_model_is_the_workers_own_error(tmp_path):
    with Pool(WorkerConfig(models=tmp_path)) as pool:
        for use in (pool.warm, lambda: pool.read(bytes(3_000_000))):
            with pytest.raises(OcrError, match=r"model_not_found.*pipeocr models fetch"):
                use()
        assert (pool.status().ready, pool.status().failure.code) == (0, "model_not_found")


def test_a_one_shot_read_imports_nothing_heavy(models, tmp_path):
    PAGE.save(tmp_path / "page.png")
    program = "import sys, pipeocr_host; print(pipeocr_host.read(sys.argv[1]).text); print(*sys.modules)"
    done = subprocess.run(
        [sys.executable, "-c", program, tmp_path / "page.png"], capture_output=True, text=True
    )
    text, modules = done.stdout.splitlines()
    assert text == "Total 4.50"
    assert not {"asyncio", "logging", "numpy", "PIL", "pipeocr"} & set(modules.split())


def test_every_asyncio_and_future_twin_gives_what_its_blocking_call_does(models):
    image = encoded(PAGE)

    async def compare(pool):
        await pool.awarm()
        assert pool.status().ready == 1
        assert await pool.ainfo() == pool.info()
        assert await pool.ainspect(image) == pool.submit_inspect(image).result() == pool.inspect(image)
        results = [await pool.aread(image)]
        assert b"Total 4.50" in (text := pool.export("text", results))
        assert await pool.aexport("text", results) == pool.submit_export("text", results).result() == text
        await pool.aclose()

    with Pool(workers=1) as pool:
        asyncio.run(compare(pool))
        with pytest.raises(OcrError, match="engine_closed"):
            pool.info()
