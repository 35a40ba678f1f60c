# /// script
# requires-python = ">=3.11"
# dependencies = ["rapidocr==3.9.2", "onnxruntime==1.32.0", "opencv-python-headless==5.1.0.95"]
# [tool.uv]
# override-dependencies = ["opencv-python; sys_platform == 'never'"]  # the same library, but needs a display
# ///
"""RapidOCR's side of parity.py, which runs this in an environment of its own and writes a job to its stdin.

Each image is read twice: by RapidOCR as it is ("stock"), and with the one step replaced that pipeocr does
differently by design ("rule"). What each stage made goes into one JSON file an image.
"""

import hashlib
import json
import os
import sys
from pathlib import Path

os.environ["ORT_DISABLE_TELEMETRY"] = "1"

import cv2
import numpy as np
from rapidocr import RapidOCR
from rapidocr.ch_ppocr_det.utils import DetPreProcess


class Watched:
    """A session that keeps samples of its inputs, and does not run again on the one that it has just had."""

    def __init__(self, session, stride):
        self.session, self.stride = session, stride
        self.inputs, self.last = [], None

    def __call__(self, tensor):
        if self.last is None or not np.array_equal(self.last[0], tensor):
            self.last = tensor, self.session(tensor)
        self.inputs.append({"shape": tensor.shape, "values": tensor.ravel()[:: self.stride].tolist()})
        return self.last[1]


def build(job):
    ocr = RapidOCR(
        params={
            "Global.use_cls": False,
            "Global.use_preprocess_img": False,
            "Global.use_vertical_padding": False,
            "Global.log_level": "error",
            "Det.model_path": job["detector"],
            "Det.thresh": job["threshold"],
            "Det.box_thresh": job["min_score"],
            "Det.unclip_ratio": job["unclip"],
            "Det.use_dilation": job["dilate"],
            "Det.max_candidates": job["max_contours"],
            "Rec.model_path": job["recogniser"],
            "Rec.rec_keys_path": job["dictionary"],
            "Rec.rec_img_shape": [3, job["height"], job["min_width"]],
            "Rec.rec_batch_num": job["batch"],
            "EngineConfig.onnxruntime.intra_op_num_threads": 1,
        }
    )
    # RapidOCR has a setting for the longest side, but ignores it.
    resize = DetPreProcess(job["max_side"], "max", job["mean"], job["deviation"])
    ocr.text_det.get_preprocess = lambda _: resize
    ocr.text_det.session = Watched(ocr.text_det.session, job["stride"])
    ocr.text_rec.session = Watched(ocr.text_rec.session, job["stride"])
    return ocr


def expand_as_rectangle(corners, ratio):
    """Move each side out by area * ratio / perimeter, in place of a rounded offset of truncated corners."""
    centre, (width, height), angle = cv2.minAreaRect(corners)
    distance = width * height * ratio / (2 * (width + height))
    return cv2.boxPoints((centre, (width + 2 * distance, height + 2 * distance), angle))


def read(ocr, pixels):
    ocr.text_det.session.inputs, ocr.text_rec.session.inputs = [], []
    found, _, texts, _ = ocr.run_ocr_steps(pixels, {})
    if found.boxes is None:
        return []
    return [
        {"quad": quad.astype(int).tolist(), "text": text.strip(), "confidence": float(confidence)}
        for quad, text, confidence in zip(found.boxes, texts.txts, texts.scores, strict=True)
    ]


def main():
    job = json.load(sys.stdin)
    ocr = build(job)
    boxes = ocr.text_det.postprocess_op
    for image, output in job["images"].items():
        pixels = ocr.load_img(image)
        stock = read(ocr, pixels)
        boxes.unclip = lambda corners: expand_as_rectangle(corners, boxes.unclip_ratio)
        rule = read(ocr, pixels)
        del boxes.unclip
        heat = ocr.text_det.session.last[1]
        record = {
            "pixels": hashlib.sha256(np.ascontiguousarray(pixels)).hexdigest(),
            "detector_input": ocr.text_det.session.inputs[0],
            "heat": {"shape": heat.shape, "values": heat.ravel()[:: job["stride"]].tolist()},
            "recogniser_inputs": ocr.text_rec.session.inputs,
            "stock": stock,
            "rule": rule,
        }
        partial = Path(f"{output}.partial")
        partial.write_text(json.dumps(record), encoding="utf-8")
        partial.replace(output)


if __name__ == "__main__":
    main()
