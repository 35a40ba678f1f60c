import numpy as np

from pipeocr import imaging
from pipeocr.runtime.guard import Guard
from pipeocr_protocol import Image, Pixels
from support.drawing import Sheet, encoded

CLEAR = (0, 0, 0, 0)


def flattened(sheet):
    return imaging.decode(encoded(sheet.image), Image(), Guard()).pixels


def test_alpha_goes_on_white_with_integer_rounding():
    value, alpha = np.meshgrid(np.arange(256), np.arange(256))
    rgba = np.dstack([value, value * 0, value * 0, alpha]).astype(np.uint8)
    pixels = imaging.decode(rgba.tobytes(), Image(pixels=Pixels("rgba8", 256, 256)), Guard()).pixels
    assert np.array_equal(pixels[..., 2], (value * alpha + 255 * (255 - alpha) + 127) // 255)


def test_light_ink_alone_goes_on_black():
    sheet = Sheet(200, 60, CLEAR, "RGBA")
    sheet.write(10, 10, "Total", ink="white")
    pixels = flattened(sheet)
    assert (pixels[0, 0], pixels.max()) == (0, 255)


def test_a_white_label_stays_white_under_its_text():
    sheet = Sheet(200, 60, CLEAR, "RGBA")
    sheet.draw.rounded_rectangle((5, 5, 195, 55), 12, "white")
    sheet.write(20, 10, "Total")
    pixels = flattened(sheet)
    assert (pixels[0, 0], pixels[30, 180], pixels.min()) == (255, 255, 0)


def test_colour_under_no_alpha_stays_hidden():
    sheet = Sheet(200, 60, (255, 255, 255, 0), "RGBA")
    sheet.draw.rectangle((5, 5, 50, 50), CLEAR)
    assert flattened(sheet).min() == 255


def test_no_ink_is_lost_from_a_mix(engine):
    sheet = Sheet(360, 260, CLEAR, "RGBA")
    sheet.write(20, 10, "Black on nothing")
    sheet.write(20, 60, "White on nothing", ink="white")
    sheet.write(20, 110, "Yellow on nothing", ink="yellow")
    sheet.draw.rectangle((10, 180, 350, 240), "navy")
    sheet.write(20, 192, "White on a panel", ink="white")
    text = engine.read(encoded(sheet.image)).text
    assert " ".join(text.split()) == "Black on nothing White on nothing Yellow on nothing White on a panel"
