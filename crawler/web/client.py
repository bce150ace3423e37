"""`browse` runs a coroutine inside a Scrapy crawl, and `Web` is that coroutine's only way to make a request."""

import asyncio
import logging
import re
import time
from collections.abc import Awaitable, Callable, Coroutine, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from importlib.metadata import version
from typing import Any

from scrapy import Request, Spider
from scrapy.crawler import AsyncCrawlerRunner, Crawler
from scrapy.exceptions import DownloadCancelledError, IgnoreRequest

from parakh.corpus.folder import Corpus
from parakh.crawler import frontier
from parakh.crawler.opt_outs import opt_outs
from parakh.crawler.outcomes import FetchError
from parakh.crawler.warc import RawPage
from parakh.crawler.web.addresses import origin
from parakh.crawler.web.guard import AddressGuard, GuardedLoop
from parakh.crawler.web.handler import DownloadHandler
from parakh.crawler.web.pacing import PASSING_FAULTS, Pacer
from parakh.crawler.web.site_rules import PRODUCT_TOKEN, RuleKeeper, SiteRules

MEGABYTE = 1_000_000
_RULES_MEGABYTES = 2
_BUILT_IN = "scrapy.downloadermiddlewares"

# Every failure reaches the curator as a FetchError; Scrapy's log would only repeat it.
logging.getLogger("scrapy").addHandler(logging.NullHandler())


class Web:
    crawler: Crawler

    def __init__(self, corpus: Corpus, loop: GuardedLoop, also_registered: Iterable[str]) -> None:
        self._settings = corpus.settings.crawl
        self.pacer = Pacer(self._settings)
        enabled = [(address, s.delay) for s in corpus.sources.values() if s.enabled for address in s.addresses]
        for address, delay in enabled:
            self.pacer.hosts[origin(address)].slow_to(delay)
        self._guard = AddressGuard(loop, [*(address for address, _ in enabled), *also_registered])
        self._rule_keeper = RuleKeeper(self.pacer, lambda url, meta: self._download(url, _RULES_MEGABYTES, meta))

    async def get(self, url: str, delay: float, max_megabytes: float, secret: dict[str, str] | None = None) -> RawPage:
        """A 2xx response, or a FetchError that says why there is none. `secret` headers follow no redirect."""
        return await self._download(url, max_megabytes, {"source_delay": delay, "dont_redirect": bool(secret)}, secret)

    async def get_listing(self, url: str, delay: float, max_megabytes: float) -> RawPage:
        """As `get`, for a feed or the like. It is not kept, so a site's rules on training for its path do not apply."""
        return await self._download(url, max_megabytes, {"source_delay": delay, "is_listing": True})

    async def rules(self, url: str, delay: float) -> SiteRules:
        return await self._rule_keeper.rules(url, delay)

    async def _download(
        self, url: str, max_megabytes: float, meta: dict[str, object], secret: dict[str, str] | None = None
    ) -> RawPage:
        meta = {**meta, "download_maxsize": int(max_megabytes * MEGABYTE)}
        try:
            response = await self.crawler.engine.download_async(Request(url, meta=meta, headers=secret))
        except FetchError:
            raise
        except Exception as error:
            if isinstance(error, DownloadCancelledError) or "DOWNLOAD_MAXSIZE" in str(error):
                raise FetchError("too_large", f"larger than the limit of {max_megabytes:g} MB") from None
            passing = not isinstance(error, IgnoreRequest | ValueError)
            detail = re.sub(r" ssl:<.*?>", "", str(error)) or type(error).__name__
            raise FetchError("failed" if passing else "unavailable", detail) from None
        if not 200 <= response.status < 300:
            status = response.status
            raise FetchError("failed" if status in PASSING_FAULTS else "unavailable", f"HTTP {status}", status)
        headers = [(k.decode("latin-1"), v.decode("latin-1")) for k, values in response.headers.items() for v in values]
        return RawPage(response.url, headers, response.body)

    def scrapy_settings(self) -> dict[str, Any]:
        contact = f"; {self._settings.contact}" if self._settings.contact else ""
        return {
            # Twisted's reactor cannot start twice in a process; an event loop of our own can.
            "TWISTED_REACTOR_ENABLED": False,
            # No extensions, so no telnet console and no remote control.
            "EXTENSIONS_BASE": {},
            "TELNETCONSOLE_ENABLED": False,
            "REMOTE_CONTROL_ENABLED": False,
            "USER_AGENT": f"{PRODUCT_TOKEN}/{version('parakh')} (builds fake-news research datasets{contact})",
            "DEFAULT_REQUEST_HEADERS": {"Accept": "*/*"},
            "DOWNLOAD_HANDLERS_BASE": {},
            "DOWNLOAD_HANDLERS": {"http": DownloadHandler, "https": DownloadHandler},
            "DOWNLOAD_VERIFY_CERTIFICATES": True,
            "DOWNLOAD_TIMEOUT": self._settings.timeout,
            "REDIRECT_MAX_TIMES": 10,
            "DOWNLOAD_DELAY": 0,
            "CONCURRENT_REQUESTS": 64,
            # Requests that wait in the pacer would count against this, and hold up other hosts.
            "RESPONSE_MAX_ACTIVE_SIZE": 0,
            "CONCURRENT_REQUESTS_PER_DOMAIN": 16,
            "DOWNLOADER_MIDDLEWARES_BASE": {},
            "DOWNLOADER_MIDDLEWARES": {
                f"{_BUILT_IN}.downloadtimeout.DownloadTimeoutMiddleware": 100,
                f"{_BUILT_IN}.defaultheaders.DefaultHeadersMiddleware": 200,
                f"{_BUILT_IN}.useragent.UserAgentMiddleware": 300,
                f"{_BUILT_IN}.httpcompression.HttpCompressionMiddleware": 400,
                f"{_BUILT_IN}.redirect.RedirectMiddleware": 500,
                f"{_BUILT_IN}.httpproxy.HttpProxyMiddleware": 600,
                _component(self._guard): 700,
                _component(self._rule_keeper): 800,
                _component(self.pacer): 900,
            },
        }


def _component(middleware: object) -> type:
    """Scrapy builds its components from classes. This one hands over a middleware that is already built."""
    return type(type(middleware).__name__, (), {"from_crawler": staticmethod(lambda crawler: middleware)})


def refuse_opted_out(page: RawPage, html: str = "", *, picture: bool = False) -> None:
    if found := opt_outs(page.headers, html) - (set() if picture else {"noimageai"}):
        raise FetchError("opted_out", f"it is marked {' and '.join(sorted(found))}")


async def side_by_side[Result](coroutines: Iterable[Coroutine[Any, Any, Result]]) -> list[Result]:
    """Run them at once. The first to fail stops the others, and its error is raised as it is."""
    try:
        async with asyncio.TaskGroup() as group:
            tasks = [group.create_task(each) for each in coroutines]
    except ExceptionGroup as errors:
        raise errors.exceptions[0] from None
    return [task.result() for task in tasks]


def browse[Result](
    corpus: Corpus,
    work: Callable[[Web], Coroutine[Any, Any, Result]],
    also_registered: Iterable[str] = (),
    meanwhile: Callable[[Future[Result]], None] = lambda running: None,
) -> Result:
    """Run `work` to its end, while the caller's thread runs `meanwhile`.

    `work` has a thread of its own, since a notebook's already runs an event loop.
    """
    loop = GuardedLoop()
    web = Web(corpus, loop, also_registered)
    for site, until in frontier.pauses(corpus.db).items():
        web.pacer.hosts[site].paused_until = until
    stop = asyncio.Event()

    def run() -> Result:
        with asyncio.Runner(loop_factory=lambda: loop) as runner:
            return runner.run(_inside_crawl(web, work, stop))

    with ThreadPoolExecutor(1) as thread:
        running = thread.submit(run)
        try:
            meanwhile(running)
            result = running.result()
        except BaseException:
            with suppress(RuntimeError):  # the loop is closed if the work itself failed
                loop.call_soon_threadsafe(stop.set)
            raise
    paused = {site: host.paused_until for site, host in web.pacer.hosts.items() if host.paused_until > time.time()}
    frontier.save_pauses(corpus.db, paused)
    return result


async def _inside_crawl[Result](web: Web, work: Callable[[Web], Awaitable[Result]], stop: asyncio.Event) -> Result:
    """The store is the queue, so the spider schedules nothing: it holds the engine open while `work` runs."""
    opened, finished = asyncio.Event(), asyncio.Event()

    class IdleSpider(Spider):
        name = "parakh"

        async def start(self) -> Any:
            opened.set()
            await finished.wait()
            return
            yield

    async def run_work() -> Result:
        await opened.wait()
        return await work(web)

    runner = AsyncCrawlerRunner(web.scrapy_settings())
    web.crawler = runner.create_crawler(IdleSpider)
    crawl, task = runner.crawl(web.crawler), asyncio.create_task(run_work())
    await asyncio.wait([crawl, task, asyncio.create_task(stop.wait())], return_when=asyncio.FIRST_COMPLETED)
    task.cancel()
    finished.set()
    if not stop.is_set():
        await crawl
    return await task
