"""What the detectors' commands print."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from parakh.cli.output import say, table

if TYPE_CHECKING:
    from parakh.detection.tables import Table
    from parakh.modeling.evaluation.evaluate import Evaluation
    from parakh.modeling.evaluation.experiments import Experiment
    from parakh.modeling.explaining.summary import Explanations
    from parakh.modeling.runs.files import Record
    from parakh.modeling.runs.predict import Prediction

_CHARACTERS_SHOWN = 60


def _opening(text: str) -> str:
    from parakh.modeling.inputs.spans import opening

    shown = opening(line := " ".join(text.split()), _CHARACTERS_SHOWN)
    return shown if shown == line else f"{shown}…"


def _render(tables: Iterable[Table], remarks: Iterable[str] = ()) -> None:
    for one in tables:
        say(f"{one.title}:")
        table(one.headings, one.rows)
        say()
    for remark in remarks:
        say(remark)


def render_record(record: Record, folder: Path) -> None:
    from parakh.detection.tables import record_tables, shortcut_remark

    say(f"Trained on {record.rows['train']:,} rows.")
    done = f"The run is in {folder}. `parakh evaluate` scores it on the test split."
    _render(record_tables(record), [shortcut_remark(record.shortcut), done])


def render_evaluation(result: Evaluation) -> None:
    from parakh.detection.tables import evaluation_remarks, evaluation_tables

    say(f"{result.dataset}, {result.split}: {result.rows:,} rows. Brackets hold 95% intervals.")
    _render(evaluation_tables(result), evaluation_remarks(result))


def render_experiment(result: Experiment) -> None:
    from parakh.detection.tables import experiment_tables, shortcut_remark

    _render(experiment_tables(result), [shortcut_remark(result.shortcut), *result.notes])


def render_predictions(predictions: Sequence[Prediction], threshold: float) -> None:
    from parakh.detection.tables import percent, threshold_remark

    def cells(one: Prediction) -> tuple[object, ...]:
        why = f"({one.reason}) " if one.reason and len(predictions) > 1 else ""
        return one.id, one.label or "none", percent(one.probability_fake), why + _opening(one.text)

    table(("Id", "Label", "Fake", "Text"), map(cells, predictions))
    # "real" beside 54% fake would look like a mistake.
    if any(one.probability is not None and one.probability < 0.5 for one in predictions):
        say(threshold_remark(threshold))
    for one in predictions:
        _render_fact_checks(one)


def _render_fact_checks(prediction: Prediction) -> None:
    from parakh.detection.tables import fact_check_remark

    if prediction.fact_checks is not None:
        say()
        say(f"Fact-checks that match item {prediction.id}:{'' if prediction.fact_checks else ' none'}")
        for check in prediction.fact_checks:
            say(f"  {fact_check_remark(check)} {check.url or ''}".rstrip())


def render_explanations(result: Explanations) -> None:
    from parakh.detection.tables import summary_tables, threshold_remark, verdict_remark, weight_table

    for item in result.items:
        say(f"Item {item.id}, {f'called {item.label}' if item.label else 'no verdict'}: {_opening(item.text)}")
        for remark in (verdict_remark(item), *item.remarks):
            say(remark)
        _render_fact_checks(item)
        say()
        _render([weight_table(item)] if item.label else [])
    limit = "The weights show what moved the detector, and not what is true."
    _render(summary_tables(result), [threshold_remark(result.items[0].threshold), limit])
