"""What every kind of input must satisfy before its pixels are allocated."""

from pipeocr.runtime.guard import Guard
from pipeocr_protocol import Image, OcrError

POINTS_AN_INCH = 72


def invalid(message: str) -> OcrError:
    return OcrError.of("invalid_image", "decode", message)


def check_size(width: int, height: int, guard: Guard, subject: str = "the image") -> None:
    if min(width, height) < 1:
        raise invalid(f"{subject} has no pixels")
    guard.limits.check("max_pixels", width * height, "decode", f"{subject} has {{}} pixels")
    guard.limits.check("max_side", max(width, height), "decode", f"{subject} has a side of {{}} pixels")


def check_declared_size(width: int, height: int, image: Image) -> None:
    if image.width not in (None, width) or image.height not in (None, height):
        raise invalid(
            f"the image is {width} x {height}, which is not what image.width and image.height declare"
        )


def chosen_page(image: Image, count: int) -> int:
    if image.page is None and count > 1:
        message = f"the file has {count:,} pages; choose one with image.page, from 0"
        raise OcrError.of("invalid_request", "decode", message)
    if image.page is not None and image.page >= count:
        message = f"image.page is {image.page:,}, but the file's last page is {count - 1:,}, counting from 0"
        raise OcrError.of("invalid_request", "decode", message)
    return image.page or 0
