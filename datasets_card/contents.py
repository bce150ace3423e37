"""Which rows a release holds, config by config."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple, get_args

from parakh.corpus.errors import ParakhError
from parakh.corpus.item import BARRED, Item, Split
from parakh.corpus.personal.scrubber import Scrubber
from parakh.corpus.rows import Row, lent_pictures, without_text
from parakh.corpus.runner import Runner
from parakh.corpus.store import RELEASED
from parakh.datasets_card.found_details import with_details
from parakh.datasets_card.pairs.balance import balanced_pairs
from parakh.datasets_card.pairs.fair import fair_pairs
from parakh.datasets_card.pairs.matching import Candidate
from parakh.datasets_card.pairs.rows import balanced_row, fair_row
from parakh.datasets_card.released_rows import RowMaker
from parakh.datasets_card.rights import Rights

_BATCH = 500
_UNQUOTABLE = (*BARRED, "withdrawn", "curator")


class Placed(NamedTuple):
    config: str
    """`all` stands for the row's language's config too."""
    row: Row
    whole: Row
    """The row before a public release withheld part of it."""


class Contents:
    def __init__(self, runner: Runner, public: bool = False) -> None:
        corpus = self._corpus = runner.corpus
        self._runner, self._public = runner, public
        self.scrubber = Scrubber.of(corpus)
        self._rows = RowMaker(corpus, self.scrubber)
        self.fields = self._rows.fields
        self._rights = Rights(corpus, self.fields, public)
        self._without_text = without_text(corpus)
        self.taken_down = len(corpus.store.select("reason = 'taken_down' AND label NOT NULL"))
        self.unshared = self.lost_variants = 0
        self._parts: dict[tuple[int, str], list[int]] = defaultdict(list)
        self._by_default_share: dict[int, str] = {}
        # In the order of their ids, which is as good as shuffled: imports often come with one class after the other.
        released = sorted(corpus.store.values(("id", "number", "source", "language", "split"), where=RELEASED))
        for _, number, source, language, split in released:
            if (share := self._rights.share(source, number)) == "none":
                self.unshared += 1
                continue
            self._parts[get_args(Split).index(split), language or "und"].append(number)
            if share == "links" and not self._rights.stated(source):
                self._by_default_share[number] = source
        self.numbers = {number for part in self._parts.values() for number in part}

    def require_rows(self) -> None:
        """Raises unless the release would hold rows that someone can use."""
        if not self.numbers and (self.taken_down or self.unshared):
            raise ParakhError('There are no rows: every labelled item is taken down, or its source has share = "none".')
        if not self.numbers:
            raise ParakhError(
                "There are no rows: no kept item has a label. Labels come from fact-checks, imports and trusted "
                "sources; `parakh status` shows what was dropped."
            )
        if 2 * len(self._by_default_share) > len(self.numbers):
            items = self._corpus.store.items(sorted(self._by_default_share), ("record",))
            unusable = Counter(item.source for item in items if not item.url)
            if 2 * unusable.total() > len(self.numbers):
                source = unusable.most_common(1)[0][0]
                raise ParakhError(
                    f"{unusable.total():,} of the {len(self.numbers):,} rows would have neither a text nor an address "
                    f"to fetch one from, since `share` is not set for {', '.join(sorted(unusable))}. Say what "
                    f'you may share in sources.toml, with a [[source]] that has name = "{source}" and share = "text", '
                    '"statement", "links" or "none".'
                )

    def rows(self, with_variants: bool = True) -> Iterator[Placed]:
        """The misaligned pairs come even without the other variants, since they are audited."""
        balanced, fair = self._balanced_partners(), self._fair_partners()
        ordered = [number for _, part in sorted(self._parts.items()) for number in part]
        for items, searched in with_details(self._runner, self._runner.batches("rows", ordered, _BATCH)):
            self.scrubber.searched = searched
            for item, placed in self._originals(items):
                yield placed
                for own, partner in balanced.pop(item.number, ()):
                    yield self._paired("balanced", placed, own, partner)
                if item.number in fair:
                    yield self._paired("fair", placed, *fair[item.number])
                if placed.row["share"] == "text":
                    yield from self._misaligned(item, placed.row)
                    yield from self._variants(item, placed.row) if with_variants else ()

    def _originals(self, items: Sequence[Item]) -> Iterator[tuple[Item, Placed]]:
        store = self._corpus.store
        cited = store.numbers({found["id"] for item in items for found in item.evidence})
        shares = {
            id_: self._rights.share(source, number)
            for id_, number, source, reason in store.values(("id", "number", "source", "reason"), cited.values())
            if reason not in _UNQUOTABLE
        }
        for item in items:
            row = self._rows.original(item)
            row["evidence"] = [
                found | {"claim": None} if shares[found["id"]] == "links" else found
                for found in row["evidence"]
                if shares.get(found["id"], "none") != "none"
            ]
            yield item, Placed("all", self._rights.restricted(row, self._rights.share(item.source, item.number)), row)

    def _variants(self, item: Item, parent: Row) -> Iterator[Placed]:
        for variant in item.current_variants:
            if variant["id"] in item.rejected_variants or variant["config"] == "misaligned":
                continue
            if not all(self._corpus.pictures.path(one["sha256"]).exists() for one in variant.get("images", ())):
                self.lost_variants += 1
                continue
            row = self._rows.variant(parent, item, variant)
            yield Placed(variant["config"], row, row)

    def _misaligned(self, item: Item, parent: Row) -> Iterator[Placed]:
        """Two items swap their pictures, and a release holds all four rows or none."""
        for variant in item.misaligned:
            for donor, picture in lent_pictures(self._corpus, variant):
                is_shared = donor.number in self.numbers and self._rights.share(donor.source, donor.number) == "text"
                if is_shared and _shows(item, donor) and _shows(donor, item):
                    # One picture on each side, or their number would tell the two apart.
                    own = parent | {"images": parent["images"][:1], "aligned": True}
                    other = self._rows.variant(parent, item, variant) | {"images": [self._rows.picture(picture, donor)]}
                    yield from (Placed("misaligned", row, row) for row in (own, other))
                    return

    def _balanced_partners(self) -> dict[int, list[tuple[Candidate, Candidate]]]:
        """By item, itself and each of its copies with their partners."""
        partners = defaultdict(list)
        for pair in balanced_pairs(self._corpus, self.numbers):
            for one, other in (pair, pair[::-1]):
                partners[one.number].append((one, other))
        return partners

    def _fair_partners(self) -> dict[int, tuple[Candidate, Candidate]]:
        pairs = (pair for pair in fair_pairs(self._corpus) if all(one.number in self.numbers for one in pair))
        return {one.number: (one, other) for pair in pairs for one, other in (pair, pair[::-1])}

    def _paired(self, config: str, placed: Placed, own: Candidate, partner: Candidate) -> Placed:
        def cut(row: Row, both_whole: bool) -> Row:
            row = row | self._without_text
            if config == "fair":
                return fair_row(row, own, partner, both_whole)
            return balanced_row(row, own, partner, both_whole, self._corpus.settings.seed)

        row = cut(placed.row, self._rights.share(partner.source, partner.number) == "text")
        return Placed(config, row, cut(placed.whole, both_whole=True) if self._public else row)


def _shows(item: Item, donor: Item) -> bool:
    """Whether the item's text stands with the donor's first picture, and that is still a pair that may be released."""
    if not (item.has_fitting_picture and donor.images and item.split == donor.split and item.group != donor.group):
        return False
    lent = (donor.id, donor.images[0]["sha256"])
    standing = (pair for pair in item.misaligned if pair["id"] not in item.rejected_variants)
    return any((pair["donor"], pair["donor_picture"]) == lent for pair in standing)
