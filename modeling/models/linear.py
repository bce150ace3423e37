"""Character n-grams and a linear SVM: the baseline that stands beside every score. It needs no torch."""

import json
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from safetensors import safe_open
from safetensors.numpy import load_file, save_file
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.svm import LinearSVC

from parakh.corpus.errors import ParakhError
from parakh.corpus.runner import Progress, silent
from parakh.modeling.base.model import Epoch, Model, Scores, TrainingData
from parakh.modeling.inputs.examples import FAKE, Example, training_weights

_MOST_NGRAMS = 200_000
_LONGEST_TEXT = 5_000  # characters


class Linear(Model):
    def fit(self, data: TrainingData) -> list[Epoch]:
        variants = data.variants if self.settings.adversarial_weight else []
        samples = [*data.train, *variants]
        self._ngrams = _vectoriser(None)
        try:
            features = self._ngrams.fit_transform(sample.example.text[:_LONGEST_TEXT] for sample in samples)
        except ValueError:
            raise ParakhError(
                "The training texts have no characters in common, so there is nothing to learn."
            ) from None
        # In cross-validation, it learnt no better with the style weights. They still serve its calibration.
        weights = training_weights([sample._replace(weight=1.0) for sample in samples], self.settings.class_weights)
        weights[len(data.train) :] *= self.settings.adversarial_weight
        machine = LinearSVC(random_state=self.settings.seed, max_iter=10_000)
        machine.fit(features, [sample.label == FAKE for sample in samples], weights)
        self._weights, self._bias = machine.coef_[0], machine.intercept_
        return []

    def scores(self, examples: Sequence[Example], progress: Progress = silent) -> Scores:
        features = self._ngrams.transform(example.text[:_LONGEST_TEXT] for example in examples)
        # An SVM's margin of 1 is about 3 in log-odds.
        return np.asarray(3 * (features @ self._weights + self._bias))

    def save(self, path: Path) -> None:
        ngrams = json.dumps(self._ngrams.get_feature_names_out().tolist(), ensure_ascii=False)
        save_file({"idf": self._ngrams.idf_, "weights": self._weights, "bias": self._bias}, path, {"ngrams": ngrams})

    def load(self, path: Path) -> None:
        with safe_open(path, "np") as file:
            self._ngrams = _vectoriser(json.loads(file.metadata()["ngrams"]))
        stored = load_file(path)
        self._ngrams.idf_, self._weights, self._bias = stored["idf"], stored["weights"], stored["bias"]


def _vectoriser(vocabulary: list[str] | None) -> TfidfVectorizer:
    """`char_wb` cuts only at spaces, so Indic words stay whole. Single characters are for Chinese."""
    return TfidfVectorizer(
        analyzer="char_wb",
        ngram_range=(1, 5),
        min_df=2,
        max_features=_MOST_NGRAMS,
        sublinear_tf=True,
        vocabulary=vocabulary,
    )
