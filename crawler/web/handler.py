"""Scrapy's aiohttp download handler, made to take what browsers take."""

from scrapy import Request
from scrapy.core.downloader.handlers._aiohttp import AiohttpDownloadHandler
from scrapy.crawler import Crawler
from scrapy.http import Response

_LONGEST_HEADER = 128 * 1024  # bytes; a Content-Security-Policy often passes aiohttp's own 8,190
_MOST_HEADERS = 500


class DownloadHandler(AiohttpDownloadHandler):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        # Scrapy makes the session, and has no setting for these.
        self._session._max_line_size = self._session._max_field_size = _LONGEST_HEADER
        self._session._max_headers = _MOST_HEADERS

    async def download_request(self, request: Request) -> Response:
        """Scrapy has made the address safe. aiohttp would also decode %2F and the like, which breaks a signature."""
        request.meta["verbatim_url"] = True
        try:
            return await super().download_request(request)
        finally:
            del request.meta["verbatim_url"]  # a redirect inherits `meta`, and its address must be made safe first
