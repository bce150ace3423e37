"""Walks a source's feeds, sitemaps, WordPress pages and listing pages, and queues the articles that they name."""

from collections.abc import Callable, Iterator
from datetime import UTC, datetime, timedelta
from functools import partial

from parakh.corpus.folder import Corpus
from parakh.corpus.item import item_id
from parakh.corpus.sources import Source
from parakh.crawler.frontier import Frontier, ListedPage
from parakh.crawler.listings import (
    Listing,
    first_wordpress_page,
    read_feed_or_sitemap,
    read_listing_page,
    read_wordpress,
)
from parakh.crawler.outcomes import FetchError
from parakh.crawler.report import SourceReport
from parakh.crawler.warc import RawPage
from parakh.crawler.web.addresses import followable
from parakh.crawler.web.client import MEGABYTE, Web

Reader = Callable[[RawPage], Listing]

MOST_PAGES = 2000
DEEPEST_INDEX = 4
_WALKED = "walked to the end"


def entry_points(source: Source, max_megabytes: float) -> Iterator[tuple[str, Reader]]:
    for address in (*source.feeds, *source.sitemaps):
        yield address, partial(read_feed_or_sitemap, max_bytes=int(max_megabytes * MEGABYTE))
    for address in source.wordpress:
        yield first_wordpress_page(address, source), read_wordpress
    if source.link_pattern:
        for address in source.listings:
            yield address, partial(read_listing_page, link_pattern=source.link_pattern)


def may_be_wanted(source: Source, entry: ListedPage) -> bool:
    """A page that changed after the source's date range may still have been published within it."""
    return source.covers(entry.date) or (not entry.published and not source.starts_after(entry.date))


class Discovery:
    def __init__(self, corpus: Corpus, web: Web, source: Source, report: SourceReport) -> None:
        self._web = web
        self._source = source
        self._report = report
        self._max_megabytes = corpus.settings.crawl.max_listing_mb
        self._listings = Frontier(corpus.db, source.name, "listing")
        self._pages = Frontier(corpus.db, source.name, "page")
        # Some were stored before all of their parameters were known to be for tracking.
        self._known = {followable(url, "") for url in self._pages.addresses_with_queries()}
        self._visited: set[str] = set()
        self._found = 0

    async def run(self) -> None:
        for address, read in entry_points(self._source, self._max_megabytes):
            self._found = 0
            await self._walk(address, read)

    async def _walk(self, address: str, read: Reader, depth: int = 0) -> None:
        before = self._listings.visit(address)
        seen_before = before.seen if before else None
        listing = await self._read(address, read)
        if not listing:
            return
        if listing.form == "feed":
            self._queue(listing)
            self._look_for_gap(address, listing, seen_before)
        elif listing.form == "sitemap":
            self._queue(listing)
            await self._follow_index(address, listing, read, depth)
        else:
            await self._follow_pages(address, listing, read, stop_at_known=seen_before == _WALKED)

    async def _follow_index(self, address: str, listing: Listing, read: Reader, depth: int) -> None:
        self._listings.succeed(address, None if listing.sitemaps else _WALKED)
        for sitemap in sorted(listing.sitemaps, key=lambda entry: entry.date or "", reverse=True):
            if depth < DEEPEST_INDEX and not self._enough and self._may_have_news(sitemap):
                await self._walk(sitemap.url, read, depth + 1)

    async def _follow_pages(self, address: str, listing: Listing, read: Reader, stop_at_known: bool) -> None:
        """Known articles mean that nothing older is missing only if the last walk got to the end."""
        self._listings.succeed(address, "")
        for _ in range(MOST_PAGES):
            new = self._queue(listing)
            if not listing.next_page or listing.next_page in self._visited or (stop_at_known and not new):
                self._listings.succeed(address, _WALKED)
                return
            if self._enough or not (onward := await self._read(listing.next_page, read)):
                return
            self._listings.succeed(listing.next_page)
            listing = onward
        self._report.warnings.append(f"{address}: only its first {MOST_PAGES} pages were read")

    async def _read(self, url: str, read: Reader) -> Listing | None:
        if url in self._visited:
            return None
        self._visited.add(url)
        try:
            listing = read(await self._web.get_listing(url, self._source.delay, self._max_megabytes))
        except Exception as fault:
            error = fault if isinstance(fault, FetchError) else FetchError("unreadable", repr(fault))
            self._listings.fail(url, error)
            self._report.warnings.append(f"{url}: {error.detail}")
            return None
        self._report.read = True
        return listing

    def _queue(self, listing: Listing) -> int:
        new = self._pages.queue([entry for entry in listing.entries if entry.url not in self._known])
        self._found += sum(may_be_wanted(self._source, entry) for entry in new)
        return len(new)

    @property
    def _enough(self) -> bool:
        return self._source.limit is not None and self._found >= self._source.limit

    def _may_have_news(self, sitemap: ListedPage) -> bool:
        if self._source.starts_after(sitemap.date):
            return False
        visit = self._listings.visit(sitemap.url)
        if not (sitemap.date and visit and visit.at and visit.outcome == "ok" and visit.seen == _WALKED):
            return True
        # `lastmod` often has no time or zone, hence the margin.
        return sitemap.date[:10] >= str(datetime.fromtimestamp(visit.at, UTC).date() - timedelta(days=2))

    def _look_for_gap(self, address: str, feed: Listing, seen_before: str | None) -> None:
        ids = {item_id(self._source.name, entry.url) for entry in feed.entries}
        if ids and seen_before and ids.isdisjoint(seen_before.split()):
            self._report.warnings.append(
                f"{address}: the feed has moved on past everything it held last time, so items were probably missed. "
                "Crawl more often, or add the site's sitemap."
            )
        self._listings.succeed(address, " ".join(sorted(ids)) or None)
