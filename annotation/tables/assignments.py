"""An assignment is a question put to one person. Once it is sent, it is a task in that person's project."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, fields
from typing import Literal

import orjson

from parakh.corpus.database import EACH, Database, each

State = Literal["planned", "sending", "sent", "answered", "skipped", "void"]


@dataclass(slots=True)
class Assignment:
    number: int
    question: int
    annotator: str
    state: State
    project: int | None
    task: int | None
    sent: bytes | None
    """The fingerprint of the task as it was sent."""
    evidence: str | None
    vote: int | None
    """The one that counts."""
    resend: bool

    @property
    def is_open(self) -> bool:
        return self.state in ("planned", "sending", "sent")

    @property
    def evidence_shown(self) -> list[str]:
        """The ids of the fact-checks in its task."""
        return list(orjson.loads(self.evidence or "[]"))


_SELECT = f"SELECT {', '.join(field.name for field in fields(Assignment))} FROM assignments"


class Assignments:
    def __init__(self, db: Database) -> None:
        self._db = db

    def numbered(self, numbers: Iterable[int]) -> list[Assignment]:
        return self._where(f"number IN {EACH}", each(numbers))

    def of(self, questions: Iterable[int]) -> list[Assignment]:
        return self._where(f"question IN {EACH}", each(questions))

    def in_project(self, project: int) -> list[Assignment]:
        return self._where("project = ?", project)

    def in_state(self, *states: State) -> list[Assignment]:
        return self._where(f"state IN {EACH}", each(states))

    def quoting(self, ids: Iterable[str]) -> list[Assignment]:
        """Those whose tasks show one of these fact-checks."""
        return self._where(f"EXISTS (SELECT 1 FROM json_each(evidence) AS one WHERE one.value IN {EACH})", each(ids))

    def task_count(self, project: int) -> int:
        return int(self._db.value("SELECT count(task) FROM assignments WHERE project = ?", project))

    def workloads(self) -> Counter[str]:
        return Counter(dict(self._db.execute("SELECT annotator, sum(state != 'void') FROM assignments GROUP BY 1")))

    def add(self, question: int, annotators: Iterable[str]) -> None:
        sql = "INSERT INTO assignments (question, annotator) VALUES (?, ?)"
        self._db.execute_many(sql, [(question, email) for email in annotators])

    def set_state(self, state: State, assignments: Iterable[Assignment]) -> None:
        sql = f"UPDATE assignments SET state = ? WHERE number IN {EACH}"
        self._db.execute(sql, state, each(one.number for one in assignments))

    def start_sending(self, project: int, tasks: Mapping[int, tuple[bytes, Sequence[str]]]) -> None:
        """`tasks` has, by assignment, the task's fingerprint and the ids of the fact-checks in it."""
        self._db.execute_many(
            "UPDATE assignments SET state = 'sending', project = ?, sent = ?, evidence = ? WHERE number = ?",
            [(project, sent, each(evidence), number) for number, (sent, evidence) in tasks.items()],
        )

    def set_tasks(self, tasks: Mapping[int, int | None]) -> None:
        """`tasks` has the server's id for each assignment."""
        self._db.execute_many("UPDATE assignments SET task = ? WHERE number = ?", [(t, n) for n, t in tasks.items()])

    def set_fingerprint(self, number: int, sent: bytes) -> None:
        self._db.execute("UPDATE assignments SET sent = ? WHERE number = ?", sent, number)

    def set_outcome(self, number: int, state: State, vote: int | None, task: int) -> None:
        self._db.execute(
            "UPDATE assignments SET state = ?, vote = ?, task = ? WHERE number = ?", state, vote, task, number
        )

    def _where(self, condition: str, *parameters: object) -> list[Assignment]:
        return [
            Assignment(*row) for row in self._db.execute(f"{_SELECT} WHERE {condition} ORDER BY number", *parameters)
        ]
