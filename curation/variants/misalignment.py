"""Gives each text whose picture is known to fit the picture of another story in its split, in exchange for its own."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from typing import TYPE_CHECKING

from parakh.corpus.folder import Corpus
from parakh.corpus.nested import Variant
from parakh.corpus.runner import Runner
from parakh.corpus.steps import Step, StepReport
from parakh.corpus.store import RELEASED
from parakh.corpus.vectors import load_picture_vectors, unpacked
from parakh.curation.variants.identity import new_variant, seed_of

if TYPE_CHECKING:
    from parakh.curation.variants.swaps import Pictured, Swap

_HARD, _RANDOM = "hard_picture", "random_picture"


class Misalignment(Step):
    name = "misalign"
    version = 2
    needs = ("language", "images", "label", "split")
    uses = ("votes", "picture_fit", "donor purged")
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
        texts = self._texts(runner.corpus) if self.settings.augment.misaligned else []
        pools = defaultdict(list)
        for text in texts:
            pools[text.pool].append(text)
        before = store.layer(self.name, store.with_layer(self.name))
        earlier = {number: stored.findings["misaligned"] for number, stored in before.items()}
        pairs: dict[int, list[Variant]] = {number: [] for number in earlier}
        for pool in pools.values():
            for method, swap in self._swaps(pool, earlier):
                pairs.update((text.number, [self._pair(text, donor, method)]) for text, donor in (swap, swap[::-1]))
        store.save(self.name, {number: {"misaligned": own} for number, own in pairs.items()})
        return StepReport(self.name, len({text.number for text in texts}.intersection(changed)))

    def _texts(self, corpus: Corpus) -> list[Pictured]:
        """Only those whose first picture belongs to one story in one split: a logo fits any text as well as its own."""
        from parakh.curation.variants.swaps import Pictured

        store = corpus.store
        numbers = [number for (number,) in store.values(["number"], store.with_layer("images", "sha256"), RELEASED)]
        vectors, texts = load_picture_vectors(corpus, numbers), []
        stories: dict[int, set[tuple[str | None, str | None]]] = defaultdict(set)
        for item in store.items(numbers, self.reads):
            hashes = [int(picture["phash"], 16) for picture in item.images if picture["phash"]]
            for phash in hashes:
                stories[phash].add((item.group, item.split))
            if item.has_fitting_picture and item.images[0]["phash"]:
                pool, sha256 = (item.split, item.language), item.images[0]["sha256"]
                own = vectors.get((item.number, sha256))
                texts.append(Pictured(item.id, item.number, item.group, pool, sha256, hashes, own))
        own_stories = (text for text in texts if len(stories[text.hashes[0]]) == 1)
        return sorted(own_stories, key=lambda text: (seed_of(self.settings, text.id, _RANDOM), text.id))

    def _swaps(self, pool: list[Pictured], earlier: Mapping[int, list[Variant]]) -> Iterator[tuple[str, Swap]]:
        """Half of the texts whose pictures have vectors get a hard partner, and the others a random one."""
        from parakh.curation.variants.swaps import in_turn, most_alike

        free = {text.id: text for text in pool}

        def take(method: str, swap: Swap) -> tuple[str, Swap]:
            return method, (free.pop(swap[0].id), free.pop(swap[1].id))

        def is_free(swap: Swap) -> bool:
            return all(text.id in free for text in swap)

        standing = list(self._standing(free, earlier))
        # A random swap gives way to a hard one, unless people are asked to check it.
        yield from (take(method, swap) for method, swap, is_checked in standing if method == _HARD or is_checked)
        wanted = (sum(bool(text.vectors) for text in pool) + 2) // 4 - sum(method == _HARD for method, *_ in standing)
        if wanted > 0:
            alike = most_alike([text for text in free.values() if text.vectors])
            yield from (take(_HARD, swap) for swap in islice(alike, wanted))
        yield from (take(method, swap) for method, swap, _ in standing if is_free(swap))
        yield from (take(_RANDOM, swap) for swap in in_turn(list(free.values())))

    def _standing(
        self, texts: Mapping[str, Pictured], earlier: Mapping[int, list[Variant]]
    ) -> Iterator[tuple[str, Swap, bool]]:
        """The swaps of an earlier run that still hold, and whether each is for a spot check."""
        from parakh.curation.variants.swaps import may_swap

        held = {
            text.id: pair
            for text in texts.values()
            for pair in earlier.get(text.number, ())
            if pair["donor"] in texts
            and pair["donor_picture"] == texts[pair["donor"]].sha256
            and pair["seed"] == seed_of(self.settings, text.id, pair["augmentation"])
        }
        for id_, pair in held.items():
            back, swap = held.get(pair["donor"]), (texts[id_], texts[pair["donor"]])
            if back and id_ == back["donor"] < pair["donor"] and may_swap(*swap):
                yield pair["augmentation"], swap, pair["spot_check"] or back["spot_check"]

    def _pair(self, text: Pictured, donor: Pictured, method: str) -> Variant:
        import numpy as np

        from parakh.curation.neural.picture_model import fit

        pair = new_variant(self.settings, text.id, method, "misaligned")
        pair["donor"], pair["donor_picture"] = donor.id, donor.sha256
        if text.vectors and text.vectors.text and donor.vectors and donor.vectors.model == text.vectors.model:
            words = np.frombuffer(text.vectors.text, np.float16)
            pair["picture_fit"] = fit(unpacked([donor.vectors.picture]), words[None]).item()
        return pair
