"""A question is what a queue asks about one revision of a subject: an item, a variant or an explanation."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from parakh.annotation.tables.assignments import Assignment, Assignments
from parakh.annotation.tables.votes import Vote, VoteRecords
from parakh.corpus.database import EACH, Database, each

_COLUMNS = (
    *("queue", "subject", "revision", "item", "language"),
    *("overlap", "adaptive", "prior_label", "known", "content", "outdated"),
)
_FIRST_VOTES = 2


@dataclass(slots=True)
class Question:
    queue: str
    subject: str
    revision: bytes
    """The hash of all that an answer depends on."""
    item: int | None
    language: str
    overlap: int = 1
    adaptive: bool = False
    """Whether two votes are enough if they agree with each other and with `prior_label`."""
    prior_label: str | None = None
    known: str | None = None
    """The right answer, where there is one."""
    content: bytes | None = None
    """A subject that is not in the store."""
    outdated: bool = False
    number: int = 0
    assignments: list[Assignment] = field(default_factory=list)
    votes: list[Vote] = field(default_factory=list)
    """Those that count: one for each annotator."""

    @property
    def votes_needed(self) -> int:
        if not self.adaptive:
            return self.overlap
        labels = {self.prior_label, *(vote.answer["label"] for vote in self.votes)} - {None}
        return self.overlap if len(self.votes) >= _FIRST_VOTES and len(labels) > 1 else _FIRST_VOTES

    @property
    def is_answered(self) -> bool:
        return len(self.votes) >= self.votes_needed

    @property
    def heard(self) -> set[str]:
        """Those who have voted or skipped."""
        return {one.annotator for one in self.assignments if one.state in ("answered", "skipped")}


class Questions:
    """Each is read with its assignments and votes, in the order in which they were asked."""

    def __init__(self, db: Database) -> None:
        self._db = db

    def exist(self) -> bool:
        return bool(self._db.value("SELECT 1 FROM questions LIMIT 1"))

    def numbered(self, numbers: Iterable[int]) -> list[Question]:
        return self._where(f"number IN {EACH}", each(numbers))

    def in_queue(self, queue: str) -> list[Question]:
        return self._where("queue = ?", queue)

    def current(self, queue: str) -> list[Question]:
        return self._where("queue = ? AND NOT outdated", queue)

    def about(self, queue: str, subjects: Iterable[str]) -> list[Question]:
        return self._where(f"queue = ? AND subject IN {EACH}", queue, each(subjects))

    def of_items(self, numbers: Iterable[int]) -> list[Question]:
        return self._where(f"item IN {EACH}", each(numbers))

    def asked(self, queue: str) -> set[tuple[str, bytes]]:
        """Each subject with its revision."""
        return set(self._db.execute("SELECT subject, revision FROM questions WHERE queue = ?", queue))

    def items(self, queue: str | None = None) -> list[int]:
        """The numbers of the items that were asked about, in one queue or in any."""
        sql = "SELECT DISTINCT item FROM questions WHERE item IS NOT NULL AND queue = coalesce(?, queue) ORDER BY item"
        return self._db.column(sql, queue)

    def add(self, question: Question) -> None:
        sql = f"INSERT INTO questions ({', '.join(_COLUMNS)}) VALUES ({', '.join('?' * len(_COLUMNS))})"
        question.number = self._db.execute(sql, *(getattr(question, column) for column in _COLUMNS)).lastrowid or 0

    def update(self, question: Question, outdated: bool, language: str) -> None:
        if (question.outdated, question.language) != (outdated, language):
            question.outdated, question.language = outdated, language
            sql = "UPDATE questions SET outdated = ?, language = ? WHERE number = ?"
            self._db.execute(sql, outdated, language, question.number)

    def delete(self, questions: Iterable[Question]) -> None:
        """Their assignments and votes go with them."""
        self._db.execute(f"DELETE FROM questions WHERE number IN {EACH}", each(one.number for one in questions))

    def _where(self, condition: str, *parameters: object) -> list[Question]:
        sql = f"SELECT {', '.join(_COLUMNS)}, number FROM questions WHERE {condition} ORDER BY number"
        with self._db.transaction():
            found = {row[-1]: Question(*row) for row in self._db.execute(sql, *parameters)}
            assignments = Assignments(self._db).of(found)
            answered = {one.number: one for one in assignments if one.state == "answered"}
            votes = [
                vote for vote in VoteRecords(self._db).of(answered) if answered[vote.assignment].vote == vote.number
            ]
        for assignment in assignments:
            found[assignment.question].assignments.append(assignment)
        # Someone who was asked again may have answered twice, and then the later vote counts.
        latest = {(answered[vote.assignment].question, vote.author): vote for vote in votes}
        for (number, _), vote in sorted(latest.items()):
            found[number].votes.append(vote)
        return list(found.values())
