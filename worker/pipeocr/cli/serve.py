"""`pipeocr serve`: an HTTP server over warm workers."""

import argparse
import ipaddress
import os
import re
import signal
import socket
import sys
from contextlib import ExitStack
from pathlib import Path

from msgspec.structs import replace

from pipeocr.bundles import DEFAULT_BUNDLE, install, untried
from pipeocr_host import Pool
from pipeocr_protocol import Limits, OcrError
from pipeocr_system import usable_cpus

from . import flags
from .exits import Exit, UsageError, complain

# The timeout includes the wait in the queue, and ends before LiteParse stops listening at 60 s.
_LIMITS = Limits(max_input_bytes=128 << 20, timeout_ms=55_000)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s [options]"
    add = parser.add_argument_group("listening").add_argument
    add("--host", default="127.0.0.1", help="the address to listen on (default: %(default)s)")
    add("--port", type=_port, default=8828, help="0 takes any free one (default: %(default)s)")
    add("--token", help="require this bearer token (default: $PIPEOCR_TOKEN, which other users cannot see)")
    add("--allow-unauthenticated", action="store_true", help="listen beyond loopback with no token")
    add(
        "--allow-host",
        action="append",
        default=[],
        type=_host_name,
        metavar="NAME",
        help="with no token, also answer under this name, such as a proxy's; it can be repeated",
    )
    add("--access-log", action="store_true", help="log every request, and not only the server's own failures")

    add = parser.add_argument_group("load").add_argument
    add("--queue", type=_count, metavar="N", help="requests that may wait (default: 4 a worker, at least 16)")
    for flag, default, what in (
        ("--queue-timeout", 30, "the longest wait for a worker"),
        ("--upload-timeout", 30, "the time for a request's headers to arrive, and again for its body"),
        ("--shutdown-timeout", 60, "the time to finish the work in hand after SIGTERM"),
    ):
        add(flag, type=_seconds, metavar="SECONDS", default=default, help=f"{what} (default: {default})")

    group = parser.add_argument_group("models and workers")
    loaded = f"a name or a manifest's path; repeat it to load several (default: {DEFAULT_BUNDLE})"
    group.add_argument("--bundle", action="append", metavar="NAME", help=loaded)
    flags.add_worker_flags(group)
    flags.add_limit_flags(parser, _LIMITS)


def run(args: argparse.Namespace) -> int:
    try:
        from pipeocr import server
    except ModuleNotFoundError:
        raise OcrError.missing_extra("server", "host") from None

    # Uvicorn handles the signal while it serves, and raises it again when it has finished.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(Exit.OK))
    token = _token(args)
    with ExitStack() as stack:
        listener = stack.enter_context(
            _bound(args.host, args.port, args.allow_unauthenticated or bool(token))
        )
        pools = {
            name: stack.enter_context(_pool(args, name, server.temporary.restore()))
            for name in dict.fromkeys(args.bundle or [DEFAULT_BUNDLE])
        }
        for pool in pools.values():
            pool.warm()
        host, port = listener.getsockname()[:2]
        settings = server.Settings(
            token=token,
            allowed_hosts=frozenset(args.allow_host),
            own_name=args.host.lower(),
            on_loopback=ipaddress.ip_address(host).is_loopback,
            upload_timeout=args.upload_timeout,
            shutdown_timeout=args.shutdown_timeout,
            access_log=args.access_log,
        )
        app = server.application(server.ServedBundles(pools), settings)
        listener.listen(2048)
        complain(f"serving on http://{f'[{host}]' if ':' in host else host}:{port}")
        server.serve(app, listener, settings)
    return Exit.OK


def _pool(args: argparse.Namespace, bundle: str, temporary: Path | None) -> Pool:
    if untried.is_untried(bundle):
        complain(untried.caution(bundle))
    install.ensure(bundle, args.models, args.offline, args.precision)
    workers = args.workers or max(1, usable_cpus() // (args.threads or 1))
    queue = max(16, 4 * min(workers, usable_cpus())) if args.queue is None else args.queue
    config = replace(flags.worker_config(args, bundle), temporary_parent=temporary)
    pool = Pool(config, workers=workers, queue=queue, queue_timeout=args.queue_timeout)
    if pool.workers < workers:
        complain(f"--workers is lowered to {pool.workers}, one for each core")
    pool.start()
    return pool


def _token(args: argparse.Namespace) -> str | None:
    token = os.environ.get("PIPEOCR_TOKEN") if args.token is None else args.token
    if token is None:
        return None
    # An empty one is most likely an unset shell variable, and must not turn the check off.
    if not re.fullmatch(r"[!-~]+", token.strip()):
        raise UsageError("the token must be printable ASCII with no spaces, and not empty")
    return str(token.strip())


def _bound(host: str, port: int, may_be_public: bool) -> socket.socket:
    try:
        family, kind, protocol, _, address = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)[0]
        if not may_be_public and not ipaddress.ip_address(address[0]).is_loopback:
            raise UsageError(
                f"{host} can be reached from other machines: set PIPEOCR_TOKEN or --token, "
                "or add --allow-unauthenticated"
            )
        listener = socket.socket(family, kind, protocol)
        if os.name != "nt":  # where it would let two servers share the port
            listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        listener.bind(address)
    except OSError as error:
        raise OcrError.of(
            "unavailable", "host", f"cannot listen on {host}:{port}: {error.strerror}"
        ) from None
    return listener


def _host_name(text: str) -> str:
    if not re.fullmatch(r"[\w-]+(\.[\w-]+)*", text, re.ASCII):
        raise argparse.ArgumentTypeError("expected a name such as ocr.example.com, with no scheme or port")
    return text.lower()


def _count(text: str) -> int:
    return 0 if text == "0" else flags.positive(text)


def _port(text: str) -> int:
    if not text.isdecimal() or int(text) > 65535:
        raise argparse.ArgumentTypeError("expected a port from 0 to 65535")
    return int(text)


def _seconds(text: str) -> float:
    return flags.number(text, 0.001, 86_400)
