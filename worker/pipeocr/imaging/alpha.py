"""Gives a transparent image the background on which its ink can be seen."""

import cv2
import numpy as np

from pipeocr.runtime.guard import Guard
from pipeocr.values.page import Raster

from .samples import strips

_VISIBLE = 32  # fainter than this, a pixel is the haze around a shape and does not join two shapes
_SOLID = 224  # above the grey fringe that a renderer leaves around light text
_LIGHT = 192  # ink as light as this has too little contrast with white

# What a visible pixel is. A fringe is translucent and could be the edge of light ink.
_FRINGE, _LIGHT_INK, _TRANSLUCENT_INK, _SOLID_INK = 1, 2, 3, 4


def make_opaque(rgba: Raster, guard: Guard) -> None:
    """Composite in place: on white, unless that would hide light ink.

    Light ink alone goes on black. Where it shares the image with dark ink, the light ink is inverted.
    """
    height, width, _ = rgba.shape
    if all(cv2.extractChannel(rgba[rows], 3).min() == 255 for rows in strips(height, width)):
        return
    guard.afford(rgba.nbytes + 5 * height * width, "decode")
    kinds = np.empty((height, width), np.uint8)
    for rows in strips(height, width):
        kinds[rows] = _kinds(rgba[rows])
    on_black = kinds.max() == _LIGHT_INK
    if not on_black and any((kinds[rows] == _LIGHT_INK).any() for rows in strips(height, width)):
        guard.checkpoint("decode")
        _invert_unbacked_light(rgba, kinds)
    for rows in strips(height, width):
        strip = rgba[rows]
        alpha = cv2.merge([cv2.extractChannel(strip, 3)] * 4)
        # Rounded to the nearest integer, and exact: a product over 255 is never near a half.
        if on_black:
            strip[:] = cv2.multiply(strip, alpha, scale=1 / 255)
        else:
            strip[:] = cv2.bitwise_not(cv2.multiply(~strip, alpha, scale=1 / 255))


def _kinds(rgba: Raster) -> Raster:
    lightness, alpha = cv2.cvtColor(rgba, cv2.COLOR_RGBA2GRAY), cv2.extractChannel(rgba, 3)
    kinds = np.full(alpha.shape, _FRINGE, np.uint8)
    kinds[lightness < alpha // 2] = _TRANSLUCENT_INK
    kinds[alpha >= _SOLID] = _SOLID_INK
    kinds[lightness >= _LIGHT] = _LIGHT_INK
    kinds[alpha < _VISIBLE] = 0
    return kinds


def _invert_unbacked_light(rgba: Raster, kinds: Raster) -> None:
    """A light shape that touches solid ink is paper, such as a label or a window. Any other is ink."""
    count, labels = cv2.connectedComponents(kinds)
    shapes = np.asarray(labels, np.int32)
    is_ink = np.ones(count, np.bool_)
    for rows in strips(*kinds.shape):
        is_ink[shapes[rows][kinds[rows] == _SOLID_INK]] = False
    for rows in strips(*kinds.shape):
        rgba[rows, :, :3][is_ink[shapes[rows]] & (kinds[rows] == _LIGHT_INK)] ^= 255
