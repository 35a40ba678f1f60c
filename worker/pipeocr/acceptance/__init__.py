"""Decides which readings become lines, and why the others do not. Nothing else drops text."""

from collections.abc import Sequence

from msgspec import Struct

from pipeocr.values.reading import Reading

from .combs import with_combs_joined
from .evidence import Reason, fault_of, is_partly_read, mere_shapes
from .raised import with_raised_digits_joined
from .rivals import one_for_each_ink, without_shared_letters
from .speckle import is_speckled

__all__ = ["Reason", "Verdict", "accept"]

DEFAULT_MIN_CONFIDENCE = 0.5


class Verdict(Struct, frozen=True):
    kept: list[Reading]
    rejected: list[tuple[Reading, Reason]]
    # Those of `kept` that left some of their ink unread.
    partly_read: list[Reading]


def accept(
    readings: Sequence[Reading],
    *,
    min_confidence: float | None = None,
    has_allowlist: bool = False,
    plain: bool = False,
) -> Verdict:
    """With an allowlist, unread ink is what the caller asked for. A `plain` bundle goes by confidence alone."""
    floor = DEFAULT_MIN_CONFIDENCE if min_confidence is None else min_confidence
    reasons = {it: fault_of(it, min(floor, DEFAULT_MIN_CONFIDENCE), has_allowlist, plain) for it in readings}
    if not plain:
        reasons |= dict.fromkeys(mere_shapes([it for it in readings if not reasons[it]]), Reason.NOT_TEXT)
        legible = [it for it in readings if not reasons[it]]
        reasons |= dict.fromkeys(one_for_each_ink(legible, readings), Reason.DUPLICATE)
    for reading in readings:
        if not reasons[reading] and reading.confidence < floor:
            reasons[reading] = Reason.LOW_CONFIDENCE
    kept = [reading for reading in readings if not reasons[reading]]
    rejected = [(reading, reason) for reading in readings if (reason := reasons[reading])]
    return Verdict(
        kept if plain else with_combs_joined(without_shared_letters(with_raised_digits_joined(kept))),
        rejected,
        [
            it
            for it in kept
            if not has_allowlist and is_partly_read(it) and (it.script or not is_speckled(it))
        ],
    )
