"""Detectors: train, evaluate, experiment, predict and explain."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from parakh.api import modeling
from parakh.api.detector import Detector
from parakh.api.modeling import ExperimentKind
from parakh.cli.detector_output import (
    render_evaluation,
    render_experiment,
    render_explanations,
    render_predictions,
    render_record,
)
from parakh.cli.output import AsJson, located, pairs, plain, progress_display, report, write_json
from parakh.corpus.errors import ParakhError
from parakh.corpus.runner import Progress

if TYPE_CHECKING:
    pass

app = typer.Typer()
RunFolder = Annotated[Path, typer.Argument(metavar="RUN", help="A folder that `train` wrote.")]
Dataset = Annotated[str, typer.Argument(metavar="DATASET", help="A release's folder, or its name on the Hub.")]
Config = Annotated[str | None, typer.Option(metavar="NAME", help="The dataset's config; by default, all.")]
Preset = Annotated[str | None, typer.Option(metavar="NAME", help="paper, cpu, gpu or plain; by default, as suits.")]
Overrides = Annotated[list[str] | None, typer.Option("--set", metavar="KEY=VALUE", help="A setting, such as epochs=5.")]
Page = Annotated[Path | None, typer.Option("--html", metavar="FILE", help="Also write a page.")]
Text = Annotated[str | None, typer.Option(help="A text, in place of FILE.")]
PictureFile = Annotated[Path | None, typer.Option(metavar="FILE", help="A picture, alone or with --text.")]
Columns = Annotated[list[str] | None, typer.Option("--column", metavar="FIELD=COL", help="As for `import`.")]
Abstain = Annotated[bool, typer.Option(help="Give no label to a text that the detector cannot judge.")]
TrustCode = Annotated[bool, typer.Option("--trust-code", help="Load a run even if that runs its author's code.")]
Evidence = Annotated[
    str | None, typer.Option(metavar="FOLDER", help="List the matching fact-checks of this workspace or release.")
]
AsLines = Annotated[bool, typer.Option("--json", help="Print JSON Lines.")]


@app.command()
def train(
    context: typer.Context,
    model: Annotated[str, typer.Argument(metavar="MODEL", help="Such as auto, a checkpoint, or module:name.")],
    dataset: Dataset,
    out: Annotated[Path, typer.Option(metavar="RUN", help="A new folder, or a killed run's to go on with.")],
    minutes: Annotated[float | None, typer.Option(help="For auto: the time it may take; by default, 30.")] = None,
    runs: Annotated[list[Path] | None, typer.Option("--run", metavar="RUN", help="For ensemble: each member.")] = None,
    preset: Preset = None,
    config: Config = None,
    overrides: Overrides = None,
    trust_code: TrustCode = False,
    as_json: AsJson = False,
) -> None:
    """Train a detector."""
    from parakh.modeling.runs.train import is_main_process

    given: dict[str, Any] = {"minutes": minutes, "runs": runs and [str(context.obj / run) for run in runs]}
    given = {key: value for key, value in given.items() if value is not None}
    given |= {"preset": preset, "config": config, "trust_code": trust_code}
    with progress_display() as progress:
        detector = modeling.train(
            _model(context, model),
            located(context, dataset),
            context.obj / out,
            **_settings(context, overrides, progress=progress, notify=_note, **given),
        )
    if is_main_process():
        report(detector.record, as_json, lambda record: render_record(record, detector.folder))


@app.command()
def evaluate(
    context: typer.Context,
    run: RunFolder,
    dataset: Annotated[
        str, typer.Argument(metavar="DATASET", help="A release, or labelled files that `import` reads.")
    ],
    split: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="train, validation, test or all; by default, test if there is one."),
    ] = None,
    config: Config = None,
    abstain: Abstain = True,
    text: Annotated[str | None, typer.Option(metavar="COL", help="The column of texts.")] = None,
    label: Annotated[str | None, typer.Option(metavar="COL", help="The column of labels.")] = None,
    column: Annotated[list[str] | None, typer.Option(metavar="FIELD=COL", help="Any other; may be repeated.")] = None,
    no_header: Annotated[bool, typer.Option("--no-header", help="Name columns by number, from 1.")] = False,
    labels: Annotated[list[str] | None, typer.Option(metavar="0=fake,1=real", help="What the labels mean.")] = None,
    label_all: Annotated[str | None, typer.Option(metavar="fake|real", help="The label of every row.")] = None,
    format_: Annotated[str | None, typer.Option("--format", metavar="NAME", help="Unless it is recognised.")] = None,
    language: Annotated[str | None, typer.Option(metavar="CODE", help="For rows that state none.")] = None,
    day_first: Annotated[bool | None, typer.Option("--day-first/--month-first", help="How 01/02/2024 reads.")] = None,
    encoding: Annotated[str | None, typer.Option(metavar="NAME", help="Unless it is Unicode.")] = None,
    picture_folder: Annotated[Path | None, typer.Option(metavar="DIR", help="Also look for pictures here.")] = None,
    html: Page = None,
    trust_code: TrustCode = False,
    as_json: AsJson = False,
) -> None:
    """Score a detector, beside the linear baseline."""
    with progress_display() as progress:
        result = _load(context, run, trust_code, progress).evaluate(
            located(context, dataset),
            split=split,
            config=config,
            abstain=abstain,
            html=_page(context, html),
            text=text,
            label=label,
            columns=pairs("--column", column or []),
            no_header=no_header,
            labels=pairs("--labels", [pair for some in labels or [] for pair in some.split(",")]),
            label_all=label_all,
            format=format_,
            language=language,
            day_first=day_first,
            encoding=encoding,
            picture_folder=picture_folder and context.obj / picture_folder,
        )
    report(result, as_json, render_evaluation)


@app.command()
def experiment(
    context: typer.Context,
    kind: Annotated[ExperimentKind, typer.Argument(metavar="KIND", help="seeds, folds, languages or ablations.")],
    models: Annotated[str, typer.Argument(metavar="MODEL,...", help="The others are compared with the first.")],
    dataset: Dataset,
    out: Annotated[Path, typer.Option(metavar="DIR", help="For the runs and report.html.")],
    seeds: Annotated[list[int] | None, typer.Option("--seed", min=0, help="Give it once for each seed.")] = None,
    folds: Annotated[int | None, typer.Option(min=2, help="Folds by story, in place of the splits.")] = None,
    preset: Preset = None,
    config: Config = None,
    overrides: Overrides = None,
    trust_code: TrustCode = False,
    as_json: AsJson = False,
) -> None:
    """Compare models over seeds, folds, languages or ablations."""
    with progress_display() as progress:
        options = {"seeds": seeds or (), "folds": folds, "preset": preset, "config": config, "trust_code": trust_code}
        result = modeling.experiment(
            kind,
            [_model(context, name.strip()) for name in models.split(",") if name.strip()],
            located(context, dataset),
            context.obj / out,
            **_settings(context, overrides, progress=progress, notify=_note, **options),
        )
    report(result, as_json, render_experiment)
    _note(f"The report is {context.obj / out / modeling.REPORT_FILE}")


@app.command()
def predict(
    context: typer.Context,
    run: RunFolder,
    file: Annotated[str | None, typer.Argument(metavar="[FILE]", help="A table, a .txt file or a picture.")] = None,
    text: Text = None,
    picture: PictureFile = None,
    columns: Columns = None,
    out: Annotated[Path | None, typer.Option(metavar="FILE.csv", help="Write a new CSV file.")] = None,
    evidence: Evidence = None,
    abstain: Abstain = True,
    trust_code: TrustCode = False,
    as_json: AsLines = False,
) -> None:
    """Give calibrated probabilities, or the reason why a text cannot be judged."""
    from parakh.detection.spreadsheet import write_predictions

    items = _items(context, file, text, picture)
    if out and (out.suffix.lower() != ".csv" or (context.obj / out).exists()):
        raise ParakhError(f"--out takes the name of a .csv file that does not exist yet, not {out}.")
    with progress_display() as progress:
        detector = _load(context, run, trust_code, progress)
        predictions = detector.predict_all(
            items,
            columns=pairs("--column", columns or []),
            abstain=abstain,
            evidence=evidence and located(context, evidence),
        )
    if out:
        write_predictions(predictions, context.obj / out)
        _note(f"Wrote {len(predictions):,} rows to {context.obj / out}")
    if as_json:
        for prediction in predictions:
            write_json(prediction)
    elif not out:
        render_predictions(predictions, detector.record.calibration.threshold)


@app.command()
def explain(
    context: typer.Context,
    run: RunFolder,
    file: Annotated[str | None, typer.Argument(metavar="[FILE]", help="As for `predict`, or a dataset.")] = None,
    text: Text = None,
    picture: PictureFile = None,
    columns: Columns = None,
    method: Annotated[str, typer.Option(metavar="NAME", help="deletion, shap, lime or attention.")] = "deletion",
    samples: Annotated[int | None, typer.Option(help="Shortened copies to score for each text.")] = None,
    split: Annotated[str | None, typer.Option(metavar="NAME", help="Of a dataset; by default, test.")] = None,
    sample: Annotated[int | None, typer.Option(min=1, help="So many random rows; of a dataset, 50.")] = None,
    measure: Annotated[bool, typer.Option("--measure", help="Check fidelity, stability and overlap.")] = False,
    html: Page = None,
    evidence: Evidence = None,
    abstain: Abstain = True,
    trust_code: TrustCode = False,
    as_json: AsLines = False,
) -> None:
    """Weigh the words, sentences, picture regions and modalities behind predictions."""
    items = _items(context, file, text, picture)
    with progress_display() as progress:
        result = _load(context, run, trust_code, progress).explain_all(
            items,
            columns=pairs("--column", columns or []),
            split=split,
            sample=sample,
            html=_page(context, html),
            method=method,
            samples=samples,
            measure=measure,
            evidence=evidence and located(context, evidence),
            abstain=abstain,
        )
    for note in result.notes:
        _note(note)
    if as_json:
        for item in result.items:
            write_json(item)
    else:
        render_explanations(result)


def _note(line: str) -> None:
    # Looked up at each call: a progress bar puts its own stream there, to keep lines above it.
    print(plain(line), file=sys.stderr, flush=True)  # noqa: T201


def _load(context: typer.Context, run: Path, trust_code: bool, progress: Progress) -> Detector:
    if trust_code:
        _find_modules_in(context)
    return modeling.load_detector(context.obj / run, trust_code=trust_code, progress=progress, notify=_note)


def _model(context: typer.Context, name: str) -> str:
    """A run's folder is often named after its model, and is no checkpoint."""
    from parakh.modeling.runs.registry import is_own_code, registry

    if is_own_code(name) or context.params["trust_code"]:
        _find_modules_in(context)
    return name if name in registry().models else located(context, name)


def _find_modules_in(context: typer.Context) -> None:
    """A user's module may be a file in the folder that -C names."""
    sys.path.append(str(context.obj.resolve()))


def _page(context: typer.Context, html: Path | None) -> Path | None:
    if html and html.suffix.lower() not in (".html", ".htm"):
        raise ParakhError(f"--html takes the name of a .html file, not {html}.")
    return context.obj / html if html else None


def _settings(context: typer.Context, overrides: list[str] | None, **options: Any) -> dict[str, Any]:
    settings = pairs("--set", overrides or [])
    if taken := settings.keys() & {*options, "kind", "model", "models", "dataset", "out"}:
        raise ParakhError(f"'{min(taken)}' is not a setting. See --help.")
    folders = {key: located(context, value) for key, value in settings.items() if key.endswith("encoder") and value}
    return settings | folders | options


def _items(context: typer.Context, file: str | None, text: str | None, picture: Path | None) -> Any:
    if (file is None) == (text is None and picture is None):
        raise ParakhError("Give either a FILE, or --text and --picture.")
    return (
        located(context, file) if file is not None else [{"text": text, "picture": picture and context.obj / picture}]
    )
