"""What an element's tag, classes and style say about whether it is part of the article's text."""

import re
from enum import Enum, auto
from functools import lru_cache

from parakh.crawler.markup import Element


class Clutter(Enum):
    FURNITURE = auto()
    ILLUSTRATION = auto()
    """Not text, but it may hold one of the article's pictures."""
    HIDDEN = auto()


_BY_TAG = {
    **dict.fromkeys(("aside", "footer"), Clutter.FURNITURE),
    **dict.fromkeys(("figure", "figcaption", "noscript"), Clutter.ILLUSTRATION),
}
_NAME_PART = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_FURNITURE = frozenset({
    "ad", "ads", "advert", "advertisement", "advertising", "sponsor", "sponsored", "promo", "outbrain", "taboola",
    "related", "relatedposts", "recommended", "recommendation", "recommendations", "trending", "popular", "recirc",
    "readmore", "alsoread", "comment", "comments", "commentlist", "disqus", "respond", "reply",
    "share", "shares", "sharing", "sharedaddy", "social", "follow", "subscribe", "subscription", "newsletter",
    "dfp", "signup", "login", "cookie", "cookies", "consent", "modal", "popup", "tooltip",
    "nav", "navbar", "navigation", "menu", "breadcrumb", "breadcrumbs", "pagination", "sidebar", "footer", "tags",
    "toolbar", "byline", "author", "authors", "bio", "meta", "metadata", "date", "timestamp", "copyright", "disclaimer",
})  # fmt: skip
_ILLUSTRATION = frozenset({"caption", "figcaption", "credit", "credits", "gallery", "slideshow", "carousel", "banner"})
# Class names that describe the story or the page around it, such as "tag-social-media" and "has-sidebar".
_DESCRIPTIVE = ("tag-", "category-", "author-id", "has-", "with-", "no-")
_BODY_CLASS = re.compile(r"(?:article|entry|post|story)[-_]*(?:body|content|text)", re.IGNORECASE)
_HIDING_CLASSES = frozenset({"sr-only", "screen-reader-text", "visually-hidden"})
_HIDING_STYLE = re.compile(r"display:\s*none|visibility:\s*hidden")


def kind_of_clutter(element: Element) -> Clutter | None:
    kind = None
    for attribute in element.keys():  # noqa: SIM118 (an element iterates over its children)
        if attribute in ("class", "id"):
            kind = kind or _named(element.get(attribute, ""))
        elif attribute == "hidden" or (attribute == "style" and _HIDING_STYLE.search(element.get("style", ""))):
            return Clutter.HIDDEN
    # Comments and sidebars lie within these, and their classes say so.
    if kind and element.tag in ("html", "body", "main"):
        return None
    return kind or _BY_TAG.get(element.tag)


@lru_cache(maxsize=16_384)
def _named(attribute: str) -> Clutter | None:
    names = [name for name in attribute.split() if not name.startswith(_DESCRIPTIVE)]
    if not _HIDING_CLASSES.isdisjoint(names):
        return Clutter.HIDDEN
    if any(map(_BODY_CLASS.fullmatch, names)):
        return None
    parts = set(map(str.lower, _NAME_PART.findall(" ".join(names))))
    if "embed" in parts:  # a post that the article quotes, though its class says "social"
        return None
    if parts & _FURNITURE:
        return Clutter.FURNITURE
    return Clutter.ILLUSTRATION if parts & _ILLUSTRATION else None
