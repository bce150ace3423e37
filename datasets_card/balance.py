"""The `balanced` config, and the step that keeps what its rows are matched on."""

from collections.abc import Iterator, Sequence
from datetime import date
from random import Random

from parakh.corpus.database import EACH, each
from parakh.corpus.folder import Corpus
from parakh.corpus.item import Item, item_id
from parakh.corpus.rows import FROM_TEXT, Row
from parakh.corpus.runner import Runner
from parakh.corpus.steps import Step, StepReport
from parakh.corpus.store import RELEASED
from parakh.datasets_card.matching import Candidate, matched_pairs

# Having one of these must not tell the two rows of a pair apart.
_IF_BOTH_HAVE = ("published_at", "author", "social", "images")
_CANDIDATES = f"""
    SELECT id, number, coalesce(language, 'und'), split, label, topic, length, day, kind, source, has
    FROM balance JOIN items ON number = item WHERE {RELEASED}
"""


class Balance(Step):
    name = "balance"
    needs = ("clean", "images", "label", "split")
    uses = ("enrich",)

    def depends_on(self) -> object:
        return self.settings.balance

    def update(self, runner: Runner, changed: Sequence[int]) -> StepReport:
        corpus, db = runner.corpus, runner.corpus.db
        for numbers in runner.batches(self.name, changed, 5000):
            released = corpus.store.select(f"number IN {EACH} AND {RELEASED}", each(numbers))
            items = corpus.store.items(released, self.reads - {"label", "split"})
            keys = [(i.number, i.topic, len(i.statement or ""), day_of(i.published_at), _has(i)) for i in items]
            with db.transaction():
                db.execute(f"DELETE FROM balance WHERE item IN {EACH}", each(numbers))
                db.execute_many("INSERT INTO balance (item, topic, length, day, has) VALUES (?, ?, ?, ?, ?)", keys)
        matched = {one.number for pair in matched_pairs(candidates(corpus), self.settings.balance) for one in pair}
        flipped = matched.symmetric_difference(db.column("SELECT item FROM balance WHERE matched"))
        db.execute(f"UPDATE balance SET matched = NOT matched WHERE item IN {EACH}", each(flipped))
        return StepReport(self.name, len(changed))


def _has(item: Item) -> int:
    return sum(1 << bit for bit, name in enumerate(_IF_BOTH_HAVE) if getattr(item, name))


def day_of(time: str | None) -> int | None:
    """A time may give only the year and the month."""
    return date.fromisoformat(f"{time[:10]}-01-01"[:10]).toordinal() if time else None


def candidates(corpus: Corpus) -> Iterator[Candidate]:
    return (Candidate(*row) for row in corpus.db.execute(_CANDIDATES))


def matched_by_language(corpus: Corpus) -> dict[str, int]:
    sql = "SELECT coalesce(language, 'und'), count(*) FROM balance JOIN items ON number = item WHERE matched GROUP BY 1"
    return dict(corpus.db.execute(sql))


def balanced_row(row: Row, copy: int, partner: Candidate, seed: int, both_whole: bool) -> Row:
    """A row cut down to its statement, and to what its partner is released with too."""
    row = {**row, **FROM_TEXT, "title": None, "places": []}
    for bit, name in enumerate(_IF_BOTH_HAVE):
        if not (partner.has >> bit & 1 and (both_whole or name == "published_at")):
            row[name] = [] if name == "images" else None
    if row["kind"] != partner.kind:
        row["kind"] = "statement"
    if copy:
        id_ = item_id(row["id"], "word_swap", str(copy))
        row |= {"id": id_, "variant_of": row["id"], "augmentation": "word_swap", "seed": seed + copy}
    return row | statement_fields(row, row["statement"])


def statement_fields(row: Row, statement: str | None) -> Row:
    """In a copy two neighbouring words change places, so that no word is lost or added."""
    if statement and row["variant_of"]:
        tokens = statement.split(" ")
        if places := [at for at in range(len(tokens) - 1) if not any(map(str.isdigit, tokens[at] + tokens[at + 1]))]:
            Random(row["variant_of"]).shuffle(places)
            at = places[row["seed"] % len(places)]
            statement = " ".join([*tokens[:at], tokens[at + 1], tokens[at], *tokens[at + 2 :]])
    return {"text": statement, "statement": statement}
