"""Detectors on the official splits of CONSTRAINT 2021, with and without links, and under character attacks.

python -m benchmarks.detection [--validation] [CASE...]

A finished run is used again. With --validation the test split is not scored, which is the way to choose settings.
"""

import sys
from dataclasses import replace
from typing import Any, NamedTuple

from benchmarks.releases import benchmark_folder, release
from curation.variants.attacks import ATTACKS, attack
from modeling.dataset import Dataset, Row, in_split, read_dataset
from modeling.detector import Run
from modeling.model import Watcher
from modeling.registry import recipe
from modeling.training.train import train

SEEN_ATTACKS = ("vowel_signs", "romanisation")


class Case(NamedTuple):
    dataset: str
    model: str
    settings: dict[str, Any] = {}
    attacked: bool = False


CASES = {
    "hindi": Case("constraint-hindi", "hemt", attacked=True),
    "hindi-xlmr": Case("constraint-hindi", "xlmr", attacked=True),
    "hindi-no-links": Case("constraint-hindi", "hemt", {"links": "remove"}),
    "english": Case("constraint-english", "hemt"),
    "english-no-links": Case("constraint-english", "hemt", {"links": "remove"}),
}


def with_attacks(dataset: Dataset) -> Dataset:
    """One seen attack on each training row, and every attack on every second test row."""

    def variant(row: Row, name: str, seed: int) -> Row:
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
    watcher = Watcher(notify=lambda line: print(line, file=sys.stderr, flush=True))
    return train(
        recipe(case.model, "cpu", case.settings), dataset, benchmark_folder() / "runs" / name, watcher
    ), dataset
