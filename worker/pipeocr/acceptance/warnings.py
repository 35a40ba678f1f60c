"""Tells the caller about text that was found and is not in the result."""

from collections import defaultdict
from collections.abc import Sequence

from pipeocr.values.reading import Reading
from pipeocr_protocol import PageWarning

from . import Verdict
from .evidence import Reason
from .lines import quads_of

# The bundle for each script that our reader can name.
_BUNDLES = {name: f"ppocrv5-{name.lower()}" for name in ("Arabic", "Devanagari", "Tamil", "Telugu", "Thai")}


def warnings_of(verdict: Verdict, size: tuple[int, int]) -> tuple[PageWarning, ...]:
    groups: defaultdict[tuple[str, str], list[Reading]] = defaultdict(list)
    for reading, reason in verdict.rejected:  # the other reasons lose no text that was asked for
        if reason is Reason.OTHER_SCRIPT:
            groups["unreadable_text", f"in {_about(reading.script)}"].append(reading)
        elif reason is Reason.ILLEGIBLE:
            groups["unreadable_text", "found but not legible, as with blur, handwriting or a formula"].append(
                reading
            )
        elif reason is Reason.LOW_CONFIDENCE:
            groups["low_confidence", "left out by min_confidence"].append(reading)
    for reading in verdict.partly_read:
        what = f"partly in {_about(reading.script)}" if reading.script else "read with some marks left out"
        groups["partly_read", what].append(reading)
    return tuple(_warning(*wording, readings, size) for wording, readings in groups.items())


def _about(script: str | None) -> str:
    if script in _BUNDLES:
        return f"the {script} script, which needs the bundle {_BUNDLES[script]}"
    if script in (None, "other"):
        return "a script that this bundle lacks; `pipeocr models list` shows the others"
    return f"the {script} script, which no built-in bundle reads"


def _warning(code: str, what: str, readings: Sequence[Reading], size: tuple[int, int]) -> PageWarning:
    message = f"{len(readings)} {'line was' if len(readings) == 1 else 'lines were'} {what}"
    return PageWarning(code, message, tuple(quads_of(readings, size)), len(readings))
