"""The curator's corrections. They lie on top of every step's findings, so no rerun can undo them.

A correction is stored with the item that was named, and `dedup` carries it to every copy, present or to come.
"""

from typing import Literal, Self

from pydantic import Field, model_validator

from parakh.corpus.datafiles import Strict
from parakh.corpus.errors import ParakhError
from parakh.corpus.folder import Corpus
from parakh.corpus.item import BARRED, Findings, Item
from parakh.corpus.links import Link, link_between
from parakh.corpus.settings.values import LanguageCode
from parakh.curation.duplicates.step import COPIES

_LINK = "override"
_OF_THE_LABEL, _OF_THE_FATE = ("label", "label_basis"), ("drop", "keep", "duplicate_of")


class Correction(Strict):
    reason: str = Field(pattern=r"\S")
    label: Literal["fake", "real", "none"] | None = None
    language: LanguageCode | None = None
    drop: bool = False
    keep: bool = False
    duplicate_of: str | None = None
    clear: bool = False

    @model_validator(mode="after")
    def _says_one_thing(self) -> Self:
        fates = self.drop + self.keep + bool(self.duplicate_of)
        if fates > 1:
            raise ValueError("give only one of drop, keep and duplicate-of")
        if not (fates or self.label or self.language or self.clear):
            raise ValueError("say what to change: label, language, drop, keep, duplicate-of or clear")
        return self


def override(corpus: Corpus, id_: str, correction: Correction) -> list[int]:
    """Gives the numbers of the item's copies that the correction reaches. `dedup` must be up to date."""
    store = corpus.store
    item = store.item(id_)
    if (correction.label or correction.drop) and not (correction.keep or correction.duplicate_of or correction.clear):
        item = _stayer(corpus, item)
    changes = _changes(corpus, item, correction)
    is_alone = correction.keep or correction.duplicate_of or (item.keep and not (correction.drop or correction.clear))
    copies = [] if is_alone else _copies(corpus, item)
    layers = {number: stored.findings for number, stored in store.layer("override", [item.number, *copies]).items()}
    with corpus.db.transaction():
        before = layers.get(item.number, {})
        after = ({} if correction.clear else before) | changes
        corpus.links.replace(_links(corpus, item, before), _links(corpus, item, after))
        saved = {item.number: after}
        for number in copies:
            if (layer := _of_a_copy(layers.get(number, {}), correction)) != layers.get(number, {}):
                saved[number] = layer
        store.save("override", saved)
        for number in saved:
            through = {} if number == item.number else {"through": item.id}
            store.log(number, "override", correction.model_dump(exclude_defaults=True) | through)
    return copies


def _stayer(corpus: Corpus, item: Item) -> Item:
    """What is decided of an item that only the curator called a copy goes to its original. `dedup` cannot know."""
    stored = corpus.store.layer("override", [item.number]).get(item.number)
    original = corpus.store.numbers([(stored and stored.findings.get("duplicate_of")) or ""])
    return corpus.store.item(next(iter(original))) if original else item


def _copies(corpus: Corpus, item: Item) -> list[int]:
    """The same words with another photo say something else, and an item that the curator kept is no copy."""
    family = sorted(corpus.links.reached([item.number], (*COPIES, _LINK))[0] - {item.number})
    distance, own = corpus.settings.dedup.photo_distance, _photos(item)

    def shows_the_same(other: Item) -> bool:
        if not (own and (theirs := _photos(other))) or item.kind == "article":
            return True
        return len(own) == len(theirs) and all(min((a ^ b).bit_count() for b in theirs) <= distance for a in own)

    others = corpus.store.items(family, ("record", "extract", "images", "override"))
    is_review = item.kind == "factcheck"
    return [o.number for o in others if not o.keep and (o.kind == "factcheck") == is_review and shows_the_same(o)]


def _photos(item: Item) -> list[int]:
    return [int(picture["phash"] or picture["sha256"][:16], 16) for picture in item.images]


def _of_a_copy(layer: Findings, correction: Correction) -> Findings:
    """A copy's own overrides, less those that the correction replaces."""
    is_merged = layer.get("duplicate_of")
    replaced = {
        *_OF_THE_LABEL * bool(correction.label or correction.clear),
        *_OF_THE_FATE * bool(correction.clear and not is_merged),
        *["language"] * correction.clear,
    }
    kept = {name: value for name, value in layer.items() if name not in replaced}
    return kept | {"language": correction.language} if correction.language else kept


def _changes(corpus: Corpus, item: Item, correction: Correction) -> Findings:
    changes: Findings = {}
    if correction.label:
        if item.kind == "factcheck":
            raise ParakhError(f"{item.id} is a fact-checker's article: it is evidence, and takes no label.")
        changes |= {"label": None if correction.label == "none" else correction.label, "label_basis": "override"}
    if correction.language:
        changes["language"] = correction.language
    if correction.keep and item.reason in (*BARRED, "withdrawn"):
        raise ParakhError(f"{item.id} is {item.reason.replace('_', ' ')}, and no override sets that aside.")
    if correction.duplicate_of:
        original = corpus.store.item(correction.duplicate_of)
        if original.id == item.id:
            raise ParakhError("An item cannot be a duplicate of itself.")
        if original.reason:
            raise ParakhError(f"{original.id} is itself dropped ({original.reason}). Keep it first, with --keep.")
    if correction.drop or correction.keep or correction.duplicate_of:
        drop = "duplicate" if correction.duplicate_of else "curator" if correction.drop else None
        changes |= {"drop": drop, "keep": correction.keep, "duplicate_of": correction.duplicate_of}
    return changes


def _links(corpus: Corpus, item: Item, layer: Findings) -> list[Link]:
    originals = corpus.store.numbers([layer.get("duplicate_of") or ""]).values()
    return [link_between(item.number, other, _LINK) for other in originals]
