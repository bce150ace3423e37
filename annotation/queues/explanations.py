"""Ratings of a detector's explanations, by the three questions of the HEMT-Fake paper."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean

from pydantic import BaseModel

from parakh.annotation.queues.form import Form
from parakh.annotation.queues.queue import Queue, Selection
from parakh.annotation.tables.questions import Question
from parakh.annotation.tables.votes import Answer
from parakh.annotation.tasks import Fixed, Quoted, Task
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

    def __init__(self, corpus: Corpus, explanations: Sequence[Explanation] = ()) -> None:
        super().__init__(corpus)
        self._explanations = explanations

    def revisions(self, item: Item) -> Mapping[str, bytes]:
        return {}

    def needs_people(self, item: Item, subject: str) -> bool:
        return True

    def new_questions(self, selection: Selection) -> Iterator[Question]:
        store, ids = self.corpus.store, [one.id for one in self._explanations if one.id]
        numbers, asked = store.numbers(ids), {subject for subject, _ in self.ledger.questions.asked(self.name)}
        gone = store.purged(ids).union(item.id for item in store.items(list(numbers.values())) if item.reason)
        for one in self._explanations:
            overlap = max(1, min(self.settings.overlap, len(self.readers(one.language))))
            # Tied to its item, if that is here, so that a purge takes it too.
            question = Question(self.name, digest(one).hex(), b"", numbers.get(one.id or ""), one.language, overlap)
            question.content = one.model_dump_json().encode()
            if question.subject not in asked and one.id not in gone and selection.admits(question):
                asked.add(question.subject)
                yield question

    def may_end_short(self, question: Question) -> bool:
        return bool(question.votes)

    def task(self, question: Question, item: Item | None) -> Task:
        explained = Explanation.model_validate_json(question.content or b"")
        text = explained.text
        strongest = sorted((word for word in explained.words if word.weight > 0), key=lambda word: -word.weight)
        for word in sorted(strongest[:_WORDS_MARKED], key=lambda word: -word.start):
            text = f"{text[: word.start]}【{text[word.start : word.end]}】{text[word.end :]}"
        listed = ", ".join(explained.text[word.start : word.end] for word in strongest[:_WORDS_MARKED])
        prediction = f"The detector says {explained.label} ({explained.probability:.0%})."
        reasons = Quoted(f"Its reasons, strongest first: {listed}", explained.text)
        return Task({"text": Quoted(text, explained.text), "prediction": Fixed(prediction), "reasons": reasons})

    def read(self, form: Form) -> Answer:
        rated = {name: form.rating(name, _HIGHEST_RATING) for name in ("meaningful", "trustworthy")}
        return {"plausible": form.choice("plausible", {"Yes": True, "No": False}), **rated}


def ratings_by_model(questions: Iterable[Question]) -> dict[str, Ratings]:
    answers: dict[str, list[Answer]] = defaultdict(list)
    for question in questions:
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
