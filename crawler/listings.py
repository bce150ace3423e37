"""Reads the four things that list articles: feeds, sitemaps, WordPress's REST API and listing pages."""

import gzip
import re
import zlib
from dataclasses import dataclass, field
from datetime import datetime, timedelta, timezone
from io import BytesIO
from typing import Literal
from urllib.parse import urlsplit

import feedparser
from lxml import etree
from pydantic import BaseModel, TypeAdapter, ValidationError
from w3lib.url import add_or_replace_parameters, url_query_parameter

from parakh.corpus.dates import parse_time
from parakh.corpus.sources import Source
from parakh.crawler.frontier import ListedPage
from parakh.crawler.markup import has_word, parse_html, select
from parakh.crawler.outcomes import FetchError
from parakh.crawler.warc import RawPage
from parakh.crawler.web.addresses import followable

_SITEMAP_ROOT = re.compile(rb"<(?:\w+:)?(?:urlset|sitemapindex)[\s>]")


@dataclass
class Listing:
    form: Literal["feed", "sitemap", "wordpress", "page"]
    entries: list[ListedPage] = field(default_factory=list)
    sitemaps: list[ListedPage] = field(default_factory=list)
    next_page: str | None = None


def read_feed_or_sitemap(page: RawPage, max_bytes: int) -> Listing:
    """Judged by content: servers give these any type and any name."""
    body = (_gunzip(page.body, max_bytes) if page.body.startswith(b"\x1f\x8b") else page.body).lstrip()
    if not body:
        raise FetchError("unreadable", "it is empty")
    if root := _SITEMAP_ROOT.search(body, 0, 10_000):
        return _read_sitemap(body[root.start() :], page.url)
    if body.startswith((b"http://", b"https://")):
        lines = body.decode(errors="replace").split()
        return Listing("sitemap", [ListedPage(url) for line in lines if (url := followable(line, page.url))])
    return _read_feed(body, page.url)


def _gunzip(body: bytes, max_bytes: int) -> bytes:
    try:
        unpacked = gzip.GzipFile(fileobj=BytesIO(body)).read(max_bytes + 1)
    except (OSError, EOFError, zlib.error) as error:
        raise FetchError("unreadable", f"broken gzip: {error}") from None
    if len(unpacked) > max_bytes:
        raise FetchError("too_large", f"it unpacks to more than {max_bytes:,} bytes")
    return unpacked


def _read_sitemap(body: bytes, base: str) -> Listing:
    listing = Listing("sitemap")
    # A bare "&" in an address is common, and a forgiving parser would drop it together with the name after it.
    body = re.sub(rb"(<!\[CDATA\[.{0,5000}?\]\]>)|&(?!#?\w+;)", lambda found: found[1] or b"&amp;", body)
    nodes = etree.iterparse(BytesIO(body), tag=("{*}url", "{*}sitemap"), recover=True, resolve_entities=False)
    for _, node in nodes:
        if url := followable(node.findtext("{*}loc"), base):
            published = parse_time(node.findtext(".//{*}publication_date") or "")
            entry = ListedPage(url, published or parse_time(node.findtext("{*}lastmod") or ""), bool(published))
            (listing.entries if node.tag.endswith("url") else listing.sitemaps).append(entry)
        node.clear()
    return listing


def _read_feed(body: bytes, base: str) -> Listing:
    feed = feedparser.parse(BytesIO(body), sanitize_html=False, resolve_relative_uris=False)
    if not feed.get("version") and not feed.entries:
        raise FetchError("unreadable", "it is neither a feed nor a sitemap")
    listing = Listing("feed")
    for entry in feed.entries:
        if url := followable(entry.get("feedburner_origlink") or entry.get("link"), base):
            # Not feedparser's own dates: it reads IST as UTC, and 2024/3/15 as 1 January.
            published = parse_time(entry.get("published", ""))
            listing.entries.append(
                ListedPage(url, published or parse_time(dict(entry).get("updated", "")), bool(published))
            )
    return listing


class _WordPressPost(BaseModel):
    link: str
    date: str | None = None
    date_gmt: str | None = None


def first_wordpress_page(address: str, source: Source) -> str:
    parameters = {"per_page": url_query_parameter(address, "per_page") or "100", "_fields": "link,date,date_gmt"}
    # WordPress compares in the site's own time, and both ends are exclusive.
    if source.since:
        parameters["after"] = f"{source.since - timedelta(days=1)}T23:59:59"
    if source.until:
        parameters["before"] = f"{source.until + timedelta(days=1)}T00:00:00"
    return add_or_replace_parameters(address, parameters)


def read_wordpress(page: RawPage) -> Listing:
    try:
        posts = TypeAdapter(list[_WordPressPost]).validate_json(page.html())
    except ValidationError:
        raise FetchError(
            "unreadable", "it is not a list of WordPress posts, as .../wp-json/wp/v2/posts gives"
        ) from None
    listing = Listing("wordpress")
    for post in posts:
        if url := followable(post.link, page.url):
            listing.entries.append(ListedPage(url, _post_time(post), published=True))
    number = int(url_query_parameter(page.url, "page") or 1)
    pages = next((value for name, value in page.headers if name.lower() == "x-wp-totalpages"), "")
    # A cache in front of the site may drop that header; then a full page suggests another.
    if number < int(pages) if pages.isdecimal() else str(len(posts)) == url_query_parameter(page.url, "per_page"):
        listing.next_page = add_or_replace_parameters(page.url, {"page": str(number + 1)})
    return listing


def _post_time(post: _WordPressPost) -> str | None:
    """The site's own time, with the zone that its difference from GMT shows."""
    local, gmt = parse_time(post.date or ""), parse_time(post.date_gmt or "")
    if local and gmt:
        offset = datetime.fromisoformat(local[:19]) - datetime.fromisoformat(gmt[:19])
        if abs(offset) <= timedelta(hours=14):
            return datetime.fromisoformat(local).replace(tzinfo=timezone(offset)).isoformat()
    return parse_time(f"{gmt}Z") if gmt else local


def read_listing_page(page: RawPage, link_pattern: re.Pattern[str]) -> Listing:
    root = parse_html(page.html())
    base = next((followable(each.get("href"), page.url) for each in select(root, "//base[@href]")), None) or page.url
    onward = select(root, f"//*[@href][{has_word('rel', 'next')} or self::a and {has_word('class', 'next')}]")
    next_page = followable(onward[0].get("href"), base) if onward else None
    links = dict.fromkeys(followable(anchor.get("href"), base) for anchor in root.iter("a"))
    articles = (url for url in links if url and url not in (page.url, next_page))
    matching = [url for url in articles if link_pattern.search(url) or link_pattern.search(urlsplit(url).path)]
    return Listing("page", list(map(ListedPage, matching)), next_page=next_page)
