"""One run on one dataset, with the linear baseline beside every score."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from parakh.corpus.errors import ParakhError
from parakh.corpus.runner import Progress, silent
from parakh.modeling.base.metrics import Estimate, Outcomes, difference, estimate
from parakh.modeling.base.model import Epoch
from parakh.modeling.evaluation.components import Similarity, member_scores, similarity_tests
from parakh.modeling.evaluation.diagnostics import Diagnostics, diagnose
from parakh.modeling.inputs.dataset import SPLITS, Dataset, Instance, Shortcut, in_split
from parakh.modeling.inputs.view import Coverage, View
from parakh.modeling.runs.files import text_key
from parakh.modeling.runs.run import Run


@dataclass(frozen=True)
class Scored:
    rows: int
    metrics: dict[str, Estimate]
    baseline: dict[str, Estimate]


@dataclass(frozen=True)
class Attacked:
    """Macro-F1 on the variants, and how far below that of their own originals it lies."""

    rows: int
    accuracy: Estimate
    """The only fair measure for generated fakes, which are all of one class."""
    macro_f1: Estimate
    fall: Estimate
    baseline_macro_f1: Estimate
    baseline_fall: Estimate


@dataclass(frozen=True)
class Misaligned:
    """How well a swapped picture is told from a text's own, as ROC AUC. A text-only model gets 0.5."""

    rows: int
    by_prediction: Estimate
    by_picture_fit: Estimate | None


@dataclass(frozen=True)
class Evaluation:
    model: str
    dataset: str
    split: str
    rows: int
    accuracy: float
    macro_f1: float
    weighted_f1: float
    metrics: dict[str, Estimate]
    baseline: dict[str, Estimate]
    gain: Estimate
    """In macro-F1, over the baseline."""
    p_value: float
    shortcut: Shortcut | None
    coverage: Coverage
    slices: dict[str, dict[str, Scored]]
    attacks: dict[str, Attacked]
    misaligned: Misaligned | None
    members: dict[str, Estimate]
    """The macro-F1 of each model inside this one."""
    similarities: dict[str, Similarity]
    diagnostics: Diagnostics
    epochs: list[Epoch]
    notes: list[str]


def rows_to_score(dataset: Dataset, split: str, view: View) -> tuple[list[Instance], Coverage]:
    present = [name for name in SPLITS if in_split(dataset.rows, name)]
    if split not in (*present, "all"):
        raise ParakhError(f"{dataset.name} has no {split} split. Give --split {', '.join(present)} or all.")
    rows = dataset.rows if split == "all" else in_split(dataset.rows, split)
    if not (readable := view.readable(rows)):
        raise ParakhError(f"No {split} row of {dataset.name} has a {view.field}. `parakh hydrate` fetches the texts.")
    return readable, Coverage(len(readable), len(rows))


def evaluate(run: Run, dataset: Dataset, split: str = "test", progress: Progress = silent) -> Evaluation:
    rows, coverage = rows_to_score(dataset, split, run.view)
    ours, baseline = run.scorer.outcomes(rows, progress), run.baseline.outcomes(rows)
    metrics, members = estimate(ours), member_scores(run, rows, ours)
    known = set(run.seen.sources)
    slicers: dict[str, Callable[[Instance], str | None]] = {
        "language": lambda row: row.example.language,
        "label_basis": lambda row: row.label_basis,
        "source": lambda row: row.example.source and ("seen" if row.example.source in known else "unseen"),
    }
    gain, p_value = difference([ours], [baseline], "macro_f1")
    return Evaluation(
        model=run.plan.model,
        dataset=dataset.name,
        split=split,
        rows=len(rows),
        **{name: metrics[name].value for name in ("accuracy", "macro_f1", "weighted_f1")},
        metrics=metrics,
        baseline=estimate(baseline),
        gain=gain,
        p_value=p_value,
        shortcut=dataset.shortcut,
        coverage=coverage,
        slices={by: _sliced(list(map(slicer, rows)), ours, baseline) for by, slicer in slicers.items()},
        attacks=_attacks(run, dataset, rows, (ours, baseline), progress),
        misaligned=_misaligned(run, dataset, rows, progress),
        members=members,
        similarities=similarity_tests(run, rows, ours),
        diagnostics=diagnose(rows, ours),
        epochs=run.record.curves,
        notes=_notes(run, dataset, rows, coverage),
    )


def _sliced(values: Sequence[str | None], ours: Outcomes, baseline: Outcomes) -> dict[str, Scored]:
    masks = {value: np.array([one == value for one in values]) for value in sorted(set(filter(None, values)))}
    return {
        value: Scored(int(mask.sum()), estimate(ours[mask]), estimate(baseline[mask])) for value, mask in masks.items()
    }


def _attacks(
    run: Run, dataset: Dataset, rows: Sequence[Instance], clean: tuple[Outcomes, Outcomes], progress: Progress
) -> dict[str, Attacked]:
    places = {row.id: at for at, row in enumerate(rows)}
    by_attack = defaultdict(list)
    for variant in run.view.readable(dataset.adversarial):
        if variant.variant_of in places:
            by_attack[variant.augmentation or "unnamed"].append((variant, places[variant.variant_of]))
    found = {}
    for name, pairs in sorted(by_attack.items()):
        variants, originals = [variant for variant, _ in pairs], np.array([at for _, at in pairs])
        figures: list[Estimate] = []
        attacked = [scorer.outcomes(variants, progress) for scorer in (run.scorer, run.baseline)]
        for before, after in zip(clean, attacked, strict=True):
            figures += estimate(after)["macro_f1"], difference([before[originals]], [after], "macro_f1")[0]
        found[name] = Attacked(len(variants), estimate(attacked[0])["accuracy"], *figures)
    return found


def _misaligned(run: Run, dataset: Dataset, rows: Sequence[Instance], progress: Progress) -> Misaligned | None:
    ids = {row.id for row in rows}
    pairs = [row for row in run.view.readable(dataset.misaligned) if (row.variant_of or row.id) in ids]
    swapped = np.array([not row.aligned for row in pairs])
    if swapped.all() or not swapped.any():
        return None
    said = run.scorer.outcomes(pairs, progress)
    with run.model.caching():
        fit = run.picture_fit([row.example for row in pairs])
    by_prediction, by_fit = (
        None if scores is None else estimate(Outcomes(swapped, scores > 0.5, scores, said.groups))["roc_auc"]
        for scores in (said.probabilities, None if fit is None else 1 - fit)
    )
    assert by_prediction
    return Misaligned(len(pairs), by_prediction, by_fit)


def _notes(run: Run, dataset: Dataset, rows: Sequence[Instance], coverage: Coverage) -> list[str]:
    notes = coverage.remarks(run.view.field)
    trained_on = set(run.seen.texts)
    if repeated := sum(text_key(run.view.prepared(row.example.text)) in trained_on for row in rows):
        notes.append(f"{repeated:,} of these {len(rows):,} texts were also in the training data.")
    if len({row.label for row in rows}) == 1:
        notes.append("These rows are all of one class, so several metrics are undefined.")
    if dataset.leaking_fields:
        notes.append(f"The dataset's audit has serious findings about its {', '.join(dataset.leaking_fields)}.")
    return notes
