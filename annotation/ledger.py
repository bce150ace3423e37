"""The record of what was asked, of whom, and what they answered."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import orjson

from parakh.corpus.database import EACH, Database, each

Answer = dict[str, Any]

UNSENT = ("planned", "sending")
OPEN = (*UNSENT, "sent")


class Vote(NamedTuple):
    annotator: str
    answer: Answer
    made_at: str
    seconds: float | None


@dataclass(slots=True)
class Question:
    queue: str
    subject: str
    """The id of an item, a variant or an explanation."""
    revision: bytes
    item: int | None
    language: str
    overlap: int = 1
    known: str | None = None
    content: bytes | None = None
    outdated: bool = False
    number: int = 0
    votes: list[Vote] = field(default_factory=list)
    """Those that count: one for each annotator."""
    waiting_for: list[str] = field(default_factory=list)
    skipped_by: list[str] = field(default_factory=list)

    @property
    def is_answered(self) -> bool:
        return len(self.votes) >= self.overlap


_COLUMNS = ("queue", "subject", "revision", "item", "language", "overlap", "known", "content", "outdated")


def questions(db: Database, condition: str, *parameters: object) -> list[Question]:
    """Those that meet an SQL condition, in the order in which they were asked."""
    sql = f"SELECT {', '.join(_COLUMNS)}, number FROM questions WHERE {condition} ORDER BY number"
    found = {row[-1]: Question(*row) for row in db.execute(sql, *parameters)}
    assignments = db.execute(
        "SELECT question, annotator, state, answer, made_at, seconds FROM assignments"
        f" LEFT JOIN votes ON votes.number = vote WHERE question IN {EACH} ORDER BY annotator, assignments.number",
        each(found),
    )
    for number, annotator, state, answer, made_at, seconds in assignments:
        question = found[number]
        if state == "answered" and all(vote.annotator != annotator for vote in question.votes):
            question.votes.append(Vote(annotator, orjson.loads(answer), made_at, seconds))
        elif state == "skipped":
            question.skipped_by.append(annotator)
        elif state in OPEN:
            question.waiting_for.append(annotator)
    return list(found.values())


def current(db: Database, queue: str) -> list[Question]:
    return questions(db, "queue = ? AND NOT outdated", queue)


def ask(db: Database, question: Question) -> None:
    sql = f"INSERT INTO questions ({', '.join(_COLUMNS)}) VALUES ({', '.join('?' * len(_COLUMNS))})"
    question.number = db.execute(sql, *(getattr(question, column) for column in _COLUMNS)).lastrowid or 0


def set_state(db: Database, state: str, assignments: Iterable[int]) -> None:
    db.execute(f"UPDATE assignments SET state = ? WHERE number IN {EACH}", state, each(assignments))


def vote_history(db: Database, item: int) -> list[dict[str, Any]]:
    """Every vote on an item that a pull has seen, oldest first."""
    cursor = db.execute(
        "SELECT made_at, queue, author, answer, seconds, evidence AS evidence_shown,"
        " coalesce(set_aside, iif(outdated, 'text_changed', NULL)) AS set_aside,"
        " vote IS votes.number AND NOT outdated AS counts"
        " FROM questions JOIN assignments ON question = questions.number JOIN votes ON assignment = assignments.number"
        " WHERE item = ? ORDER BY made_at",
        item,
    )
    votes = [dict(zip((column[0] for column in cursor.description), row, strict=True)) for row in cursor]
    for vote in votes:
        vote["answer"] = orjson.loads(vote["answer"]) if vote["answer"] else "skipped"
        vote["evidence_shown"], vote["counts"] = orjson.loads(vote["evidence_shown"]), bool(vote["counts"])
    return votes
