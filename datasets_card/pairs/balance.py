"""The `balance` step: what the pairs of the config `balanced` are matched on, and the pairs themselves."""

from collections.abc import Collection, Sequence

from parakh.corpus.database import EACH, Table, each
from parakh.corpus.folder import Corpus
from parakh.corpus.item import Item, day_of
from parakh.corpus.runner import Runner
from parakh.corpus.steps import Step, StepReport
from parakh.corpus.store import RELEASED
from parakh.datasets_card.pairs.matching import IF_BOTH_HAVE, Candidate, Pair, matched_pairs

_CANDIDATES = Table("candidates", "id, language, split, label, topic, length, day, kind, source, has")
_PAIRS = Table(
    "balanced_pairs",
    "copy, partner REFERENCES items ON DELETE CASCADE, partner_copy, language",
    ("partner", "language, copy, partner_copy"),
)


class Balance(Step):
    name = "balance"
    needs = ("clean", "language", "images", "label", "split")
    uses = ("claims", "dedup", "enrich")
    tables = (_CANDIDATES, _PAIRS)
    reads_languages = False

    def depends_on(self) -> object:
        return self.settings.balance

    def update(self, runner: Runner, changed: Sequence[int]) -> StepReport:
        corpus, db = runner.corpus, runner.corpus.db
        for numbers in runner.batches(self.name, changed, 5000):
            released = [number for (number,) in corpus.store.values(["number"], numbers, RELEASED)]
            rows = list(map(_stored, corpus.store.items(released, self.reads)))
            with db.transaction():
                db.execute(f"DELETE FROM candidates WHERE item IN {EACH}", each(numbers))
                db.execute_many(f"INSERT INTO candidates VALUES (?{', ?' * 10})", rows)
        pairs = matched_pairs(candidates(corpus).values(), self.settings.balance)
        wanted = {(one.number, one.copy, other.number, other.copy, one.language) for one, other in pairs}
        stored = set(db.execute("SELECT * FROM balanced_pairs"))
        with db.transaction():
            db.execute_many("DELETE FROM balanced_pairs WHERE (item, copy) = (?, ?)", (p[:2] for p in stored - wanted))
            db.execute_many("INSERT INTO balanced_pairs VALUES (?, ?, ?, ?, ?)", sorted(wanted - stored))
        return StepReport(self.name, len(changed))


def _stored(item: Item) -> tuple[object, ...]:
    has = sum(1 << bit for bit, name in enumerate(IF_BOTH_HAVE) if getattr(item, name))
    matched_on = item.topic, len(item.statement or ""), day_of(item.published_at)
    return (
        item.number,
        item.id,
        item.language or "und",
        item.split,
        item.label,
        *matched_on,
        item.kind,
        item.source,
        has,
    )


def candidates(corpus: Corpus, numbers: Collection[int] | None = None) -> dict[int, Candidate]:
    """These of the items that a release would hold, or all, by number."""
    sql = f"SELECT id, item, {_CANDIDATES.columns.removeprefix('id, ')} FROM candidates"
    rows = (
        corpus.db.execute(sql) if numbers is None else corpus.db.execute(f"{sql} WHERE item IN {EACH}", each(numbers))
    )
    return {row[1]: Candidate(*row) for row in rows}


def balanced_pairs(corpus: Corpus, among: Collection[int]) -> list[Pair]:
    """The stored pairs, unless the release leaves items out, whose partners may then find others."""
    known = candidates(corpus)
    if any(number not in among for number in known):
        return matched_pairs((one for one in known.values() if one.number in among), corpus.settings.balance)
    return [
        (known[one]._replace(copy=copy), known[other]._replace(copy=other_copy))
        for one, copy, other, other_copy, _ in corpus.db.execute("SELECT * FROM balanced_pairs ORDER BY 1, 2")
    ]


def matched_by_language(corpus: Corpus) -> dict[str, int]:
    """The items that have a partner."""
    sql = "SELECT language, sum((copy = 0) + (partner_copy = 0)) FROM balanced_pairs GROUP BY 1"
    return dict(corpus.db.execute(sql)) if corpus.db.has(_PAIRS) else {}
