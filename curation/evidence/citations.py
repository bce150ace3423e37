"""Which item cites which fact-check. This keeps each item's evidence, its links and the table in step."""

from collections.abc import Collection, Mapping
from typing import NamedTuple

from parakh.corpus.database import EACH, Table, each
from parakh.corpus.folder import Corpus
from parakh.corpus.item import Item
from parakh.corpus.links import Link
from parakh.corpus.nested import Evidence

LAYER = "evidence"
CITATIONS = Table("citations", "cited INTEGER NOT NULL REFERENCES items ON DELETE CASCADE", indexes=("cited",))


class Citation(NamedTuple):
    """What evidence quotes of a claim, or of a fact-check that names none."""

    id: str
    claim: str
    verdict: str | None
    source: str
    url: str | None

    def as_evidence(self, score: float, firm: bool, close: bool) -> Evidence:
        return {**self._asdict(), "score": score, "firm": firm, "close": close}  # type: ignore[typeddict-item]


def citation(item: Item, verdict: str | None) -> Citation:
    wording = item.text if item.kind == "claim" else item.statement or item.title or ""
    return Citation(item.id, wording, verdict, item.source, item.url)


def save_evidence(corpus: Corpus, evidence: Mapping[int, list[Evidence]], unlinked: Collection[int] = ()) -> None:
    """A link leads from each item to its close matches. Those of `unlinked` lead only to firm ones."""
    numbers = corpus.store.numbers({found["id"] for listed in evidence.values() for found in listed})
    cited = [(number, numbers[found["id"]], found) for number, listed in evidence.items() for found in listed]
    with corpus.db.transaction():
        had = corpus.store.layer(LAYER, evidence)
        corpus.store.save(LAYER, {n: {"evidence": listed} for n, listed in evidence.items() if listed or n in had})
        corpus.db.execute(f"DELETE FROM citations WHERE item IN {EACH}", each(evidence))
        corpus.db.execute_many("INSERT INTO citations VALUES (?, ?)", (row[:2] for row in cited))
        corpus.links.replace(
            (link for link in corpus.links.of(evidence) if link.kind == LAYER and link.earlier in evidence),
            (Link(n, other, LAYER) for n, other, found in cited if found["firm" if n in unlinked else "close"]),
        )


def citing(corpus: Corpus, cited: Collection[int]) -> list[int]:
    return corpus.db.column(f"SELECT DISTINCT item FROM citations WHERE cited IN {EACH}", each(cited))


def unquote(corpus: Corpus, ids: Collection[str]) -> None:
    """Take these fact-checks out of all evidence at once. The items that cited them are searched for again."""
    store = corpus.store
    quoting = {number for id_ in ids for number in store.with_layer(LAYER, holding=id_)}
    before = {number: stored.findings["evidence"] for number, stored in store.layer(LAYER, quoting).items()}
    store.save(
        LAYER, {n: {"evidence": [one for one in listed if one["id"] not in ids]} for n, listed in before.items()}
    )
    store.touch("unquoted", quoting)
