"""Train one model on one dataset, into a run's folder."""

import os
import time
from collections.abc import Iterable
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path

from parakh.corpus.errors import ParakhError
from parakh.modeling import runs
from parakh.modeling.calibration import Calibration, calibrate
from parakh.modeling.dataset import Dataset, Row, in_split
from parakh.modeling.detector import Run
from parakh.modeling.evaluation.metrics import Estimate, estimate
from parakh.modeling.examples import CLASSES, Sample
from parakh.modeling.folds import fold_of_groups
from parakh.modeling.model import Job, Scores, Watcher
from parakh.modeling.models.linear import Linear
from parakh.modeling.profile import Profile
from parakh.modeling.registry import Recipe, model_class
from parakh.modeling.training.card import model_card
from parakh.modeling.view import View, choose_view

_VALIDATION_FOLDS = 6


def is_main_process() -> bool:
    """Under `accelerate launch` or `torchrun`, only the first process writes and speaks."""
    return os.environ.get("RANK", "0") == "0"


def train(recipe: Recipe, dataset: Dataset, folder: Path, watcher: Watcher) -> Run:
    """The same call again goes on from where a killed one stopped, or finds the run finished."""
    watcher = watcher if is_main_process() else Watcher()
    view, notes = choose_view(dataset, recipe.settings)
    for note in notes:
        watcher.notify(note)
    settings = recipe.settings.model_dump(mode="json")
    plan = runs.Plan(model=recipe.name, settings=settings, view=view, fingerprint=dataset.fingerprint())
    if not has_both_classes(view.readable(in_split(dataset.rows, "validation"))):
        dataset = _with_validation(dataset, view)
        notes.append("With no validation split of both classes, a sixth of the training stories served as one.")
        watcher.notify(notes[-1])
    untested = dataset.changed(lambda row: None if row.split == "test" else row)
    job = replace(job_of(dataset, view), checkpoint=folder / runs.CHECKPOINT, watcher=watcher, dataset=untested)
    with runs.claimed(folder, plan) if is_main_process() else nullcontext():
        if (folder / runs.RECORD).exists():
            watcher.notify(f"{folder} is already trained.")
            return Run.load(folder)
        run = _fitted(recipe, plan, dataset, job, folder, notes)
        if is_main_process():
            _save(run)
    return run


def has_both_classes(rows: Iterable[Row | Sample]) -> bool:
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


def job_of(dataset: Dataset, view: View) -> Job:
    def samples(rows: Iterable[Row], split: str = "train") -> list[Sample]:
        readable = view.readable(in_split(rows, split))
        return [Sample(view.shown(row.example), row.label, row.group) for row in readable if row.label is not None]

    # When stories change splits, as in folds, a pair may be left showing the picture of a held-out one.
    seen = {row.example.picture for row in in_split(dataset.rows, "train")}
    unfit = {None} | ({row.example.picture for row in dataset.rows} - seen)
    pairs = [
        replace(row, label=int(bool(row.aligned))) for row in dataset.misaligned if row.example.picture not in unfit
    ]
    job = Job(samples(dataset.rows), samples(dataset.rows, "validation"), samples(dataset.augmented), samples(pairs))
    if not view.readable(dataset.rows):
        raise ParakhError(f"No row of {dataset.name} has a {view.field}. `parakh hydrate` fetches the texts.")
    if not (has_both_classes(job.train) and has_both_classes(job.validation)):
        found = " and ".join(
            f"{sum(sample.label == label for sample in (*job.train, *job.validation)):,} {name}"
            for label, name in enumerate(CLASSES)
        )
        raise ParakhError(f"{dataset.name} has {found} rows to learn from. Training needs a few stories of each class.")
    return job


def _fitted(recipe: Recipe, plan: runs.Plan, dataset: Dataset, job: Job, folder: Path, notes: list[str]) -> Run:
    started, profile = time.process_time(), Profile.of(job.train)
    model = linear = model_class(recipe.name).build(recipe.settings, profile)
    curves = model.fit(job)
    if type(model) is not Linear:
        (linear := Linear(recipe.settings, profile)).fit(job)
    examples = [sample.example for sample in job.validation]
    with model.caching():
        scores, linear_scores = model.scores(examples, job.watcher.progress), linear.scores(examples)
        judges_alignment = bool(job.pairs) and model.alignment(examples[:1]) is not None
    calibration, validation = _calibrated([scores, linear_scores] if recipe.settings.blend else [scores], job)
    baseline_calibration, baseline_validation = _calibrated([linear_scores], job)
    record = runs.Record(
        model=recipe.name,
        dataset=dataset.name,
        fingerprint=plan.fingerprint,
        rows={part: len(getattr(job, part)) for part in ("train", "validation", "variants", "pairs")},
        notes=notes,
        curves=curves,
        calibration=calibration,
        baseline_calibration=baseline_calibration,
        validation=validation,
        baseline_validation=baseline_validation,
        shortcut=dataset.shortcut,
        judges_alignment=judges_alignment and bool(plan.settings.get("alignment_weight")),
        # A resumed run has spent more than this process has.
        cpu_seconds=max(time.process_time() - started, sum(epoch.cpu_seconds for epoch in curves)),
        leaderboard=model.leaderboard(),
    )
    seen = runs.Seen(
        sources=sorted({row.example.source for row in in_split(dataset.rows, "train") if row.example.source}),
        texts=sorted({runs.text_key(sample.example.text) for sample in job.train if sample.example.text}),
    )
    return Run(folder, plan, record, seen, model, linear)


def _calibrated(scores: list[Scores], job: Job) -> tuple[Calibration, dict[str, Estimate]]:
    calibration, outcomes = calibrate(scores, job.validation)
    return calibration, estimate(outcomes)


def _save(run: Run) -> None:
    run.model.save(run.folder / runs.WEIGHTS)
    if run.linear is not run.model:
        run.linear.save(run.folder / runs.BASELINE)
    runs.write(run.folder / runs.PROFILE, run.model.profile)
    runs.write(run.folder / runs.SEEN, run.seen)
    (run.folder / runs.CARD).write_text(model_card(run), encoding="utf-8")
    runs.write(run.folder / runs.RECORD, run.record)
    for checkpoint in run.folder.glob(runs.CHECKPOINT.replace(".", "*.")):
        checkpoint.unlink()
