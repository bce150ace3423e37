"""The article's text: what its element holds, less the clutter."""

import re
from itertools import takewhile

from lxml import etree

from parakh.corpus.boilerplate import without_boilerplate
from parakh.corpus.text import normalise
from parakh.crawler.extraction.clutter import Clutter
from parakh.crawler.extraction.layout import INLINE, Layout
from parakh.crawler.extraction.lines import LONGEST_PHRASE, SENTENCE_END, Lines
from parakh.crawler.markup import Element, plain_text

_TABLE_PARTS = frozenset({"td", "th", "tr"})
_PARAGRAPH_BREAK = re.compile(r"\n|</p>|<br ?/?>")


def read_body(layout: Layout, title: str) -> str:
    """The paragraphs, one on each line."""
    above_headline, lines = _above_headline(layout), Lines()
    walk = etree.iterwalk(layout.body, events=("start", "end"))
    left_out = None
    for event, element in walk:
        is_block = element.tag not in INLINE or element is layout.body
        if event == "end":
            if is_block and element is not left_out:
                lines.end()
            elif is_block or element.tag == "br":
                lines.end_line()
            if element.tail and element is not layout.body:
                lines.add(element.tail)
        elif element is not layout.body and (element in above_headline or _is_unwanted(element, layout)):
            left_out = element
            walk.skip_subtree()
        else:
            if is_block:
                lines.start(element.tag)
            if element.text:
                lines.add(element.text)
    return without_boilerplate("\n".join(line for line in normalise(lines.text()).split("\n") if line != title))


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
        in_sentence = size.text <= LONGEST_PHRASE and layout.sizes[next(element.iterancestors())].prose > 0
        is_hover_card = size.story_links > 1 and size.linked > 0.8 * size.text
        return kind is Clutter.HIDDEN or is_hover_card or (kind is not None and not in_sentence)
    if element.tag == "figure" and kind is Clutter.ILLUSTRATION:
        return next(element.iter("table", "blockquote"), None) is None
    is_links = size.linked > 0.8 * size.text and not size.prose and element.tag not in _TABLE_PARTS
    return kind is not None or is_links or element.tag in ("h1", "button", "head")


def fuller_text(shown: str, declared: str) -> str:
    """The text shown, unless scripts draw most of the article, or its end, and the page's metadata has the whole."""
    is_cut = not SENTENCE_END.search(shown[-3:]) and shown[-LONGEST_PHRASE:] in declared[:-LONGEST_PHRASE]
    least = len(shown) if is_cut else 3 * len(shown)
    if len(declared) < least:
        return shown
    text = "\n".join(filter(None, map(plain_text, _PARAGRAPH_BREAK.split(declared))))
    return text if len(text) > least else shown
