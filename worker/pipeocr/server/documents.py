"""What takes more than one request to a worker: a page with its picture, and a whole document's export."""

import math
from contextlib import aclosing

import msgspec

from pipeocr.export import FORMATS
from pipeocr_host import ExportedFile, Pool
from pipeocr_protocol import Options, Result

from .messages import AnalyzeForm, ExportForm, Preview

# Enough to fill a screen sharply, and quick to send.
_PICTURE_WIDTH, _PICTURE_PIXELS = 2000, 16_000_000


async def read(pool: Pool, file: bytes, form: AnalyzeForm, options: Options) -> Result:
    return await pool.aread(file, options, page=form.page, **form.decoding())


async def preview(pool: Pool, file: bytes, form: AnalyzeForm) -> Preview:
    """A browser cannot show a PDF or a TIFF, and may turn a picture otherwise, so the worker draws it."""
    result = await read(pool, file, form, form.merged())
    scale = min(1, _PICTURE_WIDTH / result.width, math.sqrt(_PICTURE_PIXELS / result.width / result.height))
    width, height = math.ceil(result.width * scale), math.ceil(result.height * scale)
    # The overlay of a result with nothing in it is the bare page.
    bare = Result(result.page, result.page_count, width, height, result.dpi, 0, "", (), ())
    return Preview(result, bytes(await pool.aexport("overlay", bare, file, **form.decoding())))


async def export(pool: Pool, file: bytes, form: ExportForm) -> ExportedFile:
    format = FORMATS[form.format]
    options = format.options.replaced_by(form.merged())
    results: Result | list[msgspec.Raw]
    if form.page is not None or format.single_page:
        results = await read(pool, file, form, options)
    else:
        results = await _every_page(pool, file, form, options)
    source = file if format.needs_source else None
    return await pool.aexport(
        form.format, results, source, break_signatures=form.break_signatures, **form.decoding()
    )


async def _every_page(pool: Pool, file: bytes, form: AnalyzeForm, options: Options) -> list[msgspec.Raw]:
    results, size = [], 0
    async with aclosing(pool.apages(file, options, **form.decoding())) as pages:
        async for result in pages:
            results.append(msgspec.Raw(msgspec.json.encode(result)))
            size += len(results[-1])
            pool.config.effective_limits.check("max_request_bytes", size, "host", "the results have {} bytes")
    return results
