"""What the picture model is worth on VERITE, in the `picture_fit` step and in detectors.

python -m benchmarks.pictures [--rows N] [MODEL...]

The rows are VERITE's true and out-of-context ones, so every caption has both a photo that fits and one that does not.
"""

import argparse
import csv
import os
import shutil
from pathlib import Path
from statistics import fmean, median
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from pyarrow import parquet

import parakh
from benchmarks.detectors import REPORTER
from benchmarks.releases import benchmark_folder
from parakh.corpus.releases import data_files, read_manifest
from parakh.modeling.base.metrics import Estimate, Outcomes, estimate
from parakh.modeling.evaluation.experiments import ExperimentRunner
from parakh.modeling.inputs.dataset import read_dataset
from parakh.modeling.neural.encoders.joint import SIGLIP
from parakh.modeling.runs.registry import recipe

_SETTINGS = """
name = "verite"
skip = ["embed", "enrich", "translate", "evidence"]
[augment]
training = []
adversarial = []
pictures = []
"""
_HEMT = {"train_layers": 0, "adversarial_weight": 0}
MODELS: dict[str, tuple[str, dict[str, Any]]] = {
    "joint": ("joint", {}),
    "clip": ("clip", {}),
    "linear": ("linear", {}),
    "hemt-joint": ("hemt", _HEMT | {"joint_encoder": SIGLIP}),
    "hemt": ("hemt", _HEMT),
}
_IN_FOLDS = ("joint", "clip", "linear")


def release(count: int | None) -> Path:
    folder = benchmark_folder() / f"pictures-{count or 'all'}" / "release"
    if not folder.is_dir():
        with TemporaryDirectory() as scratch:
            copy = Path(shutil.copytree(Path(os.environ["PARAKH_EVAL_DATA"], "labelled/verite"), Path(scratch, "data")))
            with (table := copy / "VERITE.csv").open(encoding="utf-8", newline="") as file:
                header, *rows = csv.reader(file)
            with table.open("w", encoding="utf-8", newline="") as file:
                wanted = [row for row in rows if row[3] != "miscaptioned" and (copy / row[2]).exists()]
                csv.writer(file).writerows([header, *wanted[:count]])
            workspace = parakh.Workspace.init(Path(scratch, "workspace"))
            (workspace.root / "parakh.toml").write_text(_SETTINGS, encoding="utf-8")
            workspace.import_files(table, source="verite", format="verite")
            workspace.curate()
            folder.parent.mkdir(parents=True, exist_ok=True)
            shutil.move(workspace.release("1").path, folder)
    return folder


def _auc(rows: list[dict[str, Any]]) -> Estimate:
    aligned, fit, groups = (np.array([row[name] for row in rows]) for name in ("aligned", "picture_fit", "group"))
    return estimate(Outcomes(~aligned, fit < 0.5, 1 - fit, groups))["roc_auc"]


def report_step(folder: Path) -> None:
    """Nothing is trained, so every split counts."""

    def rows(config: str) -> list[dict[str, Any]]:
        paths = (path for split in data_files(folder)[config].values() for path in split)
        columns = ["id", "variant_of", "augmentation", "aligned", "picture_fit", "group"]
        found = (row for path in paths for row in parquet.read_table(path, columns=columns).to_pylist())
        return [row for row in found if row["picture_fit"] is not None]

    pairs, originals = rows("misaligned"), rows("all")
    for method in ("random_picture", "hard_picture"):
        swapped = [row for row in pairs if row["augmentation"] == method]
        parents = {row["variant_of"] for row in swapped}
        print(f"{method}, {len(swapped)} captions: AUC", _auc([*swapped, *(r for r in pairs if r["id"] in parents)]))
        print(f"  under 0.5: {fmean(row['picture_fit'] < 0.5 for row in swapped):.1%} of the swapped pictures")
    print(f"out of context, {len(originals)} rows: AUC", _auc(originals))
    for aligned in (True, False):
        fits = [row["picture_fit"] for row in originals if row["aligned"] == aligned]
        print(f"  aligned {aligned}: {fmean(fit < 0.5 for fit in fits):.1%} under 0.5, median {median(fits):.5f}")
    manifest = read_manifest(folder)
    assert manifest and manifest.audit.misaligned
    for one in (*manifest.audit.misaligned.shortcuts, *manifest.audit.shortcuts[-1:]):
        print(f"audit, {one.check}: {one.balanced_accuracy} {one.interval}", flush=True)


def report_detectors(folder: Path, names: list[str]) -> None:
    for name in names:
        model, settings = MODELS[name]
        detector = parakh.train(model, folder, folder.parent / name, **settings)
        result = detector.evaluate(folder, abstain=False)
        print(f"{name}, {result.rows} test rows: accuracy {result.metrics['accuracy']}", flush=True)
        if result.misaligned and result.misaligned.by_picture_fit:
            print(f"  misaligned, {result.misaligned.rows} rows: AUC {result.misaligned.by_picture_fit}", flush=True)
    if recipes := {name: recipe(MODELS[name][0], "cpu", MODELS[name][1]) for name in names if name in _IN_FOLDS}:
        runner = ExperimentRunner(
            read_dataset(folder), folder.parent / "-".join(["folds", *recipes]), REPORTER, folds=5
        )
        for line in runner.run("folds", recipes).lines:
            print(
                f"{line.name}, {line.rows} rows in folds:", *(f"{m} {line.metrics[m]}" for m in ("accuracy", "roc_auc"))
            )


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("models", nargs="*", default=list(MODELS))
    parser.add_argument("--rows", type=int, help="only the first so many")
    asked = parser.parse_args()
    report_step(release(asked.rows))
    report_detectors(release(asked.rows), asked.models)
