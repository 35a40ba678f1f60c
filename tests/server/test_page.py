"""The page at /, in headless Chromium. $PIPEOCR_SCREENSHOT names a PNG in which to keep its picture."""

import os

import pytest
from playwright.sync_api import expect, sync_playwright

from support.commands import PATIENCE_S, RECEIPT
from support.drawing import encoded, page_of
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


def test_drop_see_and_copy(page, server):
    addresses, complaints = [], []
    page.on("request", lambda request: addresses.append(request.url.removeprefix("blob:")))
    page.on("console", lambda message: message.type == "error" and complaints.append(message.text))
    page.goto(server.url)
    page.evaluate(GIVE, ["drop", list(RECEIPT.read_bytes())])
    expect(page.locator("#copy")).to_be_enabled()
    assert "Total 15.65" in page.input_value("#text")

    picture, title = page.locator("#image").bounding_box(), page.locator("polygon").first.bounding_box()
    assert (picture["width"], picture["height"]) == (520, 660)
    assert (title["x"] - picture["x"], title["y"] - picture["y"]) == pytest.approx((68, 58), abs=12)
    if path := os.environ.get("PIPEOCR_SCREENSHOT"):
        page.screenshot(path=path)

    page.click("#copy")
    expect(page.locator("#status")).to_have_text("Copied")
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


def test_errors_are_shown_and_a_token_is_asked_for(page, models, hello, tmp_path):
    with serving(tmp_path, "--workers", "1", "--token", "sesame") as server:
        page.goto(server.url)
        page.set_input_files("#file", {"name": "a.png", "mimeType": "image/png", "buffer": hello})
        expect(page.locator("#status")).to_contain_text("token")
        page.fill("#token", "sesame")
        page.press("#token", "Enter")
        expect(page.locator("#text")).to_have_value("Hello world")
        page.evaluate(GIVE, ["drop", list(hello[:200])])
        expect(page.locator("#status.failed")).to_be_visible()
        expect(page.locator("#text")).to_have_value("")
