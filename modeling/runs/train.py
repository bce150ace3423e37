"""Train one model on one dataset, into a run's folder."""

import os
import time
from collections.abc import Iterable
from contextlib import nullcontext
from dataclasses import replace
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

from parakh.corpus.errors import ParakhError
from parakh.modeling.base.calibration import Calibration, calibrate
from parakh.modeling.base.metrics import Estimate, estimate
from parakh.modeling.base.model import Model, Reporter, Scores, TrainingData
from parakh.modeling.inputs.dataset import Dataset, Instance, in_split
from parakh.modeling.inputs.examples import CLASSES, Sample
from parakh.modeling.inputs.folds import fold_of_groups
from parakh.modeling.inputs.profile import Profile
from parakh.modeling.inputs.scope import Scope
from parakh.modeling.inputs.view import View
from parakh.modeling.models.linear import Linear
from parakh.modeling.runs import files
from parakh.modeling.runs.card import model_card
from parakh.modeling.runs.registry import Recipe
from parakh.modeling.runs.run import Run, Scorer
from parakh.modeling.runs.shortcuts import choose_view, style_weights, uses_style_weights

_VALIDATION_FOLDS = 6


def is_main_process() -> bool:
    """Under `accelerate launch` or `torchrun`, only the first process writes and speaks."""
    return os.environ.get("RANK", "0") == "0"


def train(recipe: Recipe, dataset: Dataset, folder: Path, reporter: Reporter) -> Run:
    """The same call again goes on from where a killed one stopped, or finds the run finished."""
    reporter = reporter if is_main_process() else Reporter()
    view, notes = choose_view(dataset, recipe.settings)
    for note in notes:
        reporter.notify(note)
    plan = files.Plan(
        model=recipe.name,
        settings=recipe.settings.model_dump(mode="json"),
        view=view,
        fingerprint=dataset.fingerprint(),
        estimator=sha256(recipe.estimator).hexdigest() if recipe.estimator else None,
    )
    if not has_both_classes(view.readable(in_split(dataset.rows, "validation"))):
        dataset = _with_validation(dataset, view)
        notes.append("With no validation split of both classes, a sixth of the training stories served as one.")
        reporter.notify(notes[-1])
    untested = dataset.changed(lambda row: None if row.split == "test" else row)
    data = replace(
        training_data(dataset, view), checkpoint=folder / files.CHECKPOINT, reporter=reporter, dataset=untested
    )
    with files.claimed(folder, plan) if is_main_process() else nullcontext():
        if (folder / files.RECORD).exists():
            reporter.notify(f"{folder} is already trained.")
            return Run.load(folder, recipe.trust_code, recipe.model_class)
        data = _weighted_by_style(data) if uses_style_weights(dataset, recipe.settings) else data
        run = _fitted(recipe, plan, dataset, data, folder, notes)
        if is_main_process():
            _save(run)
    return run


def has_both_classes(rows: Iterable[Instance | Sample]) -> bool:
    return len({row.label for row in rows}) == len(CLASSES)


def _with_validation(dataset: Dataset, view: View) -> Dataset:
    rows = view.readable(in_split(dataset.rows, "train"))
    folds = fold_of_groups(rows, _VALIDATION_FOLDS, seed=0)
    moved = {}
    # The last fold has the smallest stories. With few stories it may lack a class, and then another is taken too.
    for last in reversed(range(_VALIDATION_FOLDS)):
        moved = {group: "validation" for group, fold in folds.items() if fold >= last}
        if has_both_classes(row for row in rows if row.group in moved):
            break
    return dataset.with_splits(moved, only="train")


def training_data(dataset: Dataset, view: View) -> TrainingData:
    def samples(rows: Iterable[Instance], split: str = "train") -> list[Sample]:
        readable = view.readable(in_split(rows, split))
        return [Sample(view.shown(row.example), row.label, row.group) for row in readable if row.label is not None]

    # When stories change splits, as in folds, a pair may be left showing the picture of a held-out one.
    seen = {row.example.picture for row in in_split(dataset.rows, "train")}
    unfit = {None} | ({row.example.picture for row in dataset.rows} - seen)
    pairs = [
        replace(row, label=int(bool(row.aligned))) for row in dataset.misaligned if row.example.picture not in unfit
    ]
    data = TrainingData(
        samples(dataset.rows), samples(dataset.rows, "validation"), samples(dataset.augmented), samples(pairs)
    )
    if not view.readable(dataset.rows):
        raise ParakhError(f"No row of {dataset.name} has a {view.field}. `parakh hydrate` fetches the texts.")
    if not (has_both_classes(data.train) and has_both_classes(data.validation)):
        found = " and ".join(
            f"{sum(sample.label == label for sample in (*data.train, *data.validation)):,} {name}"
            for label, name in enumerate(CLASSES)
        )
        raise ParakhError(f"{dataset.name} has {found} rows to learn from. Training needs a few stories of each class.")
    return data


def _weighted_by_style(data: TrainingData) -> TrainingData:
    def weighted(samples: list[Sample], weights: Scores) -> list[Sample]:
        return [one._replace(weight=weight) for one, weight in zip(samples, weights / weights.mean(), strict=True)]

    train = weighted(data.train, style_weights(data.train))
    # The validation rows are too few for a style model of their own.
    validation = weighted(data.validation, style_weights([*data.train, *data.validation])[len(data.train) :])
    of_story = {(sample.group, sample.label): sample.weight for sample in train}
    variants = [one._replace(weight=of_story.get((one.group, one.label), 1)) for one in data.variants]
    return replace(data, train=train, validation=validation, variants=variants)


def _fitted(
    recipe: Recipe, plan: files.Plan, dataset: Dataset, data: TrainingData, folder: Path, notes: list[str]
) -> Run:
    started, profile = time.process_time(), Profile.of(data.train)
    model = linear = recipe.build(profile)
    curves = model.fit(data)
    if type(model) is not Linear:
        (linear := Linear(recipe.settings, profile)).fit(data)
    examples = [sample.example for sample in data.validation]
    with model.caching():
        judges_alignment = bool(data.pairs) and model.alignment(examples[:1]) is not None
    fair = plan.view.readable(in_split(dataset.fair, "validation"))
    ours = _validated([model, linear] if recipe.settings.blend else [model], plan.view, data, fair)
    baseline = ours if model is linear else _validated([linear], plan.view, data, fair)
    record = files.Record(
        model=recipe.name,
        dataset=dataset.name,
        fingerprint=plan.fingerprint,
        rows={part: len(getattr(data, part)) for part in ("train", "validation", "variants", "pairs")},
        notes=notes,
        curves=curves,
        calibration=ours.calibration,
        baseline_calibration=baseline.calibration,
        validation=ours.on_all,
        baseline_validation=baseline.on_all,
        shortcut=dataset.shortcut,
        judges_alignment=judges_alignment and bool(plan.settings.get("alignment_weight", True)),
        # A resumed run has spent more than this process has.
        cpu_seconds=max(time.process_time() - started, sum(epoch.cpu_seconds for epoch in curves)),
        leaderboard=model.leaderboard(),
        fair_validation=ours.on_fair,
        baseline_fair_validation=baseline.on_fair,
        abstains=True,
    )
    seen = files.TrainingIndex(
        sources=sorted({row.example.source for row in in_split(dataset.rows, "train") if row.example.source}),
        texts=sorted({files.text_key(sample.example.text) for sample in data.train if sample.example.text}),
    )
    return Run(folder, plan, record, seen, model, linear, Scope.of([sample.example for sample in data.train]))


class _Validated(NamedTuple):
    calibration: Calibration
    on_all: dict[str, Estimate]
    on_fair: dict[str, Estimate]


def _validated(models: list[Model], view: View, data: TrainingData, fair: list[Instance]) -> _Validated:
    with models[0].caching():
        scores = [one.scores([sample.example for sample in data.validation], data.reporter.progress) for one in models]
    calibration, outcomes = calibrate(scores, data.validation)
    on_fair = estimate(Scorer(view, models, calibration).outcomes(fair)) if fair else {}
    return _Validated(calibration, estimate(outcomes), on_fair)


def _save(run: Run) -> None:
    run.model.save(run.folder / files.WEIGHTS)
    if run.linear is not run.model:
        run.linear.save(run.folder / files.BASELINE)
    files.write(run.folder / files.PROFILE, run.model.profile)
    files.write(run.folder / files.SEEN, run.seen)
    if run.scope:
        files.write(run.folder / files.SCOPE, run.scope)
    (run.folder / files.CARD).write_text(model_card(run), encoding="utf-8")
    files.write(run.folder / files.RECORD, run.record)
    for checkpoint in run.folder.glob(files.CHECKPOINT.replace(".", "*.")):
        checkpoint.unlink()
