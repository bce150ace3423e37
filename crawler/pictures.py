"""The second pass of a crawl: the pictures that extraction or an import found."""

import asyncio
from collections import defaultdict, deque
from collections.abc import Sequence

from parakh.corpus.folder import Corpus
from parakh.corpus.runner import Progress
from parakh.corpus.sources import DEFAULT_DELAY
from parakh.corpus.steps import digest
from parakh.crawler.frontier import Frontier
from parakh.crawler.outcomes import FetchError
from parakh.crawler.report import SourceReport
from parakh.crawler.web.client import Web, browse, refuse_opted_out, side_by_side
from parakh.crawler.web.pacing import PARALLEL_WITHOUT_DELAY

_LAYER = "pictures"
Wanted = tuple[int, list[str]]


def crawl_pictures(
    corpus: Corpus, progress: Progress, reports: dict[str, SourceReport], everything: bool, only: str | None = None
) -> None:
    """Fetch for the items that are new or still wait for a picture.

    With `everything`, look at all items; with `only`, at those of one source.
    """
    store, fingerprint = corpus.store, digest(corpus.settings.crawl.pictures_per_item)
    changed = store.changed(("record", "extract"), 0 if everything else store.watermark(_LAYER, fingerprint))
    waiting = corpus.db.column("SELECT item FROM findings WHERE layer = ? AND error IS NOT NULL", _LAYER)
    numbers = {*changed, *waiting}
    wanted = _wanted(corpus, sorted(numbers.intersection(store.select("source = ?", only)) if only else numbers))
    switched_off = [name for name in wanted if name in corpus.sources and not corpus.sources[name].enabled]
    done, total = 0, sum(len(items) for name, items in wanted.items() if name not in switched_off)

    async def work(fetcher: _Fetcher, items: deque[Wanted]) -> None:
        nonlocal done
        while items:
            await fetcher.serve(*items.popleft())
            progress(_LAYER, done := done + 1, total)

    async def fetch_all(web: Web) -> None:
        fetchers = {
            name: _Fetcher(corpus, web, name, reports.setdefault(name, SourceReport()))
            for name in wanted
            if name not in switched_off
        }
        await side_by_side(work(f, wanted[name]) for name, f in fetchers.items() for _ in range(PARALLEL_WITHOUT_DELAY))

    if total:
        browse(corpus, fetch_all)
    if not switched_off and not only:
        store.set_watermark(_LAYER, fingerprint)


def _wanted(corpus: Corpus, numbers: Sequence[int]) -> dict[str, deque[Wanted]]:
    wanted: dict[str, deque[Wanted]] = defaultdict(deque)
    for item in corpus.store.items(numbers, ("record", "extract", _LAYER)):
        urls = [link["url"] for link in item.picture_links if "sha256" not in link]
        urls = urls[: corpus.settings.crawl.pictures_per_item]
        if not item.reason and not all(map(item.fetched.get, urls)) and not _held(corpus, item.number):
            wanted[item.source].append((item.number, urls))
    return wanted


def _held(corpus: Corpus, number: int) -> bool:
    """Whether an import left the item's pictures until the curator asks for them."""
    return "hold_pictures" in corpus.store.layer("record", [number])[number].findings.get("details", {})


class _Fetcher:
    """Fetches one source's pictures, each address once."""

    def __init__(self, corpus: Corpus, web: Web, source: str, report: SourceReport) -> None:
        self._corpus = corpus
        self._web = web
        self._report = report
        self._delay = corpus.sources[source].delay if source in corpus.sources else DEFAULT_DELAY
        self._frontier = Frontier(corpus.db, source, "picture")
        self._tried: dict[str, asyncio.Task[None]] = {}

    async def serve(self, number: int, urls: list[str]) -> None:
        fetched, waiting = {}, []
        for url in urls:
            visit = self._frontier.visit(url)
            if not visit or visit.due:
                if url not in self._tried:
                    self._tried[url] = asyncio.create_task(self._fetch(url))
                await self._tried[url]
                visit = self._frontier.visit(url)
            if visit and not visit.due:
                fetched[url] = visit.seen
            else:
                waiting.append(url)
        error = f"not fetched yet: {', '.join(waiting)}" if waiting else None
        self._corpus.store.save(_LAYER, {number: {"fetched": fetched, "error": error}})

    async def _fetch(self, url: str) -> None:
        try:
            response = await self._web.get(url, self._delay, self._corpus.settings.crawl.max_picture_mb)
            refuse_opted_out(response, picture=True)
        except FetchError as error:
            self._frontier.fail(url, error)
            self._report.not_fetched[error.outcome] += 1
        else:
            self._frontier.succeed(url, self._corpus.pictures.add(response.body))
            self._report.pictures += 1
