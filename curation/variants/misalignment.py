"""Pairs each text that has a picture with the pictures of other stories in its split."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from random import Random
from typing import NamedTuple

from parakh.corpus.folder import Corpus
from parakh.corpus.item import Item, Variant
from parakh.corpus.runner import Runner
from parakh.corpus.steps import Step, StepReport
from parakh.corpus.store import RELEASED
from parakh.curation.variants.identity import new_variant

_TRIES = 20
_SAME_PHOTO = 12  # bits of pHash


class _Pictured(NamedTuple):
    id: str
    number: int
    group: str | None
    split: str | None
    language: str | None
    topic: str | None
    pictures: list[tuple[str, int]]
    """The `sha256` and pHash of each that has one."""

    def pool(self, method: str) -> tuple[str | None, ...]:
        return (self.split,) if method == "random_picture" else (self.split, self.language, self.topic)


class Misalignment(Step):
    name = "misalign"
    needs = ("language", "images", "label", "split")
    uses = ("enrich", "donor purged")
    outputs = ("misaligned",)
    reads_languages = False

    def depends_on(self) -> object:
        return self.settings.seed, self.settings.augment.misaligned, self.settings.augment.spot_check

    def erase(self, corpus: Corpus, numbers: Sequence[int]) -> None:
        """Purging a donor changes nothing in the items that show its picture."""
        store = corpus.store
        donors = store.ids(store.layer("images", numbers)).values()
        store.touch("donor purged", {number for id_ in donors for number in store.with_layer(self.name, holding=id_)})

    def update(self, runner: Runner, changed: Sequence[int]) -> StepReport:
        store = runner.corpus.store
        pictured = store.with_layer("images", holding="sha256") if self.settings.augment.misaligned else []
        numbers = [number for (number,) in store.values(["number"], pictured, RELEASED)]
        texts = sorted(map(_pictured, store.items(numbers, self.reads)))
        donors = {one.id: one for one in _donors(texts)}
        pools: dict[tuple[str | None, ...], list[_Pictured]] = defaultdict(list)
        for donor in donors.values():
            for method in ("random_picture", "hard_picture"):
                pools[donor.pool(method)].append(donor)

        paired = store.with_layer(self.name)
        before = store.layer(self.name, paired)
        findings: dict[int, dict[str, list[Variant]]] = {number: {"misaligned": []} for number in paired}
        for text in texts:
            earlier = before[text.number].findings["misaligned"] if text.number in before else []
            findings[text.number] = {"misaligned": list(self._pairs(text, earlier, donors, pools))}
        store.save(self.name, findings)
        return StepReport(self.name, len({text.number for text in texts}.intersection(changed)))

    def _pairs(
        self,
        text: _Pictured,
        earlier: list[Variant],
        donors: dict[str, _Pictured],
        pools: dict[tuple[str | None, ...], list[_Pictured]],
    ) -> Iterator[Variant]:
        used = {text.group}
        for method in ("hard_picture", "random_picture") if text.topic not in (None, "other") else ("random_picture",):
            variant, pool = new_variant(self.settings, text.id, method, "misaligned"), pools[text.pool(method)]
            # A pair that still holds stays, since someone may have checked it.
            kept = [
                donors[one["donor"]] for one in earlier if one["seed"] == variant["seed"] and one["donor"] in donors
            ]
            for donor in (*kept, *Random(variant["seed"]).sample(pool, min(_TRIES, len(pool)))):
                digest, phash = donor.pictures[0]
                differs = all((phash ^ own).bit_count() > _SAME_PHOTO for _, own in text.pictures)
                if differs and donor.group not in used and donor.pool(method) == text.pool(method):
                    used.add(donor.group)
                    yield {**variant, "donor": donor.id, "donor_picture": digest}
                    break


def _pictured(item: Item) -> _Pictured:
    pictures = [(picture["sha256"], int(picture["phash"], 16)) for picture in item.images if picture["phash"]]
    return _Pictured(item.id, item.number, item.group, item.split, item.language, item.topic, pictures)


def _donors(texts: list[_Pictured]) -> Iterator[_Pictured]:
    """With only the pictures that belong to one story in one split: a logo fits any text as well as its own."""
    stories: dict[int, set[tuple[str | None, str | None]]] = defaultdict(set)
    for text in texts:
        for _, phash in text.pictures:
            stories[phash].add((text.group, text.split))
    for text in texts:
        if own := [picture for picture in text.pictures if len(stories[picture[1]]) == 1]:
            yield text._replace(pictures=own)
