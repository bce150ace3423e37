"""Which rows a release holds, config by config."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple, get_args

from parakh.corpus.item import Item, Split, Variant
from parakh.corpus.personal.scrubber import Scrubber
from parakh.corpus.rows import Row, lent_pictures
from parakh.corpus.runner import Runner
from parakh.corpus.store import RELEASED
from parakh.datasets_card.balance import balanced_row, candidates
from parakh.datasets_card.matching import Candidate, matched_pairs
from parakh.datasets_card.released_rows import RowMaker
from parakh.datasets_card.rights import restricted, share_of, taken_down

_BATCH = 500


class Placed(NamedTuple):
    config: str
    """`all` stands for the row's language's config too."""
    row: Row
    whole: Row
    """The row before a public release withheld part of it."""


class Contents:
    def __init__(self, runner: Runner, public: bool = False) -> None:
        self._runner, self._corpus, self._public = runner, runner.corpus, public
        self.scrubber = Scrubber.of(self._corpus)
        self._rows = RowMaker(self._corpus, self.scrubber)
        self._share = cache(lambda source: share_of(runner.corpus, source) if public else "text")
        self._barred = taken_down(self._corpus)
        self.taken_down = self.unshared = 0
        self._parts: dict[tuple[int, str], list[int]] = defaultdict(list)
        # In the order of their ids, which is as good as shuffled: imports often come with one class after the other.
        sql = f"SELECT number, source, coalesce(language, 'und'), split FROM items WHERE {RELEASED} ORDER BY id"
        for number, source, language, split in self._corpus.db.execute(sql):
            if number in self._barred:
                self.taken_down += 1
            elif self._share(source) == "none":
                self.unshared += 1
            else:
                self._parts[get_args(Split).index(split), language].append(number)
        self.numbers = {number for part in self._parts.values() for number in part}

    def rows(self, with_variants: bool = True) -> Iterator[Placed]:
        partners = self._partners()
        ordered = [number for _, part in sorted(self._parts.items()) for number in part]
        for batch in self._runner.batches("rows", ordered, _BATCH):
            for item, placed in self._originals(batch):
                yield placed
                for copy, partner in partners.pop(item.number, ()):
                    yield self._balanced(placed, copy, partner)
                if with_variants and self._share(item.source) == "text":
                    yield from self._variants(item, placed.row)

    def _originals(self, numbers: Sequence[int]) -> Iterator[tuple[Item, Placed]]:
        items = list(self._corpus.store.items(numbers))
        cited = self._corpus.store.numbers({found["id"] for item in items for found in item.evidence})
        quotable = {id_ for id_, number in cited.items() if number not in self._barred}
        for item in items:
            row = self._rows.original(item)
            row["evidence"] = [
                found if self._share(found["source"]) != "links" else found | {"claim": None}
                for found in row["evidence"]
                if found["id"] in quotable and self._share(found["source"]) != "none"
            ]
            yield item, Placed("all", restricted(row, self._share(item.source)), row)

    def _variants(self, item: Item, parent: Row) -> Iterator[Placed]:
        misaligned = []
        for variant in item.current_variants:
            if variant["id"] in item.rejected_variants:
                continue
            row = self._rows.variant(parent, item, variant)
            if variant["config"] != "misaligned":
                yield Placed(variant["config"], row, row)
            elif picture := self._donated(item, variant):
                misaligned.append(row | {"images": [picture]})
        if misaligned and item.images:
            # One picture on each side, or their number would tell the two apart.
            for row in (parent | {"images": parent["images"][:1], "aligned": item.aligned is not False}, *misaligned):
                yield Placed("misaligned", row, row)

    def _donated(self, item: Item, variant: Variant) -> Row | None:
        """The donor's picture, if the pair is still one that may be released."""
        for donor, picture in lent_pictures(self._corpus, variant):
            is_shared = donor.number in self.numbers and self._share(donor.source) == "text"
            if is_shared and donor.split == item.split and donor.group != item.group:
                return self._rows.picture(picture, donor)
        return None

    def _partners(self) -> dict[int, list[tuple[int, Candidate]]]:
        """By item, its own partner and those of its copies."""
        released = (one for one in candidates(self._corpus) if one.number in self.numbers)
        partners = defaultdict(list)
        for pair in matched_pairs(released, self._corpus.settings.balance):
            for one, other in (pair, pair[::-1]):
                partners[one.number].append((one.copy, other))
        return partners

    def _balanced(self, placed: Placed, copy: int, partner: Candidate) -> Placed:
        seed = self._corpus.settings.seed
        row = balanced_row(placed.row, copy, partner, seed, both_whole=self._share(partner.source) == "text")
        whole = balanced_row(placed.whole, copy, partner, seed, both_whole=True) if self._public else row
        return Placed("balanced", row, whole)
