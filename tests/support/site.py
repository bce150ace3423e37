"""A real HTTP server on loopback, whose pages a test sets."""

import threading
import time
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit


@dataclass
class Reply:
    body: bytes | str = b""
    status: int = 200
    headers: dict = field(default_factory=dict)
    type: str = "text/html; charset=utf-8"


@dataclass
class Hit:
    path: str
    query: dict
    headers: dict
    at: float


class Site(ThreadingHTTPServer):
    """`site[path]` is a body, a Reply, or a function from a Hit to either. Other paths are 404."""

    request_queue_size = 64

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.pages = {}
        self.hits = []

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *exception):
        self.shutdown()
        self.server_close()

    def __setitem__(self, path, page):
        self.pages[path] = page

    def handle_error(self, request, client_address):
        """Clients are killed on purpose."""

    def url(self, path=""):
        return f"http://127.0.0.1:{self.server_port}{path}"

    def asked(self, prefix=""):
        return [hit.path for hit in self.hits if hit.path.startswith(prefix)]


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        parts = urlsplit(self.path)
        self.server.hits.append(hit := Hit(parts.path, dict(parse_qsl(parts.query)), dict(self.headers), time.time()))
        page = self.server.pages.get(self.path, self.server.pages.get(parts.path, Reply("Not found", 404)))
        reply = page(hit) if callable(page) else page
        reply = reply if isinstance(reply, Reply) else Reply(reply)
        body = reply.body.encode() if isinstance(reply.body, str) else reply.body
        with suppress(ConnectionError):
            self.send_response(reply.status)
            for name, value in {"Content-Type": reply.type, "Content-Length": len(body), **reply.headers}.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(body)

    def log_message(self, *arguments):
        pass
