"""Sends planned assignments to the server, each exactly once."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from parakh.annotation.blinding import Blinder
from parakh.annotation.ledger import Ledger, why_set_aside
from parakh.annotation.planning import Planner
from parakh.annotation.progress import Stuck, stuck_items
from parakh.annotation.pull import PullReport
from parakh.annotation.queues.queue import Queue, Selection
from parakh.annotation.reconciling import Reconciler
from parakh.annotation.rendering import rendered
from parakh.annotation.studio.client import Json, Studio
from parakh.annotation.studio.projects import PICTURES, Projects, ProjectTasks
from parakh.annotation.studio.uploads import Uploads
from parakh.annotation.tables.assignments import Assignment
from parakh.annotation.tables.projects import Project, ProjectKey
from parakh.annotation.tables.questions import Question
from parakh.annotation.tasks import Gallery, fingerprint
from parakh.corpus.item import BARRED
from parakh.corpus.runner import Runner

_QUESTIONS_AT_ONCE = 1000
_WHY_AGAIN = {
    "text_changed": "the text has changed since you answered",
    "no_label": "your answer was empty",
    "unknown_label": "your answer was not one that this page offers",
    "no_correction": "you marked the translation as corrected, but it was unchanged",
    "wrong_author": "someone else answered it in your place",
    "edited_by_another": "someone else changed your answer",
    "left_team": "you answered it while you were not in the team",
}


@dataclass
class PushReport:
    pulled: PullReport
    """A push begins with a pull, to learn of skips and disagreements."""
    questions: dict[str, int] = field(default_factory=dict)
    """The new ones, by queue."""
    sent: list[ProjectTasks] = field(default_factory=list)
    stuck: list[Stuck] = field(default_factory=list)
    """What earlier pushes sent, and this one could give to nobody."""
    notes: list[str] = field(default_factory=list)


class Push:
    def __init__(self, runner: Runner, studio: Studio, projects: Projects) -> None:
        self._runner, self._studio, self._projects = runner, studio, projects
        self._corpus, self._ledger = runner.corpus, Ledger(runner.corpus.db)
        self._uploads = Uploads(runner.corpus, studio, projects)
        self._prepared: dict[ProjectKey, Project] = {}
        self._sent: Counter[Project] = Counter()

    def run(
        self, queues: Sequence[Queue], chosen: Collection[str], selection: Selection, pulled: PullReport
    ) -> PushReport:
        """Every queue is followed up. Only the `chosen` ones get new questions."""
        report = PushReport(pulled, notes=list(self._missing_accounts()))
        self._withdraw_unfit_tasks()
        for queue in queues:
            planner = Planner(queue)
            planner.plan(selection if queue.name in chosen else None)
            if planner.new or queue.name in chosen:
                report.questions[queue.name] = planner.new
            report.notes += planner.notes()
            numbers = {one.question for one in self._ledger.assignments.in_state("planned")}
            planned = [one for one in self._ledger.questions.numbered(numbers) if one.queue == queue.name]
            for questions in self._runner.batches(f"Pushing {queue.name}", planned, _QUESTIONS_AT_ONCE):
                self._send(queue, questions)
        self._reconcile()
        report.sent = [ProjectTasks.of(project, n, self._studio.public_url) for project, n in self._sent.items()]
        report.notes += self._left_out(chosen, selection.items or ())
        report.stuck = stuck_items(self._corpus)
        return report

    def _missing_accounts(self) -> Iterator[str]:
        accounts = self._ledger.members.with_account()
        if waiting := [
            member.email for member in self._corpus.settings.annotation.team if member.email not in accounts
        ]:
            yield f"There is no account yet for {', '.join(waiting)}. Run `parakh annotate serve`, and push again."

    def _left_out(self, chosen: Collection[str], named: Collection[int]) -> Iterator[str]:
        """Of the items that the curator named, those that no chosen queue has ever asked about."""
        asked = {number for queue in chosen for number in self._ledger.questions.items(queue)} if named else set()
        by_cause: dict[str, list[str]] = defaultdict(list)
        for item in self._corpus.store.items(sorted(set(named) - asked)):
            cause = (
                "a fact-check is never labelled"
                if item.kind == "factcheck"
                else "the queue, the options or the team rule it out"
            )
            by_cause[f"it was dropped ({item.reason})" if item.reason else cause].append(item.id)
        for cause, ids in by_cause.items():
            yield f"{ids[0]} was not sent, since {cause}." + (
                f" The same goes for {len(ids) - 1:,} more." if ids[1:] else ""
            )

    def _withdraw_unfit_tasks(self) -> None:
        """Open tasks in an outdated form, and every task of an item that was taken down."""
        taken_down = self._ledger.questions.of_items(self._corpus.store.select("reason IN (?, ?, ?)", *BARRED))
        with self._corpus.db.transaction():
            self._ledger.withdraw([one for question in taken_down for one in question.assignments if one.task])
            self._ledger.withdraw([one for one in self._ledger.assignments.in_state("planned", "sent") if one.resend])

    def _reconcile(self) -> None:
        """Deletes the withdrawn tasks, and any from an import that an earlier push gave up on and that landed late."""
        reconciler = Reconciler(self._corpus.db, self._studio)
        for project in self._projects.present():
            if project.key != PICTURES and reconciler.is_needed(project, self._studio.overview(project.id).tasks):
                reconciler.reconcile(project)

    def _send(self, queue: Queue, questions: Sequence[Question]) -> None:
        contents, notices = self._contents(queue, questions), self._notices(queue, questions)
        by_project: dict[ProjectKey, list[tuple[Assignment, Json]]] = defaultdict(list)
        for question in questions:
            for one in question.assignments:
                if one.state == "planned":
                    data = contents[question.number][0] | {"notice": notices.get((question.subject, one.annotator), "")}
                    task = {"data": data, "meta": {"assignment": one.number, "subject": question.subject}}
                    key = ProjectKey(queue.name, one.annotator, question.language)
                    by_project[key].append((one, task | queue.prefilled(data)))
        for key, tasks in by_project.items():
            if key not in self._prepared:
                self._prepared[key] = self._projects.prepared(key, queue.project_settings())
            project = self._prepared[key]
            sending = {one.number: (fingerprint(task["data"]), contents[one.question][1]) for one, task in tasks}
            with self._corpus.db.transaction():
                self._ledger.assignments.start_sending(project.number, sending)
            ids = self._studio.add_tasks(project.id, [task for _, task in tasks])
            with self._corpus.db.transaction():
                self._ledger.assignments.set_tasks(dict(zip(sending, ids, strict=True)))
                self._ledger.assignments.set_state("sent", (one for one, _ in tasks))
            self._sent[project] += len(ids)

    def _contents(self, queue: Queue, questions: Sequence[Question]) -> dict[int, tuple[Json, Sequence[str]]]:
        """For each question, its task's data and the ids of the fact-checks in it."""
        items = {item.number: item for item in self._corpus.store.items(sorted({q.item for q in questions if q.item}))}
        tasks = [(one, item, queue.task(one, item)) for one in questions for item in [items.get(one.item or 0)]]
        galleries = (content for *_, task in tasks for content in task.fields.values() if isinstance(content, Gallery))
        addresses = self._uploads.addresses(picture for gallery in galleries for picture in gallery.pictures)
        contents = {}
        for question, item, task in tasks:
            blinder = Blinder() if not queue.blind else self._blinder.about(item) if item else self._blinder
            contents[question.number] = rendered(task, addresses, blinder), task.evidence
        return contents

    def _notices(self, queue: Queue, questions: Sequence[Question]) -> dict[tuple[str, str], str]:
        """By subject and annotator, why someone is asked again."""
        related = self._ledger.questions.about(queue.name, (question.subject for question in questions))
        earlier = {one.number: (question, one.annotator) for question in related for one in question.assignments}
        notices = {}
        for vote in self._ledger.votes.of(earlier):
            question, annotator = earlier[vote.assignment]
            if reason := _WHY_AGAIN.get(why_set_aside(vote, question) or ""):
                notices[question.subject, annotator] = f"This task is back because {reason}."
        return notices

    @cached_property
    def _blinder(self) -> Blinder:
        return Blinder.of(self._corpus)
