"""What surrounds every request: an error becomes a response, and each answer is counted and logged."""

import asyncio
import logging
import time
from collections.abc import Collection

from starlette.datastructures import Headers, MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from .errors import ErrorResponse
from .metrics import Metrics

log = logging.getLogger("pipeocr.server")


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


class _Exchange:
    """Notes the status, and ends a connection whose body was refused, since that may have no end."""

    def __init__(self, scope: Scope, receive: Receive, send: Send) -> None:
        headers = Headers(scope=scope)
        self.status = 0
        self._unread = "transfer-encoding" in headers or headers.get("content-length", "0") != "0"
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
        await self._send(message)
