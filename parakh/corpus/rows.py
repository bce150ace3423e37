"""An item as users see it. `export` and a release share these names."""

from collections.abc import Iterable, Iterator
from operator import attrgetter
from typing import Any

from parakh.corpus.columns import FIELDS
from parakh.corpus.fields import Field, fields_of
from parakh.corpus.folder import Corpus
from parakh.corpus.item import DECISIONS, Item
from parakh.corpus.nested import Picture, Variant

Row = dict[str, Any]


_OF_THE_ITEM = (*fields_of(Item), "status")
_VALUES = attrgetter(*_OF_THE_ITEM)
_OF_A_DONOR = ("record", "images", "enrich", "misalign", "votes", "label", "split", *DECISIONS)
_OF_AN_ORIGINAL: Row = {"variant_of": None, "augmentation": None, "seed": None, "synthetic": False}


def all_fields(corpus: Corpus) -> dict[str, Field]:
    return {**FIELDS, **corpus.added.fields}


def without_text(corpus: Corpus) -> Row:
    """What no longer holds when a row is given another text, with its empty values."""
    return {name: field.empty for name, field in all_fields(corpus).items() if field.from_text}


def rows(corpus: Corpus, items: Iterable[Item]) -> Iterator[Row]:
    added = {name: field.empty for name, field in corpus.added.fields.items()}
    for item in items:
        row = dict(zip(_OF_THE_ITEM, _VALUES(item), strict=True), **_OF_AN_ORIGINAL)
        row.update((name, item.added.get(name, empty)) for name, empty in added.items())
        if not item.licence and (source := corpus.source(item.source)):
            row["licence"] = source.licence
        row["images"] = [{**image, "findings": item.picture_findings.get(image["sha256"])} for image in item.images]
        if not item.translation_status:
            row |= {"text_en": item.given_text_en, "back_translation": item.given_back_translation}
        row["translation_status"] = item.translation_status or ("not_needed" if item.language == "en" else "pending")
        yield row


def variant_row(corpus: Corpus, parent: Row, variant: Variant) -> Row:
    """A misaligned pair's picture is another item's, so it is for the caller to add."""
    own = ("id", "augmentation", "seed", "title", "text", "statement", "images")
    row = parent | {name: value for name, value in variant.items() if name in own} | {"variant_of": parent["id"]}
    if "text" in variant:
        row |= without_text(corpus)
    if "donor" in variant:
        row |= {"images": [], "aligned": False}
    if "donor" in variant or "images" in variant:
        row["picture_fit"] = variant.get("picture_fit")
    if variant.get("synthetic"):
        row |= {"synthetic": True, "label": "fake", "label_basis": "synthetic", "verdict": None, "evidence": []}
        # Nobody published this, and nobody may be taken to have.
        row |= dict.fromkeys(("url", "canonical_url", "external_id", "author"))
    return row


def lent_pictures(corpus: Corpus, variant: Variant) -> Iterator[tuple[Item, Picture]]:
    """A misaligned pair's picture with the item that it belongs to, if that still has it."""
    numbers = corpus.store.numbers([variant["donor"]] if "donor" in variant else [])
    for donor in corpus.store.items(list(numbers.values()), _OF_A_DONOR):
        yield from ((donor, picture) for picture in donor.images if picture["sha256"] == variant["donor_picture"])


def rows_with_variants(corpus: Corpus, items: Iterable[Item]) -> Iterator[Row]:
    for item in items:
        yield (parent := next(rows(corpus, [item])))
        for variant in item.current_variants:
            row = variant_row(corpus, parent, variant)
            row["images"] = row["images"] + [picture for _, picture in lent_pictures(corpus, variant)]
            yield row | {"status": "dropped", "reason": "rejected"} if variant["id"] in item.rejected_variants else row
