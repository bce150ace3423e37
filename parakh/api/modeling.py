"""Training, evaluating and using detectors. They need a release, and no workspace."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from os import PathLike
from pathlib import Path
from random import Random
from typing import TYPE_CHECKING, Any, Literal

from parakh.corpus.datafiles import validated
from parakh.corpus.errors import ParakhError
from parakh.corpus.runner import Progress, silent

if TYPE_CHECKING:
    from parakh.detection.inputs import Item
    from parakh.modeling.evaluation.evaluate import Evaluation
    from parakh.modeling.evaluation.experiments import Experiment
    from parakh.modeling.explaining.explain import Explanation
    from parakh.modeling.explaining.summary import Explanations
    from parakh.modeling.inputs.dataset import Instance
    from parakh.modeling.runs.files import Record
    from parakh.modeling.runs.predict import Prediction
    from parakh.modeling.runs.run import Run

PathName = str | PathLike[str]
Notify = Callable[[str], None]
ExperimentKind = Literal["seeds", "folds", "languages", "ablations"]

REPORT_FILE = "report.html"
_FOLDS = 5
_DATASET_SAMPLE = 50


def _ignore(_: str) -> None:
    """Notes that go nowhere."""


class Detector:
    """A trained model. `train` and `load_detector` give one."""

    def __init__(self, run: "Run", progress: Progress = silent, notify: Notify = _ignore) -> None:
        self._run, self._progress, self._notify = run, progress, notify

    @property
    def folder(self) -> Path:
        return self._run.folder

    @property
    def record(self) -> "Record":
        """How it was trained, and how it did on the validation split."""
        return self._run.record

    def predict(self, text: str = "", picture: PathName | bytes | None = None, **fields: Any) -> "Prediction":
        """One item. The other fields are `id`, `title`, `language`, `text_en`, `source` and `social`."""
        return self.predict_all([{"text": text, "picture": picture, **fields}])[0]

    def predict_all(
        self, items: "PathName | Iterable[Item]", *, columns: Mapping[str, str] | None = None
    ) -> list["Prediction"]:
        """A table, text file or picture; or a list of texts, or of mappings with `predict`'s fields."""
        from parakh.modeling.runs.predict import predict

        rows = self._rows(items, columns)
        self._readable(rows)
        return predict(self._run, rows, self._progress)

    def explain(self, text: str = "", picture: PathName | bytes | None = None, **options: Any) -> "Explanation":
        """One item, with the options of `explain_all`."""
        return self.explain_all([{"text": text, "picture": picture}], **options).items[0]

    def explain_all(
        self,
        items: "PathName | Iterable[Item]",
        *,
        columns: Mapping[str, str] | None = None,
        split: str | None = None,
        sample: int | None = None,
        html: PathName | None = None,
        **options: Any,
    ) -> "Explanations":
        """What `predict_all` takes, or a sample of a dataset. Options: `method`, `samples`, `measure`, `seed`."""
        from parakh.detection.pages import write_explanations
        from parakh.modeling.evaluation.evaluate import rows_to_score
        from parakh.modeling.explaining.explain import Options, explain
        from parakh.modeling.explaining.summary import summarise
        from parakh.modeling.inputs.dataset import read_dataset

        chosen, notes = validated(Options, options, "The explanation"), []
        if isinstance(items, str | PathLike) and (split or Path(items).expanduser().is_dir()):
            rows, coverage = rows_to_score(read_dataset(items), split or "test", self._run.view)
            notes += coverage.remarks(self._run.view.field)
            sample = sample or _DATASET_SAMPLE
        else:
            rows = self._rows(items, columns)
        rows = self._readable(rows)
        if sample and sample < len(rows):
            notes.append(f"These are {sample:,} of {len(rows):,} rows, drawn at random.")
            rows = Random(chosen.seed).sample(rows, sample)
        explained = []
        for done, row in enumerate(rows, 1):
            explained.append(explain(self._run, row, chosen))
            self._progress("Explaining", done, len(rows))
        result = summarise(explained, notes)
        if html:
            write_explanations(result, Path(html).expanduser())
        return result

    def evaluate(
        self, dataset: PathName, *, split: str = "test", config: str | None = None, html: PathName | None = None
    ) -> "Evaluation":
        from parakh.detection.pages import write_evaluation
        from parakh.modeling.evaluation.evaluate import evaluate
        from parakh.modeling.inputs.dataset import read_dataset

        result = evaluate(self._run, read_dataset(dataset, config), split, self._progress)
        if html:
            write_evaluation(result, Path(html).expanduser())
        return result

    def _rows(self, items: "PathName | Iterable[Item]", columns: Mapping[str, str] | None) -> list["Instance"]:
        from parakh.detection.inputs import file_rows, given_rows

        if not isinstance(items, str | PathLike):
            return given_rows(items, self._run.view)
        return file_rows(Path(items).expanduser(), self._run.view, columns or {}, self._notify)

    def _readable(self, rows: Sequence["Instance"]) -> list["Instance"]:
        from parakh.modeling.runs.predict import is_readable

        needed = "a text or a picture" if "picture" in self._run.model.modalities else "a text"
        if not (readable := [row for row in rows if is_readable(self._run, row)]):
            raise ParakhError(f"There is nothing to score: this {self.record.model} detector needs {needed}.")
        if left_out := len(rows) - len(readable):
            self._notify(f"{left_out:,} of {len(rows):,} rows lack {needed}, and are not scored.")
        return readable


def train(
    model: str,
    dataset: PathName,
    out: PathName,
    *,
    preset: str | None = None,
    config: str | None = None,
    progress: Progress = silent,
    notify: Notify = _ignore,
    **settings: Any,
) -> Detector:
    """Train a model on a release, which is a folder or a Hub name. The same call again resumes a killed one."""
    from parakh.modeling.base.model import Reporter
    from parakh.modeling.inputs.dataset import read_dataset
    from parakh.modeling.runs.registry import recipe
    from parakh.modeling.runs.train import train

    chosen = recipe(model, preset, settings)
    run = train(chosen, read_dataset(dataset, config), Path(out).expanduser(), Reporter(progress, notify))
    return Detector(run, progress, notify)


def load_detector(run: PathName, *, progress: Progress = silent, notify: Notify = _ignore) -> Detector:
    from parakh.modeling.runs.run import Run

    return Detector(Run.load(Path(run).expanduser()), progress, notify)


def evaluate(run: PathName | Detector, dataset: PathName, **options: Any) -> "Evaluation":
    """Score a run on a release. The options are `split`, `config` and `html`."""
    return (run if isinstance(run, Detector) else load_detector(run)).evaluate(dataset, **options)


def experiment(
    kind: ExperimentKind,
    models: str | Sequence[str],
    dataset: PathName,
    out: PathName,
    *,
    seeds: Sequence[int] = (),
    folds: int | None = None,
    preset: str | None = None,
    config: str | None = None,
    progress: Progress = silent,
    notify: Notify = _ignore,
    **settings: Any,
) -> "Experiment":
    """Train and score many runs in `out`, and write report.html there. A setting goes to each model that has it."""
    from parakh.detection.pages import write_experiment
    from parakh.modeling.base.model import Reporter
    from parakh.modeling.evaluation.experiments import SEEDS, ExperimentRunner
    from parakh.modeling.inputs.dataset import read_dataset
    from parakh.modeling.runs.registry import recipes

    chosen = recipes([models] if isinstance(models, str) else models, preset, settings)
    seeds = seeds or (SEEDS if kind == "seeds" else [next(iter(chosen.values())).settings.seed])
    folds = _FOLDS if kind == "folds" and folds is None else folds
    folder = Path(out).expanduser()
    runner = ExperimentRunner(read_dataset(dataset, config), folder, Reporter(progress, notify), seeds, folds)
    result = runner.run(kind, chosen)
    write_experiment(result, folder / REPORT_FILE)
    return result
