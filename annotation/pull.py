"""Brings votes from the server into the store, and decides which of them count."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import Any, NamedTuple

import orjson

from parakh.annotation.ledger import OPEN
from parakh.annotation.queues import QUEUES
from parakh.annotation.queues.form import Form, UnreadableError
from parakh.annotation.studio.client import Json, Studio
from parakh.annotation.studio.projects import PICTURES, Project, Projects
from parakh.annotation.tasks import assignment_of, fingerprint
from parakh.corpus.database import EACH, each
from parakh.corpus.runner import Runner

# A change is stamped a moment before it can be read, so the last moments of a pull are read again.
_OVERLAP = timedelta(seconds=2)
# The server applies one list to tasks and to their annotations.
_FIELDS = "data,meta,annotations,result,was_cancelled,completed_by,updated_by,updated_at,lead_time"


@dataclass
class SetAside:
    subject: str
    queue: str
    annotator: str
    reason: str


@dataclass
class PullReport:
    votes: int = 0
    skips: int = 0
    set_aside: list[SetAside] = field(default_factory=list)
    deleted_projects: list[str] = field(default_factory=list)
    """Their pulled votes are kept, and the next push asks again what was still open."""


class _Assignment(NamedTuple):
    number: int
    state: str
    vote: int | None
    sent: bytes
    item: int | None
    frozen: bool
    """The adjudicator has been shown the votes, so no later change counts."""


class _Seen(NamedTuple):
    made_at: str
    number: int
    task: int
    annotation: int
    is_skip: bool
    set_aside: str | None


class Pull:
    def __init__(self, runner: Runner, studio: Studio, projects: Projects) -> None:
        self._runner, self._studio, self._projects = runner, studio, projects
        self._db = runner.corpus.db
        self._authors: dict[int, str] = {}
        self._first_new = (self._db.value("SELECT max(number) FROM votes") or 0) + 1
        self._withdrawn: list[int] = []
        self._deleted: list[str] = []

    def run(self, everything: bool = False) -> None:
        present = self._projects.present()
        self._give_up_on_others(present)
        for project in present:
            if project.seat.queue == PICTURES:
                continue
            last_change = self._studio.overview(project.id).last_change
            if last_change and (everything or last_change != project.pulled_up_to):
                self._pull(project, None if everything else project.pulled_up_to)
                self._db.execute("UPDATE projects SET pulled_up_to = ? WHERE number = ?", last_change, project.number)

    def is_unapplied(self) -> bool:
        """Whether votes have come, in this pull or an interrupted one, that the labels do not reflect yet."""
        applied = self._db.value("SELECT revision FROM watermarks WHERE step = 'label'") or 0
        return bool(self._db.value("SELECT 1 FROM findings WHERE layer = 'ballots' AND revision > ?", applied))

    def report(self) -> PullReport:
        """Call it once the `votes` step has run, which finds the texts that changed."""
        rows = self._db.execute(
            "SELECT subject, queue, annotator, coalesce(set_aside, iif(outdated, 'text_changed', NULL)), answer IS NULL"
            " FROM votes JOIN assignments ON assignments.number = assignment"
            " JOIN questions ON questions.number = question"
            f" WHERE votes.number >= ? OR votes.number IN {EACH}",
            self._first_new,
            each(self._withdrawn),
        ).fetchall()
        skips = Counter(is_skip for *_, reason, is_skip in rows if not reason)
        return PullReport(skips[False], skips[True], [SetAside(*row[:4]) for row in rows if row[3]], self._deleted)

    def _give_up_on_others(self, present: Sequence[Project]) -> None:
        lost = f"state IN {EACH} AND project NOT IN {EACH}"
        parameters = each(OPEN), each(project.number for project in present)
        self._deleted = self._db.column(
            "SELECT annotator || ', ' || language || ' ' || queue FROM projects"
            f" WHERE number IN (SELECT project FROM assignments WHERE project IS NOT NULL AND {lost})",
            *parameters,
        )
        if self._deleted:
            self._db.execute(f"UPDATE assignments SET state = 'void' WHERE project IS NOT NULL AND {lost}", *parameters)

    def _pull(self, project: Project, since: str | None) -> None:
        self._authors = self._authors or self._studio.users()
        after = since and f"{datetime.fromisoformat(since) - _OVERLAP:%Y-%m-%dT%H:%M:%S.%fZ}"
        done = 0
        for tasks in self._studio.tasks(project.id, _FIELDS, after):
            with self._db.transaction():
                self._record(project, tasks)
            self._runner.progress(f"Pulling {' '.join(project.seat)}", done := done + len(tasks), None)

    def _record(self, project: Project, tasks: Sequence[Json]) -> None:
        numbers = each(filter(None, map(assignment_of, tasks)))
        rows = self._db.execute(
            "SELECT assignments.number, state, vote, sent, item, queue = 'labels' AND EXISTS (SELECT 1 FROM questions a"
            " WHERE (a.queue, a.subject, a.revision) = ('adjudication', q.subject, q.revision))"
            " FROM assignments JOIN questions q ON q.number = question"
            f" WHERE assignments.number IN {EACH} AND +project = ?",
            numbers,
            project.number,
        )
        assignments = {row[0]: _Assignment(*row) for row in rows}
        history: dict[int, list[_Seen]] = defaultdict(list)
        sql = "SELECT assignment, made_at, number, task, annotation, answer IS NULL, set_aside FROM votes"
        for number, *seen in self._db.execute(f"{sql} WHERE assignment IN {EACH}", numbers):
            history[number].append(_Seen(*seen))
        touched = set()
        for task in tasks:
            assignment = assignments.get(assignment_of(task))
            if assignment and self._record_task(project, task, assignment, history[assignment.number]):
                touched.add(assignment.item)
        self._runner.corpus.store.touch("ballots", sorted(filter(None, touched)))

    def _record_task(self, project: Project, task: Json, assignment: _Assignment, history: list[_Seen]) -> bool:
        """Add what is new to the assignment's history, and let its latest sound vote count."""
        known = {(seen.annotation, seen.made_at) for seen in history}
        new = [one for one in task["annotations"] if (one["id"], one["updated_at"]) not in known]
        for annotation in new:
            history.append(self._store_vote(project, task, annotation, assignment))
        standing = {annotation["id"] for annotation in task["annotations"]}
        sound = [seen for seen in history if not seen.set_aside]
        deleted = [seen.number for seen in sound if seen.task == task["id"] and seen.annotation not in standing]
        if assignment.frozen or not (new or deleted):
            return bool(new)
        if deleted:
            self._db.execute(f"UPDATE votes SET set_aside = 'deleted' WHERE number IN {EACH}", each(deleted))
            self._withdrawn += deleted
        latest = max((seen for seen in sound if seen.number not in deleted), default=None)
        # A task that holds only unsound votes has left the annotator's queue, so it has to be asked anew.
        state = ("skipped" if latest.is_skip else "answered") if latest else "void" if standing else "sent"
        sql = "UPDATE assignments SET state = ?, vote = ?, task = ? WHERE number = ?"
        self._db.execute(sql, state, latest and latest.number, task["id"], assignment.number)
        return True

    def _store_vote(self, project: Project, task: Json, annotation: Json, assignment: _Assignment) -> _Seen:
        author = self._authors.get(annotation["completed_by"])
        answer: Any = None
        fault = None
        if author != project.seat.annotator:
            fault = "wrong_author"
        elif annotation["updated_by"] not in (None, annotation["completed_by"]):
            fault = "edited_by_another"
        elif fingerprint(task["data"]) != assignment.sent:
            fault = "text_changed"
        elif assignment.frozen:
            fault = "after_adjudication"
        if not annotation["was_cancelled"]:
            answer = {"result": annotation["result"]}
            try:
                if not fault:
                    answer = QUEUES[project.seat.queue](self._runner.corpus).read(
                        Form(annotation["result"], task["data"])
                    )
            except UnreadableError as error:
                fault = str(error)
        row = task["id"], annotation["id"], author, annotation["updated_at"], annotation["lead_time"]
        sql = "INSERT INTO votes VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?)"
        number = self._db.execute(sql, assignment.number, *row, answer and orjson.dumps(answer), fault).lastrowid
        return _Seen(annotation["updated_at"], number or 0, task["id"], annotation["id"], answer is None, fault)
