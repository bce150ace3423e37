"""A small fictional web on loopback, with the faults that the real one has."""

from collections.abc import Iterator
from contextlib import contextmanager
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread
from urllib.parse import parse_qsl

from parakh.corpus.errors import ParakhError
from parakh.demo.outlets import load_outlets
from parakh.demo.site import Resource, build_site, paged, sources_toml

_HOST = "127.0.0.1"


class _Server(ThreadingHTTPServer):
    request_queue_size = 128  # the crawler opens many connections at once
    site: dict[str, Resource]


class _Handler(BaseHTTPRequestHandler):
    server: _Server

    def do_GET(self) -> None:
        path, _, query = self.path.partition("?")
        resource = self.server.site.get(paged(path, dict(parse_qsl(query)).get("page", "1")))
        if resource is None:
            self.send_error(HTTPStatus.NOT_FOUND)
            return
        self.send_response(HTTPStatus.OK)
        self.send_header("Content-Type", resource.content_type)
        self.send_header("Content-Length", str(len(resource.body)))
        for name, value in resource.headers.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(resource.body)

    def log_message(self, format: str, *args: object) -> None:
        """Requests are not logged: standard error is for the demo's own progress."""


@contextmanager
def serve_demo_web(port: int = 0) -> Iterator[str]:
    """Serve the demo's outlets and yield the text of a sources.toml that lists them. Port 0 takes any free one."""
    try:
        server = _Server((_HOST, port), _Handler)
    except OSError as error:
        raise ParakhError(f"The demo's web cannot listen on {_HOST}:{port}: {error.strerror}.") from None
    with server:
        origin = f"http://{_HOST}:{server.server_port}"
        outlets = load_outlets()
        server.site = build_site(outlets, origin)
        Thread(target=server.serve_forever, kwargs={"poll_interval": 0.05}, daemon=True).start()
        try:
            yield sources_toml(outlets, origin)
        finally:
            server.shutdown()
