"""Votes as the statistics take them: from the ledger, or from any table."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

from parakh.annotation.ledger import Question
from parakh.corpus.dates import parse_time
from parakh.corpus.errors import ParakhError
from parakh.corpus.text import ascii_digits, normalise

COLUMNS = {
    "item": ("item", "item_id", "task", "task_id", "question", "subject", "id"),
    "annotator": ("annotator", "annotator_id", "rater", "worker", "worker_id", "coder", "user", "email"),
    "label": ("label", "vote", "answer", "rating", "choice", "verdict"),
    "language": ("language", "lang"),
    "made_at": ("made_at", "time", "date", "created_at", "timestamp"),
}
_MOST_LABELS = 100


class Judgement(NamedTuple):
    item: str
    annotator: str
    label: str
    language: str | None = None
    made_at: str | None = None
    seconds: float | None = None
    known: str | None = None


@dataclass
class VoteTable:
    votes: list[Judgement]

    @classmethod
    def of_questions(cls, questions: Iterable[Question]) -> Self:
        return cls(
            [
                Judgement(
                    q.subject, vote.annotator, vote.answer["label"], q.language, vote.made_at, vote.seconds, q.known
                )
                for q in questions
                for vote in q.votes
            ]
        )

    @classmethod
    def of_rows(cls, rows: Iterable[tuple[int, Mapping[str, Any]]], name: str) -> Self:
        """A row for each vote; or a row for each item, with a column for each annotator."""
        votes: list[Judgement] = []
        is_wide = False
        for line, row in rows:
            cells = {_column(column): _cell(value) for column, value in row.items()}
            named = {field: next((cells[n] for n in names if n in cells), None) for field, names in COLUMNS.items()}
            is_wide = named["annotator"] is None and named["label"] is None
            votes += _judgements(cells, named, is_wide, line, name)
        if not votes:
            raise ParakhError(f"{name} holds no votes.")
        if is_wide:
            _check_columns_are_annotators(votes, name)
        if (count := len({vote.label for vote in votes})) > _MOST_LABELS:
            raise ParakhError(f"{name} has {count:,} different labels, and the limit is {_MOST_LABELS}.")
        return cls(votes)

    def latest(self) -> list[Judgement]:
        """One vote for each item and annotator: the last by its time, or else in the table."""
        in_order = sorted(self.votes, key=lambda vote: vote.made_at or "")
        return list({(vote.item, vote.annotator): vote for vote in in_order}.values())


def _judgements(
    cells: Mapping[str, str], named: Mapping[str, str | None], is_wide: bool, line: int, name: str
) -> Iterator[Judgement]:
    about = named["language"] or None, parse_time(named["made_at"]) if named["made_at"] else None
    if is_wide:
        for column, label in cells.items():
            if label and not any(column in names for names in COLUMNS.values()):
                yield Judgement(named["item"] or f"line {line}", column, label, *about)
    elif missing := [field for field in ("item", "annotator") if not named[field]]:
        raise ParakhError(f"{name}, line {line}: there is no {missing[0]}. The columns are item, annotator and label.")
    elif named["label"]:
        yield Judgement(str(named["item"]), str(named["annotator"]), named["label"], *about)


def _check_columns_are_annotators(votes: list[Judgement], name: str) -> None:
    labels: dict[str, set[str]] = {}
    for vote in votes:
        labels.setdefault(vote.annotator, set()).add(vote.label)
    for column, own in labels.items():
        if all(own.isdisjoint(others) for other, others in labels.items() if other != column):
            raise ParakhError(
                f"{name} needs the columns item, annotator and label, or a column of labels for each annotator. "
                f"'{column}' is neither."
            )


def _column(name: str) -> str:
    return "_".join(name.split())


def _cell(value: object) -> str:
    """Spreadsheets vary case, spacing and digits, and write 1 as 1.0."""
    text = "" if value is None else ascii_digits(normalise(str(value))).casefold()
    return text.removesuffix(".0") if text.removesuffix(".0").isdigit() else text
