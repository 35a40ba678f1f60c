import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pipeocr.values.geometry import Box, is_convex, merged_boxes, parts_of, rectangle, to_quads
from pipeocr.values.outline import Outline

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


def test_a_part_follows_the_slant_of_its_shape():
    slanted = np.array([[0.0, 0], [100, 10], [98, 30], [-2, 20]])
    assert parts_of(slanted, np.array([0.5, 0, 1, 0.5])).tolist() == [[50, 5], [100, 10], [99, 20], [49, 15]]


def test_a_curved_outline_is_held_by_its_sections_and_by_the_shape_around_it():
    arch = Outline(rectangle(0, 100, 400, 120), np.array([0, -1.5, -2, -1.5, 0]))
    assert [Box.around(it) for it in arch.sections()[:2]] == [(0, 70, 100, 120), (100, 60, 200, 90)]
    whole, half = arch.around(np.array([[0, 0, 1, 1], [0, 0, 0.25, 1]]))
    assert Box.around(whole) == (0, 60, 400, 120)
    assert half == pytest.approx(arch.sections()[0])
    assert Box.around(arch.part(0.25, 0.5, 0.75, 1).sections()) == (100, 70, 300, 90)
