"""Opt-outs that a response carries itself, in its headers or its meta tags."""

import re
from collections.abc import Iterable, Iterator

from selectolax.lexbor import LexborHTMLParser

_META = re.compile(r"<meta\s[^<>]{0,500}?(?:noai|noimageai|tdm-reservation)", re.IGNORECASE)
_FOR_ANOTHER_CRAWLER = re.compile(r"\s*(?!parakh|max-|unavailable_after)[\w-]+\s*:")


def opt_outs(headers: Iterable[tuple[str, str]], html: str = "") -> set[str]:
    """Which of `noai`, `noimageai` and `tdm-reservation` apply."""
    found = set()
    for name, value in (*headers, *_meta_tags(html)):
        name, value = name.strip().lower(), value.strip().lower()
        if name == "tdm-reservation" and value == "1":
            found.add(name)
        elif name in ("x-robots-tag", "robots", "parakh") and not _FOR_ANOTHER_CRAWLER.match(value):
            found |= {"noai", "noimageai"}.intersection(re.split(r"[\s,:;]+", value))
    return found


def _meta_tags(html: str) -> Iterator[tuple[str, str]]:
    # Few pages opt out, and a search costs far less than a parse.
    if _META.search(html):
        for tag in LexborHTMLParser(html).css("meta[content]"):
            yield tag.attributes.get("name") or tag.attributes.get("http-equiv") or "", tag.attributes["content"] or ""
