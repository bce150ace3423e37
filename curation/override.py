"""The curator's corrections. They lie on top of every step's findings, so no rerun can undo them.

A label or a drop is stored with the item that was named, and `dedup` carries it to every copy, present or to come.
Other corrections are stored with each present copy too.
"""

from collections.abc import Mapping
from typing import Literal, Self

from pydantic import Field, model_validator

from parakh.corpus.datafiles import Strict
from parakh.corpus.errors import ParakhError
from parakh.corpus.folder import Corpus
from parakh.corpus.item import BARRED, Findings, Item
from parakh.corpus.links import COPIES, PLACED, Link, link_between
from parakh.corpus.nested import PictureLink
from parakh.corpus.settings.values import LanguageCode
from parakh.corpus.text import normalise
from parakh.curation.batches import Batch, OverrideLog, Patch
from parakh.curation.clean import statement

NONE, OWN_STORY = "none", "own"
_LAYER = _LINK = "override"
_OF_THE_LABEL, _OF_THE_FATE = ("label", "label_basis"), ("drop", "keep", "duplicate_of")
_OF_EVERY_COPY = ("language", "statement", "topic", "placement", "picture_links")


class Correction(Strict):
    reason: str = Field(pattern=r"\S")
    label: Literal["fake", "real", "none"] | None = None
    language: LanguageCode | None = None
    statement: str | None = Field(None, pattern=r"[\p{L}\p{N}]")
    topic: str | None = Field(None, pattern=r"\S", max_length=80)
    story: str | None = Field(None, min_length=1)
    picture: str | None = Field(None, min_length=1)
    drop: bool = False
    keep: bool = False
    duplicate_of: str | None = None
    clear: bool = False

    @model_validator(mode="after")
    def _says_one_thing(self) -> Self:
        if self.drop + self.keep + bool(self.duplicate_of) > 1:
            raise ValueError("give only one of drop, keep and duplicate-of")
        if not self.changes:
            names = (name.replace("_", "-") for name in type(self).model_fields if name != "reason")
            raise ValueError(f"say what to change, with one of {', '.join(names)}")
        return self

    @property
    def changes(self) -> dict[str, str | bool]:
        return {name: value for name, value in self if value and name != "reason"}


class _RefusedError(ParakhError):
    """The correction does not suit this item, though it may suit the others of its batch."""


class Plan:
    """What some corrections, by item number, would do. `dedup` must be up to date for it to know every copy."""

    def __init__(self, corpus: Corpus, corrections: Mapping[int, Correction]) -> None:
        self._corpus, self._newest = corpus, corpus.store.newest_number()
        self._patches: dict[int, Patch] = {}
        self.named: dict[int, Correction] = {}
        self.copies: dict[int, tuple[str, Correction]] = {}
        """Each that a correction reaches, with the id of the item that was named."""
        self.refused: list[str] = []
        for item in corpus.store.items(list(corrections)):
            try:
                self._add(item, corrections[item.number])
            except _RefusedError as error:
                self.refused.append(str(error))
        if self.refused and not self.named:
            raise ParakhError(self.refused[0])

    def apply(self, batch: Batch) -> None:
        corpus, store = self._corpus, self._corpus.store
        with corpus.db.transaction():
            before = _layers(corpus, self._patches)
            OverrideLog(corpus.db).add(batch, self._patches, before)
            _save(corpus, {number: patch.applied_to(before[number]) for number, patch in self._patches.items()})
            signed = {"by": batch.author, "batch": batch.id}
            for number, (through, correction) in self.copies.items():
                if number not in self.named or self.named[number] != correction:
                    store.log(
                        number, _LAYER, correction.model_dump(exclude_defaults=True) | signed | {"through": through}
                    )
            for number, correction in self.named.items():
                store.log(number, _LAYER, correction.model_dump(exclude_defaults=True) | signed)

    def _add(self, item: Item, correction: Correction) -> None:
        corpus = self._corpus
        if (correction.label or correction.drop) and not (
            correction.keep or correction.duplicate_of or correction.clear
        ):
            item = _stayer(corpus, item)
        added = (
            _of_the_label(item, correction) | _of_the_fate(corpus, item, correction) | self._shared(item, correction)
        )
        self.named[item.number] = correction
        self._patch(item.number, Patch([*_OF_THE_LABEL, *_OF_THE_FATE, *_OF_EVERY_COPY] * correction.clear, added))
        is_alone = (
            correction.keep or correction.duplicate_of or (item.keep and not (correction.drop or correction.clear))
        )
        # Otherwise each of a thousand copies would go through all the others.
        if is_alone or self.copies.get(item.number, (None, None))[1] == correction:
            return
        for copy in _copies(corpus, item):
            _require_agreement(item, correction, copy, self.named.get(copy.number))
            self.copies[copy.number] = item.id, correction
            self._patch(copy.number, _of_a_copy(copy, correction, added))

    def _patch(self, number: int, patch: Patch) -> None:
        self._patches[number] = self._patches[number].then(patch) if number in self._patches else patch

    def _shared(self, item: Item, correction: Correction) -> Findings:
        changes: Findings = {}
        if correction.language:
            changes["language"] = correction.language
        if correction.statement:
            changes["statement"] = statement("post", None, normalise(correction.statement))
        if correction.topic:
            changes["topic"] = None if correction.topic == NONE else " ".join(normalise(correction.topic).split())
        if correction.story:
            beside = None if correction.story == OWN_STORY else self._corpus.store.item(correction.story).id
            if beside == item.id:
                raise _RefusedError(f"{item.id} is in its own story already. To part it from the others, say 'own'.")
            changes["placement"] = {"beside": beside, "newest": self._newest}
        if correction.picture:
            changes["picture_links"] = [] if correction.picture == NONE else [_candidate(item, correction.picture)]
        return changes


def override(corpus: Corpus, id_: str, correction: Correction) -> None:
    """Correct one item, as a batch of its own."""
    Plan(corpus, {corpus.store.item(id_).number: correction}).apply(Batch.new("override", correction.reason))


def undo_overrides(corpus: Corpus, batch: Batch) -> list[int]:
    """Gives the numbers of its items."""
    with corpus.db.transaction():
        _save(corpus, layers := OverrideLog(corpus.db).undo(batch))
        for number in layers:
            corpus.store.log(number, "undo", {"by": batch.undone_by, "batch": batch.id})
    return list(layers)


def _layers(corpus: Corpus, numbers: Mapping[int, object]) -> dict[int, Findings]:
    stored = corpus.store.layer(_LAYER, numbers)
    return {number: stored[number].findings if number in stored else {} for number in numbers}


def _save(corpus: Corpus, layers: Mapping[int, Findings]) -> None:
    before = _layers(corpus, layers)
    changed = {number: layer for number, layer in layers.items() if layer != before[number]}
    corpus.links.replace(_links(corpus, {number: before[number] for number in changed}), _links(corpus, changed))
    corpus.store.save(_LAYER, changed)


def _links(corpus: Corpus, layers: Mapping[int, Findings]) -> list[Link]:
    originals = {number: layer.get("duplicate_of") or "" for number, layer in layers.items()}
    beside = {number: layer.get("placement", {}).get("beside") or "" for number, layer in layers.items()}
    known = corpus.store.numbers({*originals.values(), *beside.values()})
    return [
        *(link_between(number, known[id_], _LINK) for number, id_ in originals.items() if id_ in known),
        *(Link(n, known[id_], PLACED) for n, id_ in beside.items() if id_ in known and known[id_] != n),
    ]


def _stayer(corpus: Corpus, item: Item) -> Item:
    """What is decided of an item that only the curator called a copy goes to its original. `dedup` cannot know."""
    stored = corpus.store.layer(_LAYER, [item.number]).get(item.number) if item.duplicate_of else None
    original = corpus.store.numbers([stored.findings.get("duplicate_of") or ""]) if stored else {}
    return corpus.store.item(next(iter(original))) if original else item


def _copies(corpus: Corpus, item: Item) -> list[Item]:
    """The same words with another photo say something else, and an item that the curator kept is no copy."""
    family = sorted(corpus.links.reached([item.number], (*COPIES, _LINK))[0] - {item.number})
    distance, own = corpus.settings.dedup.photo_distance, _photos(item)

    def shows_the_same(other: Item) -> bool:
        if not (own and (theirs := _photos(other))) or item.kind == "article":
            return True
        return len(own) == len(theirs) and all(min((a ^ b).bit_count() for b in theirs) <= distance for a in own)

    others = corpus.store.items(family, ("record", "extract", "images", _LAYER))
    is_review = item.kind == "factcheck"
    return [o for o in others if not o.keep and (o.kind == "factcheck") == is_review and shows_the_same(o)]


def _photos(item: Item) -> list[int]:
    return [int(picture["phash"] or picture["sha256"][:16], 16) for picture in item.images]


def _require_agreement(item: Item, correction: Correction, copy: Item, its_own: Correction | None) -> None:
    for name, value in its_own.changes.items() if its_own else ():
        if correction.changes.get(name, value) != value:
            raise ParakhError(
                f"{copy.id} and {item.id} are copies, so they cannot each have a {name} of their own. Give them the "
                "same, or first part them with `parakh override --keep`. Nothing was changed."
            )


def _of_a_copy(copy: Item, correction: Correction, added: Findings) -> Patch:
    """It loses those of its own overrides that the correction replaces."""
    removed = [
        *_OF_THE_LABEL * bool(correction.label or correction.clear),
        *_OF_THE_FATE * (correction.clear and not copy.duplicate_of),
        *_OF_EVERY_COPY * correction.clear,
    ]
    # A picture stays with the item that fetched it, through which a purge finds it.
    return Patch(removed, {name: added[name] for name in _OF_EVERY_COPY if name in added and name != "picture_links"})


def _of_the_label(item: Item, correction: Correction) -> Findings:
    if not correction.label:
        return {}
    if item.kind == "factcheck":
        raise _RefusedError(f"{item.id} is a fact-checker's article: it is evidence, and takes no label.")
    return {"label": None if correction.label == NONE else correction.label, "label_basis": "override"}


def _of_the_fate(corpus: Corpus, item: Item, correction: Correction) -> Findings:
    if correction.keep and item.reason in (*BARRED, "withdrawn"):
        raise _RefusedError(f"{item.id} is {item.reason.replace('_', ' ')}, and no override sets that aside.")
    if correction.duplicate_of:
        original = corpus.store.item(correction.duplicate_of)
        if original.id == item.id:
            raise _RefusedError(f"{item.id} cannot be a duplicate of itself.")
        if original.reason:
            raise ParakhError(f"{original.id} is itself dropped ({original.reason}). Keep it first, with --keep.")
    if not (correction.drop or correction.keep or correction.duplicate_of):
        return {}
    drop = "duplicate" if correction.duplicate_of else "curator" if correction.drop else None
    return {"drop": drop, "keep": correction.keep, "duplicate_of": correction.duplicate_of}


def _candidate(item: Item, chosen: str) -> PictureLink:
    """By its address, or its place from 1."""
    for place, link in enumerate(item.picture_candidates, 1):
        if chosen in (str(place), link["url"]):
            if not (digest := item.fetched.get(link["url"])):
                raise _RefusedError(f"{link['url']} has not been fetched. Run `parakh crawl --retry-failed` first.")
            return {"url": link["url"], "caption": link.get("caption"), "sha256": digest}
    raise _RefusedError(f"{item.id} has no candidate picture '{chosen}'. `parakh show {item.id}` lists those it has.")
