"""The curator's corrections. They lie on top of every step's findings, so no rerun can undo them."""

from typing import Literal, Self

from pydantic import Field, model_validator

from parakh.corpus.datafiles import Strict
from parakh.corpus.errors import ParakhError
from parakh.corpus.folder import Corpus
from parakh.corpus.item import Findings, Item
from parakh.corpus.links import Link
from parakh.corpus.settings.values import LanguageCode

_LINK = "override"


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


def override(corpus: Corpus, id_: str, correction: Correction) -> None:
    store = corpus.store
    item = store.item(id_)
    stored = store.layer("override", [item.number]).get(item.number)
    layer = stored.findings if stored else {}
    with corpus.db.transaction():
        corpus.links.remove(_links(corpus, item, layer))
        layer = ({} if correction.clear else layer) | _changes(corpus, item, correction)
        corpus.links.add(_links(corpus, item, layer))
        store.save("override", {item.number: layer})
        store.log(item.number, "override", correction.model_dump(exclude_defaults=True))


def _changes(corpus: Corpus, item: Item, correction: Correction) -> Findings:
    changes: Findings = {}
    if correction.label:
        if item.kind == "factcheck":
            raise ParakhError(f"{item.id} is a fact-checker's article: it is evidence, and takes no label.")
        changes |= {"label": None if correction.label == "none" else correction.label, "label_basis": "override"}
    if correction.language:
        changes["language"] = correction.language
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
    return [Link(min(item.number, other), max(item.number, other), _LINK) for other in originals]
