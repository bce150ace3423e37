"""What a model of several parts shows of itself: each member's score, and how pictures relate to texts by class."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import expit
from scipy.stats import mannwhitneyu

from parakh.modeling.base.metrics import Estimate, Outcomes, estimate
from parakh.modeling.inputs.dataset import Instance
from parakh.modeling.runs.run import Run


@dataclass(frozen=True)
class Similarity:
    """Over stories, each with the mean of its rows of that class: posts that share a picture are not independent."""

    fake_stories: int
    real_stories: int
    fake_median: float
    real_median: float
    p_value: float
    """Of a two-sided Mann-Whitney test."""


def member_scores(run: Run, rows: Sequence[Instance], whole: Outcomes) -> dict[str, Estimate]:
    """Macro-F1."""
    with run.model.caching():
        members = run.model.members([run.view.shown(row.example) for row in rows])
    outcomes = {
        name: Outcomes(whole.fake, scores >= 0, expit(scores), whole.groups) for name, scores in members.items()
    }
    return {name: found for name, own in outcomes.items() if (found := estimate(own).get("macro_f1"))}


def similarity_tests(run: Run, rows: Sequence[Instance], whole: Outcomes) -> dict[str, Similarity]:
    with run.model.caching():
        similarities = run.model.similarities([run.view.shown(row.example) for row in rows])
    _, story_of = np.unique(whole.groups, return_inverse=True)
    found = {}
    for name, values in similarities.items():
        sides = [side & ~np.isnan(values) for side in (whole.fake, ~whole.fake)]
        if all(side.any() for side in sides):
            fake, real = (_means(story_of[side], values[side]) for side in sides)
            medians = float(np.median(fake)), float(np.median(real))
            found[name] = Similarity(len(fake), len(real), *medians, float(mannwhitneyu(fake, real).pvalue))
    return found


def _means(stories: np.ndarray, values: np.ndarray) -> np.ndarray:
    _, numbers = np.unique(stories, return_inverse=True)
    return np.asarray(np.bincount(numbers, values) / np.bincount(numbers))
