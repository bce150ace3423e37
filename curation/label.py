"""The `label` step: from everything that is asserted about an item to one label and its basis."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import NamedTuple

from parakh.corpus.folder import Corpus
from parakh.corpus.item import Item, Label
from parakh.corpus.links import Link
from parakh.corpus.runner import Runner
from parakh.corpus.steps import Step, StepReport
from parakh.corpus.text import fold
from parakh.corpus.verdicts import Verdict, label_of, read_verdict
from parakh.curation.evidence.stance import Wording
from parakh.curation.search.opening import CITABLE


class Resolution(NamedTuple):
    verdict: Verdict | None
    label: Label | None
    label_basis: str | None


class Resolver:
    """The one place where labels are decided."""

    def __init__(self, corpus: Corpus) -> None:
        self._trusted = {fold(source.name) for source in corpus.sources.values() if source.trusted}
        self._ratings = corpus.settings.ratings
        self._repeats_count = corpus.settings.evidence.firm_share <= 1

    def depends_on(self) -> object:
        return sorted(self._trusted), self._ratings, self._repeats_count

    def __call__(self, item: Item, claims: Mapping[str, Item] = {}, copies: Sequence[Item] = ()) -> Resolution:
        """`claims` holds, by id, those that its evidence names. `copies` were dropped in its favour."""
        if item.kind == "factcheck":
            return Resolution(None, None, None)
        verdict = read_verdict(item.rating, self._ratings) if item.rating else None
        label, basis = next(self._assertions(item, verdict, claims, copies), (None, None))
        return Resolution(verdict, label, basis if label else None)

    def passed_on(self, claim: Item) -> Verdict | None:
        """The verdict that a claim gives as evidence. A curator who overrode its label does not want it passed on."""
        is_citable = claim.reason in CITABLE and claim.label_basis != "override"
        return read_verdict(claim.rating, self._ratings) if claim.rating and is_citable else None

    def own_label(self, item: Item) -> tuple[Label, str] | None:
        """What its import or its outlet says."""
        if item.given_label:
            return item.given_label, "imported"
        return ("real", "source") if item.kind == "article" and fold(item.source) in self._trusted else None

    def _assertions(
        self, item: Item, verdict: Verdict | None, claims: Mapping[str, Item], copies: Sequence[Item]
    ) -> Iterator[tuple[Label | None, str]]:
        """Strongest first. One that says "no label" also silences the weaker ones."""
        if item.label_basis == "override":
            yield item.label, "override"
        checked = {label_of(verdict)} if verdict else set()
        if not item.rating:
            verdicts = [
                *self._verdicts(item, claims),
                *(v for c in copies for v in self._verdicts(c, claims, copy=True)),
            ]
            checked = set(map(label_of, verdicts))
        agreed = next(iter(checked)) if len(checked) == 1 else None
        voted = next((one for one in (item, *copies) if one.annotated), None)
        # Votes overrule a fact-checker only once an adjudicator has seen both.
        if voted and (voted.adjudicated or agreed in (None, voted.annotated)):
            yield None if voted.annotated == "cannot_tell" else voted.annotated, "annotators"
        if checked:
            yield agreed, "factcheck"
        if own := self.own_label(item):
            yield own

    def _verdicts(self, item: Item, claims: Mapping[str, Item], copy: bool = False) -> Iterator[Verdict]:
        """From the claims as they are now: one may have been corrected or withdrawn since the search."""
        for found in item.evidence:
            claim = (
                claims.get(found["id"]) if found["firm"] and not (copy and found["id"] != item.appearance_of) else None
            )
            if claim and (verdict := self.passed_on(claim)) and self.is_firm(item, claim):
                yield verdict

    def is_firm(self, item: Item, claim: Item) -> bool:
        """Whether the item takes the claim's label."""
        if claim.kind != "claim":
            return False
        if item.appearance_of == claim.id:
            return not Wording.of(item).debunks(Wording.of(claim))
        return self._repeats_count and Wording.of(item).says_only(Wording.of(claim))


class Labelling(Step):
    name = "label"
    version = 2
    needs = ("clean", "dedup", "votes")
    uses = ("claims", "evidence")
    outputs = ("verdict", "label", "label_basis")
    essential = True

    def __init__(self, corpus: Corpus) -> None:
        super().__init__(corpus)
        self._resolve = Resolver(corpus)

    def depends_on(self) -> object:
        return self._resolve.depends_on()

    def update(self, runner: Runner, changed: Sequence[int]) -> StepReport:
        corpus, store, corrected = runner.corpus, runner.corpus.store, 0
        # What is true of a claim bears on the items that cite it, and what is true of a copy on the one that stays.
        changed = _with_neighbours(corpus, _with_neighbours(corpus, changed, ("evidence",)), ("duplicate", "override"))
        for numbers in runner.batches(self.name, changed, 2000):
            items = list(store.items(numbers, self.reads))
            copies = self._copies(corpus, numbers)
            everyone = [*items, *(copy for some in copies.values() for copy in some)]
            cited = store.numbers({e["id"] for one in everyone for e in one.evidence if e["firm"] or e.get("close")})
            claims = {claim.id: claim for claim in store.items(list(cited.values()), self.reads - {"evidence"})}
            resolved = {item.number: self._resolve(item, claims, copies.get(item.id, ())) for item in items}
            before = store.layer(self.name, numbers)
            corrected += sum(
                bool(label := before[item.number].findings["label"]) and label != resolved[item.number].label
                for item in items
                if item.number in before and not item.reason and item.label_basis != "override"
            )
            with corpus.db.transaction():
                store.save(self.name, {number: found._asdict() for number, found in resolved.items()})
                disputes = (link for item in items for link in self._disputes(item, resolved[item.number], claims))
                stored = (
                    link for link in corpus.links.of(numbers) if link.kind == "dispute" and link.earlier in resolved
                )
                corpus.links.replace(stored, disputes)
        notes = [f"{corrected:,} {'item has' if corrected == 1 else 'items have'} another label than before."]
        return StepReport(self.name, len(changed), notes=notes * bool(corrected))

    def _copies(self, corpus: Corpus, numbers: Sequence[int]) -> dict[str, list[Item]]:
        """By the id of the item that stays, its dropped copies that have votes or evidence."""
        linked = set(_with_neighbours(corpus, numbers, ("duplicate", "override")))
        asserted = {*corpus.store.layer("votes", linked), *corpus.store.layer("evidence", linked)}
        found: dict[str, list[Item]] = {}
        for copy in corpus.store.items(
            [n for (n,) in corpus.store.values(["number"], asserted, "reason = 'duplicate'")], self.reads
        ):
            if copy.duplicate_of and (copy.annotated or copy.appearance_of):
                found.setdefault(copy.duplicate_of, []).append(copy)
        return found

    def _disputes(self, item: Item, resolved: Resolution, claims: Mapping[str, Item]) -> Iterator[Link]:
        """From the item to each close match that contradicts its import or its outlet, until a person has decided."""
        own = self._resolve.own_label(item)
        if not own or item.reason or item.rating or resolved.label_basis in ("override", "annotators"):
            return
        for claim in (claims[found["id"]] for found in item.evidence if found.get("close") and found["id"] in claims):
            if label_of(self._resolve.passed_on(claim)) not in (None, own[0]):
                yield Link(item.number, claim.number, "dispute")


def _with_neighbours(corpus: Corpus, numbers: Sequence[int], kinds: Collection[str]) -> list[int]:
    return sorted({*numbers, *(end for link in corpus.links.of(numbers) if link.kind in kinds for end in link[:2])})
