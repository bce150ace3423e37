"""The `clean` step: plain, normalised text, its statement, and whether there is enough of it."""

from typing import Any, NamedTuple

from parakh.corpus.boilerplate import without_boilerplate
from parakh.corpus.item import Findings, Item, Kind
from parakh.corpus.steps import ItemStep
from parakh.corpus.text import normalise, sentences, words
from parakh.curation.claims.cutting import claim_alone, without_affixes
from parakh.curation.markup import without_markup

_QUOTES = str.maketrans("“”„«»‘’", '"""""\'\'')
_CLOSING = " .।॥|!?…:;,。！？"


class Raw(NamedTuple):
    kind: Kind
    title: str | None
    text: str
    author: str | None
    is_claim: bool
    """Whether it stands for a rumour. A row that is labelled real may be a debunk, and must stay whole."""


class Clean(ItemStep[list[Any]]):
    name = "clean"
    version = 2
    outputs = ("title", "text", "author", "statement")

    def select(self, item: Item) -> list[Any] | None:
        is_claim = not item.given_split and (item.kind == "claim" or (item.kind, item.given_label) == ("post", "fake"))
        return None if item.reason and not item.text else [item.kind, item.title, item.text, item.author, is_claim]

    def measure(self, inputs: list[Raw]) -> list[Findings]:
        return [_cleaned(Raw(*raw)) for raw in inputs]

    def decided_with(self) -> object:
        return self.settings.clean

    def decide(self, item: Item, measured: Findings) -> Findings:
        limits, count = self.settings.clean, measured["details"]["words"]
        least = limits.min_article_words if item.kind == "article" else limits.min_short_words
        return {"drop": "no_text" if not count else "too_short" if count < least else None}


def _cleaned(raw: Raw) -> Findings:
    title, author = (" ".join(plain_text(line).split()) or None if line else None for line in (raw.title, raw.author))
    text = plain_text(raw.text)
    if raw.kind in ("article", "factcheck"):
        text = without_boilerplate(text)
    elif raw.is_claim:
        text = claim_alone(text)
    # What cleaning left as it was is not stored again.
    changes = {
        name: new
        for name, new in zip(raw._fields[1:4], (title, text, author), strict=True)
        if new != getattr(raw, name)
    }
    return {**changes, "statement": statement(raw.kind, title, text), "details": {"words": len(words(text))}}


def plain_text(text: str) -> str:
    """Text without markup or entities, normalised."""
    return normalise(without_markup(text))


def statement(kind: Kind, title: str | None, text: str) -> str:
    """The claim, the post or the headline, on one line, with plain quotes and no closing punctuation.

    Claims end in a full stop and headlines do not, and a model would learn that before anything else.
    """
    if kind in ("article", "factcheck"):
        text = title or next(iter(sentences(text.partition("\n")[0])), "")
    text = without_affixes(text.replace("\n", " ").translate(_QUOTES).rstrip(_CLOSING)).rstrip(_CLOSING)
    quote = text[-1:]
    if quote and quote in "\"'":
        text = text[:-1].rstrip(_CLOSING) + quote
        if text.startswith(quote) and text.count(quote) == 2:
            text = text[1:-1].strip()
    return text
