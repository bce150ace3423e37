"""Whether a row's first picture gives its label away: by its looks, by what it shows, or by the text in it."""

from collections.abc import Iterator, Sequence
from io import BytesIO
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from parakh.corpus.errors import DamagedFileError
from parakh.corpus.folder import Corpus
from parakh.corpus.rows import Row
from parakh.corpus.text import fold
from parakh.corpus.vectors import unpacked, vectors_of_pictures
from parakh.datasets_card.audit import shortcuts
from parakh.datasets_card.audit.giveaways import giveaways
from parakh.datasets_card.audit.scoring import Labels

_SAMPLE_A_CLASS = 500
_SIDE, _GRID, _LEVELS = 32, 4, 4
_FORMATS = ("JPEG", "PNG", "WEBP")
_LEAST_STORIES = 10  # of a class, for a model with hundreds of features
_INVERSE_PENALTY = 30  # on features that have a length of 1 together

Matrix = NDArray[np.float64]


class _Shown(NamedTuple):
    row: int
    id: str
    picture: Row
    quotable: bool


class PictureFeatures:
    """Shared by the configs, so that no picture is decoded twice."""

    def __init__(self, corpus: Corpus) -> None:
        self._corpus = corpus
        self._looks: dict[str, Matrix | None] = {}

    def looks(self, pictures: Sequence[Row]) -> list[Matrix | None]:
        """Its colours, where they lie, its size, shape and format. None for a file that is damaged."""
        new = {one["sha256"]: one for one in pictures if one["sha256"] not in self._looks}
        self._looks.update((digest, self._looks_of(picture)) for digest, picture in new.items())
        return [self._looks[one["sha256"]] for one in pictures]

    def contents(self, pictures: Sequence[Row]) -> list[Matrix | None]:
        """None where the step `picture_fit` has not been."""
        stored = vectors_of_pictures(self._corpus, (one["sha256"] for one in pictures))
        vectors = unpacked([stored.get(one["sha256"]) for one in pictures]).astype(np.float64)
        return [vector / np.linalg.norm(vector) if vector.any() else None for vector in vectors]

    def _looks_of(self, picture: Row) -> Matrix | None:
        from PIL import Image

        try:
            opened = Image.open(BytesIO(self._corpus.pictures.read(picture["sha256"])))
            opened.draft("RGB", (_SIDE, _SIDE))
            pixels = np.asarray(opened.convert("RGB").resize((_SIDE, _SIDE), Image.Resampling.BOX))
        except OSError, DamagedFileError:
            return None
        colours = np.ravel_multi_index(tuple(pixels.reshape(-1, 3).T // (256 // _LEVELS)), (_LEVELS,) * 3)
        cells = pixels.reshape(_GRID, _SIDE // _GRID, _GRID, -1, 3).mean(axis=(1, 3)).ravel()
        sides = np.log([picture["width"], picture["height"]])
        form = [*sides, sides[0] - sides[1], *(picture["format"] == name for name in _FORMATS)]
        return np.concatenate([np.sqrt(np.bincount(colours, minlength=_LEVELS**3)), cells, form])


class PictureChecks:
    """Keeps each story's first pictures, once for each label."""

    def __init__(self, features: PictureFeatures) -> None:
        self._features = features
        self._shown: dict[str, dict[tuple[str, str], _Shown]] = {"fake": {}, "real": {}}

    def add(self, place: int, id_: str, row: Row, quotable: bool) -> None:
        for picture in row["images"][:1]:
            shown = _Shown(place, id_, picture, quotable)
            self._shown[row["label"]].setdefault((picture["sha256"], row["group"]), shown)

    def outcomes(self, everything: Labels) -> Iterator[shortcuts.Outcome]:
        # Keys begin with a hash, so the first ones are a random sample.
        sample = [own[key] for own in self._shown.values() for key in sorted(own)[:_SAMPLE_A_CLASS]]
        if not sample or not (labels := everything.among(np.array([one.row for one in sample]))).suffice:
            return
        ids, pictures = [one.id for one in sample], [one.picture for one in sample]
        if labels.totals.min() >= _LEAST_STORIES:
            guesses = {
                "by its colours, size and format": _log_odds(self._features.looks(pictures), labels),
                "by what it shows": _log_odds(self._features.contents(pictures), labels),
            }
            yield from shortcuts.of_pictures(guesses, labels, ids)
        if any(texts := [picture["text"] or "" for picture in pictures]):
            shared = fold("\n".join(text for text, one in zip(texts, sample, strict=True) if one.quotable))
            has_text = np.array(list(map(bool, texts)), np.intp)
            yield shortcuts.of_picture_text(has_text, giveaways(texts, labels), labels, ids, shared.__contains__)


def _log_odds(features: Sequence[NDArray[Any] | None], everything: Labels) -> Matrix:
    """Of being fake, by a logistic regression that has not seen the row's story. NaN where none was made."""
    from sklearn.linear_model import LogisticRegression
    from sklearn.preprocessing import StandardScaler

    log_odds = np.full(len(features), np.nan)
    rows = np.flatnonzero([one is not None for one in features])
    if not len(rows) or (labels := everything.among(rows)).totals.min() < _LEAST_STORIES:
        return log_odds
    matrix = StandardScaler().fit_transform(np.array([one for one in features if one is not None]))
    matrix /= np.sqrt(matrix.shape[1])
    for held_out in (labels.folds == one for one in np.unique(labels.folds)):
        classes, weights = labels.classes[~held_out], labels.weights[~held_out]
        if len(set(classes)) == 2:
            balanced = weights * weights.sum() / (2 * np.bincount(classes, weights)[classes])
            model = LogisticRegression(C=_INVERSE_PENALTY, max_iter=500).fit(matrix[~held_out], classes == 0, balanced)
            log_odds[rows[held_out]] = model.decision_function(matrix[held_out])
    return log_odds
