"""Runs the application on Uvicorn, with every connection bounded in time and nothing private in the log."""

import logging
import math
import socket

import uvicorn
from starlette.types import ASGIApp
from uvicorn.protocols.http.h11_impl import H11Protocol

from .connections import Connections
from .edge import log
from .settings import Settings


def serve(app: ASGIApp, listener: socket.socket, settings: Settings) -> None:
    """Serve until SIGTERM or Ctrl-C, then finish the work in hand."""
    logging.basicConfig(format="%(asctime)s %(levelname)s %(message)s")
    log.setLevel(logging.INFO if settings.access_log else logging.WARNING)
    # The libraries' messages can quote a request, and their tracebacks hold paths.
    logging.getLogger().handlers[0].addFilter(logging.Filter(log.name))

    connections = Connections(app, H11Protocol, settings.upload_timeout)
    config = uvicorn.Config(
        connections,
        http=connections.protocol,
        ws="none",
        lifespan="off",
        log_config=None,
        access_log=False,
        server_header=False,
        proxy_headers=False,
        timeout_graceful_shutdown=math.ceil(settings.shutdown_timeout),
    )
    uvicorn.Server(config).run([listener])
