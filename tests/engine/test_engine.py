import io
import socket
import subprocess
import sys
import threading
import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import msgspec
import numpy as np
import pytest
from PIL import Image as Pillow

from pipeocr import Engine, Limits, OcrError, Options, RawPixels
from support.drawing import bounds, encoded, page_of
from support.files import typed_pdf

PAGE = page_of("Total", ink="navy", paper="wheat")
PNG = encoded(PAGE)
PATIENCE = 120


def failure(call, *arguments, **keywords):
    with pytest.raises(OcrError) as caught:
        call(*arguments, **keywords)
    return caught.value.failure


class Held(io.BytesIO):
    """An image that keeps the call reading it inside the engine until it is released."""

    def __init__(self):
        super().__init__(PNG)
        self.entered, self.released = threading.Event(), threading.Event()

    def read(self, size):
        self.entered.set()
        assert self.released.wait(PATIENCE)
        return super().read(size)


@pytest.fixture
def held():
    with ThreadPoolExecutor(3) as threads:
        image = Held()
        image.start = threads.submit
        yield image
        image.released.set()


def test_importing_the_package_loads_no_library():
    code = "import sys, pipeocr; print(*sys.modules)"
    modules = set(subprocess.check_output([sys.executable, "-c", code], text=True).split())
    assert not modules & {"numpy", "cv2", "PIL", "onnxruntime", "msgspec"}


def test_every_kind_of_source_gives_the_same_result(engine, tmp_path):
    (path := tmp_path / "page.png").write_bytes(PNG)
    expected = engine.read(path)
    assert expected.text == "Total"
    rgb, rgba = np.asarray(PAGE), np.asarray(PAGE.convert("RGBA"))
    padded = np.pad(rgb.reshape(PAGE.height, -1), ((0, 0), (0, 7)))
    sources = [
        *(str(path), PNG, bytearray(PNG), memoryview(PNG), io.BytesIO(PNG)),
        *(PAGE, PAGE.convert("RGBA"), Pillow.open(io.BytesIO(PNG))),
        *(rgb, rgba, rgba[..., :3], np.asfortranarray(rgb), rgb[::-1].copy()[::-1]),
        RawPixels(padded, "rgb8", *PAGE.size, stride=padded.shape[1]),
        RawPixels(rgb[..., ::-1], "bgr8", *PAGE.size),
        RawPixels(rgba.tobytes(), "rgba8", *PAGE.size),
    ]
    for source in sources:
        assert engine.read(source) == expected
    for bgr in (rgb[..., ::-1], rgba[..., [2, 1, 0, 3]]):
        assert engine.read(bgr, channels="bgr") == expected


def test_grey_views_agree(engine):
    grey = np.asarray(PAGE.convert("L"))
    wide = np.pad(grey, ((0, 0), (0, 9)))
    views = [grey, grey[..., None], wide[:, :-9], RawPixels(wide, "gray8", *PAGE.size, stride=wide.shape[1])]
    assert {engine.read(view) for view in views} == {engine.read(PAGE.convert("L"))}


@pytest.mark.parametrize("format", ["JPEG", "TIFF"])
def test_a_pillow_image_is_turned_by_its_exif_once(engine, format):
    (tags := Pillow.Exif())[274] = 6
    opened = Pillow.open(io.BytesIO(encoded(PAGE.rotate(90, expand=True), format, exif=tags)))
    result = engine.read(opened)
    assert (result.text, result.width, result.rotation) == ("Total", PAGE.width, 0)


def test_the_callers_pixels_are_neither_changed_nor_kept(engine):
    for picture in (page_of("Total", ink="white", paper=(0, 0, 0, 0), mode="RGBA"), PAGE, PAGE.convert("L")):
        array = np.array(picture)
        references = sys.getrefcount(array)
        assert engine.read(array, channels="bgr").text == "Total"
        assert np.array_equal(array, picture)
        assert sys.getrefcount(array) == references


def test_no_buffer_outlives_its_call(engine):
    large = encoded(PAGE.resize((1200, 700)), "JPEG")
    engine.read(large)
    tracemalloc.start()
    try:
        engine.read(large)
        kept, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert kept < 200_000 < 2_000_000 < peak


@pytest.mark.parametrize(
    ("source", "code"),
    [
        (None, "invalid_request"),
        ([1, 2], "invalid_request"),
        (io.StringIO("text"), "invalid_request"),
        ("https://example.invalid/page.png", "input_not_found"),
        (b"", "invalid_image"),
        (np.zeros((0, 5), np.uint8), "invalid_image"),
        (np.zeros((5, 5), np.float32), "invalid_image"),
        (np.zeros((5, 5, 2), np.uint8), "invalid_image"),
        (np.broadcast_to(np.uint8(0), (20_000, 20_000)), "resource_limit_exceeded"),
        (Pillow.new("RGB", (0, 0)), "invalid_image"),
        (Pillow.open(io.BytesIO(PNG[:200])), "invalid_image"),
        (RawPixels(bytes(8), "gray8", 3, 3), "invalid_image"),
        (RawPixels(bytes(9), "gray8", 3, 3, stride=-3), "invalid_request"),
        (RawPixels(bytes(9), "cmyk8", 3, 3), "invalid_request"),
    ],
    ids=lambda value: value if isinstance(value, str) else type(value).__name__,
)
def test_a_bad_image_is_a_coded_error(engine, source, code):
    assert failure(engine.read, source).code == code


@pytest.mark.parametrize(
    "keywords",
    [
        {"options": Options(min_confidence=2)},
        {"options": Options(words="all")},
        {"options": Options(regions=object())},
        {"limits": Limits(max_pixels=-1)},
        {"page": -1},
        {"timeout": -1},
        {"channels": "rbg"},
    ],
)
def test_a_bad_setting_is_invalid_request(engine, keywords):
    assert failure(engine.read, PNG, **keywords).code == "invalid_request"


def test_numpy_values_serve_as_settings(engine):
    everywhere = np.array([[[0, 0], [500, 0], [500, 500], [0, 500]]])
    assert engine.read(PNG, Options(regions=everywhere), page=np.int64(0)).text == "Total"


def test_an_unknown_exception_becomes_internal_error_without_its_message(engine):
    class Broken:
        def read(self, size):
            raise RuntimeError("secret")

    assert msgspec.structs.astuple(failure(engine.read, Broken()))[:3] == (
        "internal_error",
        "decode",
        "unexpected RuntimeError",
    )
    assert engine.read(PNG).text == "Total"


@pytest.mark.parametrize(
    ("keywords", "code"),
    [
        ({"models": "nowhere"}, "model_not_found"),
        ({"bundle": "no-such-bundle"}, "model_not_found"),
        ({"provider": "nothing"}, "unavailable"),
        ({"provider": "cuda", "precision": "int8"}, "unavailable"),
        ({"threads": 0}, "invalid_request"),
        ({"precision": "fp16"}, "invalid_request"),
        ({"options": Options(language="th")}, "unsupported_language"),
    ],
)
def test_an_engine_that_cannot_be_ready_never_exists(models, keywords, code):
    assert failure(Engine, **keywords).code == code


def test_a_second_call_is_busy_and_not_queued(engine, held):
    first = held.start(engine.read, held)
    assert held.entered.wait(PATIENCE)
    assert failure(engine.read, PNG).code == "busy"
    assert engine.info.bundle == "ppocrv6-small"
    held.released.set()
    assert first.result().text == engine.read(PNG).text == "Total"


def test_close_bars_new_calls_waits_for_the_active_one_and_can_be_repeated(models, held):
    engine = Engine()
    info = engine.info
    active = held.start(engine.read, held)
    assert held.entered.wait(PATIENCE)
    closers = [held.start(engine.close) for _ in range(2)]
    while (code := failure(engine.read, PNG).code) == "busy":
        pass
    assert code == "engine_closed"
    assert not any(closer.done() for closer in closers)
    held.released.set()
    assert active.result().text == "Total"
    assert [closer.result() for closer in closers] == [None, None]
    engine.close()
    assert failure(engine.inspect, PNG).code == "engine_closed"
    engine.info.limits.clear()
    assert engine.info == info


def test_engines_are_independent_offline_and_leave_no_threads(engine, held, monkeypatch):
    monkeypatch.setattr(socket, "socket", None)
    expected = engine.read(PNG)
    active = held.start(engine.read, held)
    assert held.entered.wait(PATIENCE)
    before = set(threading.enumerate())
    with Engine(threads=3) as other:
        assert (other.info.threads, other.read(PNG)) == (3, expected)
    for thread in set(threading.enumerate()) - before:
        thread.join(PATIENCE)
        assert not thread.is_alive()
    held.released.set()
    assert active.result() == expected


def test_two_engines_can_render_pdfs_at_once(engine):
    data = typed_pdf("Total")
    with Engine() as other, ThreadPoolExecutor(2) as threads:
        texts = threads.map(lambda each: {each.read(data).text for _ in range(5)}, (engine, other))
        assert list(texts) == [{"Total"}, {"Total"}]


def test_a_request_overrides_the_engine_and_the_engine_the_bundle(models):
    with Engine(options=Options(words="none"), limits=Limits(max_side=500)) as engine:
        assert engine.read(PNG).lines[0].words == ()
        assert engine.read(PNG, Options(words="line")).lines[0].words[0].text == "Total"
        assert engine.read(PNG).lines[0].words == ()
        refused = failure(engine.read, PAGE.resize((501, 50)), limits=Limits(max_side=9999))
        assert (refused.limit, refused.allowed) == ("max_side", 500)


def test_cancellation_comes_before_the_deadline(engine):
    (cancel := threading.Event()).set()
    assert failure(engine.read, PNG, timeout=0).code == "deadline_exceeded"
    assert failure(engine.read, PNG, timeout=0, cancel=cancel).code == "cancelled"


def test_every_stage_can_be_cancelled_and_the_engine_goes_on(engine):
    class Countdown(threading.Event):
        def __init__(self, checks):
            self.checks = checks

        def is_set(self):
            self.checks -= 1
            return self.checks < 0

    engine.read(PAGE, cancel=(counted := Countdown(1000)))
    stopped = [
        failure(engine.read, PAGE, cancel=Countdown(checks)) for checks in range(1000 - counted.checks)
    ]
    assert {each.code for each in stopped} == {"cancelled"}
    assert {each.stage for each in stopped} >= {"decode", "detect", "recognise", "arrange"}
    assert engine.read(PAGE).text == "Total"


def test_the_memory_budget_is_checked_before_each_allocation(engine):
    """Each refusal names what is needed next, until there is enough for the whole call."""
    picture, budget, stages = PAGE.resize((PAGE.width * 4, PAGE.height * 4)), 1, set()
    while True:
        try:
            assert engine.read(picture, limits=Limits(max_temporary_bytes=budget)).text == "Total"
            break
        except OcrError as error:
            assert error.failure.limit == "max_temporary_bytes"
            stages.add(error.stage)
            budget = error.failure.actual
    assert stages >= {"decode", "detect"}


def test_a_stream_is_bounded_as_it_is_read(engine):
    class Endless:
        def read(self, size):
            return bytes(size)

    assert (
        failure(engine.read, Endless(), limits=Limits(max_input_bytes=3_000_000)).limit == "max_input_bytes"
    )


def test_diagnostics_give_timings_rejected_lines_and_tiles(engine):
    assert engine.read(PNG).diagnostics is None
    result = engine.read(encoded(PAGE.resize((40, 31))), Options(diagnostics=True, min_confidence=1))
    assert set(result.diagnostics.timings_ms) >= {"decode", "detect", "recognise", "arrange"}
    assert (result.text, [line.text for line in result.diagnostics.rejected]) == ("", ["Total"])
    assert bounds(result.diagnostics.tiles[0].quad) == (0, 0, 40, 31)


def test_a_result_is_read_only(engine):
    with pytest.raises(AttributeError):
        engine.read(PNG).lines[0].text = "changed"


@pytest.mark.skipif(sys.platform != "linux", reason="fork is safe only there")
def test_an_engine_works_on_both_sides_of_a_fork(models, tmp_path):
    page_of("Total", "Cash", "Change").save(tmp_path / "page.png")
    program = """
import os, signal, sys
from pipeocr import Engine
engine = Engine(threads=2)
expected = engine.read("page.png")
for in_child in (lambda: None, engine.close, lambda: (print(engine.read("page.png") == expected), engine.close())):
    if not os.fork():
        signal.alarm(100)
        in_child()
        sys.exit()
    print(os.wait()[1], flush=True)
print(engine.read("page.png") == expected)
"""
    printed = subprocess.check_output([sys.executable, "-c", program], cwd=tmp_path, text=True)
    assert printed.split() == ["0", "0", "True", "0", "True"]
