"""The Python host's conformance driver. The contract is in ../README.md."""

import asyncio
import io
import os
import re
import sys
import threading
import time
from collections.abc import AsyncGenerator, Awaitable
from contextlib import aclosing
from pathlib import Path
from typing import IO, Any

import msgspec

import pipeocr_host
from pipeocr_host import (
    ExportedFile,
    Limits,
    OcrError,
    Options,
    Pool,
    RawPixels,
    Result,
    Source,
    WorkerConfig,
)

Json = dict[str, Any]

pools: dict[str, Pool] = {}
tasks: dict[int, asyncio.Task[None]] = {}


class CallerError(Exception):
    pass


class Unseekable:
    def __init__(self, data: bytes, skip: int) -> None:
        self._file = io.BytesIO(data)
        self._file.read(skip)
        self.closed = False

    def read(self, size: int) -> bytes:
        return self._file.read(min(size, 65_536))

    def close(self) -> None:
        self.closed = True


class Stalled:
    def read(self, size: int) -> bytes:
        threading.Event().wait()
        return b""


def reverse(image: IO[bytes], png: IO[bytes]) -> None:
    png.write(image.read()[::-1])


def fail(image: IO[bytes], png: IO[bytes]) -> None:
    raise CallerError


def endless(image: IO[bytes], png: IO[bytes]) -> None:
    while True:
        png.write(bytes(65_536))


NORMALISERS = {"reverse": reverse, "fail": fail, "endless": endless}


def source_of(source: Json) -> Source:
    match source["kind"]:
        case "path":
            return Path(source["path"])
        case "stalled":
            return Stalled()
    data = Path(source["path"]).read_bytes()
    match source["kind"]:
        case "pixels":
            return RawPixels(data, **source["pixels"])
        case "stream":
            return Unseekable(data, source.get("skip", 0))
    return data


def config_of(config: Json) -> WorkerConfig:
    given: Json = config | {"limits": Limits(**config.get("limits", {}))}
    return WorkerConfig(**given)


async def perform(command: Json, source: Any) -> object:
    options = msgspec.convert(command.get("options", {}), Options)
    settings = {"limits": msgspec.convert(command.get("limits", {}), Limits), **command.get("image", {})}
    if "break_signatures" in command:
        settings["break_signatures"] = command["break_signatures"]
    if "normaliser" in command:
        settings["normaliser"] = NORMALISERS[command["normaliser"]]
    match command:
        case {"do": "open", "config": config, "workers": workers, "queue": queue}:
            idle = command["idle_ms"] / 1000 if "idle_ms" in command else None
            fresh = command.get("fresh", False)
            pools[command["pool"]] = Pool(
                config_of(config), workers=workers, queue=queue, idle_timeout=idle, fresh_workers=fresh
            )
            return None
        case {"do": "find", "results": [result]}:
            query = command["text"] if "text" in command else re.compile(command["pattern"])
            return msgspec.convert(result, Result).find(query)
        case {"do": "cancel", "call": call}:
            return call in tasks and tasks[call].cancel()
        case {"do": "read", "config": config}:
            return await pipeocr_host.aread(source, options, config=config_of(config), **settings)
    pool = pools[command["pool"]]
    work: Awaitable[object]
    match command["do"]:
        case "warm":
            work = pool.awarm()
        case "close":
            work = pool.aclose()
        case "read":
            work = pool.aread(source, options, **settings)
        case "inspect":
            work = pool.ainspect(source, **settings)
        case "info":
            work = pool.ainfo(**settings)
        case "export":
            results = msgspec.convert(command["results"], list[Result])
            return with_data(await pool.aexport(command["format"], results, source, **settings))
        case "convert":
            return with_data(await pool.aconvert(source, command["format"], options, **settings))
        case _:
            work = first(command.get("take"), pool.apages(source, options, **settings))
    return await work


def with_data(file: ExportedFile) -> Json:
    return {"data": bytes(file), **vars(file)}


async def first(count: int | None, pages: AsyncGenerator[Result, None]) -> list[Result]:
    results = []
    async with aclosing(pages):
        async for result in pages:
            results.append(result)
            if len(results) == count:
                break
    return results


def described(error: BaseException) -> Json:
    if isinstance(error, BaseExceptionGroup):
        return {
            "code": "unexpected",
            "message": repr(error),
            "errors": list(map(described, error.exceptions)),
        }
    if isinstance(error, OcrError):
        return msgspec.structs.asdict(error.failure) | {"stderr": getattr(error, "stderr", None)}
    codes = {
        asyncio.CancelledError: "cancelled",
        ValueError: "bad_argument",
        CallerError: "caller_error",
        OSError: "io_error",
    }
    code = next((code for kind, code in codes.items() if isinstance(error, kind)), "unexpected")
    return {"code": code, "message": repr(error)}


async def answer(command: Json) -> None:
    source = source_of(command["source"]) if "source" in command else None
    started = time.perf_counter()
    try:
        reply = {"ok": True, "result": await perform(command, source)}
    except (Exception, asyncio.CancelledError) as error:
        reply = {"ok": False, "error": described(error)}
    reply |= {"id": command["id"], "ms": (time.perf_counter() - started) * 1000}
    if isinstance(source, Unseekable):
        reply["stream_open"] = not source.closed
    sys.stdout.buffer.write(msgspec.json.encode(reply) + b"\n")
    sys.stdout.buffer.flush()
    del tasks[command["id"]]


async def main() -> None:
    while line := await asyncio.to_thread(sys.stdin.buffer.readline):
        command = msgspec.json.decode(line)
        tasks[command["id"]] = asyncio.create_task(answer(command))
    os._exit(0)


if __name__ == "__main__":
    asyncio.run(main())
