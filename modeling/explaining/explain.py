"""The weight of each word, sentence, picture region and modality in one prediction."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from difflib import SequenceMatcher
from functools import partial
from typing import Literal

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from parakh.corpus.datafiles import Strict
from parakh.corpus.errors import ParakhError
from parakh.corpus.item import Label
from parakh.modeling.base.model import Attention, Scores
from parakh.modeling.explaining import parts
from parakh.modeling.explaining.quality import Quality, correlation, faithfulness, rationale_overlap
from parakh.modeling.explaining.surrogates import Masks, ValueFunction, lime, shapley
from parakh.modeling.inputs.dataset import Instance
from parakh.modeling.inputs.examples import Example, Picture
from parakh.modeling.inputs.spans import Span, sentence_spans, without, word_spans
from parakh.modeling.runs.predict import predict
from parakh.modeling.runs.run import Run

_DEFAULT_SAMPLES = {"shap": 200, "lime": 5000, "attention": 0}
_SAMPLES_A_PART = 3
_LEAST_REGION_SAMPLES = 64
_EXAMPLES_AT_ONCE = 512


class Options(Strict):
    method: Literal["shap", "lime", "attention"] = "shap"
    samples: int | None = Field(None, ge=16)
    measure: bool = False
    seed: int = Field(42, ge=0)


@dataclass(frozen=True)
class Weighted:
    """A span of the text. Above zero, its weight speaks for the prediction."""

    start: int
    end: int
    weight: float


@dataclass(frozen=True)
class Region:
    box: parts.Box
    weight: float


@dataclass(frozen=True)
class Explanation:
    id: str
    model: str
    method: str
    text: str
    language: str | None
    label: Label
    probability: float
    """Of that label."""
    words: list[Weighted]
    sentences: list[Weighted]
    regions: list[Region]
    modalities: dict[str, float]
    remarks: list[str]
    quality: Quality | None
    _picture: Picture | None = field(default=None, repr=False)

    @property
    def picture(self) -> Picture | None:
        """For display. It is no part of the JSON."""
        return self._picture


def explain(run: Run, row: Instance, options: Options) -> Explanation:
    [prediction] = predict(run, [row])
    assert prediction.label and prediction.probability is not None
    explainer, example = _Explainer(run, options, prediction.label), row.example
    spans = word_spans(example.text)
    weights = explainer.words(example, spans)
    words = [Weighted(*span, float(weight)) for span, weight in zip(spans, weights, strict=True)]
    return Explanation(
        id=row.id,
        model=run.plan.model,
        method=options.method,
        text=example.text,
        language=example.language,
        label=prediction.label,
        probability=prediction.probability,
        words=words,
        sentences=[
            Weighted(start, end, sum(word.weight for word in words if start <= word.start < end))
            for start, end in sentence_spans(example.text)
        ],
        regions=explainer.regions(example),
        modalities=explainer.modalities(example),
        remarks=run.model.remarks(run.view.shown(example)),
        quality=explainer.quality(row, spans, weights) if options.measure and spans else None,
        _picture=example.picture if "picture" in run.model.modalities else None,
    )


def word_game(run: Run, example: Example, spans: Sequence[Span], label: Label) -> ValueFunction:
    return _game(run, label, partial(parts.with_words, example, spans))


def _game(run: Run, label: Label, masked: Callable[[Masks], list[Example]]) -> ValueFunction:
    """The log-odds of the label, for what each mask leaves of an example."""

    def log_odds(masks: Masks) -> Scores:
        # By size, so that each lot holds texts of about one length.
        order, values = np.argsort(masks.sum(1), kind="stable"), np.zeros(len(masks))
        for lot in np.array_split(order, len(masks) // _EXAMPLES_AT_ONCE + 1):
            values[lot] = run.scorer.log_odds(masked(masks[lot]))
        return values if label == "fake" else -values

    return log_odds


class _Explainer:
    def __init__(self, run: Run, options: Options, label: Label) -> None:
        self._run, self._method, self._seed = run, options.method, options.seed
        self._label = label
        self._samples = options.samples or _DEFAULT_SAMPLES[options.method]
        self._rng = np.random.default_rng(options.seed)

    def words(self, example: Example, spans: Sequence[Span]) -> Scores:
        if not spans:
            return np.zeros(0)
        if self._method == "attention":
            return self._attended_words(example, spans)
        game = word_game(self._run, example, spans, self._label)
        if self._method == "lime":
            return lime(game, len(spans), self._samples, self._rng)
        most = self._samples // _SAMPLES_A_PART
        if len(spans) <= most:
            return shapley(game, len(spans), self._samples, self._rng)
        # Too many words for the samples: weigh passages first, and then the words of the strongest.
        passage_of = np.arange(len(spans)) * (most // 3) // len(spans)
        strength = np.abs(self._shared_out(game, passage_of))
        opened = np.argsort(-strength, kind="stable")[: most - most // 3]
        passage_of[opened] = most + np.arange(len(opened))
        return self._shared_out(game, np.unique(passage_of, return_inverse=True)[1])

    def regions(self, example: Example) -> list[Region]:
        if not example.picture or "picture" not in self._run.model.modalities or self._method == "attention":
            return []
        game = _game(self._run, self._label, partial(parts.with_regions, example, example.picture))
        surrogate = lime if self._method == "lime" else shapley
        weights = surrogate(game, len(parts.REGIONS), max(_LEAST_REGION_SAMPLES, self._samples // 5), self._rng)
        return [Region(box, float(weight)) for box, weight in zip(parts.REGIONS, weights, strict=True)]

    def modalities(self, example: Example) -> dict[str, float]:
        """Exact Shapley values, since there are at most three."""
        names = [
            name for name in parts.modalities_of(self._run.view.shown(example)) if name in self._run.model.modalities
        ]
        if self._method == "attention":
            return {name: share for name, share in self._attention(example).modalities.items() if name in names}
        if not names:
            return {}
        game = _game(self._run, self._label, partial(parts.with_modalities, example, names))
        return dict(zip(names, shapley(game, len(names), 16, self._rng).tolist(), strict=True))

    def quality(self, row: Instance, spans: Sequence[Span], weights: Scores) -> Quality:
        example = row.example
        # Samples of its own, so that every method meets the same random deletions.
        rng = np.random.default_rng([self._seed, 1])
        found = faithfulness(word_game(self._run, example, spans, self._label), weights, rng)
        weakest = int(np.argmin(np.abs(weights)))
        start, end = spans[weakest]
        moved = [*spans[:weakest], *((first - end + start, last - end + start) for first, last in spans[weakest + 1 :])]
        again = self.words(replace(example, text=without(example.text, [spans[weakest]])), moved)
        overlap, by_chance = rationale_overlap(spans, weights, row.rationales)
        stability = correlation(np.delete(weights, weakest), again)
        return replace(found, stability=stability, rationale_overlap=overlap, rationale_chance=by_chance)

    def _shared_out(self, game: ValueFunction, part_of: NDArray[np.intp]) -> Scores:
        """Each word's even share of the Shapley value of the part that it is in."""
        sizes = np.bincount(part_of)
        values = shapley(lambda masks: game(masks[:, part_of]), len(sizes), self._samples, self._rng)
        return np.asarray((values / sizes)[part_of])

    def _attention(self, example: Example) -> Attention:
        if not (found := self._run.model.attention(self._run.view.shown(example))):
            raise ParakhError(f"{self._run.plan.model} has no attention over words. Explain it with shap or lime.")
        return found

    def _attended_words(self, example: Example, spans: Sequence[Span]) -> Scores:
        """The model reads a tidied text, whose words are matched back to those that were given."""
        view = self._run.view
        text = view.prepared(example.text)
        read = word_spans(text)
        letters = np.zeros(len(text))
        for (start, end), weight in self._attention(example).tokens:
            letters[start:end] += weight / max(1, end - start)
        given, tidied = (
            [view.prepared(example.text[slice(*span)]) for span in spans],
            [text[slice(*one)] for one in read],
        )
        weights = np.zeros(len(spans))
        for kind, first, last, start, end in SequenceMatcher(None, given, tidied, autojunk=False).get_opcodes():
            found = [letters[slice(*span)].sum() for span in read[start:end]]
            weights[first:last] = found if kind == "equal" else sum(found) / max(1, last - first)
        return weights
