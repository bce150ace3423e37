"""Makes a project's tasks and the ledger agree. Label Studio's import is not idempotent, and anyone can delete."""

from parakh.annotation import ledger
from parakh.annotation.studio.client import Studio
from parakh.annotation.studio.projects import PICTURES, Project
from parakh.annotation.tasks import assignment_of
from parakh.corpus.database import Database


def reconcile(db: Database, studio: Studio, project: Project) -> None:
    if project.seat.queue == PICTURES:
        return
    rows = db.execute("SELECT number, state, task FROM assignments WHERE project = ?", project.number)
    assignments = {number: (state, task) for number, state, task in rows}
    withdrawn = db.column("SELECT task FROM withdrawn_tasks WHERE project = ?", project.number)
    in_doubt = withdrawn or any(state == "sending" for state, _ in assignments.values())
    if not in_doubt and studio.overview(project.id).tasks == sum(task is not None for _, task in assignments.values()):
        return

    found: dict[int, int] = {}
    surplus = []
    for tasks in studio.tasks(project.id, "meta,total_annotations,cancelled_annotations"):
        for task in tasks:
            if not (number := assignment_of(task)):
                continue
            state, own = assignments.get(number, ("purged", None))
            is_spare = number in found or own not in (None, task["id"]) or (state == "void" and own is None)
            is_used = task["total_annotations"] or task["cancelled_annotations"]
            if state == "purged" or task["id"] in withdrawn or (is_spare and not is_used):
                surplus.append(task["id"])
            elif not is_spare:
                found[number] = task["id"]
    studio.delete_tasks(project.id, surplus)

    with db.transaction():
        sql = "UPDATE assignments SET task = ? WHERE number = ?"
        db.execute_many(sql, [(found.get(n), n) for n, (_, task) in assignments.items() if found.get(n) != task])
        open_ = [number for number, (state, _) in assignments.items() if state in ledger.OPEN]
        ledger.set_state(db, "sent", (number for number in open_ if number in found))
        ledger.set_state(db, "planned", (number for number in open_ if number not in found))
        db.execute("DELETE FROM withdrawn_tasks WHERE project = ?", project.number)
