"""How far each queue has come, and what is stuck. It is all from the store, as it stood at the last pull."""

from collections import Counter, defaultdict
from dataclasses import dataclass

from parakh.annotation.backlog import Backlog, Gap
from parakh.annotation.erasing import awaiting_erasure
from parakh.annotation.ledger import Ledger
from parakh.annotation.queues.adjudication import Adjudication
from parakh.annotation.queues.explanations import Explanations, Ratings, ratings_by_model
from parakh.annotation.queues.labels import LabellingPage
from parakh.annotation.queues.queue import Queue
from parakh.annotation.queues.registry import QUEUES
from parakh.annotation.studio.projects import ProjectTasks
from parakh.annotation.studio.server import public_address
from parakh.corpus.folder import Corpus

_PUSH = "`parakh annotate push --limit 0`"


@dataclass
class Stuck:
    """Subjects that were pushed, and are neither settled nor with enough people, all for one reason."""

    queue: str
    language: str
    reason: str
    remedy: str
    ids: list[str]


@dataclass
class QueueProgress:
    asked: int
    answered: int
    open_tasks: dict[str, int]
    """By annotator."""
    decisions: dict[str, int]
    """The votes, by what they say."""


@dataclass
class AnnotationStatus:
    queues: dict[str, QueueProgress]
    open_work: list[ProjectTasks]
    """Each project that has open tasks, with its link."""
    stuck: list[Stuck]
    to_adjudicate: int
    """Items that are due to go to an adjudicator."""
    explanation_ratings: dict[str, Ratings]
    notes: list[str]


def annotation_status(corpus: Corpus) -> AnnotationStatus:
    ledger = Ledger(corpus.db)
    with corpus.db.transaction():
        asked = {name: questions for name in QUEUES if (questions := ledger.questions.current(name))}
        queues = {}
        for name, questions in asked.items():
            said = (v.answer.get("label") or v.answer.get("decision", "rated") for one in questions for v in one.votes)
            queues[name] = QueueProgress(
                len(questions),
                sum(question.is_answered for question in questions),
                Counter(one.annotator for question in questions for one in question.assignments if one.is_open),
                Counter(said),
            )
        sent, server = Counter(one.project for one in ledger.assignments.in_state("sent")), public_address(corpus)
        return AnnotationStatus(
            queues,
            [ProjectTasks.of(one, sent[one.number], server) for one in ledger.projects.all() if sent[one.number]],
            stuck_items(corpus),
            len(Adjudication(corpus).follow_ups(())),
            ratings_by_model(asked.get(Explanations.name, ())),
            list(filter(None, [awaiting_erasure(corpus)])),
        )


def stuck_items(corpus: Corpus) -> list[Stuck]:
    """What waits for the curator, with the remedy. In a workspace that never pushed, this is one small query."""
    if not Ledger(corpus.db).questions.exist():
        return []
    ids: dict[tuple[str, str, str, str], list[str]] = defaultdict(list)
    with corpus.db.transaction():
        for queue in (kind(corpus) for kind in QUEUES.values()):
            backlog = Backlog(queue)
            # Most open questions are with people, so the items are read only for the others.
            unattended = [one for one in backlog.asked if not one.is_answered and _cause(queue, backlog.gap(one))]
            for question in (*queue.unfinished(unattended), *backlog.follow_ups):
                if cause := _cause(queue, backlog.gap(question)):
                    ids[queue.name, question.language, *cause].append(question.subject)
    return [Stuck(*cause, subjects) for cause, subjects in ids.items()]


def _cause(queue: Queue, gap: Gap) -> tuple[str, str] | None:
    """The reason and the remedy, unless those who have the question can take it further."""
    question = gap.question
    is_unsent = any(
        one.state in ("planned", "sending") and one.annotator in gap.holders for one in question.assignments
    )
    if is_unsent or (gap.missing > 0 and gap.free):
        return "waiting for the next push", f"Run {_PUSH}."
    if gap.missing > 0 and gap.without_account:
        return f"no account yet for {', '.join(gap.without_account)}", f"Run `parakh annotate serve`, then {_PUSH}."
    if gap.holders:
        return None
    who = f"an {queue.role} who reads '{question.language}'"
    settle = " Or decide it with `parakh override ID --label LABEL`." if isinstance(queue, LabellingPage) else ""
    reason = f"every {queue.role} skipped it" if queue.readers(question.language) else f"no {queue.role} reads it"
    return reason, f"Add {who} to the team, and run `parakh annotate serve`, then {_PUSH}.{settle}"
