"""The calls that take several requests: every page of a file, its conversion, and a long export."""

import base64
import json
import os
from collections.abc import Callable
from pathlib import Path

from ..driver import ROOT, Json
from ..trial import RESULTS, Trial, contains, text_of


def a_conversion_reads_what_its_format_needs(trial: Trial) -> None:
    pool = trial.pool(workers=2)
    for format, needed in (("md", {"tables": True}), ("pdf", {"words": "measured"})):
        source = trial.image(kind="stream")
        fields = {"format": format, "image": {"dpi": 150, "password": "p"}, "break_signatures": True}
        file = trial.send("convert", **pool, **fields, source=source, options={"order": "position"}).result()
        assert base64.b64decode(file["data"]) == bytes(range(256)) * 4096
        contains(file["warnings"], {str(page): RESULTS["read"]["warnings"] for page in range(5)})
        contains(trial.arrival(source)["request"], {"options": needed | {"order": "position"}})
        export = trial.requests("export")[-1]
        contains(export, {"crc": int(text_of(source)), "request": fields})
        assert [result["page"] for result in export["request"]["results"]] == list(range(5))
    assert not trial.litter(), "the copy was left"


def a_failed_page_fails_a_conversion(trial: Trial) -> None:
    source = trial.image({"do": "exit", "code": 3, "page": 2}, {"do": "reply"})
    trial.send("convert", **trial.pool(), source=source, format="md").error("worker_crashed")
    assert not trial.requests("export")


def cancelling_a_conversion_stops_it(trial: Trial) -> None:
    source = trial.image({"do": "hang"})
    call = trial.send("convert", **trial.pool(), source=source, format="md")
    trial.until(lambda: trial.events("request"), "the request never arrived")
    trial.send("cancel", call=call.id)
    call.error("cancelled")


def a_file_replaced_between_its_pages_fails(trial: Trial) -> None:
    _change_at_the_third_page(trial, "pages", lambda path, other: other.replace(path))


def a_file_rewritten_during_its_conversion_fails(trial: Trial) -> None:
    _change_at_the_third_page(trial, "convert", lambda path, other: path.write_bytes(other.read_bytes()))


def _change_at_the_third_page(trial: Trial, do: str, change: Callable[[Path, Path], object]) -> None:
    steps = {"do": "gate", "page": 2}, {"do": "reply"}
    source, other = (trial.image(*steps, kind="path", size=1000) for _ in range(2))
    os.utime(source["path"], (1e9, 1e9))
    call = trial.send(do, **trial.pool(), source=source, format="md")
    trial.until(lambda: len(trial.requests()) == 3, "the third page never arrived")
    change(Path(source["path"]), Path(other["path"]))
    trial.open_gate()
    call.error("input_changed")


def raw_pixels_are_one_page(trial: Trial) -> None:
    source = trial.file(bytes(200 * 100), "pixels", pixels={"format": "gray8", "width": 200, "height": 100})
    (result,) = trial.send("pages", **trial.pool(), source=source).result()
    assert result["text"] == text_of(source)
    assert not trial.requests("inspect"), "a worker refuses to inspect raw pixels"


def characters_do_not_overflow_an_export(trial: Trial) -> None:
    page: Json = json.loads(json.dumps(RESULTS["read"]))
    page["blocks"][0]["lines"][0]["words"][0]["characters"] *= 200
    pages = [page | {"page": number, "page_count": 20} for number in range(20)]
    command = {**trial.pool(config={"limits": {"max_request_bytes": 100_000}}), "results": pages}
    assert len(json.dumps(pages)) > 300_000

    trial.send("export", **command, format="md").result()
    (whole,) = trial.requests("export")
    assert len(whole["request"]["results"]) == 20, "Markdown needs a document's pages together"

    file = trial.send("export", **command, format="json").result()
    parts = [event["request"]["results"] for event in trial.requests("export")[1:]]
    contains([result for part in parts for result in part], pages)
    assert base64.b64decode(file["data"]) == bytes(range(256)) * 4096 * len(parts)
    limits = {"max_export_bytes": 2 << 20}
    trial.send("export", **command, format="json", limits=limits).error("resource_limit_exceeded")


def the_real_worker_converts_a_receipt(trial: Trial) -> None:
    trial.use_real_worker()
    source = trial.file((ROOT / "examples" / "receipt.png").read_bytes())
    pool = trial.pool()
    markdown, pdf = (
        base64.b64decode(trial.send("convert", **pool, source=source, format=format).result()["data"])
        for format in ("md", "pdf")
    )
    assert "Café crème" in markdown.decode()
    assert pdf.startswith(b"%PDF-")
