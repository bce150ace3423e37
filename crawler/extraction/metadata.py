"""What a page says about itself: title, author, date, canonical address and lead picture."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from urllib.parse import urldefrag, urlsplit

from corpus.dates import parse_time
from corpus.text import fold, words
from crawler.extraction.markup import Element, plain_text, text_of, web_address
from crawler.extraction.schema_org import Node, first_text, strings, types_of

_ARTICLE_TYPE = re.compile(r"article$|blogposting$|^report$")
_DATE_TAGS = (
    *("article:published_time", "og:article:published_time", "og:published_time", "datepublished", "publishdate"),
    *("publish-date", "publish_date", "published_time", "pubdate", "dc.date.issued", "dcterms.issued"),
)
_AUTHOR_TAGS = ("author", "article:author", "dc.creator", "byl")
_TITLE_SEPARATOR = re.compile(r" [|–—-] ")


@dataclass(frozen=True)
class Metadata:
    title: str
    headline: Element | None
    """The heading that shows the title."""
    author: str | None
    published_at: str | None
    canonical_url: str | None
    base_url: str
    lead_pictures: list[str]
    """Addresses declared for the article's main picture, often several sizes of one."""
    declares_article: bool
    declares_listing: bool
    declared_body: str


def read_metadata(root: Element, nodes: list[Node], url: str) -> Metadata:
    tags = _meta_tags(root)
    articles = [node for node in nodes if any(map(_ARTICLE_TYPE.search, types_of(node)))]
    article = articles[0] if articles else {}
    base_url = next((web_address(base.get("href"), url) for base in root.iter("base")), None) or url
    title, headline = _title(root, article, tags)
    pictures = [tags.get("og:image"), *strings(article.get("image"), "url"), tags.get("twitter:image")]
    return Metadata(
        title=title,
        headline=headline,
        author=_author(root, article, tags),
        published_at=_most_exact(_declared_dates(article, nodes, tags)),
        canonical_url=_canonical_url(root, tags, url, base_url),
        base_url=base_url,
        lead_pictures=list(filter(None, (web_address(link, base_url) for link in pictures))),
        declares_article=len({first_text(node.get("headline")) for node in articles}) in (1, 2),
        declares_listing=any(types_of(node) & {"collectionpage", "searchresultspage"} for node in nodes),
        declared_body=next(iter(strings(article.get("articleBody"))), ""),
    )


def _meta_tags(root: Element) -> dict[str, str]:
    tags: dict[str, str] = {}
    for meta in root.iter("meta"):
        name = meta.get("property") or meta.get("name") or meta.get("itemprop")
        if name and (content := meta.get("content")):
            tags.setdefault(name.lower(), content)
    return tags


def _title(root: Element, article: Node, tags: dict[str, str]) -> tuple[str, Element | None]:
    """The headline that readers see. Declared titles say which heading that is, but often carry keywords too."""
    declared = [first_text(article.get("headline")), tags.get("og:title"), root.findtext(".//title")]
    titles = [plain_text(title) for title in declared if title and title.strip()]
    site = plain_text(tags.get("og:site_name", ""))
    headings = [(text, h1) for h1 in islice(root.iter("h1"), 20) if (text := text_of(h1)) and text != site]
    known = set(words(fold(" ".join(titles))))

    def shared_words(heading: tuple[str, Element]) -> int:
        return len(known.intersection(words(fold(heading[0]))))

    if headings:
        text, heading = best = max(headings, key=shared_words)
        is_suffix = any(title.endswith(text) and len(title) > 2 * len(text) for title in titles)
        if not titles or text in titles or len(words(text)) > 4 or (shared_words(best) and not is_suffix):
            return text, heading
    return (_without_site(titles[0], site) if titles else ""), None


def _without_site(title: str, site: str) -> str:
    *_, last = _TITLE_SEPARATOR.split(title)
    is_site = last != title and (last.casefold() == site.casefold() or title.endswith(f"| {last}"))
    return title[: -len(last) - len(" | ")] if is_site and 2 * len(last) < len(title) else title


def _author(root: Element, article: Node, tags: dict[str, str]) -> str | None:
    declared = ", ".join(dict.fromkeys(filter(None, map(plain_text, strings(article.get("author"), "name")))))
    linked = root.find(".//a[@rel='author']")
    names = (declared, *(plain_text(tags.get(tag, "")) for tag in _AUTHOR_TAGS), "" if linked is None else text_of(linked))
    return next((name.removeprefix("By ") for name in names if name and not web_address(name)), None)


def _declared_dates(article: Node, nodes: list[Node], tags: dict[str, str]) -> Iterator[str]:
    yield from strings(article.get("datePublished"))
    yield from (tags[tag] for tag in _DATE_TAGS if tag in tags)
    for node in nodes:
        if types_of(node) & {"webpage", "claimreview"}:
            yield from strings(node.get("datePublished"))


def _most_exact(written: Iterator[str]) -> str | None:
    """The first date declared, in the fullest form in which the page repeats it."""
    times = list(filter(None, map(parse_time, written)))
    return max((time for time in times if time.startswith(times[0])), key=len, default=None)


def _canonical_url(root: Element, tags: dict[str, str], url: str, base_url: str) -> str | None:
    links = [link.get("href") for link in root.iter("link") if link.get("rel", "").lower() == "canonical"]
    for address in filter(None, (web_address(link, base_url) for link in (*links, tags.get("og:url")))):
        # Some templates name the home page on every article, which would make them all duplicates.
        if not is_home(address) or is_home(url):
            return urldefrag(address).url
    return None


def is_home(url: str) -> bool:
    parts = urlsplit(url)
    return not parts.path.strip("/") and not parts.query
