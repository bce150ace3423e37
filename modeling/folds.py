"""Parts of a dataset in which no story is divided."""

from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np

from modeling.dataset import Row
from modeling.examples import Sample


def fold_of_groups(rows: Sequence[Row | Sample], folds: int, seed: int) -> dict[str, int]:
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
