"""The routes."""

import asyncio
import hmac
from collections.abc import Coroutine
from typing import Any, TypeVar

from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.routing import Route, Router
from starlette.types import ASGIApp, Receive, Scope, Send

from pipeocr.export import FORMATS
from pipeocr_host import Pool
from pipeocr_protocol import Options

from . import documents, openapi, page
from .edge import Edge
from .errors import JsonResponse
from .messages import AnalyzeForm, ExportForm, OcrForm, OcrResponse, OcrResult
from .metrics import Metrics
from .served import ServedBundles
from .settings import Settings
from .sites import refuse_other_sites
from .uploads import Admission, receive_form

T = TypeVar("T")


def application(bundles: ServedBundles, settings: Settings) -> ASGIApp:
    metrics = Metrics(bundles)
    handlers = _Handlers(bundles, settings, metrics)
    routes = [
        Route("/ocr", handlers.ocr, methods=["POST"]),
        Route("/ocr/analyze", handlers.analyze, methods=["POST"]),
        Route("/ocr/preview", handlers.preview, methods=["POST"]),
        Route("/ocr/export", handlers.export, methods=["POST"]),
        Route("/health", handlers.health),
        Route("/metrics", handlers.metrics),
        Route("/openapi.json", handlers.description),
        *page.routes(bool(settings.token), bundles.limits.max_input_bytes or 0),
    ]
    router = Router(routes, default=_not_found)

    async def app(scope: Scope, receive: Receive, send: Send) -> None:
        if not settings.token:  # which no other site would know
            refuse_other_sites(Headers(scope=scope), settings)
        # With an "app" in the scope, Starlette raises a 405 for `Edge` to word, and does not send plain text.
        await router({**scope, "app": router}, receive, send)

    return Edge(app, {route.path for route in routes}, metrics)


class _Handlers:
    def __init__(self, bundles: ServedBundles, settings: Settings, metrics: Metrics) -> None:
        self._bundles = bundles
        self._settings = settings
        self._metrics = metrics
        self._admission = Admission()
        self._description = openapi.description(needs_token=bool(settings.token))

    async def ocr(self, request: Request) -> Response:
        image, form = await self._upload(request, OcrForm)
        name, pool = self._bundles.choose(form.language)
        # Said outright, because some bundles default to no words and to plain position.
        options = Options(language=form.language, words="measured", order="reading")
        result = await _while_connected(request, pool.aread(image, options))
        results = tuple(map(OcrResult.of, result.lines))
        return JsonResponse(OcrResponse(results, "pipeocr", name, result.warnings, form.page_number))

    async def analyze(self, request: Request) -> Response:
        file, form = await self._upload(request, AnalyzeForm)
        reading = documents.read(self._pool_for(form), file, form, form.merged())
        return JsonResponse(await _while_connected(request, reading))

    async def preview(self, request: Request) -> Response:
        file, form = await self._upload(request, AnalyzeForm)
        return JsonResponse(
            await _while_connected(request, documents.preview(self._pool_for(form), file, form))
        )

    async def export(self, request: Request) -> Response:
        file, form = await self._upload(request, ExportForm)
        exported = await _while_connected(request, documents.export(self._pool_for(form), file, form))
        headers = {"Content-Disposition": f'attachment; filename="result{FORMATS[form.format].suffix}"'}
        return Response(exported, headers=headers, media_type=exported.media_type)

    async def health(self, request: Request) -> Response:
        health = self._bundles.health()
        return JsonResponse(health) if health.ready else JsonResponse(health, 503, {"Retry-After": "1"})

    async def metrics(self, request: Request) -> Response:
        self._authorise(request)
        return Response(generate_latest(self._metrics.registry), media_type=CONTENT_TYPE_LATEST)

    async def description(self, request: Request) -> Response:
        return JsonResponse(self._description)

    async def _upload(self, request: Request, kind: type[T]) -> tuple[bytes, T]:
        self._authorise(request)
        with self._admission.admitted(self._bundles.free_places):
            return await receive_form(request, kind, self._bundles.limits, self._settings.upload_timeout)

    def _pool_for(self, form: AnalyzeForm) -> Pool:
        return self._bundles.choose(form.merged().language).pool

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
