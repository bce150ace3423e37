"""More rows of the rarer class. It is given training rows only, and inside a cross-validation, only the fold's."""

from collections.abc import Sequence
from typing import Literal

import numpy as np
from imblearn.over_sampling import ADASYN, SMOTE, SVMSMOTE, BorderlineSMOTE, RandomOverSampler

from parakh.modeling.inputs.examples import Sample
from parakh.modeling.neural.vectors import Features

Resampling = Literal["none", "random", "smote", "borderline-smote", "svm-smote", "adasyn"]

_NEIGHBOURS = 5


def resampled(table: Features, method: Resampling, seed: int) -> Features:
    if method == "none":
        return table
    neighbours = min(_NEIGHBOURS, np.bincount(table.labels).min() - 1)
    if method == "random" or not neighbours:
        return Features(*RandomOverSampler(random_state=seed).fit_resample(*table))
    around = {"k_neighbors": neighbours, "m_neighbors": min(2 * _NEIGHBOURS, len(table.labels) - 1)}
    sampler = {
        "smote": SMOTE(k_neighbors=neighbours),
        "borderline-smote": BorderlineSMOTE(**around),
        "svm-smote": SVMSMOTE(**around),
        "adasyn": ADASYN(n_neighbors=neighbours),
    }[method]
    try:
        vectors, labels = sampler.set_params(random_state=seed).fit_resample(*table)
    except RuntimeError, ValueError:
        if method == "smote":
            raise
        # These add rows near the border, and refuse where they find none or the classes are all but even.
        return table
    return Features(vectors.astype(np.float32), labels)


def repeated(samples: Sequence[Sample], seed: int) -> list[Sample]:
    """Random oversampling, which is all that can be done to texts."""
    numbers = Features.of(np.arange(len(samples), dtype=np.float32)[:, None], samples)
    return [samples[int(at)] for at in resampled(numbers, "random", seed).vectors[:, 0]]
