"""The routes."""

import asyncio
import base64
import hashlib
import hmac
import re
from collections.abc import Coroutine
from importlib.resources import files
from typing import Any, TypeVar

from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import HTMLResponse, Response
from starlette.routing import Route, Router
from starlette.types import ASGIApp, Receive, Scope, Send

from pipeocr_protocol import Options

from . import openapi
from .edge import Edge
from .errors import JsonResponse
from .messages import AnalyzeForm, OcrForm, OcrResponse, OcrResult
from .metrics import Metrics
from .readers import Readers
from .settings import Settings
from .uploads import Door, receive_form

T = TypeVar("T")


def application(readers: Readers, settings: Settings) -> ASGIApp:
    metrics = Metrics(readers)
    handlers = _Handlers(readers, settings, metrics)
    routes = [
        Route("/ocr", handlers.ocr, methods=["POST"]),
        Route("/ocr/analyze", handlers.analyze, methods=["POST"]),
        Route("/health", handlers.health),
        Route("/metrics", handlers.metrics),
        Route("/openapi.json", handlers.description),
        Route("/", handlers.page),
    ]
    router = Router(routes, default=_not_found)

    async def app(scope: Scope, receive: Receive, send: Send) -> None:
        # With an "app" in the scope, Starlette raises a 405 for `Edge` to word, and does not send plain text.
        await router({**scope, "app": router}, receive, send)

    return Edge(app, {route.path for route in routes}, metrics)


class _Handlers:
    def __init__(self, readers: Readers, settings: Settings, metrics: Metrics) -> None:
        self._readers = readers
        self._settings = settings
        self._metrics = metrics
        self._door = Door()
        self._page = files(__package__).joinpath("page.html").read_text(encoding="utf-8")
        self._description = openapi.description(needs_token=bool(settings.token))

    async def ocr(self, request: Request) -> Response:
        image, form = await self._upload(request, OcrForm)
        name, pool = self._readers.choose(form.language)
        # Said outright, because some bundles default to no words and to plain position.
        options = Options(language=form.language, words="measured", order="reading")
        result = await _while_connected(request, pool.aread(image, options))
        results = tuple(map(OcrResult.of, result.lines))
        return JsonResponse(OcrResponse(results, "pipeocr", name, result.warnings, form.page_number))

    async def analyze(self, request: Request) -> Response:
        image, form = await self._upload(request, AnalyzeForm)
        options = form.merged()
        pool = self._readers.choose(options.language).pool
        reading = pool.aread(image, options, page=form.page, dpi=form.dpi, apply_exif=form.apply_exif)
        return JsonResponse(await _while_connected(request, reading))

    async def health(self, request: Request) -> Response:
        health = self._readers.health()
        return JsonResponse(health) if health.ready else JsonResponse(health, 503, {"Retry-After": "1"})

    async def metrics(self, request: Request) -> Response:
        self._authorise(request)
        return Response(generate_latest(self._metrics.registry), media_type=CONTENT_TYPE_LATEST)

    async def description(self, request: Request) -> Response:
        return JsonResponse(self._description)

    async def page(self, request: Request) -> Response:
        return HTMLResponse(self._page, headers={"Content-Security-Policy": _policy(self._page)})

    async def _upload(self, request: Request, kind: type[T]) -> tuple[bytes, T]:
        self._authorise(request)
        with self._door.admitted(self._readers.free_places):
            limits = self._readers.default.pool.config.effective_limits
            return await receive_form(request, kind, limits, self._settings.upload_timeout)

    def _authorise(self, request: Request) -> None:
        if token := self._settings.token:
            scheme, _, given = request.headers.get("authorization", "").partition(" ")
            if scheme.lower() != "bearer" or not hmac.compare_digest(given.strip().encode(), token.encode()):
                raise HTTPException(
                    401, "the bearer token is missing or wrong", {"WWW-Authenticate": "Bearer"}
                )


async def _while_connected(request: Request, work: Coroutine[Any, Any, T]) -> T:
    """Await `work`, and cancel it if the client leaves, which frees its worker or its place in the queue."""
    working = asyncio.create_task(work)
    # The body has been read, so the only message that can still come is the disconnection.
    leaving = asyncio.ensure_future(request.receive())
    try:
        await asyncio.wait([working, leaving], return_when=asyncio.FIRST_COMPLETED)
        if not working.done():
            raise ClientDisconnect
        return working.result()
    finally:
        working.cancel()
        leaving.cancel()


async def _not_found(scope: Scope, receive: Receive, send: Send) -> None:
    raise HTTPException(404, "no such route; /openapi.json lists them")


def _policy(page: str) -> str:
    """Lets the page run its own script and style, show the user's image and call this server. No more."""
    sources = (
        f"{kind}-src 'sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"
        for kind, text in re.findall(r"<(script|style)>(.*?)</\1>", page, re.DOTALL)
    )
    return "; ".join(
        [
            "default-src 'none'",
            "img-src blob: data:",
            "connect-src 'self'",
            "frame-ancestors 'none'",
            *sources,
        ]
    )
