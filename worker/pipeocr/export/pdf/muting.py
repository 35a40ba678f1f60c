"""Takes a font's text out of search on one page, and leaves what the page shows as it is."""

from copy import copy
from typing import Any

import pikepdf
from pikepdf import Array, Dictionary, Name, Object, Page, Pdf, Stream

from pipeocr.imaging.pdf.fonts import without_subset_tag
from pipeocr.imaging.pdf.streams import font_file, spelling

from .font import to_unicode
from .streams import deflated

_SHOWS = ("Tj", "TJ", "'", '"')
_DEEPEST_FORM = 16


class Muter:
    """A font is muted by a copy of it whose every glyph stands for a space. Other pages keep the original."""

    def __init__(self, pdf: Pdf) -> None:
        self._pdf = pdf
        self._maps: dict[int, Stream] = {}

    def mute(self, page: Page, names: set[str]) -> None:
        if muted := self._muted(page.obj, names, {}, 0):
            page.Resources, content = muted
            if content is not None:
                page.Contents = deflated(self._pdf, content)

    def _muted(
        self, holder: Object, names: set[str], forms: dict[Any, Stream | None], depth: int
    ) -> tuple[Dictionary, bytes | None] | None:
        """New resources for a page or a form, and new content if it needs that. None if it has no such font."""
        resources = holder.get(Name.Resources)
        if not isinstance(resources, Dictionary) or depth > _DEEPEST_FORM:
            return None
        fonts = {
            key: self._font(font) for key, font in _entries(resources, Name.Font) if _name_of(font) in names
        }
        inner = {
            key: form
            for key, it in _entries(resources, Name.XObject)
            if (form := self._form(it, names, forms, depth)) is not None
        }
        if not fonts and not inner:
            return None
        resources = copy(resources)
        for kind, changed in ((Name.Font, fonts), (Name.XObject, inner)):
            if changed:
                resources[kind] = copy(resources[kind])
            for key, item in changed.items():
                resources[kind][_as_name(key)] = item
        return resources, _without_stated_text(holder, set(fonts), set(inner))

    def _form(
        self, form: Object, names: set[str], forms: dict[Any, Stream | None], depth: int
    ) -> Stream | None:
        if not isinstance(form, Stream) or form.get(Name.Subtype) != Name.Form:
            return None
        if form.objgen not in forms:
            forms[form.objgen] = None
            if muted := self._muted(form, names, forms, depth + 1):
                entries = {
                    key[1:]: it
                    for key, it in form.items()
                    if key not in ("/Length", "/Filter", "/DecodeParms")
                }
                content = form.read_bytes() if muted[1] is None else muted[1]
                forms[form.objgen] = deflated(self._pdf, content, **entries | {"Resources": muted[0]})
        return forms[form.objgen]

    def _font(self, font: Object) -> Object:
        digits = 4 if font.get(Name.Subtype) == Name.Type0 else 2
        if digits not in self._maps:
            # A range of a map may differ only in its last byte, and counts upwards unless given a list.
            ranges = [
                f"<{at:0{digits}X}> <{at + 255:0{digits}X}> [{'<0020>' * 256}]"
                for at in range(0, 16**digits, 256)
            ]
            self._maps[digits] = deflated(self._pdf, to_unicode(ranges, "bfrange", digits))
        muted = copy(font)
        muted.ToUnicode = self._maps[digits]
        return self._pdf.make_indirect(muted)


def _entries(resources: Dictionary, kind: Name) -> list[tuple[str, Object]]:
    named = resources.get(kind)
    return (
        [
            (key.encode(errors="surrogateescape").decode("latin-1"), it)
            for key, it in named.items()
            if isinstance(it, Dictionary | Stream)
        ]
        if isinstance(named, Dictionary)
        else []
    )


def _as_name(spelt: str) -> Any:
    return Object.parse(("/" + "".join(f"#{ord(it):02x}" for it in spelt[1:])).encode())


def _name_of(font: Object) -> str | None:
    """As PDFium gives it. None for a composite font that is not embedded, which a viewer may draw by its text."""
    descendants = font.get(Name.DescendantFonts)
    if isinstance(descendants, Array) and len(descendants):
        font = descendants[0]
        if not isinstance(font, Dictionary) or font_file(font) is None:
            return None
    return without_subset_tag(spelling(font.get(Name.BaseFont))[1:])


def _without_stated_text(holder: Object, fonts: set[str], forms: set[str]) -> bytes | None:
    """A span's /ActualText would still speak for the muted glyphs within it. None if there is no such span."""
    instructions = pikepdf.parse_content_stream(holder)
    spans: list[Any] = []
    is_muted, changed = [False], False
    for instruction in instructions:
        operator, operands = instruction.operator.unparse().decode("latin-1"), list(instruction.operands)
        if operator in ("BDC", "BMC"):
            spans.append(operands[-1] if operands else None)
        elif operator == "EMC":
            del spans[-1:]
        elif operator == "q":
            is_muted.append(is_muted[-1])
        elif operator == "Q":
            del is_muted[max(1, len(is_muted) - 1) :]
        elif operator == "Tf" and operands:
            is_muted[-1] = spelling(operands[0]) in fonts
        elif (operator in _SHOWS and is_muted[-1]) or (
            operator == "Do" and operands and spelling(operands[0]) in forms
        ):
            for span in spans:
                if isinstance(span, Dictionary) and Name.ActualText in span:
                    del span.ActualText
                    changed = True
    return pikepdf.unparse_content_stream(instructions) if changed else None
