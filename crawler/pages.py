"""Fetches each source's new pages, and its recent fact-checks again."""

import asyncio
import time
from collections import deque
from collections.abc import Callable, Iterable
from datetime import UTC, datetime
from hashlib import sha256
from typing import NamedTuple

from parakh.corpus.folder import Corpus
from parakh.corpus.item import item_id
from parakh.corpus.runner import Progress, Runner
from parakh.corpus.sources import Source
from parakh.crawler import warc
from parakh.crawler.apis.collection import Collection
from parakh.crawler.discovery import Discovery, may_be_wanted
from parakh.crawler.forwarding import forwards_to
from parakh.crawler.frontier import Frontier, ListedPage
from parakh.crawler.head_start import HeadStart
from parakh.crawler.outcomes import FetchError
from parakh.crawler.report import SourceReport
from parakh.crawler.warc import RawPage
from parakh.crawler.web.client import Web, browse, refuse_opted_out, side_by_side
from parakh.crawler.web.pacing import PARALLEL_WITHOUT_DELAY

_MOST_FORWARDS = 5
_COMMIT_EVERY = 0.2  # seconds; each commit waits for the disk, and a kill costs only a new fetch of what it missed
_NOT_PAGES = ("image/", "video/", "audio/", "application/pdf", "application/zip", "application/json")


def crawl_pages(
    corpus: Corpus, sources: Iterable[Source], progress: Progress, runner: Runner | None = None
) -> dict[str, SourceReport]:
    """Given a runner, pages that come without a delay are extracted as they come."""
    head_start = HeadStart(runner) if runner else None
    done = total = 0

    def count(more_done: int, more_total: int) -> None:
        nonlocal done, total
        done, total = done + more_done, total + more_total
        progress("crawl", done, total or None)

    async def crawl_all(web: Web) -> dict[str, SourceReport]:
        crawls = {source.name: _SourceCrawl(corpus, web, source, count, head_start) for source in sources}
        await side_by_side(crawl.run() for crawl in crawls.values())
        return {name: crawl.report for name, crawl in crawls.items()}

    count(0, 0)
    if not head_start:
        return browse(corpus, crawl_all)
    reports: dict[str, SourceReport] = browse(corpus, crawl_all, meanwhile=head_start.extract_during)
    head_start.store()
    return reports


async def fetch_page(web: Web, url: str, delay: float, max_megabytes: float) -> RawPage:
    for _ in range(_MOST_FORWARDS + 1):
        page = await web.get(url, delay, max_megabytes)
        if not (onward := forwards_to(page)):
            break
        url = onward
    else:
        raise FetchError("unavailable", f"it forwards the reader more than {_MOST_FORWARDS} times")
    if page.content_type.lower().startswith(_NOT_PAGES):
        raise FetchError("unreadable", f"it is {page.content_type}, not a web page")
    refuse_opted_out(page, page.html())
    return page


class _Fetched(NamedTuple):
    entry: ListedPage
    url: str
    """Where its redirects led."""
    content_hash: str
    member: bytes


class _SourceCrawl:
    def __init__(
        self, corpus: Corpus, web: Web, source: Source, count: Callable[[int, int], None], head_start: HeadStart | None
    ) -> None:
        self._head_start = None if source.delay else head_start
        self._corpus = corpus
        self._web = web
        self._source = source
        self._count = count
        self._frontier = Frontier(corpus.db, source.name, "page")
        self._unsaved: list[_Fetched] = []
        self._saved_at = 0.0
        self.report = SourceReport()

    async def run(self) -> None:
        await Discovery(self._corpus, self._web, self._source, self.report).run()
        await Collection(self._corpus, self._web, self._source, self.report).run()
        self._queue_lost_pages()
        recent = self._recent_factchecks()
        due = [entry for entry in self._frontier.due() if may_be_wanted(self._source, entry)]
        await self._fetch_all(deque(due), self._source.limit or len(due))
        await self._fetch_all(deque(recent), len(recent))

    async def _fetch_all(self, entries: deque[ListedPage], allowance: int) -> None:
        # Pages are stored in the queue's order, not as they arrive: the order decides which of two copies stays.
        latest = asyncio.Event()
        latest.set()

        async def work() -> None:
            nonlocal allowance, latest
            while entries and allowance:
                allowance -= 1
                turn, latest = latest, (done := asyncio.Event())
                stored = await self._fetch(entries.popleft(), turn)
                await turn.wait()
                done.set()
                # The limit counts pages that were got, so one that failed makes room for another.
                replaced = not stored and len(entries) > allowance
                allowance += not stored
                self._count(1, replaced)

        self._count(0, min(len(entries), allowance))
        await side_by_side(work() for _ in range(PARALLEL_WITHOUT_DELAY))
        self._save()

    def _queue_lost_pages(self) -> None:
        """Those whose raw copy was gone before it could be extracted."""
        store = self._corpus.store
        failed = (number for number, layer, _ in store.failures() if layer == "extract")
        numbers = sorted({*failed, *store.changed(("record",), store.watermark("extract"))})
        waiting = store.items(
            sorted(set(store.select("source = ?", self._source.name)).intersection(numbers)), ("record",)
        )
        if lost := {item.id for item in waiting if item.capture and not warc.is_there(self._corpus, item.capture)}:
            self._frontier.queue_again(lost)

    def _recent_factchecks(self) -> list[ListedPage]:
        store = self._corpus.store
        start = time.time() - self._corpus.settings.crawl.revisit_days * 86400
        day = str(datetime.fromtimestamp(start, UTC).date())
        fetched = {item_id(self._source.name, e.url): e for e in self._frontier.first_fetched_since(start)}
        numbers = set(store.numbers(fetched).values()) & set(store.select("kind = 'factcheck'"))
        items = store.items(sorted(numbers), ("record", "extract"))
        return [fetched[item.id] for item in items if not item.reason and (item.published_at or day) >= day]

    async def _fetch(self, entry: ListedPage, turn: asyncio.Event) -> bool:
        before = self._frontier.visit(entry.url)
        known = before.seen if before else None
        self.report.revisited += bool(known)
        try:
            page = await fetch_page(self._web, entry.url, self._source.delay, self._corpus.settings.crawl.max_page_mb)
        except FetchError as error:
            self.report.not_fetched[error.outcome] += 1
            self._record_failure(entry, error, stored_before=bool(known))
            return False
        digest = sha256(page.body).hexdigest()
        if digest == known:
            self._frontier.succeed(entry.url)
            return True
        member = await asyncio.to_thread(warc.pack, page)
        await turn.wait()
        self._unsaved.append(_Fetched(entry, page.url, digest, member))
        # A page that had to be waited for is never put at risk of a second fetch.
        if self._source.delay or time.monotonic() > self._saved_at + _COMMIT_EVERY:
            self._save()
        self.report.changed += bool(known)
        self.report.new += not known
        return True

    def _save(self) -> None:
        if not self._unsaved:
            return
        name, kind = self._source.name, "factcheck" if self._source.kind == "factcheck" else "article"
        records, members = {}, [page.member for page in self._unsaved]
        with self._corpus.db.transaction():
            captures = warc.append(self._corpus, members)
            for (entry, url, content_hash, _), capture in zip(self._unsaved, captures, strict=True):
                published = entry.date if entry.published else None
                records[item_id(name, entry.url)] = {
                    "kind": kind,
                    "url": url,
                    "published_at": published,
                    "capture": capture,
                }
                self._frontier.succeed(entry.url, content_hash)
            self._corpus.store.add(name, records)
        if self._head_start:
            self._head_start.offer(captures, members)
        self._unsaved.clear()
        self._saved_at = time.monotonic()

    def _record_failure(self, entry: ListedPage, error: FetchError, stored_before: bool) -> None:
        """A page that was stored stands, unless its owner has opted out since."""
        store = self._corpus.store
        if not stored_before:
            self._frontier.fail(entry.url, error)
        elif error.outcome == "opted_out":
            item = store.item(item_id(self._source.name, entry.url))
            record = store.layer("record", [item.number])[item.number].findings
            with self._corpus.db.transaction():
                store.add(self._source.name, {item.id: {**record, "drop": "opted_out"}})
                self._frontier.fail(entry.url, error)
