"""Pages that only send the reader on, with a meta refresh in place of an HTTP redirect."""

import re

from lxml import etree

from parakh.crawler.markup import parse_html, text_of
from parakh.crawler.warc import RawPage
from parakh.crawler.web.addresses import followable

_MENTION = re.compile(rb"""<meta\s[^<>]{0,4000}?equiv\s*=\s*["']?refresh""", re.IGNORECASE)
_REFRESH = re.compile(r"""\s*+[\d.]++[\s;,]++(?:url\s*+=\s*+)?["']?([^"']++)""", re.IGNORECASE)
_LONGEST_STUB = 500  # characters of text
_WITHIN = 50_000  # bytes


def forwards_to(page: RawPage) -> str | None:
    """Where a stub leads. A page with text of its own is no stub: news sites refresh to their home page when idle."""
    declared = [value for name, value in page.headers if name.lower() == "refresh"]
    if not (declared or _MENTION.search(page.body, 0, _WITHIN)):
        return None
    root = parse_html(page.html())
    etree.strip_elements(root, "script", "style", "title", with_tail=False)
    declared += (tag.get("content", "") for tag in root.iter("meta") if tag.get("http-equiv", "").lower() == "refresh")
    targets = (followable(found[1], page.url) for value in declared if (found := _REFRESH.match(value)))
    target = next(filter(None, targets), None)
    is_stub = len(text_of(root)) <= _LONGEST_STUB and "articleBody" not in page.html()
    return target if is_stub and target != followable(page.url, "") else None
