"""Loads each model that a workspace would use, and tries it on a few sentences whose answers are known."""

import time
from collections.abc import Callable, Iterator
from functools import cache, partial
from io import BytesIO
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

from parakh.corpus.datafiles import Strict, read_toml
from parakh.corpus.folder import Corpus
from parakh.corpus.models import chosen_models, model_name
from parakh.corpus.text import loose_words
from parakh.curation.neural.calibration import nli_covers
from parakh.curation.neural.embedder import load_embedder
from parakh.curation.neural.masked_lm import load_masked_lm
from parakh.curation.neural.nli import Nli, load_nli
from parakh.curation.neural.picture_model import fit, load_picture_model
from parakh.curation.neural.seq2seq import load_seq2seq
from parakh.curation.translation.local import LocalEngine
from parakh.curation.translation.scores import overlaps
from parakh.curation.translation.translator import Translator
from parakh.curation.variants.meaning import entail_each_other
from parakh.curation.variants.rewriting import ENGLISH_PIVOT, PARAPHRASE, Rewriter, reworded
from parakh.curation.variants.synonyms import Synonyms
from parakh.doctor.checks import Status

# chrF against the bundled sentences. Unrelated text in the right language gets about 15.
_BAD, _DOUBTFUL = 30, 45
_COLOURS = ("red", "green", "blue")


class Samples(Strict):
    sentences: dict[str, list[str]]
    opposites: list[str]


class Outcome(NamedTuple):
    status: Status
    detail: str
    on_gpu: bool | None = None
    """None for a model that runs elsewhere."""


@cache
def samples() -> Samples:
    return read_toml(Path(__file__).parent / "sentences.toml", Samples)


class Trials:
    """Each trial raises ModelUnavailableError."""

    def __init__(self, corpus: Corpus) -> None:
        self._corpus, self._settings, self._models = corpus, corpus.settings, chosen_models(corpus)
        self._translator = Translator(corpus)
        self._english = samples().sentences["en"]
        self._languages = [code for code in self._settings.languages if code in samples().sentences]

    def __iter__(self) -> Iterator[tuple[str, Callable[[], Outcome]]]:
        """Nothing is downloaded for a step or a method that the workspace leaves out."""
        settings = self._settings
        translates = "translate" not in settings.skip
        methods = set() if "augment" in settings.skip else {*settings.augment.training, *settings.augment.adversarial}
        yield "embedder", self._embedder
        if translates:
            yield "contradiction_model", self._contradiction_model
        if methods & {"synonyms", "back_translation", "paraphrase"}:
            yield "entailment_model", self._entailment_model
        others = [code for code in settings.languages if code != "en" and translates]
        if "back_translation" in methods and "en" in settings.languages:
            others += [ENGLISH_PIVOT] * Rewriter(self._corpus).offers("back_translation", "en")
        for code in dict.fromkeys(others):
            for source, target in ((code, "en"), ("en", code)):
                yield f"translator {source}-{target}", partial(self._translation, source, target)
        if "paraphrase" in methods:
            yield "paraphraser", self._paraphraser
        if "synonyms" in methods and any(map(Synonyms(self._corpus).guesses_in, settings.languages)):
            yield "masked_lm", self._masked_lm
        if "picture_fit" not in settings.skip:
            yield "picture_model", self._picture_model

    def _embedder(self) -> Outcome:
        embed = load_embedder(self._models.embedder, self._settings.workers)
        english, right = embed(self._english), list(range(len(self._english)))
        others = [code for code in self._languages if code != "en"] or [ENGLISH_PIVOT]
        wrong = [code for code in others if list((embed(samples().sentences[code]) @ english.T).argmax(1)) != right]
        task = "match sentences with their English"
        return _by_language(self._models.embedder, task, others, wrong, embed.on_gpu)

    def _contradiction_model(self) -> Outcome:
        def is_right(nli: Nli, texts: list[str]) -> bool:
            same, opposite = (nli([*zip(texts, one, strict=True)]) for one in (self._english, samples().opposites))
            return all(one.contradiction < other.contradiction for one, other in zip(same, opposite, strict=True))

        return self._nli(self._models.contradiction_model, "tell a sentence's English from its opposite", is_right)

    def _entailment_model(self) -> Outcome:
        def is_right(nli: Nli, texts: list[str]) -> bool:
            first, second, *_ = texts
            pairs = [(first, first), (second, second), (first, first.replace("25", "90")), (first, second)]
            return entail_each_other(nli, pairs) == [True, True, False, False]

        return self._nli(self._models.entailment_model, "tell a sentence from a changed one", is_right)

    def _nli(self, checkpoint: str, task: str, is_right: Callable[[Nli, list[str]], bool]) -> Outcome:
        nli, tried, texts = load_nli(checkpoint), self._languages or ["en"], samples().sentences
        wrong = [code for code in tried if not (nli_covers(checkpoint, code) and is_right(nli, texts[code]))]
        return _by_language(checkpoint, task, tried, wrong, nli.on_gpu)

    def _translation(self, source: str, target: str) -> Outcome:
        if not (self._settings.translation.api or f"{source}-{target}" in self._models.translators):
            return Outcome("missing", "The preset has none: name a checkpoint or an API under [translation].")
        engine = self._translator.engine(source, target)
        on_gpu = engine.on_gpu if isinstance(engine, LocalEngine) else None
        if not samples().sentences.keys() >= {source, target}:
            return Outcome("warning", f"{engine.name} is untried: no sentences are bundled in this language", on_gpu)
        given, expected = samples().sentences[source], samples().sentences[target]
        started = time.perf_counter()
        made = engine(given)
        rate = len(given) / (time.perf_counter() - started)
        chrf = sum(overlaps(*pair)["chrf"] for pair in zip(expected, made, strict=True)) / len(made)
        detail = f"{engine.name} has a chrF of {chrf:.0f}, at {rate:.1f} sentences a second"
        if chrf >= _DOUBTFUL:
            return Outcome("ok", detail, on_gpu)
        detail += f'. It turned "{given[0]}" into "{made[0][:200]}"'
        if source == "en" and self._translator.poor_way_back(target) == engine.name:
            return Outcome("warning", f"{detail}. It is known to be poor, so its checks only advise", on_gpu)
        remedy = "Name a better one under [translation]"
        return Outcome("failed" if chrf < _BAD else "warning", f"{detail}. {remedy}", on_gpu)

    def _paraphraser(self) -> Outcome:
        model = load_seq2seq(self._models.paraphraser, self._settings.workers)
        pairs = list(zip(self._english, reworded(model, PARAPHRASE, self._english), strict=True))
        changed = [(given, made) for given, made in pairs if made != given]
        is_right = bool(changed) and fmean(overlaps(*pair)["chrf"] for pair in changed) >= _BAD
        return _answered(self._models.paraphraser, is_right, *(changed or pairs)[0], model.on_gpu)

    def _masked_lm(self) -> Outcome:
        model, sentence, word = load_masked_lm(self._models.masked_lm), self._english[1], "money"
        start = sentence.index(word)
        [guesses] = model.replacements(sentence, [(start, start + len(word))])
        is_right = word in loose_words(" ".join(guesses))
        return _answered(self._models.masked_lm, is_right, word, ", ".join(guesses[:4]), model.on_gpu)

    def _picture_model(self) -> Outcome:
        model = load_picture_model(self._models.picture_model)
        pictures = model.pictures(list(map(_circle, _COLOURS)))
        texts = model.texts([f"a {colour} circle" for colour in _COLOURS])
        best = tuple(_COLOURS[fit(pictures, text[None]).argmax()] for text in texts)
        name = model_name(self._models.picture_model)
        if best == _COLOURS:
            return Outcome("ok", f"{name} can match drawings with their captions", model.on_gpu)
        return Outcome("failed", f"{name} cannot match drawings with their captions", model.on_gpu)


def _by_language(checkpoint: str, task: str, tried: list[str], wrong: list[str], on_gpu: bool) -> Outcome:
    if not wrong:
        return Outcome("ok", f"{model_name(checkpoint)} can {task} in {', '.join(tried)}", on_gpu)
    detail = f"{model_name(checkpoint)} cannot {task} in {', '.join(wrong)}. Name another under [checkpoints]"
    return Outcome("failed" if wrong == tried else "warning", detail, on_gpu)


def _answered(checkpoint: str, is_right: bool, given: str, made: str, on_gpu: bool) -> Outcome:
    return Outcome(
        "ok" if is_right else "failed", f'{model_name(checkpoint)} gave "{made[:200]}" for "{given}"', on_gpu
    )


def _circle(colour: str) -> bytes:
    from PIL import Image, ImageDraw

    picture = Image.new("RGB", (224, 224), "white")
    ImageDraw.Draw(picture).ellipse((40, 40, 184, 184), colour)
    picture.save(file := BytesIO(), "PNG")
    return file.getvalue()
