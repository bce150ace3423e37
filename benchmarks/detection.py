"""Detectors on the official splits of CONSTRAINT 2021, with and without links, and under character attacks.

python -m benchmarks.detection [--validation] [CASE...]

A finished run is used again. With --validation the test split is not scored, which is the way to choose settings.
"""

import sys
from dataclasses import replace
from typing import Any, NamedTuple

from benchmarks.releases import benchmark_folder, release
from parakh.curation.variants.attacks import ATTACKS, attack
from parakh.modeling.base.calibration import Calibration
from parakh.modeling.base.metrics import estimate
from parakh.modeling.base.model import Reporter
from parakh.modeling.evaluation.evaluate import evaluate
from parakh.modeling.inputs.dataset import Dataset, Instance, in_split, read_dataset
from parakh.modeling.runs.registry import recipe
from parakh.modeling.runs.run import Run, Scorer
from parakh.modeling.runs.train import train, training_data

SEEN_ATTACKS = ("vowel_signs", "romanisation")
SHOWN = ("fake_f1", "macro_f1", "weighted_f1", "calibration_error")


class Case(NamedTuple):
    dataset: str
    model: str
    settings: dict[str, Any] = {}
    attacked: bool = False


OFFICIAL = {"keep_leaks": True}
"""Published scores are for models that may read everything."""
_ONE_EPOCH_WITHOUT_LINKS = OFFICIAL | {"links": "remove", "epochs": 1, "adversarial_weight": 0}
CASES = {
    "hindi": Case("constraint-hindi", "hemt", OFFICIAL, attacked=True),
    "hindi-default": Case("constraint-hindi", "hemt"),
    "hindi-lstm": Case("constraint-hindi", "cnn-lstm"),
    "hindi-linear": Case("constraint-hindi", "linear"),
    "hindi-svm": Case("constraint-hindi", "svm"),
    "hindi-xlmr": Case("constraint-hindi", "xlmr", OFFICIAL | {"epochs": 1}, attacked=True),
    "hindi-no-links": Case("constraint-hindi", "hemt", _ONE_EPOCH_WITHOUT_LINKS),
    "english": Case("constraint-english", "hemt", OFFICIAL),
    "english-no-links": Case("constraint-english", "hemt", _ONE_EPOCH_WITHOUT_LINKS),
}


def with_attacks(dataset: Dataset) -> Dataset:
    """One seen attack on each training row, and every attack on every second test row."""

    def variant(row: Instance, name: str, seed: int) -> Instance:
        example = replace(row.example, text=attack(name, row.example.text, seed))
        return replace(row, id=f"{row.id}-{name}", example=example, variant_of=row.id, augmentation=name)

    training, test = (sorted(in_split(dataset.rows, split), key=lambda row: row.id) for split in ("train", "test"))
    return replace(
        dataset,
        augmented=[variant(row, SEEN_ATTACKS[at % len(SEEN_ATTACKS)], at) for at, row in enumerate(training)],
        adversarial=[variant(row, name, at) for at, row in enumerate(test[::2]) for name in ATTACKS],
    )


def trained(name: str) -> tuple[Run, Dataset]:
    case = CASES[name]
    dataset = read_dataset(release(case.dataset))
    dataset = with_attacks(dataset) if case.attacked else dataset
    reporter = Reporter(notify=lambda line: print(line, file=sys.stderr, flush=True))
    return train(
        recipe(case.model, "cpu", case.settings), dataset, benchmark_folder() / "runs" / name, reporter
    ), dataset


def report(name: str, split: str) -> None:
    run, dataset = trained(name)
    result = evaluate(run, dataset if split == "test" else replace(dataset, adversarial=[]), split, abstain=False)
    print(f"\n{name}, {split}: {result.rows:,} rows; trained in {run.record.cpu_seconds / 60:.1f} CPU minutes")
    scores = {result.model: result.metrics, "linear": result.baseline}
    if run.model.settings.blend and "epochs" not in CASES[name].settings:
        scores["without the blend"] = estimate(unblended(run, dataset).outcomes(in_split(dataset.rows, split)))
    for title, metrics in scores.items():
        print(f"  {title}:", ", ".join(f"{metric} {metrics[metric]}" for metric in SHOWN))
    print(f"  macro-F1 gained: {result.gain}", *result.notes)
    for kind, found in result.attacks.items():
        print(f"  {kind}: macro-F1 {found.macro_f1}, fall {found.fall}; linear's fall {found.baseline_fall}")
    sys.stdout.flush()


def unblended(run: Run, dataset: Dataset) -> Scorer:
    validation = training_data(dataset, run.view).validation
    with run.model.caching():
        scores = run.model.scores([sample.example for sample in validation])
    return Scorer(run.view, [run.model], Calibration.fit([scores], validation))


if __name__ == "__main__":
    for asked in [argument for argument in sys.argv[1:] if argument != "--validation"] or CASES:
        report(asked, "validation" if "--validation" in sys.argv else "test")
