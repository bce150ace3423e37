"""The weight of each word, sentence, picture region and modality in one prediction."""

from bisect import bisect_left
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Literal

import numpy as np
from numpy.typing import NDArray
from pydantic import Field
from scipy.special import logit

from parakh.corpus.datafiles import Strict
from parakh.corpus.item import Label
from parakh.modeling.base.model import Scores
from parakh.modeling.explaining import parts
from parakh.modeling.explaining.attention import attention_of, part_attention
from parakh.modeling.explaining.quality import Quality, correlation, faithfulness, rationale_overlap
from parakh.modeling.explaining.surrogates import Masks, ValueFunction, adding_up_to, deletion, lime, shapley
from parakh.modeling.inputs.dataset import Instance
from parakh.modeling.inputs.examples import Example, Picture
from parakh.modeling.inputs.spans import Span, part_spans, sentence_spans, without
from parakh.modeling.runs.predict import Prediction, predict
from parakh.modeling.runs.run import Run

_SURROGATES = {"deletion": deletion, "shap": shapley, "lime": lime}
DEFAULT_SAMPLES = {"deletion": 400, "shap": 200, "lime": 5000, "attention": 0}
_SAMPLES_A_PART = 3
_LEAST_REGION_SAMPLES = 64
_EXAMPLES_AT_ONCE = 512


class Options(Strict):
    method: Literal["deletion", "shap", "lime", "attention"] = "deletion"
    samples: int | None = Field(None, ge=16)
    measure: bool = False
    seed: int = Field(42, ge=0)
    abstain: bool = True


@dataclass(frozen=True)
class Weighted:
    """A span of the text. Above zero, its weight speaks for the prediction."""

    start: int
    end: int
    weight: float
    ignored: bool = False
    """The detector is never shown it."""


@dataclass(frozen=True)
class Region:
    box: parts.Box
    weight: float


@dataclass(frozen=True, kw_only=True)
class Explanation(Prediction):
    """It has no weights if the detector abstained."""

    model: str
    method: str
    language: str | None
    threshold: float
    margin: float | None = None
    """How far the score lies past the threshold, in log-odds. The weights of the modalities add up to it."""
    words: list[Weighted] = field(default_factory=list)
    """Every part of the text, punctuation too. Except by lime or attention, they add up to the text's weight."""
    sentences: list[Weighted] = field(default_factory=list)
    regions: list[Region] = field(default_factory=list)
    modalities: dict[str, float] = field(default_factory=dict)
    remarks: list[str] = field(default_factory=list)
    quality: Quality | None = None
    _picture: Picture | None = field(default=None, repr=False)

    @property
    def picture(self) -> Picture | None:
        """For display. It is no part of the JSON."""
        return self._picture


def explain(run: Run, row: Instance, options: Options) -> Explanation:
    [prediction], example = predict(run, [row], options.abstain), row.example
    bare = Explanation(
        **vars(prediction),
        model=run.plan.model,
        method=options.method,
        language=example.language,
        threshold=run.record.calibration.threshold,
        _picture=example.picture if "picture" in run.model.modalities else None,
    )
    if not prediction.label:
        return bare
    explainer = _Explainer(run, options, prediction.label)
    modalities = explainer.modalities(example)
    read = parts.read_spans(run.view, example.text) if "text" in run.model.modalities else []
    weights = explainer.words(example, read, modalities.get("text", 0))
    weight_of = dict(zip(read, weights.tolist(), strict=True))
    words = [Weighted(*span, weight_of.get(span, 0), span not in weight_of) for span in part_spans(example.text)]
    return replace(
        bare,
        margin=abs(float(run.scorer.log_odds([example])[0] - logit(bare.threshold))),
        words=words,
        sentences=_by_sentence(example.text, words),
        regions=explainer.regions(example, modalities.get("picture", 0)),
        modalities=modalities,
        remarks=run.model.remarks(run.view.shown(example)),
        quality=explainer.quality(row, read, weights) if options.measure and read else None,
    )


def word_values(run: Run, example: Example, spans: Sequence[Span], label: Label) -> ValueFunction:
    return _values(run, label, partial(parts.with_words, example, spans))


def _values(run: Run, label: Label, masked: Callable[[Masks], list[Example]]) -> ValueFunction:
    """The log-odds of the label, for what each mask leaves of an example."""

    def values(masks: Masks) -> Scores:
        # By size, so that each lot holds texts of about one length.
        order, found = np.argsort(masks.sum(1), kind="stable"), np.zeros(len(masks))
        for lot in np.array_split(order, len(masks) // _EXAMPLES_AT_ONCE + 1):
            found[lot] = run.scorer.log_odds(masked(masks[lot]))
        return found if label == "fake" else -found

    return values


def _by_sentence(text: str, words: Sequence[Weighted]) -> list[Weighted]:
    starts = [word.start for word in words]
    return [
        Weighted(start, end, sum(word.weight for word in words[bisect_left(starts, start) : bisect_left(starts, end)]))
        for start, end in sentence_spans(text)
    ]


class _Explainer:
    def __init__(self, run: Run, options: Options, label: Label) -> None:
        self._run, self._method, self._seed, self._label = run, options.method, options.seed, label
        self._samples = options.samples or DEFAULT_SAMPLES[options.method]
        self._rng = np.random.default_rng(options.seed)
        self._threshold = float(logit(run.record.calibration.threshold)) * (1 if label == "fake" else -1)

    def modalities(self, example: Example) -> dict[str, float]:
        """Exact Shapley values, since there are at most three."""
        shown = self._run.view.shown(example)
        names = [name for name in parts.modalities_of(shown) if name in self._run.model.modalities]
        if self._method == "attention":
            return {name: share for name, share in attention_of(self._run, example).modalities.items() if name in names}
        values = _values(self._run, self._label, partial(parts.with_modalities, example, names))
        # With nothing to read the detector gives no verdict, so the weights start from the threshold.
        weights = shapley(
            lambda masks: np.where(masks.any(1), values(masks), self._threshold), len(names), 16, self._rng
        )
        return dict(zip(names, weights.tolist(), strict=True))

    def words(self, example: Example, spans: Sequence[Span], total: float) -> Scores:
        """`total` is the weight of the whole text."""
        if not spans:
            return np.zeros(0)
        if self._method == "attention":
            return part_attention(self._run, example, spans)
        values = word_values(self._run, example, spans, self._label)
        if self._method == "lime":
            return lime(values, len(spans), self._samples, self._rng)
        most = self._samples // _SAMPLES_A_PART
        passage_of = np.arange(len(spans))
        if len(spans) > most:
            # Too many words for the samples: weigh passages first, and then the words of the strongest.
            passage_of = passage_of * (most // 3) // len(spans)
            opened = np.argsort(-np.abs(self._shared_out(values, passage_of)), kind="stable")[: most - most // 3]
            passage_of[opened] = most + np.arange(len(opened))
        return adding_up_to(total, self._shared_out(values, np.unique(passage_of, return_inverse=True)[1]))

    def regions(self, example: Example, total: float) -> list[Region]:
        if not example.picture or "picture" not in self._run.model.modalities or self._method == "attention":
            return []
        values = _values(self._run, self._label, partial(parts.with_regions, example, example.picture))
        samples = max(_LEAST_REGION_SAMPLES, self._samples // 5)
        weights = _SURROGATES[self._method](values, len(parts.REGIONS), samples, self._rng)
        weights = weights if self._method == "lime" else adding_up_to(total, weights)
        return [Region(box, float(weight)) for box, weight in zip(parts.REGIONS, weights, strict=True)]

    def quality(self, row: Instance, spans: Sequence[Span], weights: Scores) -> Quality:
        example = row.example
        values = word_values(self._run, example, spans, self._label)
        # Samples of its own, so that every method meets the same random deletions.
        found = faithfulness(values, weights, np.random.default_rng([self._seed, 1]))
        weakest = int(np.argmin(np.abs(weights)))
        shorter = without(example.text, [spans[weakest]])
        cut = len(example.text) - len(shorter)
        moved = [*spans[:weakest], *((start - cut, end - cut) for start, end in spans[weakest + 1 :])]
        others = np.delete(weights, weakest)
        again = self.words(replace(example, text=shorter), moved, others.sum())
        overlap, by_chance = rationale_overlap(spans, weights, row.rationales)
        return replace(
            found, stability=correlation(others, again), rationale_overlap=overlap, rationale_chance=by_chance
        )

    def _shared_out(self, values: ValueFunction, passage_of: NDArray[np.intp]) -> Scores:
        """Each word's even share of the weight of the passage that it is in."""
        sizes = np.bincount(passage_of)
        surrogate = _SURROGATES[self._method]
        weights = surrogate(lambda masks: values(masks[:, passage_of]), len(sizes), self._samples, self._rng)
        return np.asarray((weights / sizes)[passage_of])
