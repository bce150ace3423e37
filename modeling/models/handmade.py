"""Logistic regression on hand-made features: TF-IDF of words, colour histograms and a thumbnail's pixels."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import regex
from pydantic import Field
from safetensors import safe_open
from safetensors.numpy import load_file, save_file
from scipy import sparse
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression

from parakh.corpus.errors import ParakhError
from parakh.corpus.runner import Progress, silent
from parakh.corpus.text import fold, words
from parakh.modeling.base.model import Epoch, Model, Scores, TrainingData
from parakh.modeling.base.settings import Settings
from parakh.modeling.inputs.examples import FAKE, Example, Picture, training_weights

_BINS, _SIDE = 16, 8
_IDEOGRAPH = regex.compile(r"\p{Han}")


class HandmadeSettings(Settings):
    pictures: bool = True
    inverse_penalty: float = Field(10, gt=0)
    """scikit-learn's C."""


class Handmade(Model):
    schema = HandmadeSettings
    settings: HandmadeSettings

    @property
    def modalities(self) -> tuple[str, ...]:
        return ("text", "picture") if self.settings.pictures and self.profile.pictures else ("text",)

    def fit(self, data: TrainingData) -> list[Epoch]:
        examples = [sample.example for sample in data.train]
        try:
            self._words = _vectoriser(None).fit(example.text for example in examples)
        except ValueError:
            raise ParakhError("The training texts have no words in common, so there is nothing to learn.") from None
        weights = training_weights(data.train, self.settings.class_weights)
        regression = LogisticRegression(C=self.settings.inverse_penalty, max_iter=1000)
        regression.fit(self._features(examples), [sample.label == FAKE for sample in data.train], weights)
        self._weights, self._bias = regression.coef_[0], regression.intercept_
        return []

    def scores(self, examples: Sequence[Example], progress: Progress = silent) -> Scores:
        return np.asarray(self._features(examples) @ self._weights + self._bias)

    def save(self, path: Path) -> None:
        terms = json.dumps(self._words.get_feature_names_out().tolist(), ensure_ascii=False)
        save_file({"idf": self._words.idf_, "weights": self._weights, "bias": self._bias}, path, {"terms": terms})

    def load(self, path: Path) -> None:
        with safe_open(path, "np") as file:
            self._words = _vectoriser(json.loads(file.metadata()["terms"]))
        stored = load_file(path)
        self._words.idf_, self._weights, self._bias = stored["idf"], stored["weights"], stored["bias"]

    def _features(self, examples: Sequence[Example]) -> Any:
        terms = self._words.transform(example.text for example in examples)
        if "picture" not in self.modalities:
            return terms
        looks = {picture: _looks(picture) for picture in {example.picture for example in examples}}
        return sparse.hstack([terms, np.array([looks[example.picture] for example in examples])], "csr")


def _looks(picture: Picture | None) -> Scores:
    """Each part has a length of about 1, as the TF-IDF has."""
    if not picture:
        return np.zeros(3 * _BINS + _SIDE**2)
    image = picture.open()
    counts = np.reshape(image.histogram(), (3 * _BINS, -1)).sum(1)
    thumbnail = np.asarray(image.convert("L").resize((_SIDE, _SIDE))).ravel()
    return np.concatenate([np.sqrt(counts / counts.sum()), thumbnail / (255 * _SIDE)])


def _vectoriser(vocabulary: list[str] | None) -> TfidfVectorizer:
    return TfidfVectorizer(
        preprocessor=fold,
        tokenizer=_terms,
        token_pattern=None,
        ngram_range=(1, 2),
        min_df=2,
        sublinear_tf=True,
        vocabulary=vocabulary,
    )


def _terms(text: str) -> list[str]:
    """Whole words. Chinese has no spaces, so there each character is one."""
    return words(_IDEOGRAPH.sub(r" \g<0> ", text))
