"""What a queue must say: what to ask, how to show it, how to read an answer, and what the answers change."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, ClassVar, Literal

from pydantic import Field

from parakh.annotation.ledger import Ledger
from parakh.annotation.queues.form import Form
from parakh.annotation.tables.questions import Question
from parakh.annotation.tables.votes import Answer
from parakh.annotation.tasks import Task
from parakh.corpus.datafiles import Strict
from parakh.corpus.folder import Corpus
from parakh.corpus.item import LAYERS, Findings, Item
from parakh.corpus.settings.values import LanguageCode

DATA = Path(__file__).parent / "data"
_UNREVIEWED = frozenset(LAYERS) - {"votes"}
"""Questions are about an item as it was before any answer changed it."""


class Selection(Strict):
    """Limits and orders the new questions of a push."""

    languages: list[LanguageCode] = []
    basis: list[Literal["factcheck", "imported", "source", "override", "none"]] = []
    limit: int | None = Field(None, ge=0)
    items: frozenset[int] | None = None
    """Only these, by number."""
    first: list[int] = []
    """The numbers of the items whose labels most need people, the most urgent first."""

    def admits(self, question: Question) -> bool:
        is_named = self.items is None or question.item in self.items
        return is_named and bool(question.language) and (not self.languages or question.language in self.languages)


class Queue(ABC):
    name: ClassVar[str]
    role: ClassVar[str] = "annotator"
    blind: ClassVar[bool] = True
    """Whether sources are hidden in its tasks."""
    page: ClassVar[str]
    """The template of its labelling page."""

    def __init__(self, corpus: Corpus) -> None:
        self.corpus = corpus
        self.settings = corpus.settings.annotation
        self.ledger = Ledger(corpus.db)

    # What to ask

    @abstractmethod
    def revisions(self, item: Item) -> Mapping[str, bytes]:
        """Each subject in an item that this queue can ask about, with the hash of what an answer depends on."""

    @abstractmethod
    def needs_people(self, item: Item, subject: str) -> bool:
        """Whether this subject of a kept item is worth asking about, or still is."""

    def question(self, item: Item, subject: str, revision: bytes) -> Question:
        return Question(self.name, subject, revision, item.number, item.language or "")

    def new_questions(self, selection: Selection) -> Iterator[Question]:
        """The most urgent first."""
        numbers = self.corpus.store.select("reason IS NULL") if selection.items is None else sorted(selection.items)
        return (question for _, question in self.unasked(numbers) if selection.admits(question))

    def follow_ups(self, asked: Sequence[Question]) -> list[Question]:
        """The new questions that earlier pushes call for: those about subjects that have changed since."""
        changed = {one.subject: one.item for one in asked if one.outdated and one.item}
        return [one for _, one in self.unasked(sorted(set(changed.values()))) if one.subject in changed]

    def unasked(self, numbers: Sequence[int]) -> Iterator[tuple[Item, Question]]:
        """A question for each subject in these items that needs one for its present revision."""
        asked = self.ledger.questions.asked(self.name) if numbers else set()
        for item in self._kept(numbers):
            for subject, revision in self.revisions(item).items():
                if (subject, revision) not in asked and self.needs_people(item, subject):
                    yield item, self.question(item, subject, revision)

    # When to stop asking

    def readers(self, language: str) -> list[str]:
        return [one.email for one in self.settings.team if one.role == self.role and language in one.languages]

    def may_end_short(self, question: Question) -> bool:
        """Whether it can do with the votes that it has, once every reader has been heard."""
        return False

    def is_finished(self, question: Question) -> bool:
        return question.is_answered or (
            self.may_end_short(question) and question.heard.issuperset(self.readers(question.language))
        )

    def unfinished(self, asked: Iterable[Question]) -> list[Question]:
        """Those that still want a vote."""
        pending = [one for one in asked if not one.outdated and not self.is_finished(one)]
        items = {item.number: item for item in self._kept(sorted({one.item for one in pending if one.item}))}
        return [
            one
            for one in pending
            if one.item is None or (one.item in items and self.needs_people(items[one.item], one.subject))
        ]

    # The page, and its answers

    def project_settings(self) -> dict[str, Any]:
        from jinja2 import Environment, FileSystemLoader

        page = Environment(loader=FileSystemLoader(DATA), autoescape=True).get_template(self.page)
        return {"label_config": page.render(queue=self.name, guidelines=self.guidelines())}

    def guidelines(self) -> list[str]:
        return []

    @abstractmethod
    def task(self, question: Question, item: Any) -> Task:
        """What the page shows."""

    def prefilled(self, data: Mapping[str, Any]) -> dict[str, Any]:
        """What to add to a task with this data, so that its form is partly filled in."""
        return {}

    @abstractmethod
    def read(self, form: Form) -> Answer:
        """Raises UnreadableError if the form is not one that the page can give."""

    def findings(self, item: Item, questions: Sequence[Question]) -> Findings:
        """The fields that the answers to these current questions give their item."""
        return {}

    def _kept(self, numbers: Sequence[int]) -> Iterator[Item]:
        return (item for item in self.corpus.store.items(numbers, _UNREVIEWED) if not item.reason)
