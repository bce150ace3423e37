"""The second pass of a crawl: the pictures that extraction or an import found."""

import asyncio
from collections import defaultdict, deque
from collections.abc import Sequence

from parakh.corpus.folder import Corpus
from parakh.corpus.item import Findings, Item
from parakh.corpus.runner import Progress
from parakh.corpus.sources import DEFAULT_DELAY
from parakh.corpus.steps import digest
from parakh.crawler.frontier import Frontier, fetched_pictures, forget_pictures
from parakh.crawler.outcomes import FetchError
from parakh.crawler.report import SourceReport
from parakh.crawler.web.client import Web, browse, refuse_opted_out, side_by_side
from parakh.crawler.web.pacing import PARALLEL_WITHOUT_DELAY

_LAYER = "pictures"
Wanted = tuple[int, list[str]]


def crawl_pictures(
    corpus: Corpus, progress: Progress, reports: dict[str, SourceReport], everything: bool, only: str | None = None
) -> None:
    """Fetch for the items that are new, still wait for a picture, or have lost one.

    With `everything`, look at all items; with `only`, at those of one source.
    """
    store, fingerprint = corpus.store, digest(corpus.settings.crawl.pictures_per_item)
    _mark_lost(corpus)
    changed = store.changed(("record", "extract"), 0 if everything else store.watermark(_LAYER, fingerprint))
    numbers = {*changed, *(number for number, layer, _ in store.failures() if layer == _LAYER)}
    wanted = _wanted(corpus, sorted(numbers.intersection(store.select("source = ?", only)) if only else numbers))
    switched_off = [name for name in wanted if (source := corpus.source(name)) and not source.enabled]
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


def _mark_lost(corpus: Corpus) -> None:
    """Make the items whose picture files are missing or damaged wait for them again."""
    store = corpus.store
    if not (fetched := fetched_pictures(corpus.db)) or not (lost := fetched - corpus.pictures.verify()):
        return
    with corpus.db.transaction():
        forget_pictures(corpus.db, lost)
        waiting = {
            number: {**stored.findings, "error": f"not fetched yet: {', '.join(urls)}"}
            for number, stored in store.layer(_LAYER, store.with_layer(_LAYER)).items()
            if (urls := [url for url, file in stored.findings.get("fetched", {}).items() if file in lost])
        }
        store.save(_LAYER, waiting)


def _wanted(corpus: Corpus, numbers: Sequence[int]) -> dict[str, deque[Wanted]]:
    wanted: dict[str, deque[Wanted]] = defaultdict(deque)
    most = corpus.settings.crawl.pictures_per_item
    for item in corpus.store.items(numbers if most else [], ("record", "extract")):
        urls = [link["url"] for link in (*item.picture_links, *item.picture_candidates) if "sha256" not in link][:most]
        if urls and not item.reason and not _is_done(corpus, item, urls) and not _is_held(corpus, item):
            wanted[item.source].append((item.number, urls))
    return wanted


def _is_done(corpus: Corpus, item: Item, urls: list[str]) -> bool:
    found = _findings(corpus, _LAYER, item.number)
    return not found.get("error") and all(map(found.get("fetched", {}).get, urls)) and "picture_links" not in found


def _is_held(corpus: Corpus, item: Item) -> bool:
    """Whether an import left the pictures of the item, or of a claim's page, until the curator asks for them."""
    number = corpus.store.numbers([item.reviewed_in or item.id]).get(item.reviewed_in or item.id, item.number)
    return "hold_pictures" in _findings(corpus, "record", number).get("details", {})


def _findings(corpus: Corpus, layer: str, number: int) -> Findings:
    stored = corpus.store.layer(layer, [number]).get(number)
    return stored.findings if stored else {}


class _Fetcher:
    """Fetches one source's pictures, each address once."""

    def __init__(self, corpus: Corpus, web: Web, name: str, report: SourceReport) -> None:
        self._corpus = corpus
        self._web = web
        self._report = report
        self._delay = source.delay if (source := corpus.source(name)) else DEFAULT_DELAY
        self._frontier = Frontier(corpus.db, name, "picture")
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
        findings = {"fetched": fetched, "error": error, **self._without_stamped(number, fetched)}
        self._corpus.store.save(_LAYER, {number: findings})

    def _without_stamped(self, number: int, fetched: dict[str, str | None]) -> Findings:
        """A picture that a claim took from its fact-check becomes a candidate if it seems to show the verdict."""
        record = _findings(self._corpus, "record", number)
        if not (links := record.get("reviewed_in") and record.get("picture_links")):
            return {}
        from parakh.crawler.verdict_stamps import looks_stamped

        stamped = [
            link
            for link in links
            if (file := fetched.get(link["url"])) and looks_stamped(self._corpus.pictures.read(file))
        ]
        others = [link for link in links if link not in stamped]
        candidates = [*stamped, *record.get("picture_candidates", ())]
        return {"picture_links": others, "picture_candidates": candidates} if stamped else {}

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
