"""Results as tables, the same for the terminal and the page."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from parakh.modeling.base.metrics import Estimate
from parakh.modeling.base.model import MemberScore
from parakh.modeling.evaluation.evaluate import Evaluation
from parakh.modeling.evaluation.experiments import Comparison, Experiment
from parakh.modeling.explaining.summary import Explanations
from parakh.modeling.inputs.dataset import Shortcut

_METRICS = {
    "accuracy": "Accuracy",
    "balanced_accuracy": "Balanced accuracy",
    "precision": "Precision, fake",
    "recall": "Recall, fake",
    "fake_f1": "F1, fake",
    "macro_f1": "Macro-F1",
    "weighted_f1": "Weighted F1",
    "g_mean": "G-mean",
    "mcc": "MCC",
    "roc_auc": "ROC AUC",
    "pr_auc": "PR AUC",
    "calibration_error": "Calibration error",
    "brier": "Brier score",
    "log_loss": "Log loss",
}
_QUALITIES = {
    "top_shift": "Fall in probability without the top fifth of the words",
    "random_shift": "Change in probability without as many random words",
    "fidelity": "Fidelity (r with real changes in log-odds)",
    "stability": "Stability (r with a second explanation)",
    "rationale_overlap": "Overlap with annotators' rationales",
    "rationale_chance": "The same for a random ranking",
}


class Table(NamedTuple):
    headings: Sequence[str]
    rows: Sequence[Sequence[object]]


def metrics_table(model: str, metrics: Mapping[str, Estimate], baseline: Mapping[str, Estimate]) -> Table:
    rows = [(title, metrics[name], baseline.get(name)) for name, title in _METRICS.items() if name in metrics]
    if model == "linear":
        return Table(("Metric", model), [row[:2] for row in rows])
    return Table(("Metric", model, "Linear baseline"), rows)


def leaderboard_tables(members: Sequence[MemberScore]) -> Iterator[Table]:
    if members:
        yield Table(("Model", "Macro-F1", "Log loss", "CPU minutes", "Weight"), list(map(_member_cells, members)))


def shortcut_remark(shortcut: Shortcut | None) -> str:
    if not shortcut:
        return "The dataset's audit names no shortcut to compare with."
    return f"The audit's best shortcut ({shortcut.check}) has a balanced accuracy of {shortcut.balanced_accuracy:.3f}."


def evaluation_remarks(result: Evaluation) -> list[str]:
    gain = f"Macro-F1 less the linear baseline's: {result.gain}, p = {result.p_value:.3f}."
    return [*([] if result.model == "linear" else [gain]), shortcut_remark(result.shortcut), *result.notes]


def evaluation_tables(result: Evaluation) -> Iterator[Table]:
    yield metrics_table(result.model, result.metrics, result.baseline)
    for by, slices in result.slices.items():
        if len(slices) > 1:
            yield Table(
                (by.replace("_", " ").capitalize(), "Rows", "Accuracy", "Macro-F1", "Baseline's macro-F1"),
                [
                    (name, one.rows, one.metrics["accuracy"], one.metrics["macro_f1"], one.baseline["macro_f1"])
                    for name, one in slices.items()
                ],
            )
    if result.members:
        yield Table(("Member", "Macro-F1"), list(result.members.items()))
    if result.similarities:
        yield Table(
            ("Picture-text similarity", "Fake stories", "Real stories", "Fake median", "Real median", "Mann-Whitney p"),
            [
                (
                    name,
                    one.fake_stories,
                    one.real_stories,
                    *map(_figure, (one.fake_median, one.real_median, one.p_value)),
                )
                for name, one in result.similarities.items()
            ],
        )
    if result.attacks:
        yield Table(
            ("Attack", "Rows", "Accuracy", "Macro-F1", "Fall", "Baseline's macro-F1", "Baseline's fall"),
            [(name, *vars(attack).values()) for name, attack in result.attacks.items()],
        )
    if pairs := result.misaligned:
        told = {"the probability of fake": pairs.by_prediction, "the picture's fit": pairs.by_picture_fit}
        rows = [(by, pairs.rows, area) for by, area in told.items() if area]
        yield Table(("Swapped pictures, told by", "Rows", "ROC AUC"), rows)


def experiment_tables(result: Experiment) -> Iterator[Table]:
    if result.matrix:
        rows = [(source, *row.values()) for source, row in result.matrix.items()]
        yield Table(("Macro-F1, trained on", *(f"Tested on {code}" for code in result.matrix)), rows)
    against = "Less the linear baseline" if result.matrix else f"Less {result.lines[0].name}"
    headings = ("Model", "Rows", "Macro-F1", "SD", "Accuracy", "Recall", against, "p", "t-test p", "Finding")
    columns = [column for column in zip(headings, *map(_cells, result.lines), strict=True) if any(column[1:])]
    headings, *cells = zip(*columns, strict=True)
    yield Table(headings, cells)


def summary_tables(result: Explanations) -> Iterator[Table]:
    if result.quality:
        yield Table(("Check", "Mean"), [(_QUALITIES[name], _figure(value)) for name, value in result.quality.items()])
    if len(result.items) > 1:
        heading = "Mean attention" if result.items[0].method == "attention" else "Mean weight towards fake"
        yield Table(("Word", "Texts", heading), [(one.word, one.texts, f"{one.weight:+.3f}") for one in result.words])
        yield Table(
            ("Modality", "Mean size of weight"), [(name, _figure(size)) for name, size in result.modalities.items()]
        )


def _cells(line: Comparison) -> tuple[object, ...]:
    accuracy, recall = (
        _figure(one.value) if (one := line.metrics.get(name)) else None for name in ("accuracy", "recall")
    )
    tests = line.difference, _figure(line.p_value), _figure(line.t_test_p_value), line.finding
    return line.name, line.rows, line.metrics["macro_f1"], _figure(line.spread), accuracy, recall, *tests


def _member_cells(one: MemberScore) -> tuple[object, ...]:
    minutes = None if one.cpu_seconds is None else f"{one.cpu_seconds / 60:.1f}"
    weight = _figure(one.weight) or (f"not trained: {one.remark}" if one.remark else "not chosen")
    return one.name, _figure(one.macro_f1), _figure(one.log_loss), minutes, weight


def _figure(value: float | None) -> str | None:
    return None if value is None else f"{value:.3f}"
