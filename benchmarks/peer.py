"""Runs in a peer's own environment: `peer.py NAME` reads the files named on stdin, one JSON line for each."""

import json
import os
import sys
import time
from pathlib import Path

os.environ["ORT_DISABLE_TELEMETRY"] = "1"


def faster_paddle(size):
    from faster_paddle import OcrEngine

    engine = OcrEngine(size)

    def read(path):
        answer = engine.ocr(path.read_bytes())
        lines = []
        for box in answer["bounds"].values():
            (left, top), (right, bottom) = box["topLeftCoord"], box["bottomRightCoord"]
            lines.append(
                {"text": box["text"], "quad": [[left, top], [right, top], [right, bottom], [left, bottom]]}
            )
        return sorted(lines, key=lambda line: answer["text"].find(line["text"]))

    return read


def rapidocr_on_openvino():
    from rapidocr import EngineType, RapidOCR

    settings = {f"{stage}.engine_type": EngineType.OPENVINO for stage in ("Det", "Cls", "Rec")}
    engine = RapidOCR(params=settings | {"Global.log_level": "error"})

    def read(path):
        answer = engine(path.read_bytes())
        if getattr(answer, "txts", None) is None:
            return []
        return [
            {"text": text, "quad": quad.tolist()}
            for text, quad in zip(answer.txts, answer.boxes, strict=True)
        ]

    return read


# What each needs installed, and how to start it.
PEERS = {
    "faster-paddle small": (["faster-paddle==1.0.4"], lambda: faster_paddle("small")),
    "faster-paddle tiny": (["faster-paddle==1.0.4"], lambda: faster_paddle("tiny")),
    "RapidOCR OpenVINO": (["rapidocr==3.10.0", "openvino"], rapidocr_on_openvino),
}

if __name__ == "__main__":
    read = PEERS[sys.argv[1]][1]()
    for name in sys.stdin:
        started = time.perf_counter()
        lines = read(Path(name.rstrip("\n")))
        print(json.dumps({"seconds": time.perf_counter() - started, "lines": lines}), flush=True)
