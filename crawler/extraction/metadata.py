"""What a page says about itself: title, author, date, canonical address and lead picture."""

import re
from dataclasses import dataclass
from itertools import chain, islice
from urllib.parse import urldefrag, urlsplit

from parakh.corpus.text import fold, words
from parakh.crawler.extraction.dateline import declared_date, shown_date
from parakh.crawler.extraction.schema_org import Node, first_text, strings, types_of
from parakh.crawler.markup import Element, following, plain_text, text_of, web_address

_ARTICLE_TYPE = re.compile(r"article$|blogposting$|^report$")
_AUTHOR_TAGS = ("author", "article:author", "dc.creator", "byl")
_AUTHOR_PAGE = re.compile(r"(?:author|byline|reporter)s?/")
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
    article = _own_article(articles, tags.get("og:title") or root.findtext(".//title") or "")
    base_url = next((web_address(base.get("href"), url) for base in root.iter("base")), None) or url
    title, headline = _title(root, article, tags)
    pictures = [tags.get("og:image"), *strings(article.get("image"), "url"), tags.get("twitter:image")]
    return Metadata(
        title=title,
        headline=headline,
        author=_author(root, headline, article, tags),
        published_at=declared_date(article, nodes, tags) or shown_date(root, headline),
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
        if name and (content := meta.get("content") or meta.get("value")):
            tags.setdefault(name.lower(), content)
    return tags


def _own_article(articles: list[Node], title: str) -> Node:
    """Teasers may be marked up as articles too. The page's own is the one nearest to its title."""
    known = _vocabulary(title)
    return max(articles, key=lambda node: len(known & _vocabulary(first_text(node.get("headline")) or "")), default={})


def _vocabulary(title: str) -> set[str]:
    return set(words(fold(title)))


def _title(root: Element, article: Node, tags: dict[str, str]) -> tuple[str, Element | None]:
    """The headline that readers see. Declared titles say which heading that is, but often carry keywords too."""
    declared = [first_text(article.get("headline")), tags.get("og:title"), root.findtext(".//title")]
    titles = [plain_text(title) for title in declared if title and title.strip()]
    site = plain_text(tags.get("og:site_name", ""))
    headings = [(text, h1) for h1 in islice(root.iter("h1"), 20) if (text := text_of(h1)) and text != site]
    known = _vocabulary(" ".join(titles))

    def shared_words(heading: tuple[str, Element]) -> int:
        return len(known & _vocabulary(heading[0]))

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


def _author(root: Element, headline: Element | None, article: Node, tags: dict[str, str]) -> str | None:
    declared = ", ".join(dict.fromkeys(filter(None, map(plain_text, strings(article.get("author"), "name")))))
    bylines = (text_of(link) for link in following(root, headline) if link.tag == "a" and _names_author(link))
    names = chain([declared], (plain_text(tags.get(tag, "")) for tag in _AUTHOR_TAGS), bylines)
    return next((name.removeprefix("By ") for name in names if name and not web_address(name)), None)


def _names_author(link: Element) -> bool:
    return "author" in link.get("rel", "") or _AUTHOR_PAGE.search(link.get("href", "")) is not None


def _canonical_url(root: Element, tags: dict[str, str], url: str, base_url: str) -> str | None:
    links = [link.get("href") for link in root.iter("link") if link.get("rel", "").lower() == "canonical"]
    for address in filter(None, (web_address(link, base_url) for link in (*links, tags.get("og:url")))):
        # Some templates name the home page on every article, which would make them all duplicates.
        if not is_home(address) or is_home(url):
            return urldefrag(address).url
    return None


def is_home(url: str) -> bool:
    parts = urlsplit(url)
    return bool(parts.netloc) and not parts.path.strip("/") and not parts.query
