"""The stages in order: detect, recognise, arrange."""

from concurrent.futures import ThreadPoolExecutor

import cv2
import msgspec
import numpy as np

from pipeocr_protocol import Character, Diagnostics, Line, ModelInfo, Options, Result, Word

from .bundles import Bundle
from .geometry import rectangle, sides, to_quads
from .guard import Guard
from .inference.session import Session
from .layout import arrange
from .page import Page


class Pipeline:
    def __init__(self, bundle: Bundle, *, threads: int, provider: str = "cpu") -> None:
        self._profile = bundle.profile
        self._characters = ("", *bundle.characters, " ")
        self._detector = Session(bundle.detector.data, "detect", threads=threads, provider=provider)
        self._recogniser = Session(bundle.recogniser.data, "recognise", provider=provider)
        self._pool = ThreadPoolExecutor(threads)
        self.detector_info, self.recogniser_info = (
            ModelInfo(snapshot.sha256, bundle.precision, session.requested_provider, session.provider)
            for snapshot, session in (
                (bundle.detector, self._detector),
                (bundle.recogniser, self._recogniser),
            )
        )

    def warm(self) -> None:
        self._detector.run(np.zeros((1, 3, 32, 32), np.float32))
        self._recogniser.run(np.zeros((1, 3, 48, 48), np.float32))

    def close(self) -> None:
        self._pool.shutdown()

    def read(self, page: Page, options: Options, guard: Guard) -> Result:
        pixels = page.pixels if page.pixels.ndim == 3 else cv2.cvtColor(page.pixels, cv2.COLOR_GRAY2BGR)
        height, width = pixels.shape[:2]
        detection = self._profile.detection
        regions = []
        with guard.stage("detect"):
            scale = min(1.0, detection.max_side / max(width, height))
            size = [max(32, round(side * scale / 32) * 32) for side in (width, height)]
            small = cv2.resize(pixels, size, interpolation=cv2.INTER_AREA)
            tensor = ((small / 255 - detection.mean) / detection.deviation).astype(np.float32)
            heat = self._detector.run(tensor.transpose(2, 0, 1)[None].copy())[0][0, 0]
            mask = (heat > detection.threshold).astype(np.uint8)
            for contour in cv2.findContours(mask, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)[0]:
                centre, (w, h), angle = cv2.minAreaRect(contour)
                if min(w, h) < 3 or heat[contour[:, 0, 1], contour[:, 0, 0]].size == 0:
                    continue
                grow = 2 * w * h * detection.unclip / (2 * (w + h))
                box = cv2.boxPoints((centre, (w + grow, h + grow), angle)).astype(np.float64)
                box = np.roll(box, -int(np.argmin(box.sum(axis=1))), axis=0)
                regions.append(box * (width / size[0], height / size[1]))
            guard.limits.check("max_regions", len(regions), "detect", "the image has {} regions of text")

        def recognise(box: np.ndarray) -> Line:  # type: ignore[type-arg]
            guard.checkpoint("recognise")
            w, h = (max(1, int(side)) for side in sides(box))
            back = cv2.getPerspectiveTransform(
                rectangle(0, 0, w, h).astype(np.float32), box.astype(np.float32)
            )
            crop = cv2.warpPerspective(
                pixels, back, (w, h), None, cv2.WARP_INVERSE_MAP | 1, cv2.BORDER_REPLICATE
            )
            crop = cv2.resize(crop, (max(48, round(w * 48 / h)), 48))
            steps = self._recogniser.run(
                (crop.astype(np.float32) / 127.5 - 1).transpose(2, 0, 1)[None].copy()
            )[0][0]
            best = steps.argmax(axis=1)
            at = np.flatnonzero((best != 0) & (best != np.r_[0, best[:-1]]))
            text = "".join(self._characters[index] for index in best[at])
            scores = steps[at, best[at]]
            confidence = round(float(scores.mean()), 4) if len(at) else 0.0
            quad = to_quads(box, width, height)[0]

            def span(first: int, last: int) -> np.ndarray:  # type: ignore[type-arg]
                flat = rectangle((at[first] - 0.7) * w / len(best), 0, (at[last] + 1.7) * w / len(best), h)
                return cv2.perspectiveTransform(flat[None], back)

            words, start = [], 0
            for part in text.split(" "):
                if part:
                    characters = tuple(
                        Character(text[i], float(scores[i]), to_quads(span(i, i), width, height)[0])
                        for i in range(start, start + len(part) if options.characters else start)
                    )
                    where = to_quads(span(start, start + len(part) - 1), width, height)[0]
                    words.append(Word(part, confidence, where, characters or None))
                start += len(part) + 1
            return Line(text.strip(), confidence, quad, tuple(words))

        with guard.stage("recognise"):
            floor = 0.5 if options.min_confidence is None else options.min_confidence
            lines = [
                line for line in self._pool.map(recognise, regions) if line.text and line.confidence >= floor
            ]
        with guard.stage("arrange"):
            units = sum(len(line.text.encode("utf-16-le")) // 2 for line in lines)
            guard.limits.check("max_text_units", units, "arrange", "the text has {} UTF-16 code units")
            arranged = arrange(
                lines,
                page.pixels,
                order=options.order or "reading",
                rotation=0,
                tables=bool(options.tables),
                right_to_left=False,
            )
        replace = msgspec.structs.replace
        blocks = arranged.blocks
        if options.words in ("line", "none"):
            whole = options.words == "line"
            blocks = tuple(
                replace(
                    b,
                    lines=tuple(
                        replace(n, words=(Word(n.text, n.confidence, n.quad),) * whole) for n in b.lines
                    ),
                )
                for b in blocks
            )
        diagnostics = Diagnostics(guard.timings_ms, (), ()) if options.diagnostics else None
        return Result(
            page.index,
            page.count,
            width,
            height,
            page.dpi,
            0,
            arranged.text,
            blocks,
            (),
            arranged.tables,
            diagnostics,
        )
