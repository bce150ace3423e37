"""Parts of a dataset in which no story is divided."""

from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np

from parakh.corpus.errors import ParakhError
from parakh.modeling.inputs.dataset import Instance
from parakh.modeling.inputs.examples import Sample


def fold_of_groups(rows: Sequence[Instance | Sample], folds: int, seed: int) -> dict[str, int]:
    """Each story goes, largest first, to the fold that has least of its classes."""
    counts: dict[str, Counter[int | None]] = defaultdict(Counter)
    for row in rows:
        counts[row.group][row.label] += 1
    groups = sorted(counts)
    shuffled = [groups[at] for at in np.random.default_rng(seed).permutation(len(groups))]
    held: list[Counter[int | None]] = [Counter() for _ in range(folds)]
    chosen = {}
    for group in sorted(shuffled, key=lambda group: -counts[group].total()):
        crowding = [(sum(fold[label] * size for label, size in counts[group].items()), fold.total()) for fold in held]
        chosen[group] = crowding.index(min(crowding))
        held[chosen[group]] += counts[group]
    return chosen


def valid_folds(samples: Sequence[Sample], folds: int, seed: int) -> list[tuple[list[int], list[int]]]:
    """The positions kept and held out in each fold that has both classes on both sides, smallest stories first."""
    fold_of = fold_of_groups(samples, folds, seed)
    parts = [
        (
            [at for at, sample in enumerate(samples) if fold_of[sample.group] != fold],
            [at for at, sample in enumerate(samples) if fold_of[sample.group] == fold],
        )
        for fold in reversed(range(folds))
    ]
    valid = [sides for sides in parts if all(len({samples[at].label for at in side}) > 1 for side in sides)]
    if not valid:
        raise ParakhError("This model holds some training stories out, and there are too few of a class for that.")
    return valid
