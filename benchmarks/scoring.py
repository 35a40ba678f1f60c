"""Scores text and word boxes against a labelled corpus.

A corpus has a folder for each set, and beside each image a JSON file with `text`, `ordered`,
`case_sensitive`, `unit` and `items` (`text`, `quad`, `ignore`). docs/accuracy.md defines the measures.
"""

import json
import re
import unicodedata
from collections import Counter, defaultdict
from pathlib import Path

from rapidfuzz.distance import Levenshtein

_CJK = "\u3040-\u30ff\u3400-\u9fff"
_TOKEN = re.compile(rf"[{_CJK}]|[^\W_{_CJK}]+")
_RUN = re.compile(rf"[{_CJK}、。]|[^\s{_CJK}、。]+")
# In these reports, a stamp, a watermark or the furigana may come before or after the text, or not at all.
_WITH_EXTRAS = ("stamp", "watermark-tiled", "furigana")
_PLAIN_PUNCTUATION = str.maketrans("‘’“”–—", "''\"\"--")


def images_in(corpus):
    """The images of each set."""
    sets = defaultdict(list)
    for path in sorted(Path(corpus).glob("*/*")):
        if path.suffix != ".json":
            sets[path.parent.name].append(path)
    return sets


def labels_of(image):
    return json.loads(image.with_suffix(".json").read_bytes())


def folded(text, case_sensitive=False):
    text = unicodedata.normalize("NFKC", text).translate(_PLAIN_PUNCTUATION)
    text = re.sub(r"(?<=[^\W\d])-\s*\n\s*(?=[^\W\d])", "", text)
    return text if case_sensitive else text.upper()


def is_case_right(lines, wanted):
    """Within one edit in a hundred characters."""
    found, wanted = (_spaced(folded(it, True)) for it in (" ".join(line["text"] for line in lines), wanted))
    return Levenshtein.distance(found, wanted) <= len(wanted) // 100


def is_report_right(kind, found, wanted):
    """Exact, but for the shapes of quotes, dashes and ticks. Code must keep its indentation."""
    if kind == "code" and _indents(found) != _indents(wanted):
        return False
    alike = _PLAIN_PUNCTUATION | str.maketrans("−☒", "-☑")
    found, wanted = found.translate(alike), wanted.translate(alike)
    if kind in _WITH_EXTRAS:
        return _spaced(wanted.split("\n\n")[0]) in _spaced(found)
    return _spaced(wanted) == _spaced(found)


class Score:
    """The running totals of one set."""

    def __init__(self):
        self._totals = Counter()

    def add_text(self, found, wanted, case_sensitive=False, token=_TOKEN):
        ours, theirs = (Counter(token.findall(folded(text, case_sensitive))) for text in (found, wanted))
        self._totals.update(tokens_right=2 * (ours & theirs).total(), tokens=ours.total() + theirs.total())

    def add_screen(self, lines, labels):
        """Tokens are runs between spaces, with their punctuation. Lines that the window cuts do not count."""
        cut = [_box(item) for item in labels["items"] if item["ignore"]]
        whole = [it for it in lines if 3 * sum(_shared(_box(it), box) for box in cut) < _area(_box(it))]
        self.add_text(" ".join(line["text"] for line in whole), labels["text"], True, _RUN)

    def add_page(self, lines, labels):
        exact = labels["case_sensitive"]
        ignored = [_box(item) for item in labels["items"] if item["ignore"]]
        lines = [
            line
            for line in lines
            if all(2 * _shared(_box(line), box) <= _area(_box(line)) for box in ignored)
        ]
        text = "\n".join(line["text"] for line in lines)
        self.add_text(text, labels["text"], exact)
        if labels["ordered"]:
            found, wanted = ("".join(folded(it, exact).split()) for it in (text, labels["text"]))
            self._totals.update(
                edits=min(len(wanted), Levenshtein.distance(found, wanted)), letters=len(wanted)
            )
        if labels["unit"] == "word":
            words = [word for line in lines for word in line.get("words", ())]
            self._add_boxes(words, [item for item in labels["items"] if not item["ignore"]], exact)

    @property
    def token_f1(self):
        return self._percent("tokens_right", "tokens")

    @property
    def cer(self):
        return self._percent("edits", "letters")

    @property
    def box_f1(self):
        return self._percent("boxes_right", "boxes")

    def _add_boxes(self, words, labelled, exact):
        unclaimed = defaultdict(list)
        for item in labelled:
            unclaimed[folded(item["text"], exact)].append(_box(item))
        self._totals["boxes"] += len(words) + len(labelled)
        for word in words:
            ours, theirs = _box(word), unclaimed[folded(word["text"], exact)]
            # An intersection over union of one half or more.
            match = next((box for box in theirs if 3 * _shared(ours, box) >= _area(ours) + _area(box)), None)
            if match:
                theirs.remove(match)
                self._totals["boxes_right"] += 2

    def _percent(self, part, whole):
        return 100 * self._totals[part] / self._totals[whole] if self._totals[whole] else None


def _spaced(text):
    return re.sub(f" ?([{_CJK}、。]) ?", r"\1", " ".join(text.split()))


def _indents(text):
    return [len(line) - len(line.lstrip()) for line in text.splitlines() if line.strip()]


def _box(item):
    xs, ys = zip(*item["quad"], strict=True)
    return min(xs), min(ys), max(xs), max(ys)


def _area(box):
    return max(0, box[2] - box[0]) * max(0, box[3] - box[1])


def _shared(one, other):
    return _area((*map(max, one[:2], other[:2]), *map(min, one[2:], other[2:])))
