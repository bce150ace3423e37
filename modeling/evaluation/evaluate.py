"""One run on one dataset, with the linear baseline beside every score."""

from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from parakh.corpus.errors import ParakhError
from parakh.corpus.runner import Progress, silent
from parakh.modeling.base.metrics import Estimate, Outcomes, difference, estimate
from parakh.modeling.base.model import Epoch, Scores
from parakh.modeling.evaluation.behaviour import CHANGES, Change, Flips, count_flips
from parakh.modeling.evaluation.components import Similarity, member_scores, similarity_tests
from parakh.modeling.evaluation.diagnostics import Diagnostics, diagnose
from parakh.modeling.inputs.dataset import SPLITS, Dataset, Instance, Shortcut, in_split
from parakh.modeling.inputs.view import Coverage, View
from parakh.modeling.runs.files import text_key
from parakh.modeling.runs.run import Run

_PERIODS: tuple[Callable[[str], str], ...] = (
    lambda day: day[:4],
    lambda day: f"{day[:4]} Q{(int(day[5:7]) + 2) // 3}",
    lambda day: day[:7],
)


@dataclass(frozen=True)
class Scored:
    rows: int
    metrics: dict[str, Estimate]
    """Those that these rows leave undefined are absent."""
    baseline: dict[str, Estimate]


@dataclass(frozen=True)
class Compared(Scored):
    gain: Estimate | None
    """In macro-F1, over the baseline."""
    p_value: float | None


@dataclass(frozen=True)
class Attacked:
    """Macro-F1 on the variants, and how far below that of their own originals it lies."""

    rows: int
    accuracy: Estimate
    """The only measure for generated fakes, which are all of one class."""
    macro_f1: Estimate | None
    fall: Estimate | None
    baseline_macro_f1: Estimate | None
    baseline_fall: Estimate | None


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
    fair: Compared | None
    """On the same split of the config `fair`, where style does not tell the classes apart."""
    rows: int
    """Those that were scored."""
    abstained: dict[str, int]
    """The rows that got no label, by reason."""
    threshold: float
    accuracy: float
    macro_f1: float | None
    """None, like the next, if the rows are all of one class."""
    weighted_f1: float | None
    metrics: dict[str, Estimate]
    baseline: dict[str, Estimate]
    gain: Estimate | None
    """In macro-F1, over the baseline."""
    p_value: float | None
    shortcut: Shortcut | None
    coverage: Coverage
    slices: dict[str, dict[str, Scored]]
    flips: dict[str, Flips]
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
        choices = " or ".join(filter(None, [", ".join(present), "all"]))
        raise ParakhError(f"{dataset.name} has no {split} split. Give --split {choices}.")
    rows = in_split(dataset.rows, split)
    if not (readable := view.readable(rows)):
        raise ParakhError(f"No {split} row of {dataset.name} has a {view.field}. `parakh hydrate` fetches the texts.")
    return readable, Coverage(len(readable), len(rows))


def evaluate(
    run: Run,
    dataset: Dataset,
    split: str = "test",
    *,
    abstain: bool = True,
    changes: Mapping[str, Change] = CHANGES,
    progress: Progress = silent,
) -> Evaluation:
    """`changes` are those under which flips are counted."""
    readable, coverage = rows_to_score(dataset, split, run.view)
    rows, abstained = _in_scope(run, readable, abstain)
    if not rows:
        [(reason, _)] = abstained.most_common(1)
        remedy = "--no-abstain scores them all the same"
        raise ParakhError(f"The detector abstains on all {len(readable):,} rows. {reason} {remedy}.")
    ours, baseline = run.scorer.outcomes(rows, progress), run.baseline.outcomes(rows)
    whole, members = _compared(ours, baseline), member_scores(run, rows, ours)
    values = {name: one.value for name, one in whole.metrics.items()}
    return Evaluation(
        model=run.plan.model,
        dataset=dataset.name,
        split=split,
        fair=_on_fair(run, dataset, split, abstain, progress),
        rows=len(rows),
        abstained=dict(abstained.most_common()),
        threshold=run.record.calibration.threshold,
        accuracy=values["accuracy"],
        macro_f1=values.get("macro_f1"),
        weighted_f1=values.get("weighted_f1"),
        metrics=whole.metrics,
        baseline=whole.baseline,
        gain=whole.gain,
        p_value=whole.p_value,
        shortcut=dataset.shortcut,
        coverage=coverage,
        slices={by: _sliced(names, ours, baseline) for by, names in _slice_names(run, rows).items()},
        flips=count_flips(run, rows, ours, changes, abstain, progress),
        attacks=_attacks(run, dataset, rows, (ours, baseline), progress),
        misaligned=_misaligned(run, dataset, rows, progress),
        members=members,
        similarities=similarity_tests(run, rows, ours),
        diagnostics=diagnose(rows, ours),
        epochs=run.record.curves,
        notes=[*dataset.notes, *coverage.remarks(run.view.field), *_notes(run, dataset, rows)],
    )


def _in_scope(run: Run, rows: Sequence[Instance], abstain: bool) -> tuple[list[Instance], Counter[str]]:
    """The rows that get a label, and a count of the others by reason."""
    reasons = [run.reason_to_abstain(row.example) if abstain else None for row in rows]
    return [row for row, reason in zip(rows, reasons, strict=True) if not reason], Counter(filter(None, reasons))


def _compared(ours: Outcomes, baseline: Outcomes) -> Compared:
    return Compared(len(ours), estimate(ours), estimate(baseline), *difference([ours], [baseline], "macro_f1"))


def _on_fair(run: Run, dataset: Dataset, split: str, abstain: bool, progress: Progress) -> Compared | None:
    rows, _ = _in_scope(run, run.view.readable(in_split(dataset.fair, split)), abstain)
    return _compared(run.scorer.outcomes(rows, progress), run.baseline.outcomes(rows)) if rows else None


def _slice_names(run: Run, rows: Sequence[Instance]) -> dict[str, list[str | None]]:
    """For each way of slicing, the slice that each row is in."""
    known = set(run.seen.sources)
    sources = [row.example.source for row in rows]
    by_period = ([row.published_at and period(row.published_at) for row in rows] for period in _PERIODS)
    return {
        "language": [row.example.language for row in rows],
        "label_basis": [row.label_basis for row in rows],
        "source": [source and ("seen" if source in known else "unseen") for source in sources],
        # By year, quarter or month: the longest of them that divides the rows.
        "time": next((names for names in by_period if len(set(names) - {None}) > 1), [None] * len(rows)),
    }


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
        figures: list[Estimate | None] = []
        attacked = [scorer.outcomes(variants, progress) for scorer in (run.scorer, run.baseline)]
        for before, after in zip(clean, attacked, strict=True):
            figures += estimate(after).get("macro_f1"), difference([before[originals]], [after], "macro_f1")[0]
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

    def auc(scores: Scores) -> Estimate | None:
        scored = Outcomes(swapped, scores > 0.5, scores, said.groups)[~np.isnan(scores)]
        return estimate(scored).get("roc_auc") if len(scored) else None

    by_prediction = auc(said.probabilities)
    assert by_prediction
    return Misaligned(len(pairs), by_prediction, None if fit is None else auc(1 - fit))


def _notes(run: Run, dataset: Dataset, rows: Sequence[Instance]) -> list[str]:
    notes, trained_on = [], set(run.seen.texts)
    if repeated := sum(text_key(run.view.prepared(row.example.text)) in trained_on for row in rows):
        notes.append(f"{repeated:,} of these {len(rows):,} texts were also in the training data.")
    if len({row.label for row in rows}) == 1:
        notes.append("These rows are all of one class, so the metrics that need both are left out.")
    if "picture" not in run.model.modalities and (pictured := sum(bool(row.example.picture) for row in rows)):
        notes.append(f"This detector reads no pictures, so those of {pictured:,} rows were not used.")
    if leaks := ", ".join(f"`{name}`" for name in dataset.audit.leaking_fields):
        found = f"The audit of `{dataset.audited_config}` found serious shortcuts to the label in {leaks}"
        notes.append(f"{found}, so the scores on all rows may flatter the detector.")
    return notes
