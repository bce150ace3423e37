"""The probes' guesses from the last audit. They are scored again for as long as a large config has barely changed."""

from collections.abc import Sequence

import numpy as np

from parakh.corpus.database import Table
from parakh.corpus.folder import Corpus
from parakh.corpus.steps import digest
from parakh.datasets_card.audit.probes import VERSION, Guesses, Sampled, guess
from parakh.datasets_card.audit.scoring import Labels

_LARGE, _SAME_SHARE = 2_000, 0.97
_GUESSES = Table("audit_guesses", "config, key, by_style, by_ngrams, example")


def stored_or_new(corpus: Corpus, config: str, rows: Sequence[Sampled], labels: Labels) -> Guesses:
    """A row that is new since the stored guesses has none, and so takes no part in the probes' scores."""
    if len(rows) < _LARGE:
        return guess(rows, labels)
    db = corpus.db
    if not db.has(_GUESSES):
        db.make_table(_GUESSES)
    keys = [digest(VERSION, *row, label) for row, label in zip(rows, labels.classes.tolist(), strict=True)]
    sql = "SELECT key, by_style, by_ngrams, example FROM audit_guesses WHERE config = ?"
    stored = {key: guessed for key, *guessed in db.execute(sql, config)}
    if sum(key in stored for key in keys) >= _SAME_SHARE * max(len(keys), len(stored)):
        by_style, by_ngrams, examples = zip(*(stored.get(key, (None, None, "")) for key in keys), strict=True)
        return Guesses(np.array(by_style, float), np.array(by_ngrams, float), max(examples))
    new, numbers = guess(rows, labels), corpus.store.numbers(row.id for row in rows)
    with db.transaction():
        db.execute("DELETE FROM audit_guesses WHERE config = ?", config)
        db.execute_many(
            "INSERT INTO audit_guesses VALUES (?, ?, ?, ?, ?, ?)",
            (
                (numbers[row.id], config, *values, new.example)
                for row, *values in zip(rows, keys, new.by_style.tolist(), new.by_ngrams.tolist(), strict=True)
            ),
        )
    return new
