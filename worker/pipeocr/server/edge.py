"""What surrounds every request: errors become responses, refusals are heard, and each is counted."""

import asyncio
import logging
import time
from collections.abc import Collection
from contextlib import suppress

from starlette.datastructures import Headers, MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from .errors import ErrorResponse
from .metrics import Metrics

log = logging.getLogger("pipeocr.server")

# How long the rest of a refused upload is read and thrown away.
_LINGER_S = 5


class Edge:
    def __init__(self, app: ASGIApp, routes: Collection[str], metrics: Metrics) -> None:
        self._app = app
        self._routes = routes
        self._metrics = metrics

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        started = time.monotonic()
        exchange = _Exchange(scope, receive, send)
        code = ""
        try:
            await self._app(scope, exchange.receive, exchange.send)
        except (Exception, asyncio.CancelledError) as failure:
            response = ErrorResponse(failure)
            code = response.code
            if not exchange.status:
                await response(scope, exchange.receive, exchange.send)
        seconds = time.monotonic() - started
        # Any other path is the client's own text, which is never logged.
        route = scope["path"] if scope["path"] in self._routes else "other"
        self._metrics.count(route, exchange.status, seconds)
        level = logging.ERROR if code and exchange.status >= 500 else logging.INFO
        log.log(level, "%s %d %.0f ms %s", route, exchange.status, seconds * 1000, code)
        await exchange.finish()


class _Exchange:
    """Answers at once, but does not close on an unread body: the reset would cost the client its answer."""

    def __init__(self, scope: Scope, receive: Receive, send: Send) -> None:
        headers = Headers(scope=scope)
        self.status = 0
        self._unread = "transfer-encoding" in headers or headers.get("content-length", "0") != "0"
        self._held_open = False
        self._receive = receive
        self._send = send

    async def receive(self) -> Message:
        message = await self._receive()
        self._unread = message.get("more_body", False)
        return message

    async def send(self, message: Message) -> None:
        if message["type"] == "http.response.start":
            self.status = message["status"]
            if self._unread:
                MutableHeaders(scope=message)["Connection"] = "close"
        elif self._unread:
            message["more_body"] = self._held_open = True
        await self._send(message)

    async def finish(self) -> None:
        if self._held_open:
            with suppress(TimeoutError, asyncio.CancelledError):
                async with asyncio.timeout(_LINGER_S):
                    while self._unread:
                        await self.receive()
            await self._send({"type": "http.response.body"})
