"""The part of an item that is searched. A story is told in its opening."""

from parakh.corpus.item import Item
from parakh.corpus.text import titled
from parakh.curation.wording import prose

CITABLE = (None, "too_short", "language", "duplicate", "withheld")
"""A claim is evidence even if it was dropped for one of these reasons, which say nothing against its verdict."""

# In characters. A post may come to its point late, and an article never does.
_OF_AN_ARTICLE, _OF_A_POST = 500, 1500


def opening(item: Item) -> str | None:
    """None for an item that takes no part."""
    if item.reason and not (item.kind in ("claim", "factcheck") and item.reason in CITABLE):
        return None
    length = _OF_AN_ARTICLE if item.kind in ("article", "factcheck") else _OF_A_POST
    text = item.text[: 2 * length]
    return prose(text if item.kind == "claim" else titled(item.title, text))[:length]
