"""Votes as the statistics take them, whether they come from the ledger or from a file."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple, Self

from parakh.annotation.tables.questions import Question


class Judgement(NamedTuple):
    item: str
    annotator: str
    label: str
    language: str | None = None
    made_at: str | None = None
    seconds: float | None = None
    known: str | None = None
    adaptive: bool = False
    """Whether the number of votes on its item depended on what they said."""


@dataclass
class VoteTable:
    votes: list[Judgement]
    warnings: list[str] = field(default_factory=list)
    """What was left out of a file, or is doubtful in it."""

    @classmethod
    def of_questions(cls, questions: Iterable[Question]) -> Self:
        return cls(
            [
                Judgement(
                    q.subject,
                    vote.author,
                    vote.answer["label"],
                    q.language,
                    vote.made_at,
                    vote.seconds,
                    q.known,
                    q.adaptive,
                )
                for q in questions
                for vote in q.votes
            ]
        )

    def latest(self) -> list[Judgement]:
        """One vote for each item and annotator: the last by its time, or else in the table."""
        in_order = sorted(self.votes, key=lambda vote: vote.made_at or "")
        return list({(vote.item, vote.annotator): vote for vote in in_order}.values())
