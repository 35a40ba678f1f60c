"""Bounds every connection in time.

Uvicorn alone waits for ever for a client that sends its headers, or takes its answer, too slowly. This stands
on both sides of it, and speaks only asyncio's protocol interface to the one and ASGI to the other.
"""

import asyncio
from contextlib import suppress
from typing import Any, cast

from starlette.datastructures import Headers, MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

_LINGER_S = 5  # for a client to finish sending an upload that has been refused


class Connections:
    """The application that Uvicorn runs, and the class that it makes for each connection."""

    def __init__(self, app: ASGIApp, http: type[asyncio.Protocol], timeout: float) -> None:
        self._app = app
        self._open: dict[tuple[Any, ...], _Connection] = {}
        registry = self._open

        class Connection(_Connection):
            def __init__(self, **arguments: Any) -> None:
                super().__init__(http(**arguments), timeout, registry)

        self.protocol = Connection

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        connection = self._open.get(_ends(scope["client"], scope["server"]))
        if connection is None:  # the client has already left
            return
        headers = Headers(scope=scope)
        connection.is_sending = "transfer-encoding" in headers or headers.get("content-length", "0") != "0"
        connection.stop_timer()

        async def receiving() -> Message:
            message = await receive()
            connection.is_sending = message.get("more_body", False)
            return message

        async def sending(message: Message) -> None:
            if message["type"] == "http.response.start":
                connection.start_timer()
                if connection.is_sending:  # a body that was refused may have no end
                    MutableHeaders(scope=message)["Connection"] = "close"
            await send(message)

        await self._app(scope, receiving, sending)


class _Connection(asyncio.Protocol):
    """Passes everything on to `http`, and drops a client that keeps the server waiting."""

    def __init__(self, http: asyncio.Protocol, timeout: float, registry: dict[Any, "_Connection"]) -> None:
        self.is_sending = False
        self._http, self._timeout, self._registry = http, timeout, registry
        self._is_lingering = False
        self._timer: asyncio.TimerHandle | None = None

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = cast(asyncio.Transport, transport)
        self._ends = _ends(transport.get_extra_info("peername"), transport.get_extra_info("sockname"))
        self._registry[self._ends] = self
        self._http.connection_made(cast(asyncio.Transport, _ClosedThrough(self, self._transport)))
        self.start_timer()

    def data_received(self, data: bytes) -> None:
        if not self._is_lingering:
            self._http.data_received(data)

    def eof_received(self) -> bool | None:
        return self._http.eof_received()

    def pause_writing(self) -> None:
        self._http.pause_writing()

    def resume_writing(self) -> None:
        self._http.resume_writing()

    def connection_lost(self, exc: Exception | None) -> None:
        self.is_sending = False
        self.stop_timer()
        self._registry.pop(self._ends, None)
        self._http.connection_lost(exc)

    def start_timer(self, seconds: float | None = None) -> None:
        self.stop_timer()
        if not self._transport.is_closing():
            self._timer = asyncio.get_running_loop().call_later(
                seconds or self._timeout, self._transport.abort
            )

    def stop_timer(self) -> None:
        if self._timer:
            self._timer.cancel()

    def close(self) -> None:
        """Only half close on a client that is still sending: a reset would lose the answer that says why."""
        if not self.is_sending:
            self._transport.close()
        elif not self._is_lingering:
            self._is_lingering = True
            self.start_timer(_LINGER_S)
            self._transport.resume_reading()
            with suppress(OSError):
                self._transport.write_eof()


class _ClosedThrough:
    """The transport, except that its connection decides how it closes."""

    def __init__(self, connection: _Connection, transport: asyncio.Transport) -> None:
        self.close = connection.close
        self._transport = transport

    def __getattr__(self, name: str) -> Any:
        return getattr(self._transport, name)


def _ends(*addresses: Any) -> tuple[Any, ...]:
    """The host and port of each end, by which a request finds its connection."""
    return tuple(address and tuple(address[:2]) for address in addresses)
