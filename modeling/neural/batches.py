"""Batches of rows of about one length, so that little time goes on padding."""

from collections.abc import Sequence

import numpy as np

from parakh.modeling.base.settings import NetworkSettings

_BATCHES_A_POOL = 40
_TOKENS_A_BATCH = 2048
_MOST_PADDING = 32  # tokens


def training_batches(lengths: Sequence[int], settings: NetworkSettings, *seed: int) -> list[list[int]]:
    """Rows are sorted only within shuffled pools, so that they meet other rows in each epoch."""
    rng, size = np.random.default_rng([settings.seed, *seed]), settings.batch_size
    order: list[int] = rng.permutation(len(lengths)).tolist()
    if settings.by_length:
        order = [at for pool in _cut(order, size * _BATCHES_A_POOL) for at in sorted(pool, key=lengths.__getitem__)]
    batches = _cut(order, size)
    return [batches[at] for at in rng.permutation(len(batches))]


def scoring_batches(lengths: Sequence[int], settings: NetworkSettings) -> list[list[int]]:
    if not settings.by_length:
        return _cut(list(range(len(lengths))), settings.batch_size)
    batches: list[list[int]] = []
    padding = 0
    for at in sorted(range(len(lengths)), key=lambda at: -lengths[at]):
        longest = lengths[batches[-1][0]] if batches else 0
        padding += longest - lengths[at]
        if not batches or padding > _MOST_PADDING or longest * len(batches[-1]) >= _TOKENS_A_BATCH:
            batches.append([])
            padding = 0
        batches[-1].append(at)
    return batches


def _cut(order: list[int], size: int) -> list[list[int]]:
    return [order[start : start + size] for start in range(0, len(order), size)]
