"""What a queue's earlier questions still need. A push acts on this, and `status` reports it."""

from functools import cached_property
from typing import NamedTuple

from parakh.annotation.queues.queue import Queue
from parakh.annotation.tables.assignments import Assignment
from parakh.annotation.tables.questions import Question


class Gap(NamedTuple):
    """A question that too few people have been given."""

    question: Question
    holders: set[str]
    """Those who have it, and have yet to answer."""
    missing: int
    free: list[str]
    """Those who could be given it."""
    without_account: list[str]
    """Those who could, once they have an account."""


class Backlog:
    def __init__(self, queue: Queue) -> None:
        self._queue = queue
        self._accounts = queue.ledger.members.with_account()
        self.asked = queue.ledger.questions.in_queue(queue.name)
        self.follow_ups = queue.follow_ups(self.asked)

    @cached_property
    def unfinished(self) -> list[Question]:
        return self._queue.unfinished(self.asked)

    def available(self, language: str) -> list[str]:
        return [email for email in self._queue.readers(language) if email in self._accounts]

    def needless(self) -> list[Assignment]:
        """Open assignments that are no longer wanted, or not of that person."""
        wanted = {one.number for question in self.unfinished for one in self._held(question)}
        return [
            one for question in self.asked for one in question.assignments if one.is_open and one.number not in wanted
        ]

    def gaps(self) -> list[Gap]:
        return [gap for gap in map(self.gap, (*self.unfinished, *self.follow_ups)) if gap.missing > 0]

    def gap(self, question: Question) -> Gap:
        holders = {one.annotator for one in self._held(question)}
        engaged = holders | question.heard
        unasked = [email for email in self._queue.readers(question.language) if email not in engaged]
        return Gap(
            question,
            holders,
            question.votes_needed - len(question.votes) - len(holders),
            [email for email in unasked if email in self._accounts],
            [email for email in unasked if email not in self._accounts],
        )

    def _held(self, question: Question) -> list[Assignment]:
        able = set(self.available(question.language)) - question.heard
        return [one for one in question.assignments if one.is_open and one.annotator in able]
