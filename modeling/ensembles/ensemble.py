"""Finished runs as one detector, by soft vote or by stacking. Its folder holds a copy of each."""

import json
import shutil
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Literal, NamedTuple

import numpy as np
from safetensors import safe_open
from safetensors.numpy import load_file, save_file
from scipy.special import log_expit, logit, logsumexp

from parakh.corpus.errors import ParakhError
from parakh.corpus.languages import WordList
from parakh.corpus.runner import Progress, silent
from parakh.modeling.base.calibration import Calibration
from parakh.modeling.base.metrics import measure
from parakh.modeling.base.model import Epoch, MemberScore, Model, Scores, TrainingData
from parakh.modeling.base.settings import Settings
from parakh.modeling.inputs.examples import Example, Sample, sample_weights
from parakh.modeling.inputs.profile import Profile
from parakh.modeling.runs import files
from parakh.modeling.runs.run import Run
from parakh.modeling.runs.shortcuts import choose_view

Method = Literal["vote", "stack"]

MEMBERS = "members"


class EnsembleSettings(Settings):
    undisguise: bool = False
    """Each member does that, if it did in training."""
    runs: WordList = []
    """Folders, as a list or with commas between them."""
    method: Method = "stack"


def weights_of(method: Method, log_odds: Scores, samples: Sequence[Sample]) -> Scores:
    """One for each row of `log_odds`. Stacking is a logistic regression in which no member counts against itself."""
    if method == "vote":
        return np.full(len(log_odds), 1 / len(log_odds))
    return np.array(Calibration.fit(list(log_odds), samples).weights)


def combined(method: Method, weights: Scores, log_odds: Scores) -> Scores:
    if method == "stack":
        return np.asarray(weights @ log_odds)
    return np.asarray(logsumexp(log_expit(log_odds), 0) - logsumexp(log_expit(-log_odds), 0))


class Trial(NamedTuple):
    """A run on the validation rows."""

    record: files.Record
    log_odds: Scores


def ranked(trials: Mapping[str, Trial], samples: Sequence[Sample], weights: Mapping[str, float]) -> list[MemberScore]:
    """The best first."""
    found = []
    for name, (record, log_odds) in trials.items():
        scores = measure(record.calibration.outcomes(log_odds, samples), sample_weights(samples))
        found.append(MemberScore(name, scores["macro_f1"], scores["log_loss"], record.cpu_seconds, weights.get(name)))
    return sorted(found, key=lambda one: one.log_loss or 0)


class Combination(Model):
    """A subclass's `fit` chooses the runs, the method and the weights."""

    def __init__(self, settings: Settings, profile: Profile) -> None:
        super().__init__(settings, profile)
        self.runs: dict[str, Run] = {}
        self.method: Method = "stack"
        self.weights: Scores = np.zeros(0)
        self.member_scores: list[MemberScore] = []
        # Training and evaluation ask about the same rows several times.
        self._last: tuple[list[Example], dict[str, Scores]] = [], {}

    @property
    def modalities(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(name for run in self.runs.values() for name in run.model.modalities))

    def log_odds(self, examples: Sequence[Example], progress: Progress = silent) -> Scores:
        """A calibrated row for each run."""
        if self._last[0] != list(examples):
            self._last = list(examples), {}
        known = self._last[1]
        known |= {name: run.scorer.log_odds(examples, progress) for name, run in self.runs.items() if name not in known}
        return np.stack([known[name] for name in self.runs])

    def trials(self, data: TrainingData) -> dict[str, Trial]:
        with self.caching():
            log_odds = self.log_odds([sample.example for sample in data.validation], data.reporter.progress)
        return {name: Trial(run.record, own) for (name, run), own in zip(self.runs.items(), log_odds, strict=True)}

    def scores(self, examples: Sequence[Example], progress: Progress = silent) -> Scores:
        return combined(self.method, self.weights, self.log_odds(examples, progress))

    def alignment(self, examples: Sequence[Example]) -> Scores | None:
        """From the first member that can tell, for each example."""
        found = None
        for run in self.runs.values():
            if run.record.judges_alignment:
                own = run.model.alignment([run.view.shown(example) for example in examples])
                found = own if found is None or own is None else np.where(np.isnan(found), own, found)
        return found

    def members(self, examples: Sequence[Example]) -> dict[str, Scores]:
        thresholds = np.array([[run.record.calibration.threshold] for run in self.runs.values()])
        return dict(zip(self.runs, self.log_odds(examples) - logit(thresholds), strict=True))

    def remarks(self, example: Example) -> list[str]:
        return [
            f"{name}: {remark}"
            for name, run in self.runs.items()
            for remark in run.model.remarks(run.view.shown(example))
        ]

    def leaderboard(self) -> list[MemberScore]:
        return self.member_scores

    @contextmanager
    def caching(self) -> Iterator[None]:
        with ExitStack() as caches:
            for run in self.runs.values():
                caches.enter_context(run.model.caching())
            yield

    def save(self, path: Path) -> None:
        for name, run in self.runs.items():
            if (copy := path.parent / MEMBERS / name).resolve() != run.folder.resolve():
                shutil.copytree(run.folder, copy, dirs_exist_ok=True)
        save_file({"weights": self.weights}, path, {"method": self.method, MEMBERS: json.dumps(list(self.runs))})

    def load(self, path: Path) -> None:
        with safe_open(path, "np") as file:
            self.method, names = file.metadata()["method"], json.loads(file.metadata()[MEMBERS])
        self.weights = load_file(path)["weights"]
        self.runs = {name: Run.load(path.parent / MEMBERS / name, self.trust_code) for name in names}


class Ensemble(Combination):
    schema = EnsembleSettings
    settings: EnsembleSettings

    def fit(self, data: TrainingData) -> list[Epoch]:
        folders = list(dict.fromkeys(Path(name).expanduser().resolve() for name in self.settings.runs))
        if len(folders) < 2:
            raise ParakhError("An ensemble takes at least two finished runs. Name each with --run.")
        distinct = len({folder.name for folder in folders}) == len(folders)
        self.runs = {
            folder.name if distinct else f"{folder.name}-{number}": Run.load(folder, self.trust_code)
            for number, folder in enumerate(folders, 1)
        }
        self._require_same_view(data)
        self.method, unseen = self.settings.method, self._unseen(data.validation)
        trials = self.trials(data)
        log_odds = np.stack([trial.log_odds[unseen] for trial in trials.values()])
        self.weights = weights_of(self.method, log_odds, [data.validation[at] for at in unseen])
        self.member_scores = ranked(trials, data.validation, dict(zip(trials, self.weights.tolist(), strict=True)))
        return []

    def _require_same_view(self, data: TrainingData) -> None:
        assert data.dataset
        view, _ = choose_view(data.dataset, self.settings)
        for run in self.runs.values():
            if data.checkpoint and data.checkpoint.resolve().is_relative_to(run.folder):
                raise ParakhError(f"The ensemble's folder cannot lie inside that of its member {run.folder}.")
            if run.view.field != view.field:
                raise ParakhError(
                    f"{run.folder} reads `{run.view.field}`, and the ensemble `{view.field}`. "
                    "All must read one field, which `--set field=` chooses."
                )
            if (view.formatting, view.links) not in (("keep", "keep"), (run.view.formatting, run.view.links)):
                raise ParakhError(
                    f"{run.folder} reads texts with formatting={run.view.formatting} and links={run.view.links}. "
                    "Set the same for the ensemble, or set both to keep if its members differ."
                )
            if run.model.settings.keep_leaks and not (view.source and view.social and view.pictures):
                raise ParakhError(f"{run.folder} was trained with `keep_leaks`, so the ensemble needs that too.")

    def _unseen(self, samples: Sequence[Sample]) -> list[int]:
        """On a row that it was trained on, a member looks better than it is."""
        unseen = list(range(len(samples)))
        for run in self.runs.values():
            seen = set(run.seen.texts)
            unseen = [at for at in unseen if files.text_key(run.view.prepared(samples[at].example.text)) not in seen]
            if len(unseen) < len(samples) / 2:
                raise ParakhError(
                    f"{run.folder} was trained on most of these validation rows, so they cannot weigh it."
                )
        return unseen
