"""Files, pixel views and PDF pages to one array of pixels."""

import io
from pathlib import Path

import numpy as np
from PIL import Image as Pillow
from PIL import ImageOps

from pipeocr.guard import Guard
from pipeocr.page import Page
from pipeocr_protocol import Image, Inspection, OcrError


def _open(source: bytes | Path) -> Pillow.Image:
    try:
        return Pillow.open(source if isinstance(source, Path) else io.BytesIO(source))
    except FileNotFoundError:
        raise OcrError.of("input_not_found", "decode", "there is no file at that path") from None
    except OSError:
        raise OcrError.of("invalid_image", "decode", "the file is not an image") from None


def inspect(source: bytes | Path, image: Image, guard: Guard) -> Inspection:
    with _open(source) as picture:
        return Inspection(str(picture.format).lower(), getattr(picture, "n_frames", 1))


def decode(source: bytes | Path, image: Image, guard: Guard) -> Page:
    with _open(source) as picture:
        count = getattr(picture, "n_frames", 1)
        picture.seek(image.page or 0)
        guard.limits.check("max_pixels", picture.width * picture.height, "decode", "the image has {} pixels")
        upright = ImageOps.exif_transpose(picture) if image.apply_exif else picture
        if upright.mode in ("1", "L"):
            return Page(np.asarray(upright.convert("L")), image.page or 0, count)
        flat = Pillow.alpha_composite(Pillow.new("RGBA", upright.size, "white"), upright.convert("RGBA"))
        return Page(np.ascontiguousarray(np.asarray(flat)[..., 2::-1]), image.page or 0, count)
