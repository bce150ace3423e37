"""Pages through a source's timelines. Each page is stored with its cursor, so a kill or a spent quota loses nothing."""

from collections.abc import Iterator

from parakh.corpus.folder import Corpus
from parakh.corpus.item import item_id
from parakh.corpus.sources import Source
from parakh.crawler.apis.bluesky import BlueskyTimeline
from parakh.crawler.apis.google import GoogleSearch
from parakh.crawler.apis.mastodon import MastodonTimeline
from parakh.crawler.apis.timeline import Api, Page, Timeline
from parakh.crawler.arrivals import admit
from parakh.crawler.discovery import MOST_PAGES
from parakh.crawler.frontier import Frontier
from parakh.crawler.outcomes import FetchError
from parakh.crawler.report import SourceReport
from parakh.crawler.web.client import Web

_WALKED = "walked to the end"
_START = ""


def timelines(web: Web, source: Source, max_megabytes: float) -> Iterator[Timeline]:
    api = Api(web, source, max_megabytes)
    yield from (MastodonTimeline(api, address) for address in source.mastodon)
    yield from (BlueskyTimeline(api, account) for account in source.bluesky)
    searches = [{"query": query} for query in source.google_queries]
    searches += [{"reviewPublisherSiteFilter": site} for site in source.google_publishers]
    for language in [{"languageCode": code} for code in source.languages] or [{}]:
        yield from (GoogleSearch(api, search | language) for search in searches)


class Collection:
    def __init__(self, corpus: Corpus, web: Web, source: Source, report: SourceReport) -> None:
        self._corpus = corpus
        self._source = source
        self._report = report
        self._timelines = timelines(web, source, corpus.settings.crawl.max_listing_mb)
        self._frontier = Frontier(corpus.db, source.name, "listing")

    async def run(self) -> None:
        for timeline in self._timelines:
            try:
                await self._collect(timeline)
            except FetchError as error:
                if error.status == 400:
                    self._frontier.succeed(timeline.name, _START)  # the cursor may have expired
                self._frontier.fail(timeline.name, error)
                self._report.not_fetched[error.outcome] += 1
                self._report.warnings.append(f"{timeline.name}: {error.detail}")

    async def _collect(self, timeline: Timeline) -> None:
        """First what is newer than anything known, then on from where an unfinished walk stopped."""
        visit = self._frontier.visit(timeline.name)
        left_at = visit.seen if visit and visit.seen else _START
        if left_at and timeline.newest_first:
            if not await self._walk(timeline, _START, until_known=True):
                return
            self._frontier.succeed(timeline.name, left_at)
            if left_at == _WALKED:
                return
        await self._walk(timeline, _START if left_at == _WALKED else left_at, until_known=False)

    async def _walk(self, timeline: Timeline, cursor: str, until_known: bool) -> bool:
        """Whether it stopped because it had reached what is known."""
        asked: set[str] = set()
        while cursor != _WALKED and self._room != 0:
            if len(asked) == MOST_PAGES:
                self._report.warnings.append(f"{timeline.name}: the next crawl goes on after page {MOST_PAGES}")
                break
            asked.add(cursor)
            page = await timeline.page(cursor or None)
            self._report.read = True
            self._report.warnings += (f"{timeline.name}: a record was left out: {fault}" for fault in page.faults)
            with self._corpus.db.transaction():
                whole, reached_known = self._store(page)
                if until_known and reached_known and whole:
                    return True
                if whole:
                    cursor = _WALKED if self._is_last(timeline, page) or page.cursor in asked else str(page.cursor)
                self._frontier.succeed(timeline.name, cursor)
        return False

    def _is_last(self, timeline: Timeline, page: Page) -> bool:
        oldest = page.arrivals[-1].record.get("published_at") if page.arrivals and timeline.newest_first else None
        return not page.cursor or self._source.starts_after(oldest)

    def _store(self, page: Page) -> tuple[bool, bool]:
        """Whether the limit left room for all of the page, and whether its last item was known."""
        name = self._source.name
        wanted = (a for a in page.arrivals if self._source.covers(a.record.get("published_at")))
        arrivals = {item_id(name, *arrival.identity): arrival for arrival in wanted}
        purged = self._corpus.store.purged(arrivals)
        new = [id_ for id_ in arrivals if id_ not in purged and not self._corpus.store.numbers([id_])]
        reached_known = bool(arrivals) and next(reversed(arrivals)) not in new
        too_many = [] if self._room is None else new[self._room :]
        intake = admit(self._corpus, name, {id_: a for id_, a in arrivals.items() if id_ not in too_many})
        self._report.new += intake.added
        self._report.revisited += intake.updated + intake.unchanged
        self._report.changed += intake.updated
        return not too_many, reached_known

    @property
    def _room(self) -> int | None:
        return self._source.limit and max(0, self._source.limit - self._report.new)
