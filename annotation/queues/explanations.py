"""Ratings of a detector's explanations, by the three questions of the HEMT-Fake paper."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from statistics import fmean

from pydantic import BaseModel

from parakh.annotation import ledger
from parakh.annotation.ledger import Answer, Question
from parakh.annotation.queues.form import Form
from parakh.annotation.queues.queue import Queue, Selection, Task
from parakh.corpus.database import Database
from parakh.corpus.folder import Corpus
from parakh.corpus.item import Item, Label
from parakh.corpus.settings.values import LanguageCode
from parakh.corpus.steps import digest

_WORDS_MARKED = 8
_HIGHEST_RATING = 5
_GOOD_RATING = 4


class WeightedWord(BaseModel):
    start: int
    end: int
    weight: float
    """Above zero if it speaks for the prediction."""


class Explanation(BaseModel):
    """The part of a line of `parakh explain --json` that is rated."""

    id: str | None = None
    model: str
    text: str
    language: LanguageCode
    label: Label
    probability: float
    words: list[WeightedWord]


@dataclass
class Ratings:
    """The share of ratings that found the prediction plausible, and that gave 4 or 5 for the other two."""

    ratings: int
    plausible: float
    meaningful: float
    trustworthy: float


class Explanations(Queue):
    name = "explanations"
    page = "explanations.xml.jinja"

    def __init__(self, corpus: Corpus, explanations: Iterable[Explanation] = ()) -> None:
        super().__init__(corpus)
        self._explanations = explanations

    def revisions(self, item: Item) -> Mapping[str, bytes]:
        return {}

    def wanted(self, selection: Selection) -> Iterator[Question]:
        asked = {question.subject for question in ledger.current(self.corpus.db, self.name)}
        for one in self._explanations:
            subject = digest(one).hex()
            if subject not in asked and selection.admits(one.language):
                asked.add(subject)
                # Tied to its item, if that is here, so that a purge takes it too.
                item = self.corpus.db.value("SELECT number FROM items WHERE id = ?", one.id)
                overlap = max(1, min(self.settings.overlap, len(self.readers(one.language))))
                content = one.model_dump_json().encode()
                yield Question(self.name, subject, b"", item, one.language, overlap, content=content)

    def task(self, question: Question, item: Item | None, addresses: Mapping[str, str]) -> Task:
        explained = Explanation.model_validate_json(question.content or b"")
        text = explained.text
        strongest = sorted((word for word in explained.words if word.weight > 0), key=lambda word: -word.weight)
        for word in sorted(strongest[:_WORDS_MARKED], key=lambda word: -word.start):
            text = f"{text[: word.start]}【{text[word.start : word.end]}】{text[word.end :]}"
        listed = ", ".join(explained.text[word.start : word.end] for word in strongest[:_WORDS_MARKED])
        prediction = f"The detector says {explained.label} ({explained.probability:.0%})."
        return Task({"text": text, "prediction": prediction, "reasons": f"Its reasons, strongest first: {listed}"})

    def read(self, form: Form) -> Answer:
        rated = {name: form.rating(name, _HIGHEST_RATING) for name in ("meaningful", "trustworthy")}
        return {"plausible": form.choice("plausible", {"Yes": True, "No": False}), **rated}


def ratings_by_model(db: Database) -> dict[str, Ratings]:
    answers: dict[str, list[Answer]] = defaultdict(list)
    for question in ledger.current(db, Explanations.name):
        for vote in question.votes:
            answers[Explanation.model_validate_json(question.content or b"").model].append(vote.answer)
    return {
        model: Ratings(
            len(given),
            fmean(answer["plausible"] for answer in given),
            fmean(answer["meaningful"] >= _GOOD_RATING for answer in given),
            fmean(answer["trustworthy"] >= _GOOD_RATING for answer in given),
        )
        for model, given in answers.items()
    }
