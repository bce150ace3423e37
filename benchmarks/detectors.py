"""Every detector on the five labelled sets, and what social context adds on MediaEval.

python -m benchmarks.detectors [--validation] SET [MODEL...]
python -m benchmarks.detectors social-context

A finished run is used again, and `auto`'s members are the table's runs. With --validation no test row is scored.
"""

import sys
from dataclasses import replace
from pathlib import Path
from random import Random
from typing import Any, NamedTuple

from benchmarks import detection
from benchmarks.releases import benchmark_folder, release
from parakh.modeling.base.metrics import difference, estimate
from parakh.modeling.base.model import Reporter
from parakh.modeling.ensembles.ensemble import MEMBERS
from parakh.modeling.evaluation.components import member_scores, similarity_tests
from parakh.modeling.evaluation.evaluate import rows_to_score
from parakh.modeling.evaluation.experiments import ExperimentRunner
from parakh.modeling.inputs.dataset import Dataset, in_split, read_dataset
from parakh.modeling.inputs.folds import fold_of_groups
from parakh.modeling.runs import files
from parakh.modeling.runs.registry import recipe
from parakh.modeling.runs.run import Run
from parakh.modeling.runs.train import train

MODELS = ("auto", "linear", "emfnd", "social", "f2ind", "late", "cnn-lstm", "forest", "svm", "handmade")
REPORTER = Reporter(notify=lambda line: print(line, file=sys.stderr, flush=True))
# The texts as they were posted, without the metadata that gives the label away.
_AS_POSTED = {"formatting": "keep", "links": "host", "style_weights": False}
OBJECTS = {"object_encoder": "facebook/detr-resnet-50"}


class Case(NamedTuple):
    minutes: float
    rows: dict[str, int] = {}
    """The size of a split that is sampled."""
    shared: dict[str, str] = {}
    """Members of `auto` that benchmarks.detection trains too, with its names for them."""
    attacked: bool = False
    settings: dict[str, Any] = _AS_POSTED


SETS = {
    "constraint-hindi": Case(30, shared={"hemt": "hindi"}, attacked=True, settings=detection.OFFICIAL),
    "constraint-english": Case(30, shared={"hemt": "english"}, settings=detection.OFFICIAL),
    "mediaeval": Case(4),
    "fakeddit": Case(4, {"train": 4000, "validation": 1000, "test": 2000}),
    "weibo": Case(6, {"train": 1800, "test": 700}),
}


def dataset_of(name: str) -> Dataset:
    dataset, case = read_dataset(release(name)), SETS[name]
    left_out = set()
    for split, size in case.rows.items():
        ids = sorted(row.id for row in in_split(dataset.rows, split))
        left_out.update(Random(42).sample(ids, len(ids) - size))
    dataset = dataset.changed(lambda row: None if row.id in left_out else row)
    if not in_split(dataset.rows, "validation"):
        # Weibo has none. It is set aside here, so that `auto`'s members and the other runs have the same.
        folds = fold_of_groups(in_split(dataset.rows, "train"), 6, seed=0)
        dataset = dataset.with_splits({group: "validation" for group in folds if not folds[group]}, only="train")
    return replace(detection.with_attacks(dataset), adversarial=[]) if case.attacked else dataset


def trained(name: str, model: str, dataset: Dataset) -> Run:
    folder = benchmark_folder() / "detectors" / name
    members = folder / "auto" / MEMBERS
    if (members / model / files.RECORD).exists():
        return Run.load(members / model)
    overrides = dict(SETS[name].settings)
    if model == "auto":
        _share(SETS[name], members)
        overrides["minutes"] = SETS[name].minutes
    elif model.endswith("-objects"):
        overrides |= OBJECTS
    return train(recipe(model.removesuffix("-objects"), "cpu", overrides), dataset, folder / model, REPORTER)


def _share(case: Case, members: Path) -> None:
    """`auto` takes these for members from before a kill: it checks their data and settings, and counts their time."""
    members.mkdir(parents=True, exist_ok=True)
    (members.parent / files.PLAN).touch()
    for member, other in case.shared.items():
        if (run := benchmark_folder() / "runs" / other / files.RECORD).exists() and not (members / member).exists():
            (members / member).symlink_to(run.parent)


def report(name: str, models: list[str], split: str) -> None:
    dataset = dataset_of(name)
    linear = None
    for model in models:
        run = trained(name, model, dataset)
        linear = linear or trained(name, "linear", dataset)
        rows, _ = rows_to_score(dataset, split, run.view)
        outcomes = run.scorer.outcomes(rows)
        seconds = sum(one.cpu_seconds or 0 for one in run.record.leaderboard) or run.record.cpu_seconds
        scores = estimate(outcomes)
        print(f"{name}, {model}: {run.record.rows['train']:,} / {len(rows):,} rows, {seconds:.0f} CPU s")
        print("  ", *(f"{metric} {scores[metric]};" for metric in ("macro_f1", "fake_f1", "weighted_f1")))
        print("   less linear:", difference([outcomes], [linear.scorer.outcomes(rows)], "macro_f1")[0])
        if run.model.settings.blend and model in MODELS:
            print("   without the blend:", estimate(detection.unblended(run, dataset).outcomes(rows))["macro_f1"])
        for line in run.record.leaderboard:
            print("  ", line)
        if run.plan.model == "emfnd":
            for part, found in (member_scores(run, rows, outcomes) | similarity_tests(run, rows, outcomes)).items():
                print(f"   {part}: {found}")
        sys.stdout.flush()


def social_context() -> None:
    """The paper's first two tests, on folds, since the test split has only ten pictures."""
    shared = _AS_POSTED | OBJECTS | {"blend": False, "resampling": "none"}
    recipes = {
        "text and picture": recipe("social", "cpu", shared | {"social": False}),
        "with social context": recipe("social", "cpu", shared),
    }
    folder = benchmark_folder() / "detectors" / "social-context"
    for line in ExperimentRunner(dataset_of("mediaeval"), folder, REPORTER, folds=5).run("folds", recipes).lines:
        print(f"{line.name}: {line.rows} rows, macro-F1 {line.metrics['macro_f1']}, less the first {line.difference}")


if __name__ == "__main__":
    asked, *chosen = (argument for argument in sys.argv[1:] if argument != "--validation")
    if asked == "social-context":
        social_context()
    else:
        report(asked, chosen or list(MODELS), "validation" if "--validation" in sys.argv else "test")
