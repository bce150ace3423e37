"""Every version of every annotation that a pull has seen."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import orjson

from parakh.corpus.database import EACH, Database, each

Answer = dict[str, Any]

_COLUMNS = "assignment, task, annotation, author, made_at, seconds, set_aside, answer"


@dataclass(slots=True)
class Vote:
    assignment: int
    task: int
    annotation: int
    author: str
    """Empty if the server no longer knows who it was."""
    made_at: str
    seconds: float | None
    set_aside: str | None
    """Why it does not count."""
    answer: Answer
    """Empty for a skip."""
    number: int = 0


class VoteRecords:
    def __init__(self, db: Database) -> None:
        self._db = db

    def add(self, vote: Vote) -> None:
        answer = orjson.dumps(vote.answer) if vote.answer else None
        row = vote.assignment, vote.task, vote.annotation, vote.author, vote.made_at, vote.seconds, vote.set_aside
        sql = f"INSERT INTO votes ({_COLUMNS}) VALUES (?, ?, ?, ?, ?, ?, ?, ?)"
        vote.number = self._db.execute(sql, *row, answer).lastrowid or 0

    def set_aside(self, vote: Vote, reason: str) -> None:
        vote.set_aside = reason
        self._db.execute("UPDATE votes SET set_aside = ? WHERE number = ?", reason, vote.number)

    def of(self, assignments: Iterable[int]) -> list[Vote]:
        """In the order in which they were pulled."""
        sql = f"SELECT {_COLUMNS}, number FROM votes WHERE assignment IN {EACH} ORDER BY number"
        rows = self._db.execute(sql, each(assignments))
        return [
            Vote(assignment, task, id_, author or "", at, seconds, reason, orjson.loads(answer or "{}"), number)
            for assignment, task, id_, author, at, seconds, reason, answer, number in rows
        ]
