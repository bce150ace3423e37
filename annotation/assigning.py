"""Who is asked what. This only plans; nothing here reaches the server."""

from collections import Counter
from collections.abc import Iterable

from parakh.annotation import ledger
from parakh.annotation.ledger import OPEN, UNSENT, Question
from parakh.annotation.queues.queue import Queue, Selection
from parakh.corpus.database import EACH, each


class Planner:
    def __init__(self, queue: Queue) -> None:
        self._queue = queue
        self._db = queue.corpus.db
        self._load = Counter(self._db.column("SELECT annotator FROM assignments WHERE state != 'void'"))
        self.new = 0
        self.unstaffed: Counter[str] = Counter()
        """Questions that too few in the team can read, by language."""

    def plan(self, selection: Selection) -> None:
        with self._db.transaction():
            self._withdraw()
            self._replace_the_missing()
            self._ask(self._queue.wanted(selection), selection.limit)

    def _withdraw(self) -> None:
        """Take back open tasks whose subject has changed or been dropped, or whose annotator has left."""
        rows = self._db.execute(
            "SELECT assignments.number, annotator, questions.language, outdated OR reason IS NOT NULL FROM assignments"
            " JOIN questions ON questions.number = question LEFT JOIN items ON items.number = item"
            f" WHERE queue = ? AND state IN {EACH}",
            self._queue.name,
            each(OPEN),
        )
        void = [n for n, annotator, language, moot in rows if moot or annotator not in self._queue.readers(language)]
        sent = f"SELECT project, task FROM assignments WHERE number IN {EACH} AND project IS NOT NULL"
        self._db.execute(f"INSERT INTO withdrawn_tasks {sent}", each(void))
        ledger.set_state(self._db, "void", void)

    def _replace_the_missing(self) -> None:
        short = (
            "queue = ? AND NOT outdated AND NOT EXISTS (SELECT 1 FROM items WHERE number = item AND reason IS NOT NULL)"
            " AND overlap > (SELECT count(DISTINCT annotator) FROM assignments"
            " WHERE question = questions.number AND state NOT IN ('void', 'skipped'))"
        )
        for question in ledger.questions(self._db, short, self._queue.name):
            self._assign(question)

    def _ask(self, wanted: Iterable[Question], limit: int | None) -> None:
        # What an interrupted push left unsent counts towards the limit, so that running it again only completes it.
        unsent = self._db.value(
            "SELECT count(*) FROM questions WHERE queue = ? AND overlap = (SELECT count(*) FROM assignments"
            " WHERE question = questions.number)"
            f" AND number IN (SELECT question FROM assignments WHERE state IN {EACH})",
            self._queue.name,
            each(UNSENT),
        )
        for question in wanted:
            if limit is not None and unsent + self.new >= limit:
                return
            if len(self._queue.readers(question.language)) < question.overlap:
                self.unstaffed[question.language] += 1
            else:
                ledger.ask(self._db, question)
                self._assign(question)
                self.new += 1

    def _assign(self, question: Question) -> None:
        """To those who have the least to do."""
        engaged = {*question.waiting_for, *(vote.annotator for vote in question.votes)}
        free = set(self._queue.readers(question.language)).difference(engaged, question.skipped_by)
        chosen = sorted(free, key=lambda email: (self._load[email], email))[: question.overlap - len(engaged)]
        self._load.update(chosen)
        sql = "INSERT INTO assignments (question, annotator) VALUES (?, ?)"
        self._db.execute_many(sql, [(question.number, email) for email in chosen])
