"""Calibrated predictions for rows that have no label."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import isnan

from scipy.special import expit

from parakh.corpus.item import Label
from parakh.corpus.runner import Progress, silent
from parakh.modeling.inputs.dataset import Instance
from parakh.modeling.runs.run import Run

UNREAD_PICTURE = "This detector reads no pictures, so the picture was not used."


@dataclass(frozen=True)
class FactCheck:
    """A published check of a claim that resembles an item. No detector ever reads one."""

    claim: str
    verdict: str | None
    url: str | None
    source: str | None
    score: float
    """How closely the claim matches, from 0 to 1."""
    same_claim: bool
    """Whether the item says the claim and nothing more. If not, it may well deny or alter it."""


@dataclass(frozen=True)
class Prediction:
    id: str
    text: str
    label: Label | None = None
    """None if the detector abstains, and then `reason` says why."""
    probability: float | None = None
    """Of that label."""
    probability_fake: float | None = None
    picture_fit: float | None = None
    """The probability that the picture belongs to the text."""
    reason: str | None = None
    note: str | None = None
    """What was given and not read."""
    fact_checks: list[FactCheck] | None = None
    """None if none were looked for."""


def predict(run: Run, rows: Sequence[Instance], abstain: bool = True, progress: Progress = silent) -> list[Prediction]:
    """Without `abstain`, only a row with nothing to read gets no label."""
    reasons = [run.reason_to_abstain(row.example, abstain) for row in rows]
    examples = {at: row.example for at, row in enumerate(rows) if not reasons[at]}
    fake = dict(zip(examples, expit(run.scorer.log_odds(list(examples.values()), progress)).tolist(), strict=True))
    pairs = {at: example for at, example in examples.items() if example.picture and example.text}
    fits = run.picture_fit(list(pairs.values()))
    fit = {} if fits is None else {at: one for at, one in zip(pairs, fits.tolist(), strict=True) if not isnan(one)}

    def prediction(at: int, row: Instance) -> Prediction:
        note = UNREAD_PICTURE if row.example.picture and "picture" not in run.model.modalities else None
        if at not in fake:
            return Prediction(row.id, row.example.text, reason=reasons[at], note=note)
        if fake[at] >= run.record.calibration.threshold:
            return Prediction(row.id, row.example.text, "fake", fake[at], fake[at], fit.get(at), note=note)
        return Prediction(row.id, row.example.text, "real", 1 - fake[at], fake[at], fit.get(at), note=note)

    return [prediction(at, row) for at, row in enumerate(rows)]
