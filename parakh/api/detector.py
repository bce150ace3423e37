"""A trained detector: its predictions, explanations and scores."""

import logging
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path
from random import Random
from typing import TYPE_CHECKING, Any

from parakh.api.access import Access
from parakh.corpus.datafiles import validated
from parakh.corpus.errors import ParakhError
from parakh.corpus.runner import Progress, silent
from parakh.corpus.text import normalise

if TYPE_CHECKING:
    from parakh.detection.inputs import Item
    from parakh.modeling.evaluation.evaluate import Evaluation
    from parakh.modeling.explaining.explain import Explanation
    from parakh.modeling.explaining.summary import Explanations
    from parakh.modeling.inputs.dataset import Instance
    from parakh.modeling.runs.files import Record
    from parakh.modeling.runs.predict import FactCheck, Prediction
    from parakh.modeling.runs.run import Run

PathName = str | PathLike[str]
Evidence = PathName | Access | None
Notify = Callable[[str], None]

_DATASET_SAMPLE = 50


def log_note(note: str) -> None:
    logging.getLogger(__name__).info(note)


class Detector:
    """A trained model. `train` and `load_detector` give one."""

    def __init__(self, run: "Run", progress: Progress = silent, notify: Notify = log_note) -> None:
        self._run, self._progress, self._notify = run, progress, notify

    @property
    def folder(self) -> Path:
        return self._run.folder

    @property
    def record(self) -> "Record":
        """How it was trained, and how it did on the validation split."""
        return self._run.record

    def predict(
        self,
        text: str = "",
        picture: PathName | bytes | None = None,
        *,
        id: str | None = None,
        title: str | None = None,
        language: str | None = None,
        text_en: str | None = None,
        source: str | None = None,
        social: Mapping[str, Any] | None = None,
        abstain: bool = True,
        evidence: Evidence = None,
    ) -> "Prediction":
        """Score one item.

        Args:
            text: Its text.
            picture: A picture's file, or the bytes of one.
            id: A name for it, which is handed back.
            title: Its headline.
            language: The code of its language. By default, that is detected.
            text_en: Its English translation, for a model that reads one.
            source: The name of the source that published it.
            social: Its account and figures, such as `{"followers": 1200}`.
            abstain: Whether a text that the detector cannot judge gets no label, and a reason.
            evidence: A workspace or a release, in which to look for fact-checks of the same claim.
        """
        item: dict[str, Any] = {"text": text, "picture": picture, "id": id, "title": title, "language": language}
        item |= {"text_en": text_en, "source": source, "social": social}
        return self.predict_all([item], abstain=abstain, evidence=evidence)[0]

    def predict_all(
        self,
        items: "PathName | Iterable[Item]",
        *,
        columns: Mapping[str, str] | None = None,
        abstain: bool = True,
        evidence: Evidence = None,
    ) -> list["Prediction"]:
        """Score many items, with one prediction for each, in their order.

        Args:
            items: A table, a text file or a picture; or a list of texts, or of mappings with `predict`'s fields.
            columns: The table's column for a field, where its name does not show it.
            abstain: As for `predict`.
            evidence: As for `predict`.
        """
        from parakh.modeling.runs.predict import predict

        rows = self._rows(items, columns)
        checks = zip(_fact_checks(rows, evidence), predict(self._run, rows, abstain, self._progress), strict=True)
        predictions = [replace(prediction, fact_checks=found) for found, prediction in checks]
        self._tell_of_omissions(predictions)
        return predictions

    def explain(
        self,
        text: str = "",
        picture: PathName | bytes | None = None,
        *,
        method: str = "deletion",
        samples: int | None = None,
        measure: bool = False,
        seed: int = 42,
        abstain: bool = True,
        evidence: Evidence = None,
        html: PathName | None = None,
    ) -> "Explanation":
        """Weigh the parts of one item. The other parameters are those of `explain_all`.

        Args:
            text: Its text.
            picture: A picture's file, or the bytes of one.
        """
        item = {"text": text, "picture": picture}
        found = self.explain_all(
            [item],
            method=method,
            samples=samples,
            measure=measure,
            seed=seed,
            abstain=abstain,
            evidence=evidence,
            html=html,
        )
        return found.items[0]

    def explain_all(
        self,
        items: "PathName | Iterable[Item]",
        *,
        columns: Mapping[str, str] | None = None,
        split: str | None = None,
        sample: int | None = None,
        method: str = "deletion",
        samples: int | None = None,
        measure: bool = False,
        seed: int = 42,
        abstain: bool = True,
        evidence: Evidence = None,
        html: PathName | None = None,
    ) -> "Explanations":
        """Weigh the parts of many items, and find the words that weigh most over all of them.

        Args:
            items: What `predict_all` takes, or a release.
            columns: As for `predict_all`.
            split: The split of a release, by default "test". Give it if `items` is a name on the Hub.
            sample: The number of items to draw at random. By default 50 of a release, and otherwise all.
            method: "deletion", "shap", "lime" or "attention".
            samples: The number of shortened copies of each text that the detector scores.
            measure: Whether to check each explanation against the detector.
            seed: For drawing the items and the copies.
            abstain: As for `predict`.
            evidence: As for `predict`.
            html: A file in which to write the result as a page.
        """
        from parakh.detection.pages import write_explanations
        from parakh.modeling.evaluation.evaluate import rows_to_score
        from parakh.modeling.explaining.explain import Options, explain
        from parakh.modeling.explaining.summary import summarise
        from parakh.modeling.inputs.dataset import read_dataset

        given = {"method": method, "samples": samples, "measure": measure, "seed": seed, "abstain": abstain}
        options, notes = validated(Options, given, "The explanation"), []
        if isinstance(items, str | PathLike) and (split or Path(items).expanduser().is_dir()):
            rows, coverage = rows_to_score(read_dataset(items), split or "test", self._run.view)
            notes += coverage.remarks(self._run.view.field)
            sample = sample or _DATASET_SAMPLE
        else:
            rows = self._rows(items, columns)
        if sample and sample < len(rows):
            notes.append(f"These are {sample:,} of {len(rows):,} rows, drawn at random.")
            rows = Random(seed).sample(rows, sample)
        explained = []
        for row, found in zip(rows, _fact_checks(rows, evidence), strict=True):
            explained.append(replace(explain(self._run, row, options), fact_checks=found))
            self._progress("Explaining", len(explained), len(rows))
        self._tell_of_omissions(explained)
        result = summarise(explained, notes)
        if html:
            write_explanations(result, Path(html).expanduser())
        return result

    def evaluate(
        self,
        dataset: PathName,
        *,
        split: str | None = None,
        config: str | None = None,
        abstain: bool = True,
        html: PathName | None = None,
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
        """Score the detector on labelled rows, beside the linear baseline.

        The parameters from `text` on say how to read a file, as they do for `Workspace.import_files`.

        Args:
            dataset: A release's folder or Hub name, or any labelled file or folder that `import` reads.
            split: "train", "validation", "test" or "all". By default "test", or all of a file that has no such split.
            config: The config of a release. By default it is "all".
            abstain: Whether to leave out, and count, the texts that the detector cannot judge.
            html: A file in which to write the result as a page.
            text: The column of texts, if its name does not show it.
            label: The column of labels, if its name does not show it.
            columns: The column for any other field.
            no_header: The first row is data, and columns are given by their numbers, from 1.
            labels: What each label means: "fake", "real" or "none".
            label_all: The label of every row.
            format: The name of a format. Most files are recognised without it.
            language: The code of the language of rows that state none.
            day_first: Whether 01/02/2024 is in February.
            encoding: For text that is not Unicode.
            picture_folder: Another folder in which to look for the pictures that rows name.
        """
        from parakh.curation.variants.romanisation import romanised
        from parakh.detection.labelled import read_labelled
        from parakh.detection.pages import write_evaluation
        from parakh.modeling.evaluation.behaviour import CHANGES
        from parakh.modeling.evaluation.evaluate import evaluate

        named = {field: column for field, column in (("text", text), ("label", label)) if column is not None}
        options = {
            "columns": {**(columns or {}), **named} or None,
            "header": False if no_header else None,
            "labels": labels or None,
            "label_all": label_all,
            "format": format,
            "language": language,
            "day_first": day_first,
            "encoding": encoding,
            "picture_folder": picture_folder and Path(picture_folder).expanduser(),
        }
        given = {name: value for name, value in options.items() if value is not None}
        labelled, default_split = read_labelled(dataset, config, given, self._run)
        changes = CHANGES | {"Latin script": lambda text: " ".join(map(romanised, text.split()))}
        result = evaluate(
            self._run, labelled, split or default_split, abstain=abstain, changes=changes, progress=self._progress
        )
        if html:
            write_evaluation(result, Path(html).expanduser())
        return result

    def _rows(self, items: "PathName | Iterable[Item]", columns: Mapping[str, str] | None) -> list["Instance"]:
        from parakh.detection.inputs import file_rows, given_rows

        if isinstance(items, str | PathLike):
            rows = file_rows(Path(items).expanduser(), self._run, columns or {}, self._notify)
        else:
            rows = given_rows(items, self._run)
        reads_pictures = "picture" in self._run.model.modalities
        if not any(normalise(row.example.text) or (row.example.picture and reads_pictures) for row in rows):
            needed = "a text or a picture" if reads_pictures else "a text, and reads no pictures"
            raise ParakhError(f"There is nothing to score: this {self.record.model} detector needs {needed}.")
        return rows

    def _tell_of_omissions(self, predictions: Sequence["Prediction"]) -> None:
        said = Counter(note for one in predictions for note in (one.reason and f"No label: {one.reason}", one.note))
        for note, count in said.items():
            if note:
                self._notify(note if len(predictions) == 1 else f"{note} ({count:,} of {len(predictions):,} rows)")


def _fact_checks(rows: Sequence["Instance"], evidence: Evidence) -> Sequence["list[FactCheck] | None"]:
    if evidence is None:
        return [None] * len(rows)
    from parakh.detection.evidence import find_fact_checks

    place = evidence.root if isinstance(evidence, Access) else evidence
    return find_fact_checks([row.example.text for row in rows], place)
