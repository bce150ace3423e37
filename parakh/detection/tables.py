"""Results as tables, the same for the terminal and the page."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import astuple
from typing import NamedTuple

from parakh.modeling.base.metrics import Estimate
from parakh.modeling.base.model import MemberScore
from parakh.modeling.evaluation.behaviour import Flips
from parakh.modeling.evaluation.evaluate import Evaluation, Scored
from parakh.modeling.evaluation.experiments import Comparison, Experiment
from parakh.modeling.explaining.explain import Explanation
from parakh.modeling.explaining.summary import Explanations
from parakh.modeling.inputs.dataset import Shortcut
from parakh.modeling.runs.files import Record
from parakh.modeling.runs.predict import FactCheck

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
_TRAINING_METRICS = ["balanced_accuracy", "fake_f1", "macro_f1"]
_SLICES = {
    "language": ("By language", "Language"),
    "label_basis": ("By the basis of the label", "Label basis"),
    "source": ("On sources that training saw, and on others", "Source"),
    "time": ("By date of publication", "Time"),
}
_PARTS_LISTED = 6
_QUALITIES = {
    "top_shift": "Fall in probability without the top fifth of the parts",
    "random_shift": "Change in probability without as many random parts",
    "fidelity": "Fidelity (r with real changes in log-odds)",
    "stability": "Stability (r with a second explanation)",
    "rationale_overlap": "Overlap with annotators' rationales",
    "rationale_chance": "The same for a random ranking",
}


class Table(NamedTuple):
    title: str
    headings: Sequence[str]
    rows: Sequence[Sequence[object]]


def record_tables(record: Record) -> Iterator[Table]:
    if record.leaderboard:
        headings = ("Model", "Macro-F1", "Log loss", "CPU minutes", "Weight")
        yield Table("Candidates", headings, list(map(_member_cells, record.leaderboard)))
    for title, ours, baseline in (
        ("On the validation rows of `fair`", record.fair_validation, record.baseline_fair_validation),
        (f"On the {record.rows['validation']:,} validation rows", record.validation, record.baseline_validation),
    ):
        if shown := {name: ours[name] for name in _TRAINING_METRICS if name in ours}:
            yield _metrics_table(title, record.model, shown, baseline)


def shortcut_remark(shortcut: Shortcut | None) -> str:
    if not shortcut:
        return "The dataset has no audit that names a shortcut to compare with."
    found = f"The best shortcut in the audit of `{shortcut.config}`, the trait `{shortcut.check}`,"
    return f"{found} has a balanced accuracy of {shortcut.balanced_accuracy:.3f}."


def threshold_remark(threshold: float) -> str:
    return (
        f"The detector calls an item fake when its probability of fake is {threshold:.1%} or more. That threshold gave "
        "the best balance of missed fakes and false alarms (macro-F1) on the validation split."
    )


def evaluation_remarks(result: Evaluation) -> Iterator[str]:
    if abstained := sum(result.abstained.values()):
        reasons = " ".join(f"{reason.removesuffix('.')} ({count:,})." for reason, count in result.abstained.items())
        yield f"The detector abstained on {abstained:,} of {abstained + result.rows:,} rows, left out here. {reasons}"
    yield threshold_remark(result.threshold)
    for where, compared in ((" on `fair`", result.fair), ("", result)):
        if compared and compared.gain and result.model != "linear":
            test = "" if compared.p_value is None else f", p = {compared.p_value:.3f}"
            yield f"Macro-F1{where} less the linear baseline's: {compared.gain}{test}."
    yield shortcut_remark(result.shortcut)
    yield from result.notes


def evaluation_tables(result: Evaluation) -> Iterator[Table]:
    if result.fair:
        scored = {"fair": result.fair, "whole": Scored(result.rows, result.metrics, result.baseline)}
        yield _slices_table("On `fair`, where style does not give the label away", "Set", scored, result.model)
    yield _metrics_table(f"On all {result.rows:,} rows", result.model, result.metrics, result.baseline)
    for by, slices in result.slices.items():
        if len(slices) > 1 or "unseen" in slices:
            yield _slices_table(*_SLICES[by], slices, result.model)
    if result.flips:
        yield Table(
            "Changes that should not matter",
            ("Change", "Rows", "Abstained", "Labels flipped"),
            [(name, one.rows, one.abstained, _flipped(one)) for name, one in result.flips.items()],
        )
    if result.members:
        yield Table("The models inside it", ("Member", "Macro-F1"), list(result.members.items()))
    if result.similarities:
        yield Table(
            "How like its text a picture is",
            ("Similarity", "Fake stories", "Real stories", "Fake median", "Real median", "Mann-Whitney p"),
            [
                (name, one.fake_stories, one.real_stories, *map(_figure, astuple(one)[2:]))
                for name, one in result.similarities.items()
            ],
        )
    if result.attacks:
        headings = ("Attack", "Rows", "Accuracy", "Macro-F1", "Fall", "Baseline's macro-F1", "Baseline's fall")
        yield _filled("Under attack", headings, [(name, *vars(one).values()) for name, one in result.attacks.items()])
    if pairs := result.misaligned:
        told = {"the probability of fake": pairs.by_prediction, "the picture's fit": pairs.by_picture_fit}
        rows = [(by, pairs.rows, area) for by, area in told.items() if area]
        yield Table("Swapped pictures", ("Told by", "Rows", "ROC AUC"), rows)


def experiment_tables(result: Experiment) -> Iterator[Table]:
    if result.matrix:
        rows = [(source, *row.values()) for source, row in result.matrix.items()]
        yield Table("Macro-F1 across languages", ("Trained on", *(f"Tested on {code}" for code in result.matrix)), rows)
    against = "Less the linear baseline" if result.matrix else f"Less {result.lines[0].name}"
    headings = ("Model", "Rows", "Macro-F1", "SD", "Accuracy", "Recall", against, "p", "t-test p", "Finding")
    yield _filled("Comparison", headings, list(map(_cells, result.lines)))


def summary_tables(result: Explanations) -> Iterator[Table]:
    if result.quality:
        rows = [(_QUALITIES[name], _figure(value)) for name, value in result.quality.items()]
        yield Table("Checks of the explanations", ("Check", "Mean"), rows)
    if sum(bool(item.label) for item in result.items) > 1:
        heading = "Mean attention" if result.items[0].method == "attention" else "Mean weight towards fake"
        words = [(one.word, one.texts, f"{one.weight:+.3f}", f"{one.weight * one.texts:+.3f}") for one in result.words]
        yield Table("The words that weigh most over all items", ("Word", "Texts", heading, "In all"), words)
        sizes = [(name, _figure(size)) for name, size in result.modalities.items()]
        if len(sizes) > 1:
            yield Table("What the detector goes by", ("Modality", "Mean size of weight"), sizes)


def verdict_remark(item: Explanation) -> str:
    if item.probability_fake is None:
        return item.reason or ""
    side = "at or above" if item.label == "fake" else "below"
    return (
        f"The detector puts the probability that this is fake at {item.probability_fake:.1%}, which is {side} its "
        f"threshold of {item.threshold:.1%}."
    )


def fact_check_remark(check: FactCheck) -> str:
    verdict = f"Rated {check.verdict.replace('_', ' ')}" if check.verdict else "Checked, with no clear rating,"
    match = (
        "the same claim" if check.same_claim else f"a similar claim, {check.score:.2f}; the item may deny or alter it"
    )
    return f"{verdict} in {check.source}: “{check.claim}” ({match})."


def weight_table(item: Explanation) -> Table:
    """Its lines add up to its last."""
    ranked = sorted((word for word in item.words if word.weight), key=lambda word: -abs(word.weight))
    weights = [(item.text[word.start : word.end], word.weight) for word in ranked[:_PARTS_LISTED]]
    if rest := ranked[_PARTS_LISTED:]:
        weights.append(("The rest of the text", sum(word.weight for word in rest)))
    weights += [(f"The {name}", weight) for name, weight in item.modalities.items() if name != "text"]
    if item.method == "attention":
        return Table("Where the detector looked", ("Part", "Attention"), [(one, f"{at:.2f}") for one, at in weights])
    if item.method != "lime":
        weights.append(("In all, past the threshold", sum(weight for _, weight in weights)))
    rows = [(part, f"{weight:+.2f}") for part, weight in weights]
    return Table("What moved the detector", ("Part", f"Weight for {item.label}"), rows)


def percent(share: float | None) -> str | None:
    return None if share is None else f"{share:.1%}"


def _flipped(flips: Flips) -> str | None:
    """Where most rows got no label, a bare share would seem to be of them all."""
    of_the_rest = f" of the other {flips.rows - flips.abstained:,}" * bool(flips.abstained)
    return None if flips.share is None else f"{flips.share:.1%}{of_the_rest}"


def _metrics_table(title: str, model: str, metrics: Mapping[str, Estimate], baseline: Mapping[str, Estimate]) -> Table:
    others = {} if model == "linear" else baseline
    rows = [(heading, metrics[name], others.get(name)) for name, heading in _METRICS.items() if name in metrics]
    return _filled(title, ("Metric", model, "Linear baseline"), rows)


def _slices_table(title: str, heading: str, slices: Mapping[str, Scored], model: str) -> Table:
    rows = [
        (
            name,
            one.rows,
            one.metrics["accuracy"],
            one.metrics.get("macro_f1"),
            None if model == "linear" else one.baseline.get("macro_f1"),
        )
        for name, one in slices.items()
    ]
    return _filled(title, (heading, "Rows", "Accuracy", "Macro-F1", "Baseline's macro-F1"), rows)


def _filled(title: str, headings: Sequence[str], rows: Sequence[Sequence[object]]) -> Table:
    """A table without its empty columns."""
    headings, *cells = zip(*(column for column in zip(headings, *rows, strict=True) if any(column[1:])), strict=True)
    return Table(title, headings, cells)


def _cells(line: Comparison) -> tuple[object, ...]:
    accuracy, recall = (
        _figure(one.value) if (one := line.metrics.get(name)) else None for name in ("accuracy", "recall")
    )
    tests = line.difference, _figure(line.p_value), _figure(line.t_test_p_value), line.finding
    return line.name, line.rows, line.metrics.get("macro_f1"), _figure(line.spread), accuracy, recall, *tests


def _member_cells(one: MemberScore) -> tuple[object, ...]:
    minutes = None if one.cpu_seconds is None else f"{one.cpu_seconds / 60:.1f}"
    weight = _figure(one.weight) or (f"not trained: {one.remark}" if one.remark else "not chosen")
    return one.name, _figure(one.macro_f1), _figure(one.log_loss), minutes, weight


def _figure(value: float | None) -> str | None:
    return None if value is None else f"{value:.3f}"
