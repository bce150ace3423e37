"""The traits of a row that say nothing about its truth, and so should not predict its label."""

from collections.abc import Hashable
from typing import NamedTuple

from parakh.corpus.nested import Social
from parakh.corpus.rows import Row
from parakh.corpus.text import without_links


class Trait(NamedTuple):
    check: str
    field: str
    wording: str
    """What rows with a value of it do, as in "60% of fake rows ...". `{}` stands for the value."""


_OPTIONAL = ("title", "author", "url", "published_at", "external_id", "social")
_SOCIAL = tuple(Social.__annotations__)
_MARKS = {
    "?": "a question mark",
    "!": "an exclamation mark",
    '"': "a double quote",
    "'": "a single quote",
    ":": "a colon",
    "|": "a bar",
    "…": "an ellipsis",
}
_CLOSING = (
    _MARKS | dict.fromkeys(".।。", "a full stop or danda") | dict.fromkeys("”’", "a curly quote") | {")": "a bracket"}
)

TRAITS = (
    Trait("source", "source", "come from {}"),
    Trait("language", "language", "are in {}"),
    Trait("language", "script", "are in the script {}"),
    Trait("kind", "kind", "are of the kind {}"),
    Trait("picture", "images", "have a picture"),
    Trait("urls", "text", "hold a link"),
    Trait("punctuation", "text", "end in {}"),
    *(Trait("punctuation", "text", f"hold {name}") for name in _MARKS.values()),
    *(Trait("missing", name, f"lack `{name}`") for name in _OPTIONAL),
    *(Trait("missing", "social", f"lack `social.{name}`") for name in _SOCIAL),
)
LENGTH = Trait("length", "text", "are {} characters long")
PICTURE_TEXT = Trait("picture_text", "images", "have text in their picture")
DATE = Trait("date", "published_at", "are dated {}")


def traits(row: Row) -> tuple[Hashable, ...]:
    """A value for each of TRAITS."""
    prose = without_links(row["text"])
    social = row["social"] or {}
    return (
        *(row["source"], row["language"], row["script"], row["kind"], bool(row["images"]), prose != row["text"]),
        _CLOSING.get(prose.rstrip()[-1:], "no punctuation"),
        *[mark in prose for mark in _MARKS],
        *[not row[name] for name in _OPTIONAL],
        *[name not in social for name in _SOCIAL],
    )
