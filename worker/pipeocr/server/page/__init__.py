"""The page at `/`, on which to try the server."""

from importlib.resources import files
from string import Template

from starlette.responses import Response
from starlette.routing import Route

_FILES = {
    "/": ("index.html", "text/html"),
    "/page.css": ("page.css", "text/css"),
    "/page.js": ("page.js", "text/javascript"),
}
# The page may run its own script and style, show a picture and call this server. No more.
_POLICY = "default-src 'self'; img-src data:; form-action 'none'; base-uri 'none'; frame-ancestors 'none'"


def routes(needs_token: bool, largest_file: int) -> list[Route]:
    def route(path: str, name: str, media_type: str) -> Route:
        text = files(__package__).joinpath(name).read_text(encoding="utf-8")
        if path == "/":
            text = Template(text).substitute(token="" if needs_token else "hidden", largest=largest_file)
        headers = {"Content-Security-Policy": _POLICY, "Cache-Control": "no-cache"}

        async def answer(_: object) -> Response:
            return Response(text, headers=headers, media_type=media_type)

        return Route(path, answer)

    return [route(path, *file) for path, file in _FILES.items()]
