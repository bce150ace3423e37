"""Looks at sites without storing anything: `sources check` and `sources add`."""

from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from urllib.parse import urlsplit

from parakh.corpus.errors import ParakhError
from parakh.corpus.folder import Corpus
from parakh.corpus.sources import Source
from parakh.crawler.apis.collection import timelines
from parakh.crawler.discovery import Reader, entry_points
from parakh.crawler.listings import Listing, read_feed_or_sitemap, read_wordpress
from parakh.crawler.markup import has_word, parse_html, select
from parakh.crawler.opt_outs import opt_outs
from parakh.crawler.outcomes import FetchError
from parakh.crawler.pages import fetch_page
from parakh.crawler.warc import RawPage
from parakh.crawler.web.addresses import followable, origin
from parakh.crawler.web.client import MEGABYTE, Web, browse, side_by_side

_MOST_CANDIDATES = 12
_CREATIVE_COMMONS = "creativecommons.org/licenses/"
_FEED_LINKS = f"//link[{has_word('rel', 'alternate')}][contains(@type, 'rss') or contains(@type, 'atom')]"


@dataclass
class AddressCheck:
    url: str
    outcome: str = "ok"
    detail: str | None = None
    entries: int = 0
    robots: str = "allowed"
    """`allowed`, `forbidden` or `unreadable`."""
    crawl_delay: float = 0


@dataclass
class SourceCheck:
    name: str
    licence: str | None
    """As sources.toml gives it."""
    reachable: bool = False
    addresses: list[AddressCheck] = field(default_factory=list)
    sample: AddressCheck | None = None
    """The first article that the source lists."""
    opt_outs: list[str] = field(default_factory=list)
    site_licence: str | None = None
    """The licence that the sample links to."""


def check_sources(corpus: Corpus, sources: list[Source]) -> list[SourceCheck]:
    async def look(web: Web) -> list[SourceCheck]:
        return await side_by_side(_check(corpus, web, source) for source in sources)

    return browse(corpus, look, [address for source in sources for address in source.addresses])


async def _check(corpus: Corpus, web: Web, source: Source) -> SourceCheck:
    limits, check = corpus.settings.crawl, SourceCheck(source.name, source.licence)
    articles = []
    for url, read in entry_points(source, limits.max_listing_mb):
        check.addresses.append(address := await _with_rules(web, url, source))
        try:
            listing = read(await web.get_listing(url, source.delay, limits.max_listing_mb))
            if listing.sitemaps:
                listing = read(await web.get_listing(listing.sitemaps[0].url, source.delay, limits.max_listing_mb))
            address.entries, check.reachable = len(listing.entries), True
            articles += listing.entries[:1]
        except FetchError as error:
            address.outcome, address.detail = error.outcome, error.detail
    for timeline in timelines(web, source, limits.max_listing_mb):
        check.addresses.append(address := await _with_rules(web, timeline.name, source))
        try:
            address.entries, check.reachable = len((await timeline.page(None)).arrivals), True
        except FetchError as error:
            address.outcome, address.detail = error.outcome, error.detail
    if articles:
        check.sample = await _with_rules(web, articles[0].url, source)
        try:
            page = await fetch_page(web, articles[0].url, source.delay, limits.max_page_mb)
            check.opt_outs += opt_outs(page.headers, page.html())
            licences = _links(page, f"//*[{has_word('rel', 'license')}] | //a[contains(@href, '{_CREATIVE_COMMONS}')]")
            check.site_licence = next(iter(licences), None)
        except FetchError as error:
            check.sample.outcome, check.sample.detail = error.outcome, error.detail
    refused = {a.detail for a in (*check.addresses, check.sample) if a and a.detail and a.outcome == "opted_out"}
    check.opt_outs += sorted(refused)
    return check


async def _with_rules(web: Web, url: str, source: Source) -> AddressCheck:
    rules = await web.rules(url, source.delay)
    unreadable = rules.refusal and rules.refusal.outcome != "opted_out"
    robots = "unreadable" if unreadable else "allowed" if rules.allows(url) else "forbidden"
    return AddressCheck(url, robots=robots, crawl_delay=rules.crawl_delay)


def find_entry_points(corpus: Corpus, url: str, delay: float) -> dict[str, list[str]]:
    """The feeds, sitemaps and WordPress address that list something, under their keys in sources.toml."""
    limit = corpus.settings.crawl.max_listing_mb
    by_content = partial(read_feed_or_sitemap, max_bytes=int(limit * MEGABYTE))
    found: dict[str, list[str]] = {}

    def note(address: str, listing: Listing) -> None:
        if listing.entries or listing.sitemaps:
            key = {"feed": "feeds", "sitemap": "sitemaps"}.get(listing.form, listing.form)
            found.setdefault(key, []).append(address)

    async def try_all(web: Web, addresses: list[str], read: Reader) -> None:
        for address in list(dict.fromkeys(addresses))[:_MOST_CANDIDATES]:
            with suppress(FetchError):
                note(address, read(await web.get_listing(address, delay, limit)))

    async def look(web: Web) -> None:
        home = await web.get_listing(url, delay, limit)
        for read in (by_content, read_wordpress):
            with suppress(FetchError):
                note(url, read(home))
        if found:
            return
        site = origin(home.url)
        feeds = _links(home, _FEED_LINKS)
        await try_all(web, [feed for feed in feeds if "/comments/" not in feed] or [f"{site}/feed"], by_content)
        declared = [followable(sitemap, site) for sitemap in (await web.rules(site, delay)).robots.sitemaps]
        await try_all(web, list(filter(None, declared)) or [f"{site}/sitemap.xml"], by_content)
        roots = _links(home, "//link[@rel='https://api.w.org/']")
        await try_all(web, [f"{root.rstrip('/')}/wp/v2/posts" for root in roots], read_wordpress)

    try:
        browse(corpus, look, [url])
    except FetchError as error:
        raise ParakhError(f"{url} could not be read: {error.detail}.") from None
    if not found:
        raise ParakhError(
            f"No feed or sitemap was found at {urlsplit(url).netloc}. "
            "Add the source to sources.toml yourself, with `listings` and a `link_pattern`."
        )
    return found


def _links(page: RawPage, xpath: str) -> list[str]:
    return [url for each in select(parse_html(page.html()), xpath) if (url := followable(each.get("href"), page.url))]
