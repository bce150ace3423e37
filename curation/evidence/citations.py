"""Which item cites which fact-check. This keeps each item's evidence, its links and the table in step."""

from collections.abc import Collection, Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

from parakh.corpus.database import EACH, each
from parakh.corpus.folder import Corpus
from parakh.corpus.item import Evidence, Item
from parakh.corpus.links import Link
from parakh.corpus.steps import digest

if TYPE_CHECKING:
    from parakh.curation.label import Resolver

LAYER = "evidence"
READS = ("record", "extract", "clean", "language", "images", "override")


class Citation(NamedTuple):
    """What evidence quotes of a claim, or of a fact-check that names none."""

    id: str
    claim: str
    verdict: str | None
    source: str
    url: str | None

    def as_evidence(self, score: float, firm: bool) -> Evidence:
        return {**self._asdict(), "score": score, "firm": firm}  # type: ignore[typeddict-item]


def citation(item: Item, resolve: "Resolver") -> Citation | None:
    """None for what is no evidence. A claim counts even if it is too short or foreign to be a row of the dataset."""
    if item.kind not in ("claim", "factcheck") or item.reason not in (None, "too_short", "language"):
        return None
    wording = item.text if item.kind == "claim" else item.statement or ""
    # A curator who overrode a claim's label does not want its verdict passed on.
    verdict = None if item.label_basis == "override" else resolve(item).verdict
    return Citation(item.id, wording, verdict, item.source, item.url)


def citation_key(cited: Citation | None) -> bytes:
    return digest(cited and tuple(cited))


def save_evidence(corpus: Corpus, evidence: Mapping[int, list[Evidence]]) -> None:
    db, items = corpus.db, each(evidence)
    numbers = corpus.store.numbers({found["id"] for listed in evidence.values() for found in listed})
    with db.transaction():
        had = corpus.store.layer(LAYER, evidence)
        corpus.store.save(LAYER, {n: {"evidence": listed} for n, listed in evidence.items() if listed or n in had})
        db.execute(f"DELETE FROM citations WHERE item IN {EACH}", items)
        rows = ((n, numbers[found["id"]], found["firm"]) for n, listed in evidence.items() for found in listed)
        db.execute_many("INSERT INTO citations VALUES (?, ?, ?)", rows)
        sql = f"SELECT item, cited FROM citations WHERE firm AND (item IN {EACH} OR cited IN {EACH})"
        wanted = {Link(min(ends), max(ends), LAYER) for ends in db.execute(sql, items, items)}
        stored = {link for link in corpus.links.of(evidence) if link.kind == LAYER}
        corpus.links.remove(sorted(stored - wanted))
        corpus.links.add(sorted(wanted - stored))


def retract(corpus: Corpus, cited: Collection[int]) -> list[int]:
    """Take these fact-checks out of all evidence. Gives the items that cited them, which are now due a search."""
    db = corpus.db
    citing = db.column(f"SELECT DISTINCT item FROM citations WHERE cited IN {EACH}", each(cited))
    ids = set(db.column(f"SELECT id FROM items WHERE number IN {EACH}", each(cited)))
    with db.transaction():
        before = {number: stored.findings["evidence"] for number, stored in corpus.store.layer(LAYER, citing).items()}
        save_evidence(
            corpus, {n: [found for found in listed if found["id"] not in ids] for n, listed in before.items()}
        )
        db.execute(f"UPDATE evidence_index SET floor = NULL WHERE item IN {EACH}", each(citing))
    return citing


def retract_outdated(corpus: Corpus, changed: Sequence[int], resolve: "Resolver") -> list[int]:
    """A release runs no search, yet must not label by a fact-check that has since been corrected or withdrawn."""
    sql = f"SELECT item, citation FROM evidence_index WHERE target AND item IN {EACH}"
    indexed = dict(corpus.db.execute(sql, each(changed)))
    items = corpus.store.items(list(indexed), READS)
    outdated = [item.number for item in items if citation_key(citation(item, resolve)) != indexed[item.number]]
    with corpus.db.transaction():
        corpus.db.execute(f"UPDATE evidence_index SET fresh = true WHERE item IN {EACH}", each(outdated))
        return retract(corpus, outdated)
