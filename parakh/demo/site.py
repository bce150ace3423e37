"""Everything that the demo's web serves, by path."""

import gzip
import json
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import UTC
from email.utils import format_datetime
from pathlib import Path
from random import Random

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from parakh.demo.drawing import draw_jpeg
from parakh.demo.outlets import Outlet, Post

_HTML = "text/html; charset=utf-8"
_POSTS_PER_PAGE = 4  # few, so that the crawler has pages to turn
_ENTRY_POINTS = {
    "rss": ("feeds", "rss.xml"),
    "atom": ("feeds", "atom.xml"),
    "sitemap": ("sitemaps", "sitemap.xml"),
    "wordpress": ("wordpress", "wp-json/wp/v2/posts"),
    "listing": ("listings", ""),
}
_TEMPLATES = Environment(
    loader=FileSystemLoader(Path(__file__).parent / "templates"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    keep_trailing_newline=True,
)
_TEMPLATES.filters["rfc822"] = format_datetime


@dataclass(frozen=True)
class Resource:
    content_type: str
    body: bytes
    headers: dict[str, str] = field(default_factory=dict)


def build_site(outlets: list[Outlet], origin: str) -> dict[str, Resource]:
    site = {
        "/": Resource(_HTML, _render("directory.html", outlets=outlets)),
        "/robots.txt": Resource("text/plain", _render("robots.txt", outlets=outlets)),
    }
    for outlet in outlets:
        home = f"{origin}/{outlet.slug}/"
        for path, resource in (*_pages(outlet, home), *_listings(outlet, home)):
            site[f"/{outlet.slug}/{path}"] = resource
    return site


def sources_toml(outlets: list[Outlet], origin: str) -> str:
    return _render("sources.toml", outlets=outlets, origin=origin, entry_points=_ENTRY_POINTS).decode()


def _pages(outlet: Outlet, home: str) -> Iterator[tuple[str, Resource]]:
    yield "", Resource(_HTML, _render("home.html", outlet=outlet, home=home))
    yield "logo.jpg", Resource("image/jpeg", draw_jpeg(outlet.slug))
    for post in outlet.posts:
        picture = draw_jpeg(post.picture)
        if post.fault == "broken_picture":
            picture = picture[:100]
        yield f"pictures/{post.picture}.jpg", Resource("image/jpeg", picture)
        if post.fault == "garbage":
            yield post.path, Resource(_HTML, Random(post.name).randbytes(2_000))
        elif post.fault != "missing":
            yield post.path, Resource(_HTML, _render("post.html", outlet=outlet, home=home, post=post))


def _listings(outlet: Outlet, home: str) -> Iterator[tuple[str, Resource]]:
    _, path = _ENTRY_POINTS[outlet.discovery]
    if outlet.discovery in ("rss", "atom", "sitemap"):
        yield path, Resource("application/xml", _render(path, outlet=outlet, home=home))
    if outlet.discovery == "sitemap":
        news = _render("news-sitemap.xml", outlet=outlet, home=home)
        yield "news-sitemap.xml.gz", Resource("application/gzip", gzip.compress(news, mtime=0))
    if outlet.discovery == "wordpress":
        posts = [_wordpress_post(post, home) for post in reversed(outlet.posts)]
        pages = [posts[start : start + _POSTS_PER_PAGE] for start in range(0, len(posts), _POSTS_PER_PAGE)]
        headers = {"X-WP-Total": str(len(posts)), "X-WP-TotalPages": str(len(pages))}
        for number, page in enumerate(pages, start=1):
            yield paged(path, str(number)), Resource("application/json", json.dumps(page).encode(), headers)


def paged(path: str, page: str) -> str:
    """The key of one page of a resource. No other part of a query changes the answer."""
    return path if page == "1" else f"{path}?page={page}"


def _wordpress_post(post: Post, home: str) -> dict[str, object]:
    return {
        "link": home + post.path,
        "title": {"rendered": post.title},
        "date": f"{post.published:%Y-%m-%dT%H:%M:%S}",
        "date_gmt": f"{post.published.astimezone(UTC):%Y-%m-%dT%H:%M:%S}",
    }


def _render(template: str, **values: object) -> bytes:
    return _TEMPLATES.get_template(f"{template}.jinja").render(values).encode()
