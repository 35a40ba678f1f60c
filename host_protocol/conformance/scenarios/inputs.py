"""What a host takes from its caller, and what it hands to the worker."""

import base64
import json
import sys
import zlib
from pathlib import Path

from ..driver import ROOT, Json
from ..trial import RESULTS, SLACK_S, Trial, contains, text_of


def _both(trial: Trial, config: Json | None = None) -> tuple[Json, Json]:
    return trial.one_shot(config), trial.pool(config=config)


def the_command_line_carries_the_configuration(trial: Trial) -> None:
    limits = {"max_pixels": 500_000_000, "formats": ["png", "tiff"]}
    config = {"bundle": 'a b; $(c) "d"', "threads": 1, "precision": "fp32", "provider": "p", "limits": limits}
    trial.reads_well(trial.one_shot(config))
    (started,) = trial.events("started")
    expected = {f"--{name}": str(config[name]) for name in ("bundle", "threads", "precision", "provider")}
    contains(started["flags"], expected | {"--max-pixels": "500000000", "--formats": "png,tiff"})
    assert started["flags"]["--host-pid"].isdigit()
    assert started["no_bytecode"], "Python was started without -B"
    assert trial.events("finished"), "the worker was killed, not asked to stop by the end of its input"


def a_one_shot_call_spools_into_a_private_folder(trial: Trial) -> None:
    sources = [trial.image({"do": "gate"}, {"do": "reply"}, kind=kind) for kind in ("bytes", "stream")]
    calls = [trial.read(trial.one_shot(), source) for source in sources]
    seen = [trial.arrival(source) for source in sources]  # so the two run at once
    trial.open_gate()
    assert [call.result()["text"] for call in calls] == list(map(text_of, sources))
    folders = {Path(event["request"]["image"]["path"]).parent for event in seen}
    assert len(folders) == 2 and {folder.parent for folder in folders} == {trial.temporary}
    assert {Path(event["flags"]["--host-folder"]) for event in trial.events("started")} == folders
    assert sys.platform == "win32" or all(event["folder_mode"] == 0o700 for event in seen)


def a_warm_worker_gets_bytes_as_payload(trial: Trial) -> None:
    pool = trial.pool()
    for kind in ("bytes", "stream"):
        source = trial.image(kind=kind, size=3_000_000)
        assert trial.read(pool, source).result()["text"] == text_of(source)
        assert trial.arrival(source)["payload"] == 3_000_000
    assert len(trial.events("started")) == 1


def a_path_is_sent_as_it_is_and_kept(trial: Trial) -> None:
    for where in _both(trial):
        source = trial.image(kind="path")
        assert trial.read(where, source).result()["text"] == text_of(source)
        assert trial.arrival(source)["request"]["image"]["path"] == source["path"]


def a_stream_is_read_from_its_position_and_stays_open(trial: Trial) -> None:
    for where in _both(trial):
        source = trial.file(b"skip me" + bytes(range(256)) * 1000, "stream", skip=7)
        call = trial.read(where, source)
        assert call.result()["text"] == text_of(source)
        assert call.answer().get("stream_open"), "the caller's stream was closed"


def a_stalled_stream_meets_the_deadline(trial: Trial) -> None:
    calls = [trial.read(where, {"kind": "stalled"}, limits={"timeout_ms": 500}) for where in _both(trial)]
    for call in calls:
        call.error("deadline_exceeded", within=SLACK_S)


def raw_pixels_go_as_payload(trial: Trial) -> None:
    pixels = {"format": "bgr8", "width": 200, "height": 100, "stride": 608}
    for where in _both(trial):
        source = trial.file(bytes(608 * 100), "pixels", pixels=pixels)
        # Raw pixels answer to max_pixels, not to this.
        assert trial.read(where, source, limits={"max_input_bytes": 10}).result()["text"] == text_of(source)
    for event in trial.requests():
        contains(event, {"payload": 608 * 100, "request": {"image": {"pixels": pixels}}})


def the_input_budget_is_exact_and_needs_no_worker(trial: Trial) -> None:
    limits = {"max_input_bytes": 100_000}
    ways = [(where, kind) for where in _both(trial) for kind in ("bytes", "stream")]
    for where, kind in ways:
        trial.read(where, trial.image(kind=kind, size=100_001), limits=limits).error(
            "resource_limit_exceeded"
        )
    assert not trial.requests()
    for where, kind in ways:
        trial.read(where, trial.image(kind=kind, size=100_000), limits=limits).result()


def a_normalised_png_goes_by_path_with_its_own_budget(trial: Trial) -> None:
    data = bytes(range(256)) * 1000
    for where in _both(trial, {"max_intermediate_bytes": len(data)}):
        for kind in ("path", "bytes", "stream"):
            result = trial.read(where, trial.file(data, kind), normaliser="reverse").result()
            assert result["text"] == str(zlib.crc32(data[::-1]))
    for event in trial.requests():
        assert event["request"]["image"]["apply_exif"] is False
        assert Path(event["request"]["image"]["path"]).is_relative_to(trial.temporary)


def a_failed_normaliser_starts_no_worker(trial: Trial) -> None:
    where = trial.one_shot({"max_intermediate_bytes": 1_000_000})
    trial.read(where, trial.image(), normaliser="fail").error("caller_error")
    trial.read(where, trial.image(), normaliser="endless").error("resource_limit_exceeded")
    trial.read(where, trial.image(size=1_000_001), normaliser="reverse").error("resource_limit_exceeded")
    assert not trial.events("started")


def pages_come_in_order_from_one_copy(trial: Trial) -> None:
    source = trial.image(kind="stream")
    results = trial.send("pages", **trial.pool(workers=2, queue=0), source=source).result()
    assert [(result["page"], result["text"]) for result in results] == [
        (n, text_of(source)) for n in range(5)
    ]
    assert len({event["request"]["image"]["path"] for event in trial.requests()}) == 1


def leaving_the_pages_early_removes_the_copy(trial: Trial) -> None:
    pool = trial.pool(workers=2)
    assert len(trial.send("pages", **pool, source=trial.image(), take=2).result()) == 2, "take was ignored"
    assert not any(path.is_file() for path in trial.litter()), "the copy was left"
    trial.reads_well(pool)


def the_default_limits_are_the_protocols(trial: Trial) -> None:
    pool = trial.pool()
    line = {"text": "", "confidence": 1, "quad": [[0, 0], [1, 0], [1, 1], [0, 1]], "words": []}
    for extra, outcome in ((0, "success"), (1, "protocol_violation")):
        for change in (
            {"width": 65_535 + extra},
            {"width": 12_000, "height": 10_000 + extra},
            {"text": "x" * (1_000_000 + extra)},
            {"blocks": [{"quad": line["quad"], "lines": [line] * (20_000 + extra)}]},
        ):
            reply = json.dumps({"id": "$ID", "ok": True, "result": RESULTS["read"] | {"page": 0} | change})
            trial.read(pool, trial.image({"do": "reply", "json_text": reply})).error(outcome)
    assert 100_000 < trial.requests()[0]["request"]["limits"]["timeout_ms"] <= 120_000


def a_failed_page_ends_the_pages(trial: Trial) -> None:
    source = trial.image({"do": "exit", "code": 3, "page": 2}, {"do": "reply"})
    trial.send("pages", **trial.pool(workers=2), source=source).error("worker_crashed")


def an_export_returns_the_payload(trial: Trial) -> None:
    pool, source = trial.pool(), trial.image()
    results = [trial.read(pool, source).result()]
    command: Json = {**pool, "format": "pdf", "results": results, "source": source}
    assert base64.b64decode(trial.send("export", **command).result()["data"]) == bytes(range(256)) * 4096
    assert str(trial.requests("export")[0]["crc"]) == text_of(source)
    trial.send("export", **command, limits={"max_export_bytes": 1000}).error("protocol_violation")


def the_real_worker_reads_a_receipt(trial: Trial) -> None:
    trial.use_real_worker()
    receipt = (ROOT / "examples" / "receipt.png").read_bytes()
    one_shot, pool = _both(trial)
    assert "Total 15.65" in trial.read(one_shot, trial.file(receipt, "stream")).result()["text"]
    trial.read(pool, trial.file(receipt[:999])).error("invalid_image")
    trial.read(pool, {"kind": "path", "path": str(trial.folder / "absent.png")}).error("input_not_found")
    results = trial.send("pages", **pool, source=trial.file(receipt, "path")).result()
    file = trial.send("export", **pool, format="text", results=results).result()
    assert "Café crème 2.90" in base64.b64decode(file["data"]).decode()
    assert len(trial.events("started")) == 2, "an error reply cost the pool its worker"
