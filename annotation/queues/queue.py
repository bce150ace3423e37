"""What a queue must say: what to ask, how to show it, how to read an answer, and what the answers change."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, ClassVar, Literal, NamedTuple

from pydantic import Field

from parakh.annotation.ledger import Answer, Question
from parakh.annotation.queues.form import Form
from parakh.corpus.datafiles import Strict
from parakh.corpus.folder import Corpus
from parakh.corpus.item import LAYERS, Findings, Item, Picture
from parakh.corpus.settings.values import LanguageCode

DATA = Path(__file__).parent / "data"
_UNREVIEWED = frozenset(LAYERS) - {"votes"}
"""Questions are about an item as it was before any answer changed it."""


class Selection(Strict):
    """Limits the new questions of a push."""

    languages: list[LanguageCode] = []
    basis: list[Literal["factcheck", "imported", "source", "override", "none"]] = []
    limit: int | None = Field(None, ge=0)

    def admits(self, language: str | None) -> bool:
        return language is not None and (not self.languages or language in self.languages)


class Task(NamedTuple):
    data: dict[str, Any]
    evidence: Sequence[str] = ()
    """The ids of the fact-checks that it shows."""


class Queue(ABC):
    name: ClassVar[str]
    role: ClassVar[str] = "annotator"
    page: ClassVar[str]
    """The template of its labelling page."""

    def __init__(self, corpus: Corpus) -> None:
        self.corpus = corpus
        self.settings = corpus.settings.annotation

    def readers(self, language: str) -> list[str]:
        return [one.email for one in self.settings.team if one.role == self.role and language in one.languages]

    def project_settings(self) -> dict[str, Any]:
        from jinja2 import Environment, FileSystemLoader

        page = Environment(loader=FileSystemLoader(DATA), autoescape=True).get_template(self.page)
        return {"label_config": page.render(queue=self.name, guidelines=self.guidelines())}

    def guidelines(self) -> list[str]:
        return []

    @abstractmethod
    def revisions(self, item: Item) -> Mapping[str, bytes]:
        """Each subject in an item that this queue can ask about, with the hash of what an answer depends on."""

    @abstractmethod
    def wanted(self, selection: Selection) -> Iterator[Question]:
        """New questions, the most urgent first."""

    def pictures(self, question: Question, item: Item) -> Sequence[Picture]:
        return ()

    @abstractmethod
    def task(self, question: Question, item: Any, addresses: Mapping[str, str]) -> Task:
        """What the page shows. `addresses` has those of `pictures`."""

    @abstractmethod
    def read(self, form: Form) -> Answer:
        """Raises UnreadableError if the form is not one that the page can give."""

    def findings(self, item: Item, questions: Sequence[Question]) -> Findings:
        """The fields that the answers to these current questions give their item."""
        return {}

    def unasked(self, numbers: Sequence[int]) -> Iterator[tuple[Item, Question]]:
        """A question for each subject in these items that has none for its present revision."""
        asked = set(self.corpus.db.execute("SELECT subject, revision FROM questions WHERE queue = ?", self.name))
        for item in self.corpus.store.items(numbers, _UNREVIEWED):
            for subject, revision in self.revisions(item).items():
                if (subject, revision) not in asked:
                    yield item, Question(self.name, subject, revision, item.number, item.language or "")
