"""Whether a page lists stories or tells one. In doubt it is an article: an article lost is worse than a list kept."""

import re
from urllib.parse import urlsplit

from parakh.crawler.extraction.layout import Layout, Size
from parakh.crawler.extraction.metadata import Metadata, is_home

_LISTING_PATH = re.compile(r"/(?:category|tags?|topics?|authors?|section|search)(?:/[^/]+)?/?$|/page/\d+/?$")
_STORY_ADDRESS = re.compile(r"\d{5}|(?:[^-_/]+[-_]){4}|/\d{4}/\d\d/.*[a-z]")
_FEWEST_STORIES = 3
_SHORTEST_STORY = 150  # characters
_PROSE_PER_LINK = 300  # characters; a list has a link to a story at least this often
_LONGEST_BLURB = 600  # characters with which a section may introduce itself


def is_index(layout: Layout, metadata: Metadata, url: str) -> bool:
    page = layout.sizes[layout.root]
    prose = layout.sizes[layout.body].prose
    address = urlsplit(url[:2_000])
    lists_stories = max(page.story_links, page.linked_headings) >= _FEWEST_STORIES
    if is_home(url) and is_home(metadata.canonical_url or url):
        return lists_stories and not _tells_a_story(layout)
    if metadata.declares_article and (prose or metadata.declared_body):
        return False
    if metadata.declares_listing or _LISTING_PATH.search(address.path):
        return lists_stories or not prose
    if _STORY_ADDRESS.search(f"{address.path}?{address.query}") or _tells_a_story(layout):
        return False
    if metadata.title and not page.text:  # a shell for scripts to fill, with no sign of being an article
        return True
    return lists_stories and (prose < _LONGEST_BLURB or _is_thick_with_links(layout.sizes[layout.body]))


def _tells_a_story(layout: Layout) -> bool:
    """Whether the headline and the body share an element that is mostly their own text."""
    if layout.headline is None:
        return False
    holder = next((each for each in layout.headline.iterancestors() if each in layout.spine), layout.root)
    size = layout.sizes[holder]
    if holder.tag != "article" and size.prose < _SHORTEST_STORY and len(layout.teasers) >= _FEWEST_STORIES:
        return False
    return size.text > 2 * size.linked and not _is_thick_with_links(size)


def _is_thick_with_links(size: Size) -> bool:
    return (size.story_links - 1) * _PROSE_PER_LINK > size.prose
