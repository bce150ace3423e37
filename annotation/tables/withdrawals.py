"""Tasks that are to be deleted from the server at the next contact."""

from collections import defaultdict
from collections.abc import Iterable

from parakh.annotation.tables.assignments import Assignment
from parakh.corpus.database import Database


class Withdrawals:
    def __init__(self, db: Database) -> None:
        self._db = db

    def add(self, assignments: Iterable[Assignment]) -> None:
        sent = [(one.project, one.task) for one in assignments if one.project]
        self._db.execute_many("INSERT INTO withdrawn_tasks VALUES (?, ?)", sent)

    def by_project(self) -> dict[int, set[int | None]]:
        """None stands for a task whose sending was cut short before the server gave its id."""
        tasks: dict[int, set[int | None]] = defaultdict(set)
        for project, task in self._db.execute("SELECT project, task FROM withdrawn_tasks"):
            tasks[project].add(task)
        return dict(tasks)

    def clear(self, project: int) -> None:
        self._db.execute("DELETE FROM withdrawn_tasks WHERE project = ?", project)
