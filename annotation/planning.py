"""Who is asked what. This only plans; nothing here reaches the server."""

from collections import Counter
from collections.abc import Iterable

from parakh.annotation.backlog import Backlog, Gap
from parakh.annotation.queues.queue import Queue, Selection
from parakh.annotation.tables.questions import Question


class Planner:
    def __init__(self, queue: Queue) -> None:
        self._queue, self._ledger = queue, queue.ledger
        self._backlog = Backlog(queue)
        self._workloads: Counter[str] = Counter()
        self.new = 0
        self.unstaffed: Counter[tuple[str, int]] = Counter()
        """New questions that too few in the team can read, by language and overlap."""

    def plan(self, selection: Selection | None) -> None:
        """Follow up the earlier questions and, with a selection, ask new ones."""
        with self._queue.corpus.db.transaction():
            self._ledger.withdraw(self._backlog.needless())
            self._workloads = self._ledger.assignments.workloads()
            for gap in self._backlog.gaps():
                self._fill(gap)
            if selection and selection.limit != 0:
                self._ask(self._queue.new_questions(selection), selection.limit)

    def notes(self) -> list[str]:
        notes = []
        for (language, overlap), count in sorted(self.unstaffed.items()):
            listed, available = self._queue.readers(language), self._backlog.available(language)
            waiting = ", ".join(email for email in listed if email not in available)
            notes.append(
                f"{count:,} not sent for {self._queue.name} in '{language}': that takes {overlap} with the role "
                f"{self._queue.role} who read it, and `annotation.team` has {len(listed)}"
                + (f", with no account yet for {waiting}." if waiting else ".")
            )
        return notes

    def _ask(self, questions: Iterable[Question], limit: int | None) -> None:
        # What an interrupted push left unsent counts towards the limit, so that running it again only completes it.
        unsent = sum(map(_was_cut_short, self._backlog.unfinished))
        room = None if limit is None else self.new + limit - unsent  # follow-ups do not count
        for question in questions:
            if room is not None and self.new >= room:
                return
            gap = self._backlog.gap(question)
            if len(gap.free) < question.overlap:
                self.unstaffed[question.language, question.overlap] += 1
            else:
                self._fill(gap)

    def _fill(self, gap: Gap) -> None:
        """With those who have had the least to do."""
        if chosen := sorted(gap.free, key=lambda email: (self._workloads[email], email))[: gap.missing]:
            if not gap.question.number:
                self._ledger.questions.add(gap.question)
                self.new += 1
            self._workloads.update(chosen)
            self._ledger.assignments.add(gap.question.number, chosen)


def _was_cut_short(question: Question) -> bool:
    states = [one.state for one in question.assignments]
    return "planned" in states and len(states) <= question.votes_needed and not question.heard
