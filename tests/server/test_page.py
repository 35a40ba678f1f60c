"""The page at /, in headless Chromium."""

import io
import re
from typing import get_args

import numpy as np
import pikepdf
import pytest
from PIL import ExifTags, Image
from playwright.sync_api import expect, sync_playwright

from pipeocr_protocol import ExportFormat
from support.commands import PATIENCE_S, RECEIPT, sheets, texts, write_scan
from support.drawing import Sheet, encoded, page_of
from support.serving import serving
from support.toolchains import need

# Hands the page a file as the browser does, in a drop or a paste.
GIVE = """([kind, bytes]) => {
    const data = new DataTransfer();
    data.items.add(new File([new Uint8Array(bytes)], "given.png", {type: "image/png"}));
    document.body.dispatchEvent(kind === "drop"
        ? new DragEvent(kind, {dataTransfer: data, bubbles: true, cancelable: true})
        : new ClipboardEvent(kind, {clipboardData: data, bubbles: true}));
}"""


@pytest.fixture(scope="module")
def browser():
    program = need("chromium")
    expect.set_options(timeout=PATIENCE_S * 1000)
    # No name resolves, so the browser can reach nothing but our server.
    flags = ["--disable-quic", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
    with (
        sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=program, args=flags) as browser,
    ):
        yield browser


@pytest.fixture
def page(browser):
    rights = ["clipboard-read", "clipboard-write"]
    with browser.new_context(viewport={"width": 1100, "height": 760}, permissions=rights) as context:
        yield context.new_page()


def choose(page, data, name="a.png"):
    page.set_input_files("#file", {"name": name, "mimeType": "application/octet-stream", "buffer": data})


def shown(page, server, data, name="a.png"):
    page.goto(server.url)
    choose(page, data, name)
    expect(page.locator("#figure")).to_be_visible()


def has_ink_in_its_boxes_alone(page):
    """In what the browser draws, so that a picture that is missing or turned otherwise fails."""
    page.locator("#boxes").evaluate("boxes => boxes.style.opacity = 0")
    ink = np.array(Image.open(io.BytesIO(page.locator("#picture").screenshot())).convert("L")) < 100
    found, origin = ink.any(), page.locator("#picture").bounding_box()
    for box in (polygon.bounding_box() for polygon in page.locator("polygon").all()):
        left, top = (max(0, round(box[axis] - origin[axis]) - 2) for axis in "xy")
        ink[top : top + round(box["height"]) + 4, left : left + round(box["width"]) + 4] = False
    return found and not ink.any()


@pytest.fixture(scope="module")
def warned():
    """A page with a line in a script that the default bundle cannot write."""
    sheet = Sheet(800, 900)
    sheet.write(40, 40, "Hello world")
    sheet.write(40, 140, "ეს ქართული ტექსტია და ვერ იკითხება")
    return encoded(sheet.image)


def test_drop_see_and_copy(page, server):
    addresses, complaints = [], []
    page.on("request", lambda request: addresses.append(request.url))
    page.on("console", lambda message: message.type == "error" and complaints.append(message.text))
    page.goto(server.url)
    page.evaluate(GIVE, ["drop", list(RECEIPT.read_bytes())])
    expect(page.locator("#copy")).to_be_enabled()
    assert "Total 15.65" in page.input_value("#text")

    picture, title = page.locator("#image").bounding_box(), page.locator("polygon").first.bounding_box()
    assert (picture["width"], picture["height"]) == (520, 660)
    assert (title["x"] - picture["x"], title["y"] - picture["y"]) == pytest.approx((68, 58), abs=12)

    page.click("#copy")
    expect(page.locator("#done")).to_have_text("Copied")
    assert page.evaluate("navigator.clipboard.readText()") == page.input_value("#text")
    assert all(address.startswith((server.url, "data:")) for address in addresses)
    assert complaints == []


def test_pasted_text_that_is_html_stays_text(page, server):
    page.goto(server.url)
    markup = page_of("</textarea><b>bold</b>", "<img src=x onerror=alert(1)>", face="mono")
    page.evaluate(GIVE, ["paste", list(encoded(markup))])
    expect(page.locator("#copy")).to_be_enabled()
    assert "<b>bold</b>" in page.input_value("#text") and "<img src=" in page.input_value("#text")
    assert "<b>bold</b>" in page.locator("polygon").first.text_content()
    assert page.locator("b, img").count() == 0


def test_both_ends_of_a_tall_picture_can_be_reached(page, server):
    sheet = Sheet(400, 2400)
    sheet.write(20, 10, "The first line")
    sheet.write(20, 2350, "The last line")
    shown(page, server, encoded(sheet.image))
    expect(page.locator("polygon").first).to_be_in_viewport(ratio=1)
    page.locator("#stage").hover()
    page.mouse.wheel(0, 9999)
    expect(page.locator("polygon").last).to_be_in_viewport(ratio=1)


def test_a_picture_stored_sideways_agrees_with_its_boxes(page, server):
    sheet, exif = Sheet(500, 300), Image.Exif()
    sheet.write(30, 30, "Hello world")
    exif[ExifTags.Base.Orientation] = 6
    shown(page, server, encoded(sheet.image.rotate(90, expand=True), "WEBP", exif=exif))
    assert page.input_value("#text") == "Hello world"
    assert has_ink_in_its_boxes_alone(page)


@pytest.mark.parametrize("name", ["a.pdf", "a.tiff"])
def test_every_page_of_a_document_is_shown_and_downloaded(page, server, tmp_path, name):
    shown(page, server, write_scan(tmp_path / name, *sheets(3)).read_bytes(), name)
    expect(page.locator("#previous")).to_be_disabled()
    page.click("#next")
    expect(page.locator("#text")).to_have_value("Sheet 102")
    assert has_ink_in_its_boxes_alone(page)
    page.fill("#page", "99")
    page.press("#page", "Enter")
    expect(page.locator("#text")).to_have_value("Sheet 103")
    expect(page.locator("#next")).to_be_disabled()

    def downloaded(format):
        page.select_option("#format", format)
        with page.expect_download() as download:
            page.click("#download")
        return download.value.suggested_filename, download.value.path().read_bytes()

    filename, text = downloaded("text")
    assert (filename, texts(text.decode())) == (f"{name}.txt", sheets(3))
    with pikepdf.open(io.BytesIO(downloaded("pdf")[1])) as pdf:
        assert len(pdf.pages) == 3
    assert downloaded("overlay")[1].startswith(b"\x89PNG")
    page.select_option("#format", "csv")
    page.click("#download")
    expect(page.locator("#done")).to_contain_text("Nothing")


def test_a_password_and_consent_to_lose_a_signature_are_asked_for(page, server, tmp_path):
    with pikepdf.open(write_scan(tmp_path / "a.pdf", "Dear reader")) as pdf:
        pdf.Root.Perms = pikepdf.Dictionary(DocMDP=pikepdf.Dictionary())
        pdf.save(locked := io.BytesIO(), encryption=pikepdf.Encryption(user="sesame", owner="sesame"))
    page.goto(server.url)
    choose(page, locked.getvalue(), "a.pdf")
    expect(page.locator("#password")).to_be_focused()
    expect(page.locator("#error")).to_be_hidden()
    page.fill("#password", "wrong")
    page.press("#password", "Enter")
    expect(page.locator("#error")).to_contain_text("password")
    page.fill("#password", "sesame")
    page.press("#password", "Enter")
    expect(page.locator("#text")).to_have_value("Dear reader")
    page.select_option("#format", "pdf")
    page.click("#download")
    with page.expect_download() as download:
        page.click("#unsigned")
    assert download.value.path().read_bytes().startswith(b"%PDF")


def test_every_format_is_offered(page, server):
    page.goto(server.url)
    offered = page.locator("option").evaluate_all("options => options.map((option) => option.value)")
    assert sorted(offered) == sorted(get_args(ExportFormat))


def test_a_warning_stands_apart_has_a_key_and_outlasts_copying(page, server, warned, hello):
    shown(page, server, warned)
    page.click("#copy")
    expect(page.locator("#done")).to_have_text("Copied")
    for part in ("#warnings", "#key-warned", "polygon.warned"):
        expect(page.locator(part).first).to_be_visible()
    expect(page.locator("#warnings")).not_to_have_css("background-color", "rgba(0, 0, 0, 0)")
    choose(page, hello)
    expect(page.locator("#status")).to_have_text("a.png: 1 line")
    expect(page.locator("#warnings")).to_be_hidden()
    expect(page.locator("#key-warned")).to_be_hidden()


def test_a_refused_clipboard_is_reported(page, server, hello):
    page.add_init_script(
        "navigator.clipboard.writeText = () => Promise.reject(); document.execCommand = () => false"
    )
    shown(page, server, hello)
    page.click("#copy")
    expect(page.locator("#done")).to_contain_text("refused")


def test_a_phone_has_room_for_the_picture_beside_a_warning(page, server, warned):
    page.set_viewport_size({"width": 360, "height": 640})
    shown(page, server, warned, f"{'long' * 20}.png")
    expect(page.locator("#warnings")).to_be_visible()
    assert page.locator("#stage").bounding_box()["height"] > 320
    assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_a_token_is_asked_for_and_errors_are_in_plain_words(page, models, hello, tmp_path):
    flags = ["--workers", "1", "--token", "se%same", "--max-input-bytes", 2**20, "--max-pixels", 10**6]
    with serving(tmp_path, *flags) as server:
        page.goto(server.url)
        choose(page, hello)
        expect(page.locator("#token")).to_be_focused()
        expect(page.locator("#error")).to_be_hidden()
        page.fill("#token", "wrong")
        page.press("#token", "Enter")
        expect(page.locator("#error")).to_have_text("That token is not right.")
        page.fill("#token", "se%same")
        page.press("#token", "Enter")
        expect(page.locator("#text")).to_have_value("Hello world")
        for data, says in [
            (hello[:200], "truncated"),
            (b"", "The file is empty."),
            (bytes(2**21), "larger than the 1 MB"),
            (encoded(Image.new("1", (2000, 2000))), "more than the 1 megapixels"),
        ]:
            choose(page, data)
            expect(page.locator("#error")).to_contain_text(says)
            expect(page.locator("#error")).not_to_contain_text(re.compile(r"_|image\.\w"))
            expect(page.locator("#text")).to_have_value("")
    choose(page, hello)
    expect(page.locator("#error")).to_contain_text("did not answer")
