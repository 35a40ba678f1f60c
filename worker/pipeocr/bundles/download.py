"""The only code that uses the network. Its callers check what it returns."""

import os
import re
import subprocess
import sys
import threading
from concurrent.futures import Future
from http.client import HTTPException, HTTPResponse
from pathlib import Path
from urllib.error import HTTPError, URLError
from urllib.request import Request, build_opener

from tqdm import tqdm

_REACH_SECONDS = 4.0  # for the name, the connection, the redirects and the headers together
_STALL_SECONDS = 30.0  # for each read after that


class Failed(Exception):
    """This source cannot give the file; another may."""


def host(url: str) -> str:
    """The host alone: the rest of an address may hold a password or a token."""
    return re.split("[/?#]", url)[2].rpartition("@")[2]


def from_hub(url: str, size: int) -> bytes:
    """The body at `url`, cut off soon after it passes the expected size."""
    try:
        with _reach(url) as response:
            body = bytearray()
            with tqdm(total=size, unit="B", unit_scale=True, leave=False, disable=None) as bar:
                while len(body) <= size and (chunk := response.read1(1 << 18)):
                    body += chunk
                    bar.update(len(chunk))
    except HTTPError as error:
        error.close()
        raise Failed(f"the hub answered {error.code}") from None
    except URLError as error:
        raise Failed(f"the hub cannot be reached ({error.reason})") from None
    except (OSError, HTTPException, ValueError) as error:
        raise Failed(f"the download from the hub failed ({type(error).__name__})") from None
    if len(body) < size:
        raise Failed(f"the download from the hub was cut short at {len(body):,} of {size:,} bytes")
    return bytes(body)


def _reach(url: str) -> HTTPResponse:
    # A socket's timeout does not cover looking up the name, and starts again for each address.
    response: Future[HTTPResponse] = Future()

    def connect() -> None:
        try:
            request = Request(url, headers={"User-Agent": "pipeocr"})
            response.set_result(build_opener().open(request, timeout=_STALL_SECONDS))
        except Exception as error:
            response.set_exception(error)

    threading.Thread(target=connect, daemon=True).start()
    try:
        return response.result(_REACH_SECONDS)
    except TimeoutError:
        raise Failed(f"the hub did not answer within {_REACH_SECONDS:.0f} s") from None


def with_pip(requirement: str, folder: Path) -> Path:
    """Download one wheel into an empty folder, from the user's own index. Nothing is installed or built."""
    # -P: a file named pip.py in the working folder must not run.
    command = [sys.executable, "-P", "-m", "pip", "download", requirement, "--dest", str(folder)]
    command += ["--no-deps", "--only-binary=:all:", "--ignore-requires-python", "--no-input", "--retries=2"]
    finished = subprocess.run(
        command,
        stdin=subprocess.DEVNULL,
        stdout=2 if os.isatty(2) else subprocess.DEVNULL,  # pip draws its own progress bar
        stderr=subprocess.PIPE,
        errors="replace",
        env=os.environ | {"PIP_DISABLE_PIP_VERSION_CHECK": "1", "PIP_REQUIRE_VIRTUALENV": "0"},
    )
    wheel = next(folder.glob("*.whl"), None)
    if finished.returncode or wheel is None:
        # Its last line has the cause, but may name a path or an index, which an error must not.
        print("pip:", finished.stderr.strip().rpartition("\n")[2], file=sys.stderr)
        raise Failed(f"pip could not download {requirement}")
    return wheel
