import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from pipeocr.preparation import prepare
from pipeocr.runtime.guard import Guard
from pipeocr.values.page import Page
from pipeocr_protocol import Options
from support.drawing import box


@settings(derandomize=True)
@given(st.integers(5, 29), st.integers(3, 19), st.sampled_from([0, 90, 180, 270]), st.booleans())
def test_a_view_maps_its_pixels_back_to_the_page(x, y, rotate, in_a_region):
    pixels = np.zeros((20, 30), np.uint8)
    pixels[y, x] = 255
    options = Options(rotate=rotate, regions=(box(5, 3, 30, 20),) if in_a_region else None)
    (view,) = prepare(Page(pixels), options, Guard()).views
    assert view.to_page(np.argwhere(view.pixels)[0, ::-1] + 0.5).tolist() == [x + 0.5, y + 0.5]
