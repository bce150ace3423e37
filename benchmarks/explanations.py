"""How faithful and how fast explanations are, on random posts of CONSTRAINT Hindi.

python -m benchmarks.explanations [--validation] [--case CASE] [--posts N] [METHOD[:SAMPLES]...]

The detector is that of a case of benchmarks.detection. With --validation the posts are from the validation split,
which is the way to choose a sample count. Times are CPU seconds on one thread.
"""

import argparse
import time
from random import Random

import numpy as np
import torch

from benchmarks.detection import CASES, trained
from parakh.modeling.base.metrics import RESAMPLES, Estimate
from parakh.modeling.base.model import Scores
from parakh.modeling.explaining.explain import Options, explain, word_values
from parakh.modeling.explaining.quality import faithfulness
from parakh.modeling.inputs.dataset import Instance, in_split
from parakh.modeling.runs.run import Run


def measured(run: Run, row: Instance, options: Options) -> list[float]:
    """An explanation's seconds, its two shifts, its fidelity, and whether its words add up against the verdict."""
    started = time.process_time()
    found = explain(run, row, options)
    seconds = time.process_time() - started
    assert found.label
    read = [word for word in found.words if not word.ignored]
    weights = np.array([word.weight for word in read])
    values = word_values(run, row.example, [(word.start, word.end) for word in read], found.label)
    quality = faithfulness(values, weights, np.random.default_rng(1))
    return [seconds, quality.top_shift, quality.random_shift, quality.fidelity or 0, weights.sum() < 0]


def mean(figures: Scores) -> Estimate:
    draws = np.random.default_rng(0).integers(len(figures), size=(RESAMPLES, len(figures)))
    return Estimate.of(figures.mean(), figures[draws].mean(1))


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("methods", nargs="*", default=["deletion", "shap", "attention", "lime"])
    parser.add_argument("--case", choices=CASES, default="hindi-default")
    parser.add_argument("--posts", type=int, default=50)
    parser.add_argument("--validation", action="store_true")
    asked = parser.parse_args()
    torch.set_num_threads(1)
    detector, dataset = trained(asked.case)
    posts = in_split(dataset.rows, "validation" if asked.validation else "test")
    posts = Random(42).sample([post for post in posts if not detector.reason_to_abstain(post.example)], asked.posts)
    first = None
    for name in asked.methods:
        method, _, samples = name.partition(":")
        chosen = Options.model_validate({"method": method, "samples": samples or None})
        seconds, top, random, fidelity, against = np.array([measured(detector, post, chosen) for post in posts]).T
        first = fidelity if first is None else first
        print(
            f"{name}, {len(posts)} posts: {seconds.mean():.2f} s each; top parts {top.mean():.3f}, random parts "
            f"{random.mean():.3f}; fidelity {mean(fidelity)}, less the first {mean(fidelity - first)}; "
            f"{against.sum():.0f} add up against the verdict",
            flush=True,
        )
