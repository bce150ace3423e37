"""The web server, and who may talk to it."""

import secrets
import socket
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from hmac import compare_digest
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from waitress import wasyncore
from waitress.server import create_server

from parakh.browse.app import create_app
from parakh.browse.context import Context
from parakh.browse.jobs import Jobs
from parakh.corpus.errors import ParakhError

_LOOPBACK = "127.0.0.1"
_LARGEST_REQUEST = 1_000_000  # bytes


@dataclass
class Browsing:
    url: str
    """It holds the token, without which the server answers nothing."""
    jobs: Jobs


@contextmanager
def serving(context: Context, port: int) -> Iterator[Browsing]:
    try:
        listener = socket.create_server((_LOOPBACK, port))
    except (OSError, OverflowError) as error:
        raise ParakhError(f"Port {port} cannot be used ({error}). Choose another, or leave it out.") from None
    port, token, sockets = listener.getsockname()[1], secrets.token_urlsafe(18), {}  # type: ignore[var-annotated]
    app = guarded(create_app(context), port, token)
    server = create_server(app, sockets, sockets=[listener], threads=6, max_request_body_size=_LARGEST_REQUEST)
    thread = threading.Thread(target=server.run, daemon=True)
    with context.jobs.running():
        thread.start()
        try:
            yield Browsing(f"http://{_LOOPBACK}:{port}/{token}/", context.jobs)
        finally:
            server.task_dispatcher.shutdown()
            # The server's loop ends when it has no sockets, and only its own thread may close them.
            server.trigger.pull_trigger(lambda: wasyncore.close_all(sockets))  # type: ignore[union-attr]
            thread.join()


def guarded(app: WSGIApplication, port: int, token: str) -> WSGIApplication:
    """Other users of this machine lack the token. Other sites in the curator's browser have another Host or Origin.

    The token opens every path, and is no cookie: a browser would send that to every port of this machine.
    """
    hosts = {f"{name}:{port}" for name in (_LOOPBACK, "localhost")}

    def guard(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        host, (given, _, rest) = environ.get("HTTP_HOST"), environ["PATH_INFO"][1:].partition("/")
        is_own = host in hosts and environ.get("HTTP_ORIGIN") in (None, f"http://{host}")
        if not (is_own and compare_digest(given.encode(), token.encode())):
            start_response("403 Forbidden", [("Content-Type", "text/plain")])
            return [b"Open the whole address that `parakh browse` printed.\n"]
        return app(environ | {"SCRIPT_NAME": f"/{token}", "PATH_INFO": f"/{rest}"}, start_response)

    return guard
