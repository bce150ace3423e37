"""Sends planned assignments to the server, each exactly once."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from parakh.annotation import ledger
from parakh.annotation.assigning import Planner
from parakh.annotation.ledger import Question
from parakh.annotation.pull import PullReport
from parakh.annotation.queues.queue import Queue, Selection, Task
from parakh.annotation.reconciling import reconcile
from parakh.annotation.studio.client import Studio
from parakh.annotation.studio.projects import Project, Projects, Seat
from parakh.annotation.studio.uploads import Uploads
from parakh.annotation.tasks import as_task, fingerprint
from parakh.corpus.database import EACH, each
from parakh.corpus.runner import Runner

_QUESTIONS_AT_ONCE = 1000


@dataclass
class Sent:
    annotator: str
    queue: str
    language: str
    tasks: int
    link: str


@dataclass
class PushReport:
    pulled: PullReport
    """A push begins with a pull, to learn of skips and disagreements."""
    questions: dict[str, int] = field(default_factory=dict)
    """The new ones, by queue."""
    sent: list[Sent] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


class Push:
    def __init__(self, runner: Runner, studio: Studio, projects: Projects) -> None:
        self._runner, self._studio, self._projects = runner, studio, projects
        self._db = runner.corpus.db
        self._uploads = Uploads(runner.corpus, studio, projects)
        self._opened: dict[Seat, Project] = {}
        self._sent: Counter[Project] = Counter()

    def run(self, queues: Sequence[Queue], selection: Selection, pulled: PullReport) -> PushReport:
        report = PushReport(pulled)
        self._reconcile()
        for queue in queues:
            planner = Planner(queue)
            # Disagreements are no new work, so a limit never holds them back.
            planner.plan(selection.model_copy(update={"limit": None}) if queue.role == "adjudicator" else selection)
            report.questions[queue.name] = planner.new
            report.notes += _staffing_notes(queue, planner.unstaffed)
            sql = "queue = ? AND number IN (SELECT question FROM assignments WHERE state = 'planned')"
            planned = ledger.questions(self._db, sql, queue.name)
            for questions in self._runner.batches(f"Pushing {queue.name}", planned, _QUESTIONS_AT_ONCE):
                self._send(queue, questions)
        # An import that an earlier push gave up on may have been completed by the server only now.
        self._reconcile()
        for project, count in self._sent.items():
            queue_name, annotator, language = project.seat
            report.sent.append(Sent(annotator, queue_name, language, count, self._projects.link(project.id)))
        return report

    def _reconcile(self) -> None:
        if self._db.value("SELECT 1 FROM withdrawn_tasks"):
            self._uploads.delete_purged()
        for project in self._projects.present():
            reconcile(self._db, self._studio, project)

    def _send(self, queue: Queue, questions: Sequence[Question]) -> None:
        tasks = self._tasks(queue, questions)
        sent = {number: (fingerprint(task.data), each(task.evidence)) for number, task in tasks.items()}
        asked = {question.number: question for question in questions}
        seats: dict[Seat, list[tuple[int, int]]] = defaultdict(list)
        sql = f"SELECT number, question, annotator FROM assignments WHERE question IN {EACH} AND state = 'planned'"
        for number, question, annotator in self._db.execute(f"{sql} ORDER BY question", each(asked)):
            seats[Seat(queue.name, annotator, asked[question].language)].append((number, question))
        for seat, assignments in seats.items():
            if seat not in self._opened:
                self._opened[seat] = self._projects.of(seat, queue.project_settings())
            project = self._opened[seat]
            with self._db.transaction():
                sql = "UPDATE assignments SET state = 'sending', project = ?, sent = ?, evidence = ? WHERE number = ?"
                self._db.execute_many(sql, [(project.number, *sent[q], number) for number, q in assignments])
            ids = self._studio.add_tasks(
                project.id, [as_task(tasks[q].data, n, asked[q].subject) for n, q in assignments]
            )
            with self._db.transaction():
                sql = "UPDATE assignments SET state = 'sent', task = ? WHERE number = ?"
                self._db.execute_many(sql, [(id_, n) for id_, (n, _) in zip(ids, assignments, strict=True)])
            self._sent[project] += len(ids)

    def _tasks(self, queue: Queue, questions: Sequence[Question]) -> dict[int, Task]:
        numbers = sorted({question.item for question in questions if question.item})
        items = {item.number: item for item in self._runner.corpus.store.items(numbers)}
        shown = (picture for one in questions if one.item for picture in queue.pictures(one, items[one.item]))
        addresses = self._uploads.addresses(shown)
        return {one.number: queue.task(one, items.get(one.item or 0), addresses) for one in questions}


def _staffing_notes(queue: Queue, unstaffed: Counter[str]) -> Iterator[str]:
    for language, count in sorted(unstaffed.items()):
        needed = queue.settings.overlap if queue.name == "labels" else 1
        yield (
            f"{count:,} not sent for {queue.name} in '{language}': that takes {needed} with the role {queue.role} "
            f"who read it, and `annotation.team` has {len(queue.readers(language))}."
        )
