"""The OpenAPI description, from the types that the routes use."""

from typing import Any

import msgspec

from pipeocr import __version__
from pipeocr_protocol import Result

from .messages import AnalyzeForm, Error, ExportForm, Health, OcrForm, OcrResponse, Preview

Json = dict[str, Any]

_ERRORS = {
    400: "A bad file, field or language. Do not retry",
    401: "The bearer token is missing or wrong",
    403: "The request came from another web site, or under a name that is not allowed",
    408: "The upload was too slow",
    413: "The upload or the image is past a limit. Do not retry",
    429: "The queue is full. Retry after `Retry-After` seconds",
    500: "The server or a worker failed",
    503: "No worker can start, the disk is full, or the server is stopping. Retry after `Retry-After` seconds",
    504: "The request ran past its deadline",
}


def description(needs_token: bool) -> Json:
    types = [OcrForm, AnalyzeForm, ExportForm, OcrResponse, Result, Preview, Health, Error]
    _, schemas = msgspec.json.schema_components(types, ref_template="#/components/schemas/{name}")
    for form in (schemas["OcrForm"], schemas["AnalyzeForm"], schemas["ExportForm"]):
        form["properties"] = {"file": {"type": "string", "format": "binary"}, **form["properties"]}
        form["required"] = ["file"]
    health = {"200": _json(Health, "Ready"), "503": _json(Health, "Not ready")}
    metrics = {
        "200": {"description": "The metrics", "content": {"text/plain": {}}},
        "401": _json(Error, _ERRORS[401]),
    }
    return {
        "openapi": "3.1.0",
        "info": {"title": "pipeocr", "version": __version__},
        "security": [{"token": []}] if needs_token else [],
        "paths": {
            "/ocr": _upload(
                "ocr", "Read an image, as LiteParse asks", OcrForm, _json(OcrResponse, "The text")
            ),
            "/ocr/analyze": _upload(
                "analyze", "Read an image or a page, in full", AnalyzeForm, _json(Result, "The result")
            ),
            "/ocr/preview": _upload(
                "preview",
                "Read a page, and draw it",
                AnalyzeForm,
                _json(Preview, "The result and the picture"),
            ),
            "/ocr/export": _upload(
                "export",
                "Read a document into one file",
                ExportForm,
                {"description": "The file", "content": {"*/*": {}}},
            ),
            "/health": {
                "get": {"operationId": "health", "summary": "Readiness", "security": [], "responses": health}
            },
            "/metrics": {
                "get": {"operationId": "metrics", "summary": "For Prometheus", "responses": metrics}
            },
        },
        "components": {
            "schemas": schemas,
            "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}},
        },
    }


def _upload(name: str, summary: str, form: type, answer: Json) -> Json:
    errors = {str(status): _json(Error, meaning) for status, meaning in _ERRORS.items()}
    return {
        "post": {
            "operationId": name,
            "summary": summary,
            "requestBody": {"required": True, "content": {"multipart/form-data": _schema(form)}},
            "responses": {"200": answer, **errors},
        }
    }


def _json(kind: type, meaning: str) -> Json:
    return {"description": meaning, "content": {"application/json": _schema(kind)}}


def _schema(kind: type) -> Json:
    return {"schema": {"$ref": f"#/components/schemas/{kind.__name__}"}}
