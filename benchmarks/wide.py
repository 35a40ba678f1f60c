"""Every interface, bundle, input type and export on four drawn inputs; and how the time grows with the work.

Bundles that are not installed and hosts whose toolchain is missing are left out.
"""

import argparse
import random
import subprocess
import sys
import tempfile
from contextlib import ExitStack, suppress
from functools import partial
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

import msgspec
import numpy as np
from PIL import Image, ImageFilter

import engines
from conformance.driver import Driver, hosts
from engines import print_table, timed
from pipeocr import Engine, OcrError, Options, bundles
from pipeocr.export import FORMATS, export
from pipeocr_host.replies import RawReply, decode
from pipeocr_protocol import DEFAULT_LIMITS, Reply, Request
from pipeocr_system import usable_cpus
from support.drawing import Sheet, encoded, page_of
from support.serving import serving
from support.typesetting import phrase

# Each figure is the best of a few runs. Slow work varies little, and runs once.
REPEATS, ENOUGH_MS = 5, 300


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    tables = {
        table.__name__: table
        for table in (interfaces, every_bundle, input_types, exports, spreadsheet, growth)
    }
    parser.add_argument("--only", nargs="+", choices=tables, default=list(tables))
    wanted = parser.parse_args().only
    with tempfile.TemporaryDirectory() as folder, Engine() as engine:
        inputs = draw_inputs(Path(folder))
        for name in wanted:
            tables[name](engine, inputs)


def draw_inputs(folder):
    dice = random.Random(7)
    screen = Sheet(1920, 1080, "#f6f7f9")
    for row in range(36):
        screen.write(20, 60 + 27 * row, phrase(dice, 2), 13)
        screen.write(320, 60 + 27 * row, phrase(dice, dice.randint(3, 16)), 15)
    sheet = page_of(*(phrase(dice, 8) for _ in range(20)), size=56, paper="#e8e2d4", margin=150)
    desk = Image.effect_noise((4000, 3000), 25).convert("RGB").filter(ImageFilter.GaussianBlur(3))
    sheet = sheet.convert("RGBA").rotate(6, Image.Resampling.BICUBIC, expand=True)
    desk.paste(sheet, (300, 250), sheet)
    scan = Sheet(4960, 7016, mode="L")
    for row in range(50):
        scan.write(400, 400 + 125 * row, phrase(dice, 14), 88, "serif")
    images = {
        "One word.png": page_of("Invoice", margin=4),
        "Screenshot.png": screen.image,
        "Photo 12 MP.jpg": desk.filter(ImageFilter.GaussianBlur(1)),
        "Scan 35 MP.png": scan.image,
    }
    for name, image in images.items():
        image.save(folder / name)
    return [folder / name for name in images]


def best_ms(work):
    return least(lambda: 1000 * timed(work)[0])


def least(milliseconds):
    times = []
    while len(times) < REPEATS and sum(times) < ENOUGH_MS:
        times.append(milliseconds())
    return min(times)


def row(name, inputs, work):
    work(inputs[0])  # the first call loads what the others find ready
    return name, *(f"{best_ms(partial(work, path)):,.1f}" for path in inputs)


def heads(title, inputs):
    return [f"{title}, ms", *(path.stem for path in inputs)]


def interfaces(engine, inputs):
    folder = inputs[0].parent
    rows = [row("`Engine`", inputs, engine.read)]
    for host in (host for host in hosts().values() if not host.missing):
        with ExitStack() as stack:
            driver = Driver(host.built(folder / host.name))
            stack.callback(driver.close)
            config = {"python": sys.executable, "threads": usable_cpus()}
            driver.send("open", pool="warm", config=config, workers=1, queue=0).result()
            through(driver, inputs[0])
            rows.append((f"{host.name} host, warm", *(f"{through(driver, path):,.1f}" for path in inputs)))
    with serving(folder, "--workers", "1") as server:
        rows.append(
            row("HTTP, one worker", inputs, lambda path: server.post(path.read_bytes()).raise_for_status())
        )
    command = partial(subprocess.run, capture_output=True, check=True)
    rows.append(row("`pipeocr read`, cold", inputs, lambda path: command([engines.PIPEOCR, "read", path])))
    print_table(heads("Interface", inputs), rows)


def through(driver, path):
    def milliseconds():
        call = driver.send("read", pool="warm", source={"kind": "bytes", "path": str(path)})
        call.result()
        return call.answer()["ms"]

    return least(milliseconds)


def every_bundle(_, inputs):
    rows = []
    for name, precision in [*((name, None) for name in bundles.names()), (bundles.DEFAULT_BUNDLE, "fp32")]:
        with suppress(OcrError), Engine(name, precision=precision) as engine:
            rows.append(row(f"`{name}`, {engine.info.recogniser.precision}", inputs, engine.read))
    print_table(heads("Bundle", inputs), rows)


def input_types(engine, inputs):
    images = {path: Image.open(path).copy() for path in inputs}
    rows = []
    for kind in ("PNG", "JPEG", "TIFF", "WebP", "BMP", "GIF", "PDF"):
        files = {path: encoded(image, kind, resolution=300, method=0) for path, image in images.items()}
        rows.append(row(kind, inputs, lambda path, files=files: engine.read(files[path])))
    arrays = {path: np.asarray(image) for path, image in images.items()}
    rows.append(row("Raw pixels", inputs, lambda path: engine.read(arrays[path])))
    print_table(heads("Input", inputs), rows)


def exports(engine, inputs):
    results = {path: [engine.read(path, Options(tables=True))] for path in inputs}
    rows = [row(f"`{it}`", inputs, lambda path, it=it: export(it, results[path], path)) for it in FORMATS]
    print_table(heads("Export", inputs), rows)


def spreadsheet(engine, inputs):
    """4,000 cells with tables on: the whole read, and each thing that follows recognition."""
    dice, sheet = random.Random(4000), Sheet(1840, 4440)
    for down, across in np.ndindex(200, 20):
        x, y = 20 + 90 * across, 20 + 22 * down
        sheet.draw.rectangle((x, y, x + 90, y + 22), outline="#d4d4d4")
        sheet.write(x + 6, y + 2, f"{dice.uniform(0, 9999):.2f}" if down and across else phrase(dice, 1), 14)
    sheet.image.save(path := inputs[0].with_name("Spreadsheet.png"))
    seconds, result = timed(partial(engine.read, path, Options(tables=True, diagnostics=True)))
    reply = msgspec.json.encode(Reply(ok=True, result=result))
    times = {
        "The whole read": 1000 * seconds,
        "Of that, order, roles and tables": result.diagnostics.timings_ms["arrange"],
        "Encoding the reply": best_ms(partial(msgspec.json.encode, result)),
        "Decoding and checking it": best_ms(
            partial(decode, RawReply(reply, b""), Request(limits=DEFAULT_LIMITS))
        ),
        "`find`": best_ms(partial(result.find, "12.")),
        **{f"`{it}`": best_ms(partial(export, it, [result], path)) for it in FORMATS},
    }
    shapes = ", ".join(f"{len(table.rows)} x {len(table.rows[0])}" for table in result.tables)
    print_table(
        [f"Spreadsheet, found as {shapes}", "ms"], [(name, f"{ms:,.1f}") for name, ms in times.items()]
    )


def growth(engine, _):
    """With tables found, and the result exported."""

    def page(count, size=16):
        dice = random.Random(count)
        return np.asarray(page_of(*(phrase(dice, 12)[:60] for _ in range(count)), size=size, face="mono"))

    def work(pixels):
        export("hocr", [engine.read(pixels, Options(tables=True))])

    rows = []
    for name, pair in (("Pixels", (page(30, 32), page(30, 101))), ("Lines", (page(100), page(1000)))):
        small, large = (best_ms(partial(work, pixels)) for pixels in pair)
        rows.append((name, f"{small:,.0f}", f"{large:,.0f}", f"{large / small:.1f}x"))
    print_table(["Ten times the", "Before, ms", "After, ms", "Ratio"], rows)


if __name__ == "__main__":
    main()
