"""Delays between requests, Retry-After, rate limits, and retries with back-off."""

import asyncio
import time
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime

from scrapy import Request
from scrapy.exceptions import DownloadCancelledError
from scrapy.http import Response

from parakh.corpus.settings.intake import CrawlSettings
from parakh.crawler.outcomes import FetchError
from parakh.crawler.web.addresses import origin

PASSING_FAULTS = frozenset({408, 425, 429, *range(500, 600)})
PARALLEL_WITHOUT_DELAY = 8
_FAILURES_BEFORE_LEAVING = 10


@dataclass
class Host:
    delay: float = 0
    paused_until: float = 0
    last_answer: float = 0
    active: int = 0
    failures: int = 0
    queue: asyncio.Lock = field(default_factory=asyncio.Lock)
    freed: asyncio.Event = field(default_factory=asyncio.Event)

    def slow_to(self, delay: float) -> None:
        self.delay = max(self.delay, delay)


class Pacer:
    """The middleware next to the wire. A delay runs from one answer to the next request, so it is never cut short."""

    def __init__(self, settings: CrawlSettings) -> None:
        self._settings = settings
        self.hosts: dict[str, Host] = defaultdict(Host)

    async def process_request(self, request: Request) -> None:
        host = self.hosts[origin(request.url)]
        host.slow_to(request.meta["source_delay"])
        async with host.queue:
            while host.active >= (1 if host.delay else PARALLEL_WITHOUT_DELAY):
                host.freed.clear()
                await host.freed.wait()
            if host.failures >= _FAILURES_BEFORE_LEAVING:
                raise FetchError("postponed", f"the host failed {host.failures} addresses in a row")
            while (wait := max(host.last_answer + host.delay, host.paused_until) - time.time()) > 0:
                if wait > max(self._settings.max_wait, request.meta["source_delay"]):
                    raise FetchError("postponed", f"the host asks for a pause of {wait:.0f} s, over crawl.max_wait")
                await asyncio.sleep(wait)
            host.active += 1
            request.meta["on_the_wire"] = True

    async def process_response(self, request: Request, response: Response) -> Request | Response:
        host = self._leave(request)
        host.paused_until = max(host.paused_until, _allowance_returns(response))
        if response.status not in PASSING_FAULTS:
            host.failures = 0
            return response
        pause = _retry_after(response) or (self._backoff(request) if response.status == 429 else 0)
        host.paused_until = max(host.paused_until, time.time() + pause)
        return await self._retry(request, host) or response

    async def process_exception(self, request: Request, exception: Exception) -> Request | None:
        if not request.meta.get("on_the_wire"):
            return None
        host = self._leave(request)
        return None if isinstance(exception, DownloadCancelledError) else await self._retry(request, host)

    def _leave(self, request: Request) -> Host:
        del request.meta["on_the_wire"]
        host = self.hosts[origin(request.url)]
        host.active -= 1
        host.last_answer = time.time()
        host.freed.set()
        return host

    def _backoff(self, request: Request) -> float:
        return min(self._settings.backoff * 2.0 ** request.meta.get("retried", 0), self._settings.max_wait)

    async def _retry(self, request: Request, host: Host) -> Request | None:
        retried = request.meta.get("retried", 0)
        if retried >= self._settings.retries or request.meta.get("dont_retry"):
            host.failures += 1
            return None
        await asyncio.sleep(self._backoff(request))
        return request.replace(meta={**request.meta, "retried": retried + 1})


def _allowance_returns(response: Response) -> float:
    """When a spent rate limit is reset. Mastodon gives an ISO time, Bluesky a Unix time, and others a wait."""
    for prefix in ("X-RateLimit", "RateLimit"):
        if response.headers.get(f"{prefix}-Remaining") == b"0":
            reset = (response.headers.get(f"{prefix}-Reset") or b"").decode("latin-1").strip()
            with suppress(ValueError):
                if reset.isdecimal():
                    return float(reset[:10]) if len(reset) >= 10 else time.time() + float(reset)
                moment = datetime.fromisoformat(reset)
                return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
    return 0


def _retry_after(response: Response) -> float:
    """The seconds that Retry-After asks for, given as a count or as an HTTP date."""
    value = (response.headers.get("Retry-After") or b"").decode("latin-1").strip()
    try:
        if value.isdecimal():
            return float(value[:9])
        moment = parsedate_to_datetime(value)
    except ValueError:
        return 0
    return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp() - time.time()
