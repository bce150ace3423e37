"""Where on a page the article is, judged by where its prose is."""

import re
from collections import defaultdict
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice

from lxml import etree

from crawler.extraction.markup import Element

INLINE = frozenset(
    "a abbr b big br cite code em font i img ins mark picture q s small span strong sub sup time u wbr".split()  # noqa: SIM905
)
_NEVER_PROSE = (
    *("script", "style", "svg", "template", "nav", "iframe", "button", "select", "textarea", "label", "dialog"),
    *("video", "audio", "object", "canvas", "title", "head"),
)
_ASIDE_TAGS = frozenset({"aside", "footer", "figcaption", "figure", "noscript"})
_NAME_PART = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_CLUTTER = re.compile(
    r"""(ads?|advert\w*|adv|sponsor\w*|promo\w*|banner|outbrain|taboola|dfp
    |related\w*|recommend\w*|trending|popular|recirc\w*|readmore|alsoread|teasers?
    |comments?|commentlist|disqus|respond|reply
    |share\w*|sharing|social|follow|subscri\w+|newsletter|signup|login|cookies?|consent|modal|popup
    |nav|navbar|navigation|menu|breadcrumbs?|pagination|sidebar|footer|tags|toolbar
    |byline|authors?|bio|meta|date|timestamp|caption|credits?|copyright|disclaimer|gallery|slideshow|carousel)""",
    re.VERBOSE,
)
# Class names that describe the story or the page around it: "tag-social-media", "has-sidebar".
_DESCRIPTIVE = ("tag-", "category-", "has-", "with-", "no-")
_HIDDEN = re.compile(r"display:\s*none|visibility:\s*hidden")
_SHORTEST_PROSE = 25  # characters; labels and menu entries are shorter
_DECAY = 0.7  # how much of an element's prose counts for the level above
_CLUTTER_WEIGHT = 0.25


@dataclass(slots=True)
class Size:
    """Characters inside an element."""

    text: int = 0
    linked: int = 0
    prose: int = 0
    """In passages of some length that are not links."""
    outside_clutter: int = 0
    """The prose that no clutter within the element holds."""
    loose: int = 0
    """Outside links and not yet in any passage, as the text of an inline element is."""
    nearness: float = 0
    """Prose, counting for less the deeper it lies."""


class Layout:
    """The sizes of a page's elements, taken in one pass, and the element that holds its article."""

    def __init__(self, root: Element, headline: Element | None) -> None:
        etree.strip_elements(root, *_NEVER_PROSE, with_tail=False)
        self.root = root
        self.headline = headline
        self.elements = list(root.iter())
        self.clutter = {element for element in self.elements if _is_clutter(element)}
        if headline is not None:
            self.clutter.difference_update(headline.iterancestors())
        self.sizes: defaultdict[Element, Size] = defaultdict(Size)
        for element in reversed(self.elements):
            self._measure(element)
        self.body = self._widen(self._densest())

    def _measure(self, element: Element) -> None:
        """Finish an element, whose children are done, and add it to its parent."""
        size, tag = self.sizes[element], element.tag
        own = len(element.text.strip()) if element.text else 0
        size.text += own
        size.loose += own
        passage = 0
        if tag == "a" and element.get("href"):
            size.linked, size.loose, size.prose, size.outside_clutter, size.nearness = size.text, 0, 0, 0, 0
        elif tag not in INLINE:
            passage = size.loose if size.loose >= _SHORTEST_PROSE and tag not in ("h1", "h2", "h3") else 0
            size.loose = 0
            size.prose += passage
            size.outside_clutter += passage
            size.nearness += passage
        if (parent := element.getparent()) is None:
            return
        above = self.sizes[parent]
        tail = len(element.tail.strip()) if element.tail else 0
        above.text += size.text + tail
        above.linked += size.linked
        above.loose += size.loose + tail
        above.prose += size.prose
        if element not in self.clutter:
            above.outside_clutter += size.outside_clutter
            above.nearness += passage + _DECAY * (size.nearness - passage)

    def _densest(self) -> Element:
        weights = {self.root: 1.0}
        for element in self.elements:
            if self.sizes[element].prose and (parent := element.getparent()) in weights:
                weights[element] = weights[parent] * (_CLUTTER_WEIGHT if element in self.clutter else 1)
        return max(weights, key=lambda element: (element.tag != "p") * weights[element] * self.sizes[element].nearness)

    def _widen(self, body: Element) -> Element:
        """Take in the other sections of an article that adverts or pictures cut into several."""
        part = body
        for parent in islice(body.iterancestors(), 3):
            name = part.get("class")
            twins = [each for each in parent if each is not part and each.tag == part.tag and each.get("class") == name]
            if name and part.tag != "article" and any(self.sizes[each].outside_clutter > 100 for each in twins):
                body = parent
            part = parent
        return body


def _is_clutter(element: Element) -> bool:
    if element.tag in _ASIDE_TAGS:
        return True
    for attribute, value in element.items():
        if attribute in ("class", "id"):
            if _names_clutter(value) and element.tag not in ("html", "body", "main"):
                return True
        elif attribute == "hidden" or (attribute == "style" and _HIDDEN.search(value)):
            return True
    return False


@lru_cache(maxsize=8192)
def _names_clutter(names: str) -> bool:
    telling = " ".join(name for name in names.split() if not name.startswith(_DESCRIPTIVE))
    return any(_CLUTTER.fullmatch(part.lower()) for part in _NAME_PART.findall(telling))
