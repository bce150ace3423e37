"""Makes a project's tasks and the ledger agree. Label Studio's import is not idempotent, and anyone can delete."""

from collections.abc import Collection

from parakh.annotation.ledger import Ledger
from parakh.annotation.studio.client import Studio
from parakh.annotation.tables.projects import Project
from parakh.annotation.tasks import assignment_of
from parakh.corpus.database import Database


class Reconciler:
    def __init__(self, db: Database, studio: Studio) -> None:
        self._db, self._studio, self._ledger = db, studio, Ledger(db)
        self._withdrawn = self._ledger.withdrawals.by_project()
        self._in_doubt = {*self._withdrawn, *(one.project for one in self._ledger.assignments.in_state("sending"))}

    def is_needed(self, project: Project, tasks_on_server: int) -> bool:
        return project.number in self._in_doubt or tasks_on_server != self._ledger.assignments.task_count(
            project.number
        )

    def reconcile(self, project: Project) -> None:
        ledger = self._ledger
        assignments = ledger.assignments.in_project(project.number)
        expected = {one.number: one.task for one in assignments if one.task or one.state != "void"}
        found = self._delete_surplus(project, expected, {one.number for one in assignments})
        with self._db.transaction():
            ledger.assignments.set_tasks(
                {a.number: found.get(a.number) for a in assignments if found.get(a.number) != a.task}
            )
            ledger.assignments.set_state("sent", (one for one in assignments if one.is_open and one.number in found))
            ledger.assignments.set_state("planned", (a for a in assignments if a.is_open and a.number not in found))
            ledger.withdrawals.clear(project.number)

    def _delete_surplus(
        self, project: Project, expected: dict[int, int | None], known: Collection[int]
    ) -> dict[int, int]:
        """Gives the task that stays for each assignment. In `expected`, None means that any one will do."""
        found: dict[int, int] = {}
        surplus, withdrawn = [], self._withdrawn.get(project.number, ())
        for tasks in self._studio.tasks(project.id, "meta,total_annotations,cancelled_annotations"):
            for task in tasks:
                if not (number := assignment_of(task)):
                    continue
                is_spare = number in found or number not in expected or expected[number] not in (None, task["id"])
                is_used = task["total_annotations"] or task["cancelled_annotations"]
                if number not in known or task["id"] in withdrawn or (is_spare and not is_used):
                    surplus.append(task["id"])
                elif not is_spare:
                    found[number] = task["id"]
        self._studio.delete_tasks(project.id, surplus)
        return found
