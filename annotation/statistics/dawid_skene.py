"""Dawid and Skene (1979): labels and each annotator's error rates, estimated together."""

from dataclasses import dataclass

import numpy as np

from parakh.annotation.statistics.table import VoteTable

_ROUNDS = 100
_TINY = 1e-12


@dataclass
class Estimate:
    priors: dict[str, float]
    accuracy: dict[str, float]
    """By annotator."""
    labels: dict[str, tuple[str, float]]
    """Each item's likeliest label, with its probability."""


def dawid_skene(table: VoteTable, prior_votes: float = 0) -> Estimate:
    """Expectation-maximisation from the vote shares.

    `prior_votes` credits each annotator with that many wrong votes on each label, and three times as many right ones.
    """
    (items, item), (annotators, annotator), (labels, label) = (
        np.unique([vote[column] for vote in table.votes], return_inverse=True) for column in range(3)
    )
    size = len(labels)
    said = annotator * size + label
    prior = prior_votes * (3 * np.eye(size) + (1 - np.eye(size)) / max(1, size - 1))
    belief = np.bincount(item * size + label, minlength=len(items) * size).reshape(-1, size).T / np.bincount(item)
    for _ in range(_ROUNDS):
        priors = belief.mean(1)
        # By true label, annotator and the label given.
        tally = np.stack([np.bincount(said, truth[item], len(annotators) * size) for truth in belief])
        tally = tally.reshape(size, -1, size)
        rates = tally + prior[:, None] + _TINY
        log_rates = np.log(rates / rates.sum(2, keepdims=True)).reshape(size, -1)
        scores = np.stack([np.bincount(item, row[said]) for row in log_rates]) + np.log(priors + _TINY)[:, None]
        belief = np.exp(scores - scores.max(0))
        belief /= belief.sum(0)
    accuracy = np.einsum("tat->a", tally) / tally.sum((0, 2))
    likeliest = zip(labels[belief.argmax(0)].tolist(), belief.max(0).tolist(), strict=True)
    return Estimate(
        dict(zip(labels.tolist(), priors.tolist(), strict=True)),
        dict(zip(annotators.tolist(), accuracy.tolist(), strict=True)),
        dict(zip(items.tolist(), likeliest, strict=True)),
    )
