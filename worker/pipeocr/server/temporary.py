"""The temporary folder, in which large uploads wait."""

import errno
import os
import tempfile
from contextlib import suppress
from pathlib import Path

from pipeocr_protocol import OcrError


def restore() -> Path | None:
    """The folder, made again if a cleaner has removed it. Python chooses it once, at the first call."""
    with suppress(OSError):
        (folder := Path(tempfile.gettempdir())).mkdir(0o700, parents=True, exist_ok=True)
        return folder
    return None


def fault() -> OcrError | None:
    """Why nothing can be written there, such as a full disk."""
    restore()
    try:
        with tempfile.TemporaryFile(buffering=0) as file:
            file.write(b"?")
    except OSError as error:
        return unwritable(error)
    return None


def unwritable(error: OSError) -> OcrError:
    # Not the system's own words: where no folder is usable, they list the paths.
    reason = os.strerror(error.errno or errno.EIO)
    return OcrError.of("unavailable", "host", f"the temporary folder cannot be written to: {reason}")
