"""Where on a page the article is, judged by where its prose is."""

from collections import defaultdict
from dataclasses import dataclass
from itertools import islice, takewhile

from parakh.crawler.extraction.clutter import Clutter, kind_of_clutter
from parakh.crawler.markup import Element, blank

INLINE = frozenset({
    "a", "abbr", "b", "bdi", "big", "br", "cite", "code", "del", "em", "font", "i", "img", "ins", "mark", "nobr",
    "picture", "q", "s", "small", "source", "span", "strong", "sub", "sup", "time", "u", "wbr",
})  # fmt: skip
IMAGES = ("img", "amp-img")
HEADINGS = frozenset({"h1", "h2", "h3", "h4", "h5", "h6"})
_PASSAGES = frozenset({"p", "ul", "ol", "blockquote"})  # parts of an article, never the whole of one
_NEVER_PROSE = (
    "script", "style", "svg", "template", "nav", "iframe", "select", "textarea", "label", "dialog", "video", "audio",
    "object", "canvas", "title",
)  # fmt: skip
_SHORTEST_PASSAGE = 25  # characters; labels and menu entries are shorter
_SHORTEST_SECTION = 100
_SHORTEST_STORY = 500
_LONGEST_TEASER = 400
_DECAY = 0.7  # how much of an element's prose counts for the level above
_HEADLINE_WEIGHT = 3
_CLUTTER_WEIGHT = 0.25  # not zero, because some articles are wrapped in a class such as "sidebar-left"


@dataclass(slots=True)
class Size:
    """What an element holds, in characters unless it says otherwise."""

    text: int = 0
    linked: int = 0
    loose: int = 0
    """Outside links and not yet in any passage, as the text of an inline element is."""
    prose: int = 0
    """In passages of some length, leaving out links and the clutter within the element."""
    density: float = 0
    """Prose, counting for less the deeper it lies."""
    story_links: int = 0
    """The number of links as long as a headline."""
    linked_headings: int = 0
    """The number of headings that are links."""


class Layout:
    """The sizes of a page's elements, taken in one pass, and the element that holds its article."""

    def __init__(self, root: Element, headline: Element | None) -> None:
        for element in list(root.iter(*_NEVER_PROSE)):
            blank(element, "span")
        self.root = root
        self.headline = headline
        # Empty elements need no measuring.
        self.elements = [each for each in root.iter() if len(each) or _has_content(each)] or [root]
        self._around_headline = set() if headline is None else {headline, *headline.iterancestors()}
        self.clutter = {
            element: kind
            for element in self.elements
            if (kind := kind_of_clutter(element)) and element not in self._around_headline
        }
        self.teasers: set[Element] = set()
        self.sizes: defaultdict[Element, Size] = defaultdict(Size)
        for element in reversed(self.elements):
            self._measure(element)
        self.body = self._with_opening(self._with_other_sections(self._densest()))
        self._discount_closing_boxes()
        self.spine = {self.body, *self.body.iterancestors()}

    def _measure(self, element: Element) -> None:
        """Finish an element, whose children are done, and add it to its parent."""
        size, tag = self.sizes[element], element.tag
        if text := element.text:
            size.text += (own := len(text.strip()))
            size.loose += own
        if size.linked_headings > 1:
            self._discount_teasers(element)
        passage = 0
        if tag == "a" and not element.get("href", "#").startswith("#"):
            size.linked, size.loose, size.prose, size.density = size.text, 0, 0, 0
            size.story_links = int(size.text >= _SHORTEST_PASSAGE)
        elif tag in HEADINGS:
            size.linked_headings = int(size.linked > 0.9 * size.text and element is not self.headline)
            size.loose = 0
        elif tag not in INLINE:
            passage = size.loose if size.loose >= _SHORTEST_PASSAGE else 0
            size.loose = 0
            size.prose += passage
            size.density += passage
        if (parent := element.getparent()) is None:
            return
        above = self.sizes[parent]
        tail = len(text.strip()) if (text := element.tail) else 0
        above.text += size.text + tail
        above.loose += tail
        above.linked += size.linked
        above.story_links += size.story_links
        above.linked_headings += size.linked_headings
        if element not in self.clutter:
            above.loose += size.loose
            above.prose += size.prose
            above.density += passage + _DECAY * (size.density - passage)

    def _discount_teasers(self, parent: Element) -> None:
        """Siblings that each have one linked heading and a few lines are teasers for other stories."""
        teasers = [
            child
            for child in parent
            if (size := self.sizes[child]).linked_headings == 1
            and size.prose < _LONGEST_TEASER
            and child.tag not in HEADINGS
            and child not in self._around_headline
        ]
        if len(teasers) < 2:
            return
        self.teasers.update(teasers)
        for teaser in teasers:
            if teaser not in self.clutter:
                self.clutter[teaser] = Clutter.FURNITURE
                self.sizes[parent].prose -= self.sizes[teaser].prose
                self.sizes[parent].density -= _DECAY * self.sizes[teaser].density

    def _densest(self) -> Element:
        # Once the headline has an article's worth of prose with it, what lies further out is likely another story.
        around = [] if self.headline is None else list(self.headline.iterancestors())
        story = next((each for each in around if self.sizes[each].prose >= _SHORTEST_STORY), None)
        factors = dict.fromkeys(self.clutter, _CLUTTER_WEIGHT) | dict.fromkeys(self.teasers, 0.0)
        weights = {self.root: 1.0}
        for element in self.elements:
            if (parent := element.getparent()) is not None:
                weights[element] = weights[parent] * (_HEADLINE_WEIGHT if element is story else factors.get(element, 1))
        scores = {
            element: weight * self.sizes[element].density
            for element, weight in weights.items()
            if weight and self.sizes[element].prose and element.tag not in _PASSAGES
        }
        without_prose = next((each for each in around if each.tag in ("article", "main")), self.root)
        return max(scores, key=scores.__getitem__, default=without_prose)

    def _with_other_sections(self, section: Element) -> Element:
        """The holder of all the like sections into which adverts or pictures have cut an article."""
        name = section.get("class")
        body = branch = section
        for parent in islice(section.iterancestors(), 6) if name else ():
            if branch.tag in ("article", "main"):
                break
            branches = [child for child in parent if child is branch or self._holds_section(child, section.tag, name)]
            if len(branches) > 1:
                body = parent
                self._keep_between(branches[0], branches[-1])
            branch = parent
        return body

    def _with_opening(self, body: Element) -> Element:
        """Paywalls and "read more" boxes wrap all of an article but its first paragraphs."""
        before = takewhile(lambda sibling: sibling is not self.headline, body.itersiblings(preceding=True))
        opening = [each for each in before if each.tag == "p" and self.sizes[each].prose >= _SHORTEST_SECTION]
        if not opening or body.tag in ("article", "main"):
            return body
        self._keep_between(opening[-1], body)
        return next(body.iterancestors())

    def _discount_closing_boxes(self) -> None:
        """Small boxes with links or buttons, after the last paragraph, ask readers to subscribe or to read on."""
        whole = self.sizes[self.body].prose
        for child in reversed(self.body):
            size = self.sizes[child]
            if child in self.clutter or not size.text:
                continue
            is_box = child.tag in ("div", "section") and size.prose < min(2 * _SHORTEST_SECTION, whole / 3)
            if not is_box or next(child.iter("blockquote", "table"), None) is not None:
                break
            if size.linked or child.find(".//button") is not None:
                self.clutter[child] = Clutter.FURNITURE

    def _keep_between(self, first: Element, last: Element) -> None:
        for earlier in first.itersiblings(preceding=True):
            self.clutter.setdefault(earlier, Clutter.ILLUSTRATION)  # the lead picture may be here
        for later in last.itersiblings():
            self.clutter[later] = Clutter.FURNITURE

    def _holds_section(self, branch: Element, tag: str, name: str | None) -> bool:
        prose = self.sizes[branch].prose
        if prose < _SHORTEST_SECTION or branch in self.clutter or next(branch.iter("h1", "article"), None) is not None:
            return False
        return 2 * sum(self.sizes[each].prose for each in branch.iter(tag) if each.get("class") == name) > prose


def _has_content(leaf: Element) -> bool:
    return bool((leaf.text or "").strip() or (leaf.tail or "").strip()) or leaf.tag in IMAGES
