"""Brings votes from the server into the store, and decides which of them count."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta

from parakh.annotation.erasing import withdraw_purged_pictures
from parakh.annotation.ledger import Ledger, why_set_aside
from parakh.annotation.queues.adjudication import Adjudication
from parakh.annotation.queues.form import Form, UnreadableError
from parakh.annotation.queues.labels import Labels
from parakh.annotation.queues.registry import QUEUES
from parakh.annotation.reconciling import Reconciler
from parakh.annotation.studio.client import Json, Studio
from parakh.annotation.studio.projects import PICTURES, Projects
from parakh.annotation.studio.server import FOLDER
from parakh.annotation.studio.uploads import Uploads
from parakh.annotation.tables.assignments import Assignment, State
from parakh.annotation.tables.projects import Project
from parakh.annotation.tables.questions import Question
from parakh.annotation.tables.votes import Vote
from parakh.annotation.tasks import assignment_of, fingerprint
from parakh.annotation.team import update_members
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
    notes: list[str] = field(default_factory=list)


class Pull:
    def __init__(self, runner: Runner, studio: Studio, projects: Projects) -> None:
        self._runner, self._studio, self._projects = runner, studio, projects
        self._corpus, self._ledger = runner.corpus, Ledger(runner.corpus.db)
        self._queues = {name: queue(runner.corpus) for name, queue in QUEUES.items()}
        self._users = studio.users()
        self._former = self._ledger.members.former()
        self._adjudicated = self._ledger.questions.asked(Adjudication.name)
        self._changed: list[tuple[Assignment, Vote]] = []
        self._report = PullReport()

    def run(self, everything: bool = False) -> None:
        """Votes are read first, so that none is lost with a task or an account that is then deleted."""
        present = [project for project in self._projects.present() if project.key != PICTURES]
        if self._ledger.withdrawals.by_project():
            withdraw_purged_pictures(self._corpus)
        self._give_up_on_others(present)
        reconciler = Reconciler(self._corpus.db, self._studio)
        for project in present:
            tasks, last_change = self._studio.overview(project.id)
            if last_change and (everything or last_change != project.pulled_up_to):
                self._pull(project, None if everything else project.pulled_up_to)
                self._ledger.projects.set_pulled_up_to(project, last_change)
            if everything or reconciler.is_needed(project, tasks):
                reconciler.reconcile(project)
        self._delete_purged_pictures()
        self._report.notes += update_members(self._corpus, self._studio, self._projects, self._users)

    def report(self) -> PullReport:
        """Call it once the `votes` step has run, which finds the texts that changed."""
        asked = {one.number: one for one in self._ledger.questions.numbered({a.question for a, _ in self._changed})}
        for assignment, vote in self._changed:
            question = asked[assignment.question]
            if reason := why_set_aside(vote, question):
                self._report.set_aside.append(SetAside(question.subject, question.queue, assignment.annotator, reason))
            elif vote.answer:
                self._report.votes += 1
            else:
                self._report.skips += 1
        return self._report

    def _delete_purged_pictures(self) -> None:
        files = Uploads(self._corpus, self._studio, self._projects).delete_withdrawn()
        if not self._corpus.settings.annotation.url:
            for path in files:
                (self._corpus.root / FOLDER / "media" / path).unlink(missing_ok=True)
        elif files:
            self._report.notes.append(
                "Label Studio no longer serves the purged pictures, but keeps their files. Ask whoever runs "
                f"{self._studio.url} to delete these from its media folder: {', '.join(files)}"
            )

    def _give_up_on_others(self, present: Sequence[Project]) -> None:
        for project in self._ledger.projects.all():
            if project not in present:
                self._ledger.withdrawals.clear(project.number)
                if lost := [one for one in self._ledger.assignments.in_project(project.number) if one.is_open]:
                    self._ledger.assignments.set_state("void", lost)
                    queue, annotator, language = project.key
                    self._report.deleted_projects.append(f"{annotator}, {language} {queue}")

    def _pull(self, project: Project, since: str | None) -> None:
        after = since and f"{datetime.fromisoformat(since) - _OVERLAP:%Y-%m-%dT%H:%M:%S.%fZ}"
        done = 0
        for tasks in self._studio.tasks(project.id, _FIELDS, after):
            with self._corpus.db.transaction():
                self._record(project, tasks)
            self._runner.progress(f"Pulling {' '.join(project.key)}", done := done + len(tasks), None)

    def _record(self, project: Project, tasks: Sequence[Json]) -> None:
        named = self._ledger.assignments.numbered(map(assignment_of, tasks))
        assignments = {one.number: one for one in named if one.project == project.number}
        questions = {one.number: one for one in self._ledger.questions.numbered(a.question for a in named)}
        history: dict[int, list[Vote]] = defaultdict(list)
        for vote in self._ledger.votes.of(assignments):
            history[vote.assignment].append(vote)
        touched = set()
        for task in tasks:
            if assignment := assignments.get(assignment_of(task)):
                question = questions[assignment.question]
                closed = self._why_closed(question, assignment)
                if self._record_task(project, task, assignment, history[assignment.number], closed):
                    touched.add(question.item)
        self._corpus.store.touch("ballots", sorted(filter(None, touched)))

    def _why_closed(self, question: Question, assignment: Assignment) -> str | None:
        if assignment.annotator in self._former:
            return "left_team"
        if question.queue == Labels.name and (question.subject, question.revision) in self._adjudicated:
            return "after_adjudication"
        return None

    def _record_task(
        self, project: Project, task: Json, assignment: Assignment, history: list[Vote], closed: str | None
    ) -> bool:
        """Add what is new to the history, and let the latest valid vote count. `closed` says why no change counts."""
        known = {(vote.annotation, vote.made_at) for vote in history}
        new = [one for one in task["annotations"] if (one["id"], one["updated_at"]) not in known]
        changed = [self._stored_vote(project, task, annotation, assignment, closed) for annotation in new]
        history += changed
        standing = {annotation["id"] for annotation in task["annotations"]}
        for vote in history:
            if not closed and not vote.set_aside and vote.task == task["id"] and vote.annotation not in standing:
                self._ledger.votes.set_aside(vote, "deleted")
                changed.append(vote)
        if changed:
            latest = max(
                (vote for vote in history if not vote.set_aside), key=lambda v: (v.made_at, v.number), default=None
            )
            # A task with no annotation is back in the annotator's queue. One with only invalid ones has left it.
            state: State = ("answered" if latest.answer else "skipped") if latest else "void" if standing else "sent"
            self._ledger.assignments.set_outcome(
                assignment.number, state, latest.number if latest else None, task["id"]
            )
            self._changed += ((assignment, vote) for vote in changed)
        return bool(changed)

    def _stored_vote(
        self, project: Project, task: Json, annotation: Json, assignment: Assignment, closed: str | None
    ) -> Vote:
        author = self._users.get(annotation["completed_by"], "")
        vote = Vote(
            assignment.number,
            task["id"],
            annotation["id"],
            author,
            annotation["updated_at"],
            annotation["lead_time"],
            closed,
            {},
        )
        is_as_sent = fingerprint(task["data"]) == assignment.sent
        if author != assignment.annotator:
            vote.set_aside = "wrong_author"
        elif annotation["updated_by"] not in (None, annotation["completed_by"]):
            vote.set_aside = "edited_by_another"
        elif not is_as_sent:
            vote.set_aside = "text_changed"
        if not annotation["was_cancelled"]:
            vote.answer = {"result": annotation["result"]}
            try:
                if is_as_sent:
                    vote.answer = self._queues[project.key.queue].read(Form(annotation["result"], task["data"]))
            except UnreadableError as error:
                vote.set_aside = vote.set_aside or str(error)
        self._ledger.votes.add(vote)
        return vote
