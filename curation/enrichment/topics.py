"""An item's topic: the one whose describing phrases lie closest to its opening, helped by telling words."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from pydantic import RootModel

from parakh.corpus.datafiles import read_toml
from parakh.corpus.folder import Corpus
from parakh.corpus.item import Findings, Item
from parakh.corpus.languages import known_languages
from parakh.corpus.models import chosen_models
from parakh.corpus.runner import Runner
from parakh.corpus.steps import StepReport
from parakh.corpus.vectors import load_vectors, unpacked
from parakh.curation.embedding import cached_vectors
from parakh.curation.enrichment.part import Part
from parakh.curation.neural.calibration import calibration, coverage_notes
from parakh.curation.neural.runtime import identity
from parakh.curation.search.opening import opening
from parakh.curation.transliteration.model import in_own_script, romanised
from parakh.curation.wording import Phrases

if TYPE_CHECKING:
    from parakh.curation.neural.embedder import Vectors

OTHER = "other"
_OPENING = 300  # characters
_SHARPNESS = 20
# In cosine. An embedder knows little of a region's parties and stars, and of some languages nothing.
_WORTH_OF_A_WORD = 0.1

Topics = dict[str, list[str]]


class Topic(Part[tuple[str, str | None, str]]):
    name = "topic"
    version = 2
    outputs = ("topic",)
    needs = (*Part.needs, "embed")
    threaded = True

    def __init__(self, corpus: Corpus) -> None:
        super().__init__(corpus)
        self._embedder = chosen_models(corpus).embedder
        chosen = self.settings.enrich.topics
        self._topics = built_in_topics() if chosen is None else chosen and {OTHER: built_in_topics()[OTHER], **chosen}
        self._languages: set[str] = set()

    def measured_with(self) -> object:
        return identity(self._embedder), self._topics, list(map(_listed_words, self._topics))

    def update(self, runner: Runner, changed: Sequence[int]) -> StepReport:
        report = super().update(runner, changed)
        report.notes += coverage_notes(self._embedder, self._languages, "topics there are unreliable")
        return report

    def select(self, item: Item) -> tuple[str, str | None, str] | None:
        text = None if item.reason or not self._topics else opening(item)
        return (text, romanised(item), item.id) if text else None

    def attach(self, corpus: Corpus, selected: tuple[str, str | None, str]) -> tuple[str, str | None, bytes | None]:
        return *selected[:2], load_vectors(corpus, list(corpus.store.numbers(selected[2:]).values()))[0]

    def measure(self, inputs: list[tuple[str, str | None, bytes | None]]) -> list[Findings]:
        texts = [in_own_script(text[:_OPENING], language) for text, language, _ in inputs]
        vectors = [vector for _, _, vector in inputs]
        topics = topics_of(texts, vectors, self._topics, self._embedder)
        waiting = {"pending": "their topics need their vectors, from the step `embed`"}
        return [{"topic": topic} if vector else dict(waiting) for topic, vector in zip(topics, vectors, strict=True)]

    def decide(self, item: Item, measured: Findings) -> Findings:
        self._languages.add(item.language or "en")
        return {}


def topics_of(texts: Sequence[str], vectors: Sequence[bytes | None], topics: Topics, checkpoint: str) -> list[str]:
    import numpy as np

    from parakh.curation.search.scoring import unit

    phrases = tuple(phrase for described in topics.values() for phrase in described)
    described = _phrase_vectors(phrases, checkpoint)
    cosines = unit(unpacked([vector or bytes(described.shape[1]) for vector in vectors])) @ described.T
    sizes = np.array(list(map(len, topics.values())))
    # Close to each topic's best phrase, with some credit for its other good ones, and less for merely having many.
    sums = np.add.reduceat(np.exp(_SHARPNESS * cosines.astype(float)), np.cumsum(sizes) - sizes, axis=1)
    closeness = np.log(sums / np.sqrt(sizes)) / _SHARPNESS
    told = np.array([[len(set(_telling_words(topic).found_in(text))) for topic in topics] for text in texts])
    best = (closeness + _WORTH_OF_A_WORD * np.sqrt(told)).argmax(axis=1)
    related = told.any(axis=1) | (cosines.max(axis=1) > calibration(checkpoint).topic_floor)
    names = list(topics)
    return [names[place] if fits else OTHER for place, fits in zip(best, related, strict=True)]


def _listed_words(topic: str) -> list[str]:
    return [word for language in known_languages().values() for word in language.vocabulary.topics.get(topic, ())]


@cache
def _telling_words(topic: str) -> Phrases:
    return Phrases(_listed_words(topic))


@cache
def _phrase_vectors(phrases: tuple[str, ...], checkpoint: str) -> Vectors:
    from parakh.curation.search.scoring import unit

    return unit(unpacked(cached_vectors([(phrase, None) for phrase in phrases], checkpoint)))


@cache
def built_in_topics() -> Topics:
    return read_toml(Path(__file__).parent / "data" / "topics.toml", RootModel[Topics]).root
