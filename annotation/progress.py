"""How far each queue has come."""

from collections import Counter
from dataclasses import dataclass

from parakh.annotation import ledger
from parakh.annotation.queues import QUEUES
from parakh.annotation.queues.adjudication import Adjudication
from parakh.annotation.queues.explanations import Ratings, ratings_by_model
from parakh.annotation.queues.queue import Selection
from parakh.corpus.folder import Corpus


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
    to_adjudicate: int
    """Items that the next push sends to an adjudicator."""
    explanation_ratings: dict[str, Ratings]


def annotation_status(corpus: Corpus) -> AnnotationStatus:
    queues = {}
    for name in QUEUES:
        if questions := ledger.current(corpus.db, name):
            said = (v.answer.get("label") or v.answer.get("decision", "rated") for one in questions for v in one.votes)
            queues[name] = QueueProgress(
                len(questions),
                sum(question.is_answered for question in questions),
                Counter(annotator for question in questions for annotator in question.waiting_for),
                Counter(said),
            )
    to_adjudicate = sum(1 for _ in Adjudication(corpus).wanted(Selection()))
    return AnnotationStatus(queues, to_adjudicate, ratings_by_model(corpus.db))
