"""The record of what was asked, of whom, and what they answered."""

from collections.abc import Collection
from typing import Any

from parakh.annotation.tables.assignments import Assignment, Assignments
from parakh.annotation.tables.members import Members
from parakh.annotation.tables.projects import ProjectRecords
from parakh.annotation.tables.questions import Question, Questions
from parakh.annotation.tables.uploads import UploadRecords
from parakh.annotation.tables.votes import Answer, Vote, VoteRecords
from parakh.annotation.tables.withdrawals import Withdrawals
from parakh.corpus.database import Database
from parakh.corpus.steps import digest
from parakh.corpus.store import Store


class Ledger:
    def __init__(self, db: Database) -> None:
        self.questions = Questions(db)
        self.assignments = Assignments(db)
        self.votes = VoteRecords(db)
        self.members = Members(db)
        self.projects = ProjectRecords(db)
        self.uploads = UploadRecords(db)
        self.withdrawals = Withdrawals(db)

    def withdraw(self, assignments: Collection[Assignment]) -> None:
        """Have their tasks deleted from the server. The votes that were pulled from them are kept."""
        self.withdrawals.add(assignments)
        self.assignments.set_state("void", (one for one in assignments if one.is_open))


def why_set_aside(vote: Vote, question: Question) -> str | None:
    return vote.set_aside or ("text_changed" if question.outdated else None)


def vote_history(db: Database, item: int) -> list[dict[str, Any]]:
    """Every vote on an item that a pull has seen, oldest first.

    A vote's `status` is `counts`, `skipped`, `superseded`, or the reason for which it was set aside. `marked` has the
    `kind` and the `words` of each of its spans, and `summary` is its answer on one line.
    """
    ledger = Ledger(db)
    asked = {
        one.number: (question, one) for question in ledger.questions.of_items([item]) for one in question.assignments
    }
    text = next(Store(db).items([item])).text if asked else ""
    history = []
    for vote in sorted(ledger.votes.of(asked), key=lambda vote: vote.made_at):
        question, assignment = asked[vote.assignment]
        is_latest = vote in question.votes if vote.answer else assignment.vote == vote.number
        set_aside = why_set_aside(vote, question)
        marked = marked_words(vote.answer, text if digest(text) == question.revision else None)
        history.append(
            {
                "made_at": vote.made_at,
                "queue": question.queue,
                "author": vote.author or None,
                "summary": summary(vote.answer, marked),
                "status": set_aside or ("superseded" if not is_latest else "counts" if vote.answer else "skipped"),
                "answer": vote.answer or "skipped",
                "marked": marked,
                "seconds": vote.seconds,
                "evidence_shown": assignment.evidence_shown,
                "set_aside": set_aside,
                "counts": is_latest and not set_aside,
            }
        )
    return history


def marked_words(answer: Answer, text: str | None) -> list[dict[str, Any]]:
    """Without the `text` that was voted on, the words are those that the page showed, if the vote kept them."""
    spans = answer.get("spans", ())
    words = [text[start:end] for start, end, _ in spans] if text else answer.get("quotes") or [None] * len(spans)
    return [{"kind": kind, "words": quoted} for (*_, kind), quoted in zip(spans, words, strict=True)]


def summary(answer: Answer, marked: list[dict[str, Any]]) -> str:
    parts = [
        (answer.get("label") or answer.get("decision") or "").replace("_", " ").capitalize(),
        {True: "the picture fits", False: "the picture does not fit"}.get(answer.get("fits", "")),
        *(f"{one['kind']}: " + (f"“{one['words']}”" if one["words"] else "words since changed") for one in marked),
        {True: "Plausible", False: "Not plausible"}.get(answer.get("plausible", "")),
        *(f"{name}: {answer[name]}" for name in ("meaningful", "trustworthy", "english", "note") if answer.get(name)),
    ]
    return "; ".join(filter(None, parts)) or ("Unreadable" if answer else "Skipped")
