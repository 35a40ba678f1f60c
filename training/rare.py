"""The long list: Chinese and Japanese characters, and seldom used signs.

They all share one of the reader's classes. A second, small head then says which of them it is.
"""

import gzip
from collections import defaultdict
from functools import cache

import msgspec
import wordfreq
from wordfreq.util import data_path

from pipeocr.inference.reader_letters import CJK

WIDE_PUNCTUATION = "、。，．：；？！（）［］～・％々〇【】《》〈〉「」『』〔〕"
SYMBOLS = "①②③④⑤⑥⑦⑧⑨⑩℃★☆○◎◇◆△▲▽▼►◄※∑∏∫∂∇∈⊂∪∩∧∨∀∃⇒⇔↔≡∝∠⊥∴∵♦♥♠♣☎✗"
# Drawn, so that the reader learns to leave a sign that it does not know to the full model.
UNLISTED_SYMBOLS = "⑪⑫⑬⑭⑮⑯⑰⑱⑲⑳⑴⑵⑶∉⊃⊆⊇⊕⊗∅∮≪≫⇐↗↘↙↖♀♂♪✂✈✉➢➔☺⚠¤⌘"
# How many of the commonest characters are listed.
_CHINESE, _TRADITIONAL, _JAPANESE = 4100, 2000, 2200


def is_cjk(character: str) -> bool:
    return "\u3001" <= character <= "\u9fff" or "\uff01" <= character <= "\uff5e"


def encoded_in(codec: str, first: int, last: int) -> str:
    """The Chinese characters between two codes of a national standard."""
    decoded = (code.to_bytes(2).decode(codec, "ignore") for code in range(first, last + 1))
    return "".join(it for it in decoded if "\u4e00" <= it <= "\u9fff")


@cache
def traditional() -> dict[int, str]:
    """For `str.translate`. Where one simplified character stands for several, any of them will do."""
    with gzip.open(data_path("_chinese_mapping.msgpack.gz")) as file:
        simplified = msgspec.msgpack.decode(file.read())
    usual = encoded_in("big5", 0xA440, 0xC67E)
    return {ord(simplified[ord(it)]): it for it in usual if simplified.get(ord(it), it) not in usual}


def _commonest(language: str, count: int) -> str:
    uses = defaultdict[str, float](float)
    for word, share in wordfreq.get_frequency_dict(language, "small").items():
        for character in word:
            uses[character] += share
    letters = [it for it in uses if "\u3041" <= it <= "\u3093" or "\u30a1" <= it <= "\u9fff"]
    return "".join(sorted(letters, key=lambda it: (-uses[it], it))[:count])


_chinese = _commonest("zh", _CHINESE)
_listed = _chinese + _chinese[:_TRADITIONAL].translate(traditional()) + _commonest("ja", _JAPANESE)
# The first stands for any that is not listed.
RARE = (CJK, *sorted(set(_listed + WIDE_PUNCTUATION + SYMBOLS)))
RARE_INDEX = {character: index for index, character in enumerate(RARE)}
