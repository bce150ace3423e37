"""The article's text: its element is cleared of clutter here, and read by trafilatura."""

from functools import cache

import trafilatura
from lxml import etree
from trafilatura.settings import Extractor

from corpus.languages import known_languages
from corpus.text import fold, normalise, words
from crawler.extraction.layout import INLINE, Layout
from crawler.extraction.markup import Element

_OPTIONS = Extractor(output_format="python", fast=True, comments=False, dedup=False, precision=True)
_OPTIONS.min_extracted_size = 1  # below this size trafilatura searches again, and may repeat what it has


def read_body(layout: Layout, title: str) -> str:
    """The paragraphs, one on each line. This uses up the layout's tree."""
    body = layout.body
    _prune(layout)
    for element in body.iter():
        element.attrib.clear()
    etree.strip_tags(body, *(INLINE - {"br"}))
    page = body.makeelement("html")
    body.tag, body.tail = "article", None
    etree.SubElement(page, "body").append(body)
    document = trafilatura.bare_extraction(page, options=_OPTIONS)
    lines = normalise(document.text or "").split("\n") if document else []
    return "\n".join(line for line in lines if line != title and not _points_elsewhere(line))


def _prune(layout: Layout) -> None:
    pending = list(layout.body)
    while pending:
        element = pending.pop()
        size = layout.sizes[element]
        if element in layout.clutter or element.tag == "h1" or (element.tag not in INLINE and size.linked > 0.8 * size.text and element.tag not in ("td", "th", "tr")):
            element.clear(keep_tail=True)
            element.tag = "span"
        else:
            pending.extend(element)


def _points_elsewhere(line: str) -> bool:
    return False
