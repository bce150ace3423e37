"""How faithful and how fast explanations of HEMT-Fake are, on random test posts of CONSTRAINT Hindi.

python -m benchmarks.explanations [POSTS] [POSTS_FOR_LIME]

LIME is slow, so it is compared on the first few. Times are CPU seconds on one thread.
"""

import sys
import time
from random import Random

import numpy as np
import torch

from benchmarks.detection import trained
from parakh.modeling.base.metrics import RESAMPLES, Estimate
from parakh.modeling.base.model import Scores
from parakh.modeling.explaining.explain import Options, explain, word_game
from parakh.modeling.explaining.quality import faithfulness
from parakh.modeling.inputs.dataset import Instance, in_split
from parakh.modeling.inputs.spans import word_spans
from parakh.modeling.runs.run import Run


def measured(run: Run, row: Instance, method: str) -> list[float]:
    """The seconds that an explanation takes, its two shifts and its fidelity."""
    started = time.process_time()
    found = explain(run, row, Options.model_validate({"method": method}))
    seconds = time.process_time() - started
    game = word_game(run, row.example, word_spans(found.text), found.label)
    quality = faithfulness(game, np.array([word.weight for word in found.words]), np.random.default_rng(1))
    return [seconds, quality.top_shift, quality.random_shift, quality.fidelity or 0]


def report(title: str, figures: Scores) -> None:
    seconds, top, random, fidelity = figures.mean(0)
    resampled = figures[np.random.default_rng(0).integers(len(figures), size=(RESAMPLES, len(figures)))].mean(1)
    ratio = Estimate.of(top / random, resampled[:, 1] / resampled[:, 2])
    print(
        f"{title}, {len(figures)} posts: {seconds:.1f} s each; top words {top:.3f}, random words {random:.3f},", end=" "
    )
    print(f"ratio {ratio}; fidelity {fidelity:.3f}", flush=True)


if __name__ == "__main__":
    torch.set_num_threads(1)
    posts, for_lime = [int(size) for size in sys.argv[1:]] or [20, 4]
    hindi, dataset = trained("hindi")
    rows = Random(42).sample(in_split(dataset.rows, "test"), posts)
    by_method = {method: np.array([measured(hindi, row, method) for row in rows]) for method in ("shap", "attention")}
    for method, found in by_method.items():
        report(method, found)
    report("shap", by_method["shap"][:for_lime])
    report("lime", np.array([measured(hindi, row, "lime") for row in rows[:for_lime]]))
