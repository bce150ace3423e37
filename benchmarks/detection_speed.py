"""The default HEMT-Fake against the same model in padded fp32 with everything trainable, on CONSTRAINT Hindi.

python -m benchmarks.detection_speed [TRAINING_ROWS] [TEST_ROWS]

Both sides run in this process, and are timed in CPU seconds on one thread. No feature comes from an earlier run.
"""

import os
import sys
import time
from dataclasses import replace
from random import Random
from tempfile import TemporaryDirectory

import torch

from benchmarks.detection import trained
from parakh.modeling.base.metrics import difference, estimate
from parakh.modeling.base.model import TrainingData
from parakh.modeling.inputs.dataset import Instance, in_split
from parakh.modeling.inputs.examples import Sample
from parakh.modeling.runs.registry import model_class, recipe
from parakh.modeling.runs.run import Run

# The plain side's epoch is timed on this many rows at most, since a whole one takes over an hour.
PLAIN_ROWS = 64


def prediction(run: Run, rows: list[Instance]) -> None:
    """The same weights on both sides."""
    settings = recipe("hemt", "cpu", {"precision": "fp32", "by_length": False}).settings
    plain = model_class("hemt").build(settings, run.model.profile)
    plain.load(run.folder / "model.safetensors")
    seconds, outcomes = [], []
    for scorer in (run.scorer, replace(run, model=plain).scorer):
        started = time.process_time()
        odds = scorer.log_odds([row.example for row in rows])
        seconds.append(time.process_time() - started)
        outcomes.append(scorer.calibration.outcomes(odds, rows))
    print(f"Prediction, rows a second: {len(rows) / seconds[0]:.1f} against {len(rows) / seconds[1]:.1f}")
    print(f"  {seconds[1] / seconds[0]:.1f}x; macro-F1", *(estimate(each)["macro_f1"] for each in outcomes))
    print("  difference", difference(outcomes[:1], outcomes[1:], "macro_f1")[0], flush=True)


def epochs(run: Run, rows: list[Instance]) -> None:
    samples = [Sample(run.view.shown(row.example), row.label or 0, row.group) for row in rows]
    for preset, count, some in (("cpu", 2, samples), ("plain", 1, samples[:PLAIN_ROWS])):
        with TemporaryDirectory() as os.environ["PARAKH_CACHE"]:
            model = model_class("hemt").build(recipe("hemt", preset, {"epochs": count}).settings, run.model.profile)
            rates = [f"{len(some) / epoch.cpu_seconds:.2f}" for epoch in model.fit(TrainingData(some, samples[:8]))]
        print(f"Training with the preset {preset}, rows a second in each epoch:", *rates, flush=True)


if __name__ == "__main__":
    torch.set_num_threads(1)
    sizes = [int(size) for size in sys.argv[1:]] or [320, 240]
    hindi, dataset = trained("hindi")
    prediction(hindi, Random(42).sample(in_split(dataset.rows, "test"), sizes[1]))
    epochs(hindi, Random(42).sample(in_split(dataset.rows, "train"), sizes[0]))
