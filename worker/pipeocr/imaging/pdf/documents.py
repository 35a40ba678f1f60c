"""An open PDF. PDFium draws its pages, and qpdf gives the objects behind them, which PDFium does not show."""

import atexit
import io
import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import Any, BinaryIO

import pikepdf
import pypdfium2
from pikepdf import Array, Dictionary, Name

from pipeocr_protocol import OcrError

from ..checks import invalid
from ..files import Version, settled_version

# Parsing the index of a PDF takes longer the more pages it has. From this many, it is kept for the next page.
_LONG = 50
# Both libraries hold on to what they have read, so a document that has read this much is opened afresh.
_MOST_BYTES_KEPT = 32 << 20
_DEEPEST_TREE = 64
# Some programs write a wrong /Size. qpdf warns of it, but has nothing to repair.
_MISCOUNTED = "is not one plus the highest object number"

# Without a handler, what qpdf says of a file would be printed by whichever program reads it.
logging.getLogger("pikepdf").addHandler(logging.NullHandler())

_ONE_AT_A_TIME = threading.RLock()  # PDFium is not thread-safe, even across documents
_kept: dict[Version, "Document"] = {}


class _Lent(io.RawIOBase):
    """A reader with a position of its own, in whichever opening of the file it has been lent."""

    def __init__(self, file: BinaryIO) -> None:
        self.file, self.bytes_read = file, 0
        self._position, self._size = 0, file.seek(0, io.SEEK_END)

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        self._position = offset + (0, self._position, self._size)[whence]
        return self._position

    def readinto(self, buffer: Any) -> int:
        self.file.seek(self._position)
        count: int = self.file.readinto(buffer)  # type: ignore[attr-defined]
        self._position += count
        self.bytes_read += count
        return count


class Document:
    def __init__(self, file: BinaryIO, password: str | None) -> None:
        self._readers, self._password = (_Lent(file), _Lent(file)), password
        self._was_repaired = False
        try:
            self.shown = pypdfium2.PdfDocument(self._readers[0])
        except pypdfium2.PdfiumError:
            # Only now, since one password may be given for a whole folder, and PDFium refuses a needless one.
            self.shown = pypdfium2.PdfDocument(self._readers[0], password)
        self.shown.init_forms()

    @cached_property
    def _objects(self) -> pikepdf.Pdf | None:
        try:
            return open_objects(io.BufferedReader(self._readers[1]), self._password, inherit=False)
        except (pikepdf.PdfError, pikepdf.PasswordError):
            return None

    def page_nodes(self, index: int) -> list[Dictionary]:
        """A page's dictionary, and then those that it inherits from. None of them, if qpdf cannot find it."""
        nodes = [self._objects.Root.get(Name.Pages)] if self._objects else []
        while nodes and isinstance(node := nodes[-1], Dictionary) and len(nodes) < _DEEPEST_TREE:
            kids = node.get(Name.Kids)
            if not isinstance(kids, Array):
                return [node for node in nodes[::-1] if isinstance(node, Dictionary)]
            kid, index = _kid_with(index, kids, node.get(Name.Count))
            nodes.append(kid)
        return []

    @property
    def was_repaired(self) -> bool:
        """Whether qpdf has had to repair or pass over anything so far."""
        try:
            warnings = self._objects.get_warnings() if self._objects else []
            self._was_repaired |= any(_MISCOUNTED not in warning for warning in warnings)
        except UnicodeDecodeError:  # a warning that quotes the file
            self._was_repaired = True
        return self._was_repaired

    @property
    def is_worth_keeping(self) -> bool:
        """Not once repaired, since a page must not depend on the pages before it; and never once unlocked."""
        is_small = sum(reader.bytes_read for reader in self._readers) < _MOST_BYTES_KEPT
        is_used = "_objects" in vars(self) and len(self.shown) >= _LONG
        return is_used and is_small and not self._password and not self.was_repaired

    def lend(self, file: BinaryIO) -> None:
        for reader in self._readers:
            reader.file = file

    def close(self) -> None:
        self.shown.close()
        if objects := vars(self).get("_objects"):
            objects.close()


@contextmanager
def document(file: BinaryIO, password: str | None) -> Iterator[Document]:
    """It reads from `file` only what it needs."""
    version = settled_version(file)
    with _ONE_AT_A_TIME, _failing_by_name(password):
        opened = _kept.pop(version, None) if version else None
        _close_kept()
        opened = opened or Document(file, password)
        opened.lend(file)
        try:
            yield opened
            if version and opened.is_worth_keeping:
                _kept[version] = opened
        finally:
            if not _kept:
                opened.close()


def open_objects(file: BinaryIO, password: str | None, *, inherit: bool = True) -> pikepdf.Pdf:
    """The PDF in qpdf. With `inherit`, each page gets its own copy of what it inherits."""
    try:
        file.seek(0)
        return pikepdf.open(file, inherit_page_attributes=inherit)
    except pikepdf.PasswordError:
        file.seek(0)
        return pikepdf.open(file, password=password or "", inherit_page_attributes=inherit)


@atexit.register  # or pypdfium2 prints a complaint
def _close_kept() -> None:
    with _ONE_AT_A_TIME:
        while _kept:
            _kept.popitem()[1].close()


def _kid_with(index: int, kids: Array, count: object) -> tuple[Any, int]:
    """The child of a node that holds its page `index`, and the index within that child."""
    if count == len(kids) > index:
        return kids[index], 0
    for kid in kids:
        pages = kid.get(Name.Count, 1) if isinstance(kid, Dictionary) else 1
        if not isinstance(pages, int) or index < pages:
            return kid, index
        index -= pages
    return None, 0


@contextmanager
def _failing_by_name(password: str | None) -> Iterator[None]:
    try:
        yield
    except pikepdf.PdfError:
        raise invalid("the PDF is damaged or truncated") from None
    except pypdfium2.PdfiumError as error:
        if error.err_code == pypdfium2.raw.FPDF_ERR_SECURITY:
            message = "the PDF is encrypted in a way that no password opens; save a copy without encryption"
        elif error.err_code == pypdfium2.raw.FPDF_ERR_PASSWORD:
            message = "the password does not open the PDF" if password else "the PDF needs a password"
        else:
            raise invalid("the PDF is damaged or truncated") from None
        # Replace PDFium's last error, which pypdfium2 would also blame for a later PDF with no pages.
        pypdfium2.raw.FPDF_LoadMemDocument(b"", 0, None)
        raise OcrError.of("encrypted_document", "decode", message) from None
