"""Finds damage that loses part of a page. PDFium draws what it can of one, and says nothing."""

import math
import re
import warnings
from collections.abc import Iterator
from typing import Any, cast

import pikepdf
from pikepdf import Array, Dictionary, Name, Object, Stream

from pipeocr.runtime.guard import Guard

from .. import jpeg
from ..checks import invalid
from .documents import Document
from .streams import BLANKED, font_file, spelling, unpack

# The names that content draws with: an image or a form, a pattern, and a font.
_USES = {
    Name.XObject: re.compile(rb"(/[^\s/\[\]<>()%]+)\s+Do"),
    Name.Pattern: re.compile(rb"(/[^\s/\[\]<>()%]+)\s+(?:scn|SCN)"),
    Name.Font: re.compile(rb"(/[^\s/\[\]<>()%]+)\s+[-+\d.]+\s+Tf"),
}
_INLINE_IMAGE = re.compile(rb"\bID\s.*?\sEI\b", re.DOTALL)
_OPERATORS = frozenset(
    "b B b* B* BDC BI BMC BT BX c cm CS cs d d0 d1 Do DP EI EMC ET EX f F f* G g gs h i ID j J K k l m M MP n q "  # noqa: SIM905
    "Q re RG rg ri s S SC sc SCN scn sh T* Tc Td TD Tf Tj TJ TL Tm Tr Ts Tw Tz v w W W* y ' \"".split()
)
_CHANNELS = {"/DeviceRGB": 3, "/CalRGB": 3, "/Lab": 3, "/DeviceCMYK": 4}
_DEEPEST_FORM = 64


class PageCheck:
    """Visits all that one page draws. What the file holds for other pages is not looked at."""

    def __init__(self, document: Document, guard: Guard) -> None:
        self._document, self._guard = document, guard
        self._seen: set[tuple[int, int]] = set()
        self._images: list[Stream] = []
        self.draws_tiles = False

    def images_of(self, nodes: list[Dictionary]) -> list[Stream]:
        """Check a page, given with its ancestors. The images that it draws are left for `check_images`."""
        resources = next((node.Resources for node in nodes if Name.Resources in node), None)
        contents = nodes[0].get(Name.Contents)
        self._expect(any(Name.MediaBox in node for node in nodes), "the description")
        if contents is None and isinstance(resources, Dictionary) and not _has_drawings(resources):
            contents = Array()  # a blank page
        self._content(contents.as_list() if isinstance(contents, Array) else [contents], resources, 0)
        for look in _appearances(nodes[0]):
            self._content([look], look.get(Name.Resources), 0)
        return self._images

    def _content(self, streams: Any, resources: Any, depth: int) -> None:
        parts = []
        for stream in streams:
            if self._expect(isinstance(stream, Stream), "the content"):
                data, _, _, is_broken, is_suspect = unpack(stream, self._guard)
                is_blanked = BLANKED in data and BLANKED in _INLINE_IMAGE.sub(b"", data).rstrip(b"\0\r\n ")
                if is_broken or is_blanked or (is_suspect and not _makes_sense(data)):
                    raise _lost("the content")
                self._expect(bool(data) or not stream.get(Name.Length), "the content")
                parts.append(data)
        content = b"\n".join(parts)
        for kind, use in _USES.items():
            named = resources.get(kind) if isinstance(resources, Dictionary) else None
            for name in set(use.findall(content)):
                item = named.get(cast(Name, Object.parse(name))) if isinstance(named, Dictionary) else None
                if kind == Name.Font:
                    self._font(item)
                elif not (kind == Name.Pattern and isinstance(item, Dictionary)):  # a gradient
                    self.draws_tiles |= kind == Name.Pattern
                    self._drawing(item, resources, depth)

    def _drawing(self, item: Any, resources: Any, depth: int) -> None:
        if not self._expect(isinstance(item, Stream), "an image") or not self._is_new(item):
            return
        if item.get(Name.Subtype) == Name.Image:
            self._images.append(item)
        elif depth < _DEEPEST_FORM:
            self._expect(Name.BBox in item, "an image")
            self._content([item], item.get(Name.Resources, resources), depth + 1)

    def _font(self, font: Any) -> None:
        if not self._expect(isinstance(font, Dictionary), "a font") or not self._is_new(font):
            return
        if font.get(Name.Subtype) == Name.Type0:
            descendants = font.get(Name.DescendantFonts)
            font = descendants[0] if isinstance(descendants, Array) and len(descendants) else descendants
        if not self._expect(isinstance(font, Dictionary) and Name.Subtype in font, "a font"):
            return
        file = font_file(font)
        unpacked = None if file is None else unpack(file, self._guard, keep=False)
        if unpacked and unpacked.is_broken:
            raise _lost("a font")
        # A font with only some of its glyphs has a name like ABCDEF+Name, and must be in the file.
        is_subset = font.get(Name.Subtype) != Name.Type3 and "+" in spelling(font.get(Name.BaseFont))
        self._expect(bool(unpacked and unpacked.length) or not is_subset, "a font")

    def _expect(self, is_there: bool, what: str) -> bool:
        """A sound file may name what it never had. In one that needed repair, it has been lost."""
        self._guard.checkpoint("decode")
        if not is_there and self._document.was_repaired:
            raise _lost(what)
        return is_there

    def _is_new(self, item: Object) -> bool:
        is_new = not item.is_indirect or item.objgen not in self._seen
        self._seen.add(item.objgen)
        return is_new


def check_images(images: list[Stream], guard: Guard) -> None:
    for part in (part for image in images for part in (image, image.get(Name.SMask), image.get(Name.Mask))):
        if isinstance(part, Stream) and _is_damaged_image(part, guard):
            raise _lost("an image")


def _has_drawings(resources: Dictionary) -> bool:
    kinds = [resources.get(kind) for kind in _USES]
    return any(isinstance(named, Dictionary) and len(named.keys()) for named in kinds)


def _appearances(page: Dictionary) -> Iterator[Stream]:
    annotations = page.get(Name.Annots)
    for annotation in annotations.as_list() if isinstance(annotations, Array) else ():
        looks = annotation.get(Name.AP) if isinstance(annotation, Dictionary) else None
        if isinstance(looks, Dictionary) and isinstance(look := looks.get(Name.N), Stream):
            yield look


def _makes_sense(content: bytes) -> bool:
    """Whether it is all operators and their operands, and leaves no text unfinished."""
    with pikepdf.new() as scratch, warnings.catch_warnings(record=True, action="always") as complaints:
        try:
            found = [
                it.operator.unparse().decode("latin-1")
                for it in pikepdf.parse_content_stream(scratch.make_stream(content))
            ]
        except (pikepdf.PdfError, TypeError, ValueError):
            return False
        is_clean = not complaints and not scratch.get_warnings() and found.count("BT") == found.count("ET")
    return is_clean and bool(found) and set(found) - {"INLINE IMAGE"} <= _OPERATORS


def _is_damaged_image(image: Stream, guard: Guard) -> bool:
    width, height = image.get(Name.Width), image.get(Name.Height)
    if not isinstance(width, int) or not isinstance(height, int):
        return False
    data, length, codec, is_broken, is_suspect = unpack(image, guard, keep=False)
    if is_broken:
        return True
    if codec in ("/DCTDecode", "/DCT"):
        return jpeg.is_damaged(data, guard, height)
    if codec:
        # Neither fax nor JBIG2 codes run to so many zeros. JPEG 2000's empty packets do.
        return codec != "/JPXDecode" and 4 * BLANKED in data.rstrip(b"\0\r\n")
    depth = image.get(Name.BitsPerComponent)
    row = math.ceil(width * _channels(image) * (depth if isinstance(depth, int) else 1) / 8)
    # A predictor adds a byte to each row. Writers are often out by the last row.
    return length < row * (height - 1) or (is_suspect and length not in (row * height, (row + 1) * height))


def _channels(image: Stream) -> int:
    space: Any = image.get(Name.ColorSpace)
    family, *details = space.as_list() if isinstance(space, Array) and len(space) else [space]
    if family == Name.ICCBased and details and isinstance(details[0], Stream):
        return count if isinstance(count := details[0].get(Name.N), int) else 1
    return _CHANNELS.get(spelling(family), 1)


def _lost(what: str) -> Exception:
    return invalid(f"the PDF is damaged: {what} of the page is cut short or cannot be decoded")
