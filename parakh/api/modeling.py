"""Training detectors and loading them. They need a release, and no workspace."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from parakh.api.detector import Detector, Notify, PathName, log_note
from parakh.corpus.runner import Progress, silent

if TYPE_CHECKING:
    from parakh.modeling.evaluation.evaluate import Evaluation
    from parakh.modeling.evaluation.experiments import Experiment

__all__ = ["Detector", "evaluate", "experiment", "load_detector", "train"]

ExperimentKind = Literal["seeds", "folds", "languages", "ablations"]

REPORT_FILE = "report.html"
_FOLDS = 5


def train(
    model: object,
    dataset: PathName,
    out: PathName,
    *,
    preset: str | None = None,
    config: str | None = None,
    trust_code: bool = False,
    progress: Progress = silent,
    notify: Notify = log_note,
    **settings: Any,
) -> Detector:
    """Train a detector. The same call again goes on with a run that was killed.

    Args:
        model: A model's name, such as "auto", or the folder or Hub name of a text encoder. It may also be your own,
            directly or as "module:name": a scikit-learn pipeline on texts, any object with such methods, a function
            that returns one, or a subclass of Parakh's `Model`.
        dataset: A release's folder, or its name on the Hub.
        out: The folder of the run.
        preset: "cpu", "gpu", "paper" or "plain". By default it is "gpu" where there is one.
        config: The config of the release to train on. By default it is "all".
        trust_code: Allow a finished run that holds its author's own code to be loaded: `out`, or an ensemble's member.
        progress: Is called with a task's name, how much of it is done, and its size.
        notify: Is called with each note. By default, notes are logged.
        settings: The model's settings, such as `epochs=5`. Each model has its own, which the manual lists.
    """
    from parakh.modeling.base.model import Reporter
    from parakh.modeling.inputs.dataset import read_dataset
    from parakh.modeling.runs.registry import recipe
    from parakh.modeling.runs.train import train

    chosen = replace(recipe(model, preset, settings), trust_code=trust_code)
    run = train(chosen, read_dataset(dataset, config), Path(out).expanduser(), Reporter(progress, notify))
    return Detector(run, progress, notify)


def load_detector(
    run: PathName, *, trust_code: bool = False, progress: Progress = silent, notify: Notify = log_note
) -> Detector:
    """Load a finished run.

    Args:
        run: The folder that `train` wrote.
        trust_code: Allow a run of someone's own detector to be loaded, which unpickles it or imports its module.
        progress: Is called with a task's name, how much of it is done, and its size.
        notify: Is called with each note. By default, notes are logged.
    """
    from parakh.modeling.runs.run import Run

    return Detector(Run.load(Path(run).expanduser(), trust_code), progress, notify)


def evaluate(
    run: PathName | Detector,
    dataset: PathName,
    *,
    split: str | None = None,
    config: str | None = None,
    abstain: bool = True,
    html: PathName | None = None,
    trust_code: bool = False,
    text: str | int | None = None,
    label: str | int | None = None,
    columns: Mapping[str, str | int] | None = None,
    no_header: bool = False,
    labels: Mapping[Any, str] | None = None,
    label_all: str | None = None,
    format: str | None = None,
    language: str | None = None,
    day_first: bool | None = None,
    encoding: str | None = None,
    picture_folder: PathName | None = None,
) -> "Evaluation":
    """Load a run if need be, and score it. The other parameters are those of `Detector.evaluate`.

    Args:
        run: A detector, or the folder that `train` wrote.
        trust_code: As for `load_detector`.
    """
    detector = run if isinstance(run, Detector) else load_detector(run, trust_code=trust_code)
    return detector.evaluate(
        dataset,
        split=split,
        config=config,
        abstain=abstain,
        html=html,
        text=text,
        label=label,
        columns=columns,
        no_header=no_header,
        labels=labels,
        label_all=label_all,
        format=format,
        language=language,
        day_first=day_first,
        encoding=encoding,
        picture_folder=picture_folder,
    )


def experiment(
    kind: ExperimentKind,
    models: object,
    dataset: PathName,
    out: PathName,
    *,
    seeds: Sequence[int] = (),
    folds: int | None = None,
    preset: str | None = None,
    config: str | None = None,
    trust_code: bool = False,
    progress: Progress = silent,
    notify: Notify = log_note,
    **settings: Any,
) -> "Experiment":
    """Train and score many runs, and compare them. The same call again goes on with an experiment that was killed.

    Args:
        kind: "seeds", "folds", "languages" or "ablations".
        models: One model or a list of them, each as for `train`. The others are compared with the first.
        dataset: A release's folder, or its name on the Hub.
        out: The folder for the runs and report.html.
        seeds: By default three for the experiment "seeds", and otherwise one.
        folds: The number of folds by story that take the place of the splits. By default five for "folds".
        preset: As for `train`.
        config: As for `train`.
        trust_code: As for `train`.
        progress: As for `train`.
        notify: As for `train`.
        settings: Each goes to the models that have it.
    """
    from parakh.detection.pages import write_experiment
    from parakh.modeling.base.model import Reporter
    from parakh.modeling.evaluation.experiments import SEEDS, ExperimentRunner
    from parakh.modeling.inputs.dataset import read_dataset
    from parakh.modeling.runs.registry import recipes

    named = recipes(models if isinstance(models, list | tuple) else [models], preset, settings)
    chosen = {title: replace(recipe, trust_code=trust_code) for title, recipe in named.items()}
    seeds = seeds or (SEEDS if kind == "seeds" else [next(iter(chosen.values())).settings.seed])
    folds = _FOLDS if kind == "folds" and folds is None else folds
    folder = Path(out).expanduser()
    runner = ExperimentRunner(read_dataset(dataset, config), folder, Reporter(progress, notify), seeds, folds)
    result = runner.run(kind, chosen)
    write_experiment(result, folder / REPORT_FILE)
    return result
