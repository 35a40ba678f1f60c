"""What surrounds every request: an error becomes a response, and each answer is counted and logged."""

import asyncio
import logging
import time
from collections.abc import Collection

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
        status, code = 0, ""

        async def sending(message: Message) -> None:
            nonlocal status
            status = message.get("status", status)
            await send(message)

        try:
            await self._app(scope, receive, sending)
        except (Exception, asyncio.CancelledError) as failure:
            response = ErrorResponse(failure)
            code = response.code
            if not status:
                await response(scope, receive, sending)
        seconds = time.monotonic() - started
        # Any other path is the client's own text, which is never logged.
        route = scope["path"] if scope["path"] in self._routes else "other"
        self._metrics.count(route, status, seconds)
        level = logging.ERROR if code and status >= 500 else logging.INFO
        log.log(level, "%s %d %.0f ms %s", route, status, seconds * 1000, code)
