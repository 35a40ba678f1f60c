"""Streams are compressed as they are made, and none is touched again on the way out."""

import zlib

from pikepdf import Name, Pdf, Stream, StreamDecodeLevel

from ..checks import Output

# zlib's last quick level. Text operators come out a tenth larger than at the default, in a third of the time.
LEVEL = 3


def deflated(pdf: Pdf, data: bytes, **entries: object) -> Stream:
    return pdf.make_stream(zlib.compress(data, LEVEL), Filter=Name.FlateDecode, **entries)


def save(pdf: Pdf, output: Output, *, keep_version: bool = False) -> None:
    pdf.save(
        output,
        min_version="" if keep_version else "1.5",  # for ActualText
        compress_streams=False,
        stream_decode_level=None if pdf.is_encrypted else StreamDecodeLevel.none,
        fix_metadata_version=False,
        # A file that opens without a password may still carry permissions, which are kept.
        encryption=pdf.is_encrypted,
        deterministic_id=not pdf.is_encrypted,
    )
