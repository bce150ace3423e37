"""An item, and each of its variants, as a row of a release: with no personal details.

`images` holds descriptions here. The bytes are added as the rows are written.
"""

from collections.abc import Callable
from functools import lru_cache
from hashlib import blake2b
from typing import Any, NamedTuple

from parakh.corpus.fields import Field
from parakh.corpus.folder import Corpus
from parakh.corpus.item import Item
from parakh.corpus.nested import Picture, PictureDetails, Variant
from parakh.corpus.personal.finder import PSEUDONYM
from parakh.corpus.personal.scrubber import Scrubber
from parakh.corpus.rows import Row, rows, variant_row
from parakh.datasets_card.columns import released_fields


class _Owner(NamedTuple):
    """Whose item a string is part of."""

    is_post: bool
    accounts: tuple[str, ...]


Treatment = Callable[[Any, _Owner], Any]


def fingerprint(scrubbed_text: str) -> str:
    """Lets `hydrate` tell whether a text has changed. Of the scrubbed text, or a phone number could be guessed."""
    return blake2b(
        PSEUDONYM.sub("", scrubbed_text).replace("\n", " ").encode(errors="replace"), digest_size=8
    ).hexdigest()


class RowMaker:
    def __init__(self, corpus: Corpus, scrub: Scrubber) -> None:
        self._corpus = corpus
        self.scrub = scrub
        self.fields = released_fields(corpus)
        # Sources, licences and the claims in evidence come again and again.
        text = lru_cache(maxsize=20_000)(scrub)
        self._of_strings: dict[str | None, Treatment] = {
            "text": lambda value, _: text(value) if len(value) < 500 else scrub(value),
            "address": lambda value, owner: scrub.address(value, owner.accounts),
            "identifier": lambda value, owner: scrub.identifier(value, owner.accounts),
            "account": lambda value, _: scrub.account(str(value)),
            "byline": lambda value, owner: scrub.account(value) if owner.is_post else text(value),
            "annotator": lambda value, _: scrub.annotator(value),
        }
        # The text is scrubbed with its spans, which move with its words.
        treatments = {name: self._treatment(field) for name, field in self.fields.items() if name != "text"}
        self._treatments = {name: treat for name, treat in treatments.items() if treat}
        self._of_pictures = self._treatment(Field(type=PictureDetails))

    def original(self, item: Item) -> Row:
        row, owner = next(rows(self._corpus, [item])), _owner(item)
        row.update(share="text", pair=None)
        row["text"], row["rationales"] = self.scrub.with_spans(item.text, item.rationales)
        row["fingerprint"] = fingerprint(row["text"])
        for name, treat in self._treatments.items():
            if value := row.get(name):
                row[name] = treat(value, owner)
        row["images"] = [self.picture(picture, item) for picture in item.images]
        return row

    def variant(self, parent: Row, item: Item, variant: Variant) -> Row:
        row = variant_row(self._corpus, parent, variant)
        if "text" in variant:
            row.update((name, self.scrub(row[name])) for name in ("title", "text", "statement") if row[name])
            row["fingerprint"] = fingerprint(row["text"])
        if "images" in variant:
            row["images"] = [self.picture(picture, item) for picture in variant["images"]]
        return row

    def picture(self, picture: Picture, item: Item) -> Row:
        assert self._of_pictures
        findings = item.picture_findings.get(picture["sha256"])
        details: Row = self._of_pictures({**picture, "text": findings and findings["text"]}, _owner(item))
        return details | {"format": picture["format"]}

    def _treatment(self, field: Field) -> Treatment | None:
        """None where there is nothing to make safe. A record loses any member that it does not declare."""
        if element := field.element:
            each = self._treatment(element)
            return each and (lambda values, owner: [each(value, owner) for value in values])
        if members := {name: self._treatment(member) for name, member in field.members.items()}:
            return lambda record, owner: {
                name: treat(record[name], owner) if treat and record[name] else record[name]
                for name, treat in members.items()
                if name in record
            }
        return self._of_strings.get(field.privacy) if field.type is str else None


def _owner(item: Item) -> _Owner:
    if item.kind != "post" and not item.social:
        return _Owner(False, ())
    social = item.social or {}
    return _Owner(
        True, tuple(str(name) for name in (item.author, social.get("account"), social.get("shared_from")) if name)
    )
