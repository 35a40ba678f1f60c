"""Runs the application on Uvicorn, with every connection bounded in time and nothing private in the log."""

import asyncio
import logging
import math
import socket
from collections.abc import Callable
from contextlib import suppress
from typing import Any, cast

import h11
import uvicorn
from starlette.types import ASGIApp
from uvicorn.protocols.http.h11_impl import H11Protocol

from .edge import log
from .settings import Settings


def serve(app: ASGIApp, listener: socket.socket, settings: Settings) -> None:
    """Serve until SIGTERM or Ctrl-C, then finish the work in hand."""
    logging.basicConfig(format="%(asctime)s %(levelname)s %(message)s")
    log.setLevel(logging.INFO if settings.access_log else logging.WARNING)
    # The libraries' messages can quote a request, and their tracebacks hold paths.
    logging.getLogger().handlers[0].addFilter(logging.Filter(log.name))

    class Connection(_BoundedConnection):
        patience = settings.upload_timeout

    config = uvicorn.Config(
        app,
        http=Connection,
        ws="none",
        lifespan="off",
        log_config=None,
        access_log=False,
        server_header=False,
        proxy_headers=False,
        timeout_graceful_shutdown=math.ceil(settings.shutdown_timeout),
    )
    uvicorn.Server(config).run([listener])


class _BoundedConnection(H11Protocol):
    """Uvicorn alone waits for ever for a client that sends its headers, or takes its answer, too slowly."""

    patience: float
    _timer: asyncio.TimerHandle | None = None

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        self._wire = _Lingering(transport, lambda: self.conn.their_state is h11.SEND_BODY)
        super().connection_made(cast(asyncio.Transport, self._wire))
        self._expect_request()

    def data_received(self, data: bytes) -> None:
        # The rest of a refused upload is not parsed, and does not hold off the keep-alive timer that ends it.
        if not self._wire.lingering:
            super().data_received(data)

    def on_response_complete(self) -> None:
        super().on_response_complete()
        self._expect_request()

    def connection_lost(self, exc: Exception | None) -> None:
        super().connection_lost(exc)
        if self._timer:
            self._timer.cancel()

    def _expect_request(self) -> None:
        if self._timer:
            self._timer.cancel()
        self._timer = self.loop.call_later(self.patience, self._drop_if_idle)

    def _drop_if_idle(self) -> None:
        if self.cycle is None or self.cycle.response_complete:
            self.transport.abort()


class _Lingering:
    """A transport that first only half closes on a client that is still sending.

    A full close would reset the connection, and the client would lose the answer that says why.
    """

    def __init__(self, transport: asyncio.Transport, still_sending: Callable[[], bool]) -> None:
        self.lingering = False
        self._transport = transport
        self._still_sending = still_sending

    def __getattr__(self, name: str) -> Any:
        return getattr(self._transport, name)

    def close(self) -> None:
        if self.lingering or not self._still_sending():
            self._transport.close()
        else:
            self.lingering = True
            with suppress(OSError):
                self._transport.write_eof()
