"""What a PDF says of itself that a change could make untrue: its signatures, and the standards that it meets."""

from pikepdf import Array, Dictionary, Name, Pdf

from ..checks import refusal

_PDF_A = "{http://www.aiim.org/pdfa/ns/id/}"
_PDF_UA = "{http://www.aiim.org/pdfua/ns/id/}"


def settle_signatures(pdf: Pdf, *, break_signatures: bool) -> None:
    """Refuse a signed file; or else take its signatures off, which viewers would report as tampering."""
    signed = _signed_fields(pdf)
    permissions = pdf.Root.get(Name.Perms)
    if not signed and not (isinstance(permissions, Dictionary) and len(permissions.keys())):
        return
    if not break_signatures:
        raise refusal(
            "the PDF is digitally signed, and adding text would break its signature; "
            "allow that with break_signatures (--break-signatures)"
        )
    for field in signed:
        del field.V
    for holder, key in (
        (pdf.Root, Name.Perms),
        (pdf.Root, Name.DSS),
        (pdf.Root.get(Name.AcroForm), Name.SigFlags),
    ):
        if isinstance(holder, Dictionary) and key in holder:
            del holder[key]


def settle_standards(pdf: Pdf, *, is_within_pdf_a_1: bool) -> bool:
    """Leave only the claims that still hold, and say whether PDF/A-1 is one, which forbids a later version.

    The text layer meets PDF/A. It is not tagged, as level A and PDF/UA would require.
    """
    stated = pdf.open_metadata()
    part, level = stated.get(_PDF_A + "part"), stated.get(_PDF_A + "conformance")
    is_lost = part == "1" and not is_within_pdf_a_1
    lost = [key for key in stated if key.startswith(_PDF_UA) or (is_lost and key.startswith(_PDF_A))]
    if lost or level == "A":
        with pdf.open_metadata(set_pikepdf_as_editor=False, update_docinfo=False) as metadata:
            if level == "A":
                metadata[_PDF_A + "conformance"] = "B"
            for key in lost:
                del metadata[key]
    return part == "1" and not is_lost


def _signed_fields(pdf: Pdf) -> list[Dictionary]:
    form = pdf.Root.get(Name.AcroForm)
    lists = [form.get(Name.Fields)] if isinstance(form, Dictionary) else []
    lists += [page.obj.get(Name.Annots) for page in pdf.pages]
    signed, seen = [], set()
    while lists:
        fields = lists.pop()
        for field in fields.as_list() if isinstance(fields, Array) else ():
            if isinstance(field, Dictionary) and not (field.is_indirect and field.objgen in seen):
                seen.add(field.objgen)
                lists.append(field.get(Name.Kids))
                if isinstance(value := field.get(Name.V), Dictionary) and Name.ByteRange in value:
                    signed.append(field)
    return signed
