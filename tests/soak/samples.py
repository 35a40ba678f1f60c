"""Small files of every kind that the worker reads, each with what to ask about it."""

import io

import pikepdf
from PIL import Image

from support.drawing import encoded, page_of
from support.files import add_page, pdf_image, saved, typed_pdf
from support.toolchains import ROOT


def samples(text="Paid", metadata="note"):
    """Name -> (bytes, the request's `image`). `metadata` goes wherever the format has room for it."""
    colour = page_of(text, size=20, ink="navy", paper="wheat", margin=4)
    grey = page_of(text, size=20, mode="L", margin=4)
    clear = page_of(text, size=20, ink="white", paper=(0, 0, 0, 0), mode="RGBA", margin=4)
    exif = Image.Exif()
    exif.update({274: 1, 270: metadata, 282: 300, 283: 300})

    def saving(picture, format, **settings):
        return encoded(picture.copy(), format, exif=exif, icc_profile=metadata.encode(), **settings), {}

    def tiff(picture, compression, **settings):
        return encoded(picture.copy(), "TIFF", compression=compression, description=metadata, **settings)

    def scan(picture):
        dates = {"creationDate": None, "modDate": None}
        return encoded(picture.copy(), "PDF", title=metadata, **dates), {}

    layered = pikepdf.new()
    layered.docinfo["/Title"] = metadata
    content = f"q 50 0 0 30 0 0 cm /I Do Q 1 0 0 RG 2 2 m 40 9 l S BT /F 8 Tf 4 30 Td ({text}) Tj ET"
    add_page(layered, (50, 40), content, {"I": pdf_image(layered, grey)})
    packed = {"object_stream_mode": pikepdf.ObjectStreamMode.generate}
    # Revision 3 has no random salt, so that the bytes are the same every time.
    lock = pikepdf.Encryption(user="sesame", owner="sesame", R=3, aes=False, metadata=False)
    layered.save(locked := io.BytesIO(), encryption=lock, static_id=True)
    return {
        "png": saving(colour, "PNG"),
        "png, palette": saving(clear.convert("P"), "PNG"),
        "png, alpha": saving(clear, "PNG"),
        "png, 16 bits": saving(grey.convert("I;16"), "PNG"),
        "jpeg": saving(colour, "JPEG", comment=metadata),
        "jpeg, progressive": saving(grey, "JPEG", progressive=True),
        "jpeg, cmyk": saving(colour.convert("CMYK"), "JPEG"),
        "tiff": (tiff(grey, "raw"), {}),
        "tiff, fax": (tiff(grey.convert("1"), "group4", dpi=(204, 98)), {}),
        "tiff, jpeg": (tiff(colour, "jpeg"), {}),
        "tiff, pages": (tiff(colour, "tiff_lzw", save_all=True, append_images=[grey.copy()]), {"page": 1}),
        "webp": saving(colour, "WEBP"),
        "webp, lossless": saving(clear, "WEBP", lossless=True),
        "bmp": saving(colour.convert("P"), "BMP"),
        "gif": saving(colour, "GIF", comment=metadata),
        "avif": (encoded(colour.copy(), "AVIF", exif=exif), {}),
        "avif, alpha": (encoded(clear.copy(), "AVIF"), {}),
        "jpeg2000": (encoded(colour.copy(), "JPEG2000", comment=metadata), {}),
        "jpeg2000, codestream": (encoded(grey.copy(), "JPEG2000", no_jp2=True, irreversible=True), {}),
        # No library of ours writes this format, so its text is always the same.
        "heic": ((ROOT / "tests/imaging/sideways.heic").read_bytes(), {}),
        "pdf, typed": (
            typed_pdf("", text, size=(24 + 9 * len(text), 36), compress_streams=False),
            {"page": 1},
        ),
        "pdf, layered": (saved(layered, compress_streams=False), {}),
        "pdf, packed": (saved(layered, **packed), {}),
        "pdf, encrypted": (locked.getvalue(), {"password": "sesame"}),
        "pdf, jpeg scan": scan(colour),
        "pdf, fax scan": scan(grey.convert("1")),
    }
