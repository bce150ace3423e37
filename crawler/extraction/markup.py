"""HTML as a tree, and the text and addresses found in it."""

from html import unescape
from urllib.parse import urljoin, urlsplit

import regex
from lxml import etree
from lxml.html import HtmlElement

from corpus.text import normalise

Element = etree._Element

_TAG = regex.compile(r"</?(?:a|b|br|div|em|font|i|mark|p|span|strong|u)(?:\s[^<>]*)?/?>", regex.IGNORECASE)
# html.unescape alone also reads names without a semicolon, and so turns "?a=1&copy=2" into "?a=1©=2".
_ENTITY = regex.compile(r"&(?:amp;)*#?[0-9A-Za-z]{1,32};")
# libxml2 ends the document at these tags, while browsers carry on.
_EARLY_END = regex.compile(rb"</(?:body|html)\s*>", regex.IGNORECASE)


def parse_html(html: str) -> Element:
    """The page's tree. libxml2 stops at 2,048 levels of nesting and keeps what it has read."""
    parser = etree.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True)
    # trafilatura needs HtmlElement. lxml.html would pick a class for each element in Python, which is slow.
    parser.set_element_class_lookup(etree.ElementDefaultClassLookup(element=HtmlElement))
    root = etree.fromstring(_EARLY_END.sub(b"", html.encode(errors="replace")), parser)
    return parser.makeelement("html") if root is None else root


def text_of(element: Element) -> str:
    """Everything written inside an element, on one line."""
    return one_line(etree.tostring(element, method="text", encoding="unicode", with_tail=False))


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
