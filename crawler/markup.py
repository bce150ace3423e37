"""HTML as a tree, and the text and addresses found in it."""

import re
from collections.abc import Iterator
from html import unescape
from itertools import dropwhile, islice
from typing import cast
from urllib.parse import urljoin, urlsplit

from lxml import etree

from parakh.corpus.text import normalise

Element = etree._Element

_BYLINE_REACH = 60  # elements
_TAG = re.compile(r"</?(?:a|b|br|div|em|font|i|mark|p|span|strong|u)(?:\s[^<>]*)?/?>", re.IGNORECASE)
# html.unescape alone also reads names without a semicolon, and so turns "?a=1&copy=2" into "?a=1©=2".
_ENTITY = re.compile(r"&(?:amp;)*#?[0-9A-Za-z]{1,32};")
# libxml2 ends the document at these tags, while browsers carry on.
_EARLY_END = re.compile(rb"</(?i:body|html)>")


def parse_html(html: str) -> Element:
    """The page's tree. libxml2 stops at 2,048 levels of nesting and keeps what it has read."""
    parser = etree.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True)
    root = etree.fromstring(_EARLY_END.sub(b"", html.encode(errors="replace")), parser)
    return parser.makeelement("html") if root is None else root


def meta_headers(root: Element) -> list[tuple[str, str]]:
    """What the page's meta tags say, in the form of HTTP headers."""
    return [(tag.get("name") or tag.get("http-equiv") or "", tag.get("content", "")) for tag in root.iter("meta")]


def select(root: Element, xpath: str) -> list[Element]:
    return cast("list[Element]", root.xpath(xpath))


def has_word(attribute: str, word: str) -> str:
    """The XPath condition that an attribute such as `rel` or `class` has a word among its others."""
    return f"contains(concat(' ', normalize-space(@{attribute}), ' '), ' {word} ')"


def blank(element: Element, tag: str) -> None:
    """Empty an element where it stands. Removing thousands would join the text around them in quadratic time."""
    element.clear(keep_tail=True)  # type: ignore[call-arg]  # lxml-stubs lacks the argument
    element.tag = tag


def text_of(element: Element) -> str:
    """Everything written inside an element, on one line."""
    return one_line(etree.tostring(element, method="text", encoding="unicode", with_tail=False))


def is_small(element: Element, most: int) -> bool:
    """Whether it holds few elements. Asking first keeps a search through nested elements linear."""
    return next(islice(element.iter(), most, None), None) is None


def following(root: Element, headline: Element | None) -> Iterator[Element]:
    """The first elements after the headline, which is where the byline and the date are."""
    return islice(dropwhile(lambda element: element is not headline, root.iter()), 1, _BYLINE_REACH)


def one_line(text: str) -> str:
    return normalise(text).replace("\n", " ")


def plain_text(value: str) -> str:
    """A metadata value without the entities and tags that publishers leave in it."""
    return one_line(_TAG.sub(" ", _decode_entities(value)))


def web_address(link: str | None, base: str = "") -> str | None:
    """The link as an absolute http(s) address, if it is one."""
    if not link or not link.strip():
        return None
    try:
        address = urljoin(base, _decode_entities(link.strip()))
        parts = urlsplit(address)
    except ValueError:
        return None
    return address if parts.scheme in ("http", "https") and parts.hostname else None


def _decode_entities(text: str) -> str:
    return _ENTITY.sub(lambda entity: unescape(unescape(entity[0])), text)
