import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from pipeocr.runtime.guard import Guard
from pipeocr.values.geometry import Box, is_convex, merged_boxes, parts_of, rectangle, to_quads
from pipeocr.values.view import View

seeded = settings(derandomize=True, deadline=None)
places, lengths = st.floats(-50, 150), st.floats(0.01, 120)


@seeded
@given(places, places, lengths, lengths, st.floats(-np.pi, np.pi))
def test_any_rectangle_becomes_a_convex_quad_inside_the_image(x, y, width, height, angle):
    turn = np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]])
    quad = np.array(to_quads(rectangle(0, 0, width, height) @ turn + (x, y), 100, 60)[0])
    assert is_convex(quad)
    assert (quad >= 0).all()
    assert (quad <= (100, 60)).all()


@seeded
@given(st.lists(st.tuples(*[st.integers(0, 50)] * 2, *[st.integers(1, 20)] * 2), max_size=12))
def test_merged_boxes_hold_every_box_and_do_not_overlap(shapes):
    boxes = [Box(x, y, x + width, y + height) for x, y, width, height in shapes]
    merged = merged_boxes(boxes)
    assert all(any(Box.around(np.array([box, outer])) == outer for outer in merged) for box in boxes)
    assert all(sum(map(box.overlaps, merged)) == 1 for box in merged)


@seeded
@given(st.integers(0, 29), st.integers(0, 19), st.integers(0, 3))
def test_a_turned_view_maps_its_pixels_back_to_the_page(x, y, turns):
    pixels = np.zeros((20, 30), np.uint8)
    pixels[y, x] = 255
    view = View.of(pixels).turned(turns, Guard())
    assert view.to_page(np.argwhere(view.pixels)[0, ::-1] + 0.5).tolist() == [x + 0.5, y + 0.5]


def test_a_part_follows_the_slant_of_its_shape():
    slanted = np.array([[0.0, 0], [100, 10], [98, 30], [-2, 20]])
    assert parts_of(slanted, np.array([0.5, 0, 1, 0.5])).tolist() == [[50, 5], [100, 10], [99, 20], [49, 15]]
