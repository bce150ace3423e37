"""Whole texts from one language to another, sentence by sentence."""

from collections.abc import Sequence
from typing import NamedTuple

from parakh.corpus.errors import ModelUnavailableError
from parakh.corpus.folder import Corpus
from parakh.corpus.models import chosen_models, model_name
from parakh.corpus.text import normalise, sentences, without_links, words
from parakh.curation.neural.runtime import identity
from parakh.curation.translation.api import ApiEngine
from parakh.curation.translation.local import LocalEngine

Engine = LocalEngine | ApiEngine

_REMEMBERED = 200_000  # sentences


class RoundTrip(NamedTuple):
    there: str
    back: str


class Translator:
    """Holds only settings until it is used, so it can be sent to a worker. Raises ModelUnavailableError."""

    def __init__(self, corpus: Corpus) -> None:
        self._settings, self._workers = corpus.settings.translation, corpus.settings.workers
        self._checkpoints = chosen_models(corpus).translators
        self._done: dict[tuple[str, str, str], str] = {}
        self._failures: dict[tuple[str, str], str] = {}

    def depends_on(self, language: str) -> object:
        """What decides the translations of one language."""
        settings = self._settings
        ways = filter(None, map(self._checkpoints.get, (f"{language}-en", f"en-{language}")))
        local = [(identity(way.model), way.prefix, way.licence, settings.beams) for way in ways]
        api = settings.api and (settings.api.kind, settings.api.model, settings.api.licence)
        return api if settings.engine == "api" else local

    def poor_way_back(self, language: str) -> str | None:
        """The name of the checkpoint from English into this language, if that is used and known to be poor."""
        chosen = self._checkpoints.get(f"en-{language}")
        return model_name(chosen.model) if chosen and chosen.poor and self._settings.engine == "local" else None

    def round_trip(self, texts: Sequence[str], language: str, via: str = "en") -> list[RoundTrip]:
        """Each text in the language `via`, and that translated back."""
        self.engine(via, language)  # before any work is spent on the way there
        there = self.translate(texts, language, via)
        return list(map(RoundTrip, there, self.translate(there, via, language), strict=True))

    def translate(self, texts: Sequence[str], source: str, target: str) -> list[str]:
        """Paragraphs are kept, and each distinct sentence is translated once."""
        if len(self._done) > _REMEMBERED:
            self._done.clear()
        split = [[sentences(line) for line in text.splitlines()] for text in texts]
        distinct = dict.fromkeys(sentence for text in split for line in text for sentence in line)
        new = [one for one in distinct if (source, target, one) not in self._done and _has_prose(one)]
        try:
            translated = self.engine(source, target)(new)
        except ModelUnavailableError as error:
            self._failures[source, target] = str(error)
            raise
        self._done.update(((source, target, one), output) for one, output in zip(new, translated, strict=True))
        return [
            normalise("\n".join(" ".join(self._done.get((source, target, one), one) for one in line) for line in text))
            for text in split
        ]

    def engine(self, source: str, target: str) -> Engine:
        settings = self._settings
        if failure := self._failures.get((source, target)):
            raise ModelUnavailableError(failure)
        try:
            if settings.engine == "local":
                return self._local(source, target)
        except ModelUnavailableError:
            if not settings.api:
                raise
        assert settings.api
        return ApiEngine(settings.api, source, target)

    def _local(self, source: str, target: str) -> LocalEngine:
        if chosen := self._checkpoints.get(f"{source}-{target}"):
            return LocalEngine(chosen, source, target, self._settings.beams, self._workers)
        raise ModelUnavailableError(
            'the preset has no translator for them: use `models = "default"`, '
            "or name a checkpoint or an API under [translation] in parakh.toml"
        )


def _has_prose(sentence: str) -> bool:
    """Given only links, tags, figures or emoji, a model invents a sentence. Those pass through as they are."""
    prose = " ".join(piece for piece in without_links(sentence).split() if not piece.startswith(("#", "@")))
    return any(not word.isdigit() for word in words(prose))
