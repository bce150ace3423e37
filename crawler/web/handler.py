"""Scrapy's aiohttp download handler, made to take what browsers take."""

from contextlib import AbstractAsyncContextManager
from typing import Any

from scrapy import Request
from scrapy.core.downloader.handlers._aiohttp import AiohttpDownloadHandler
from scrapy.crawler import Crawler

_LONGEST_HEADER = 128 * 1024  # bytes; a Content-Security-Policy often passes aiohttp's own 8,190
_MOST_HEADERS = 500


class DownloadHandler(AiohttpDownloadHandler):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        # Scrapy makes the session, and has no setting for these.
        self._session._max_line_size = self._session._max_field_size = _LONGEST_HEADER
        self._session._max_headers = _MOST_HEADERS

    def _make_request(self, request: Request, timeout: float) -> AbstractAsyncContextManager[Any]:  # type: ignore[override]
        """Scrapy has made the address safe. aiohttp would also decode %2F and the like, which breaks a signature."""
        return super()._make_request(request.replace(meta={**request.meta, "verbatim_url": True}), timeout)
