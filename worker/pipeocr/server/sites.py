"""Keeps other web sites from using a server that has no token.

A page elsewhere can make its visitor's browser post here, which shows in `Origin`. It can also point its own
name at this machine and read the answers, which shows in `Host`.
"""

import ipaddress
from urllib.parse import urlsplit

from starlette.datastructures import Headers
from starlette.exceptions import HTTPException

from .settings import Settings

# Nobody on the internet can own a name that ends like these.
_THIS_MACHINE = (".localhost", ".docker.internal", ".containers.internal")
_THIS_NETWORK = (".internal", ".local", ".svc", ".home.arpa")


def refuse_other_sites(headers: Headers, settings: Settings) -> None:
    host, origin = headers.get("host"), headers.get("origin")
    if host and not _is_ours(_name(host), settings):
        raise _forbidden("this server does not go by the name in the Host header")
    # A browser's own word that the page is ours holds even where a proxy has changed `Host`.
    if origin is None or headers.get("sec-fetch-site") == "same-origin":
        return
    site = origin.partition("://")[2]
    if site.lower() != (host or "/").lower() and _name(site) not in settings.allowed_hosts:
        raise _forbidden("a page on another site may not use this server")


def _is_ours(name: str, settings: Settings) -> bool:
    if name == settings.own_name or name in settings.allowed_hosts:
        return True
    try:
        ipaddress.ip_address(name)
    except ValueError:
        # Containers and their services are found by names of one word.
        is_near = name.endswith(_THIS_NETWORK) or (name != "" and "." not in name)
        return f".{name}".endswith(_THIS_MACHINE) or (is_near and not settings.on_loopback)
    return True


def _name(host_and_port: str) -> str:
    try:
        return (urlsplit(f"//{host_and_port}").hostname or "").removesuffix(".")
    except ValueError:
        return ""


def _forbidden(reason: str) -> HTTPException:
    return HTTPException(403, f"{reason}; its owner can add --allow-host NAME, or set a token")
