"""The article's text: its element is cleared of clutter here, and read by trafilatura."""

import re
import warnings
from itertools import takewhile

from lxml import etree

from parakh.corpus.boilerplate import without_boilerplate
from parakh.corpus.text import normalise, words
from parakh.crawler.extraction.clutter import Clutter
from parakh.crawler.extraction.layout import INLINE, Layout
from parakh.crawler.markup import Element, blank, one_line, parse_html, plain_text

# trafilatura probes for SOCKS support as it loads. It never downloads here.
with warnings.catch_warnings(action="ignore"):
    import trafilatura
    from trafilatura.settings import Document, Extractor

_OPTIONS = Extractor(output_format="python", fast=True, comments=False, dedup=False, precision=True)
_OPTIONS.min_extracted_size = 1  # below this size trafilatura searches again, and may repeat what it has
_STRUCTURES = frozenset({"p", "h2", "h3", "h4", "h5", "h6", "ul", "ol", "dl", "pre", "table"})
_TABLE_PARTS = frozenset({"td", "th", "tr"})
_SENTENCE_END = re.compile(r"[^.][.।?!][\"”’]?$")
_PARAGRAPH_BREAK = re.compile(r"\n|</p>|<br ?/?>")
_NOT_IN_XML = dict.fromkeys((0xFFFE, 0xFFFF))
_LONGEST_PHRASE = 40  # characters
_DEEPEST_STRUCTURE = 12  # levels; trafilatura recurses into lists and tables


def read_body(layout: Layout, title: str) -> str:
    """The paragraphs, one on each line. This uses up the layout's tree."""
    _prune(layout)
    etree.strip_tags(layout.body, *(INLINE - {"br"}))
    # That leaves text in pieces, which lxml joins in quadratic time. Writing the fragment out joins them at once.
    body = parse_html(etree.tostring(layout.body, method="html", encoding="unicode", with_tail=False))
    page = body.makeelement("html")
    _gather(body, etree.SubElement(etree.SubElement(page, "body"), "article"))
    document = trafilatura.bare_extraction(page, options=_OPTIONS)
    lines = normalise(document.text or "").split("\n") if isinstance(document, Document) else []
    return without_boilerplate("\n".join(line for line in lines if line != title))


def _prune(layout: Layout) -> None:
    above_headline = _above_headline(layout)
    pending = [(child, 0) for child in layout.body]
    while pending:
        element, nesting = pending.pop()
        if element in above_headline or _is_unwanted(element, layout):
            blank(element, "span" if element.tag in INLINE else "br")
            continue
        element.attrib.clear()
        nesting += nesting > 0 or element.tag in _STRUCTURES
        if nesting > _DEEPEST_STRUCTURE and element.tag not in INLINE:
            element.tag = "span"
            element.insert(0, element.makeelement("br"))
        pending += ((child, nesting) for child in element)


def _above_headline(layout: Layout) -> set[Element]:
    """Breadcrumbs and section names, which often have no class that says so."""
    if layout.headline is None or layout.body not in layout.headline.iterancestors():
        return set()
    path = takewhile(lambda each: each is not layout.body, (layout.headline, *layout.headline.iterancestors()))
    above = {earlier for each in path for earlier in each.itersiblings(preceding=True)}
    is_slight = 2 * sum(layout.sizes[each].prose for each in above) < layout.sizes[layout.body].prose
    return above if is_slight else set()


def _is_unwanted(element: Element, layout: Layout) -> bool:
    size, kind = layout.sizes[element], layout.clutter.get(element)
    if element.tag in INLINE:
        # A name marked "author" or a day marked "date" may be part of a sentence.
        in_sentence = size.text <= _LONGEST_PHRASE and layout.sizes[next(element.iterancestors())].prose > 0
        is_hover_card = size.story_links > 1 and size.linked > 0.8 * size.text
        return kind is Clutter.HIDDEN or is_hover_card or (kind is not None and not in_sentence)
    if element.tag == "figure" and kind is Clutter.ILLUSTRATION:
        return next(element.iter("table", "blockquote"), None) is None
    is_links = size.linked > 0.8 * size.text and not size.prose and element.tag not in _TABLE_PARTS
    return kind is not None or is_links or element.tag in ("h1", "button", "head")


def _gather(body: Element, article: Element) -> None:
    """Move the body's blocks into one flat article. Bare text becomes paragraphs, or trafilatura would miss it."""
    pending: list[Element | str] = [body]
    while pending:
        part = pending.pop()
        if isinstance(part, str):
            etree.SubElement(article, "p").text = one_line(part).translate(_NOT_IN_XML)
        elif part.tag in _STRUCTURES:
            article.append(part)
            part.tail = None
        else:
            pending += reversed(_contents(part))


def _contents(holder: Element) -> list[Element | str]:
    """Its children and the text between them, unless that text is only a label such as "Advertisement".

    Short text that stands bare between two paragraphs is no label: labels have elements of their own.
    """
    parts = [holder.text, *(part for child in holder for part in (child, child.tail))]
    text = "".join(part.strip() for part in parts if isinstance(part, str))
    is_label = len(text) < _LONGEST_PHRASE and not _SENTENCE_END.search(text)
    paragraphs = [at for at, part in enumerate(parts) if isinstance(part, Element) and part.tag in _STRUCTURES]
    among_paragraphs = range(paragraphs[0], paragraphs[-1]) if paragraphs else ()
    return [
        part
        for at, part in enumerate(parts)
        if isinstance(part, Element)
        or (part and not part.isspace() and (not is_label or _is_line(part, at in among_paragraphs)))
    ]


def _is_line(text: str, among_paragraphs: bool) -> bool:
    return among_paragraphs and len(words(text)) > 1


def fuller_text(shown: str, declared: str) -> str:
    """The text shown, unless scripts draw most of the article, or its end, and the page's metadata has the whole."""
    is_cut = not _SENTENCE_END.search(shown[-3:]) and shown[-_LONGEST_PHRASE:] in declared[:-_LONGEST_PHRASE]
    least = len(shown) if is_cut else 3 * len(shown)
    if len(declared) < least:
        return shown
    text = "\n".join(filter(None, map(plain_text, _PARAGRAPH_BREAK.split(declared))))
    return text if len(text) > least else shown
