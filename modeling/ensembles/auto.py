"""Train what fits the data and the time, and keep the best model or combination on the validation split."""

import os
import shutil
from collections.abc import Sequence
from pathlib import Path
from time import monotonic

import numpy as np
from pydantic import Field

from parakh.corpus.datafiles import Strict, read_toml
from parakh.corpus.errors import ParakhError
from parakh.corpus.languages import WordList
from parakh.modeling.base.calibration import Calibration
from parakh.modeling.base.model import Epoch, MemberScore, Reporter, Scores, TrainingData
from parakh.modeling.base.settings import NetworkSettings, Settings
from parakh.modeling.ensembles.ensemble import (
    MEMBERS,
    Combination,
    Method,
    Trial,
    combined,
    ranked,
    weights_of,
)
from parakh.modeling.inputs.dataset import Dataset
from parakh.modeling.inputs.examples import FAKE, REAL, Sample, sample_weights
from parakh.modeling.inputs.folds import valid_folds
from parakh.modeling.runs import files
from parakh.modeling.runs.registry import Recipe, Values, is_own_code, model_class, recipe
from parakh.modeling.runs.run import Run
from parakh.modeling.runs.shortcuts import choose_view
from parakh.modeling.runs.train import train, training_data

_FOLDS = 5
_FEW_STORIES = 10  # of a class
_LEAST_GAIN = 0.005  # of the loss, for one more member to be worth its time in every prediction
_MOST_OF_THE_TEXTS = 0.9
_PASSED_ON = ("seed", "field", "formatting", "links", "keep_leaks", "style_weights", "class_weights")
_ENCODERS = ("encoder", "picture_encoder", "joint_encoder")
_MARGIN = 1.2  # on an estimate, for loading, scoring and later stages


class Candidate(Strict):
    name: str
    model: str = ""
    """By default, the one of that name."""
    english: bool | None = None
    needs_pictures: bool = False
    settings: Values = {}


class Candidates(Strict):
    candidate: list[Candidate]


class AutoSettings(Settings):
    minutes: float = Field(30, gt=0, allow_inf_nan=False)
    candidates: WordList = []
    """Names in data/auto.toml, or of any models. By default, all in that file."""
    encoder: str = ""
    """In place of every candidate's own, as are the next two."""
    picture_encoder: str = ""
    joint_encoder: str = ""


class Auto(Combination):
    schema = AutoSettings
    settings: AutoSettings

    def fit(self, data: TrainingData) -> list[Epoch]:
        if int(os.environ.get("WORLD_SIZE", "1")) > 1:
            raise ParakhError("`auto` goes by the clock, on which processes would disagree. Run it in one.")
        assert data.checkpoint
        folder, left = data.checkpoint.parent / MEMBERS, 60 * self.settings.minutes
        trials: dict[str, Trial] = {}
        passed_over = []
        for candidate in self._candidates(data):
            started, own = monotonic(), folder / candidate.name
            finished = (own / files.RECORD).exists()
            try:
                # The first is trained whatever the time, so that there is a detector.
                trial = trials[candidate.name] = self._trial(candidate, data, own, left if trials else np.inf)
                # A run from before a kill costs what it did then.
                left -= finished * trial.record.cpu_seconds / _threads()
            except ParakhError as error:
                if finished:
                    raise
                passed_over.append(MemberScore(candidate.name, remark=str(error)))
                data.reporter.notify(f"Passing over {candidate.name}: {error}")
                shutil.rmtree(own, ignore_errors=True)
            left -= monotonic() - started
        if not trials:
            raise ParakhError(f"No candidate could be trained. {passed_over[0].name}: {passed_over[0].remark}")
        weights = self._choose(trials, data)
        self.runs = {name: Run.load(folder / name) for name in weights}
        self.member_scores = [*ranked(trials, data.validation, weights), *passed_over]
        return []

    def _candidates(self, data: TrainingData) -> list[Candidate]:
        listed = read_toml(Path(__file__).parent / "data" / "auto.toml", Candidates).candidate
        if self.settings.candidates:
            by_name = {candidate.name: candidate for candidate in listed}
            asked = [by_name.get(name, Candidate(name=name)) for name in dict.fromkeys(self.settings.candidates)]
            for candidate in asked:
                if is_own_code(candidate.name):
                    raise ParakhError(f"Train {candidate.name} on its own, and join it to others with `ensemble`.")
                if issubclass(model_class(candidate.model or candidate.name), Combination):
                    raise ParakhError(f"{candidate.name} cannot be a candidate: it is itself made of runs.")
            return asked
        english = bool(np.mean([sample.example.language == "en" for sample in data.train]) >= _MOST_OF_THE_TEXTS)
        # Whoever names their own picture encoder may be unable to download another.
        pictures = self.profile.pictures and bool(self.settings.joint_encoder or not self.settings.picture_encoder)
        fitting = [one for one in listed if one.english in (None, english) and (pictures or not one.needs_pictures)]
        return [one for one in fitting if not (self.settings.encoder and "encoder" in one.settings)]

    def _trial(self, candidate: Candidate, data: TrainingData, folder: Path, seconds: float) -> Trial:
        assert data.dataset
        deadline, chosen = monotonic() + seconds, self._recipe(candidate)
        _, told = choose_view(data.dataset, self.settings)

        def progress(step: str, done: int, total: int | None) -> None:
            if monotonic() > deadline:
                raise ParakhError("the time ran out")
            data.reporter.progress(step, done, total)

        def notify(line: str) -> None:
            if line not in told:
                data.reporter.notify(line)

        if (folder / files.RECORD).exists() or (folder / files.CHECKPOINT).exists():
            epochs = files.read(folder / files.PLAN, files.Plan).settings.get("epochs")
        else:
            epochs = self._epochs(chosen, data.dataset, seconds)
        if epochs:
            chosen = chosen.changed({"epochs": epochs})
        data.reporter.notify(f"Training {candidate.name}.")
        # One at a time, since all of them would not fit in a laptop's memory.
        self.runs = {candidate.name: train(chosen, data.dataset, folder, Reporter(progress, notify))}
        trial, self.runs = self.trials(data)[candidate.name], {}
        return trial

    def _recipe(self, candidate: Candidate) -> Recipe:
        name, settings = candidate.model or candidate.name, self.settings
        shared = {key: getattr(settings, key) for key in _PASSED_ON}
        shared |= {key: value for key in _ENCODERS if (value := getattr(settings, key))}
        known = model_class(name).schema.model_fields
        overrides = candidate.settings | {key: value for key, value in shared.items() if key in known}
        return recipe(name, None, overrides)

    def _epochs(self, chosen: Recipe, dataset: Dataset, seconds: float) -> int | None:
        """As many of its own as there is time for, judged from trial batches."""
        if seconds <= 0:
            raise ParakhError("no time was left")
        if not isinstance(settings := chosen.settings, NetworkSettings):
            return None
        data = training_data(dataset, choose_view(dataset, settings)[0])
        # Other batches than training will time itself on, which would then be cached and seem too quick.
        epoch, extra = chosen.changed({"seed": settings.seed ^ 1}).build(self.profile).timings(data)
        fitting = min(settings.epochs, (seconds / _MARGIN - extra) / max(epoch, 1e-3))
        if fitting < min(2, settings.epochs):
            needed = _MARGIN * (extra + min(2, settings.epochs) * epoch)
            raise ParakhError(f"it needs {needed / 60:.1f} min, and {seconds / 60:.1f} were left")
        return int(fitting)

    def _choose(self, trials: dict[str, Trial], data: TrainingData) -> dict[str, float]:
        log_odds, names = np.stack([trial.log_odds for trial in trials.values()]), list(trials)
        self.method, chosen = best_combination(log_odds, data.validation, self.settings.seed)
        self.weights = weights_of(self.method, log_odds[chosen], data.validation)
        how = {"vote": "a soft vote of ", "stack": "a stack of "}[self.method] * (len(chosen) > 1)
        data.reporter.notify(f"The best on validation is {how}{', '.join(names[at] for at in chosen)}.")
        return {names[at]: float(weight) for at, weight in zip(chosen, self.weights, strict=True)}


def best_combination(log_odds: Scores, samples: Sequence[Sample], seed: int) -> tuple[Method, list[int]]:
    """Members join one by one, while that lowers the loss on stories that did not set the weights."""
    fake, counts = np.array([sample.label == FAKE for sample in samples]), sample_weights(samples)
    # A few stories cannot tell candidates apart, and a choice among them would be one by chance.
    if min(len({sample.group for sample in samples if sample.label == label}) for label in (FAKE, REAL)) < _FEW_STORIES:
        return "vote", list(range(len(log_odds)))
    folds = valid_folds(samples, _FOLDS, seed)

    def loss(method: Method, members: list[int]) -> float:
        total, rows = 0.0, log_odds[members]
        for kept, held in folds:
            fitting = [samples[at] for at in kept]
            scores = combined(method, weights_of(method, rows[:, kept], fitting), rows)
            calibrated = Calibration.fit([scores[kept]], fitting).log_odds([scores[held]])
            total += float(counts[held] @ np.logaddexp(0, np.where(fake[held], -calibrated, calibrated)))
        return total

    methods: tuple[Method, ...] = ("vote", "stack")
    least, method, chosen = np.inf, methods[0], list[int]()
    while trials := [
        (loss(how, [*chosen, at]), how, at) for how in methods for at in range(len(log_odds)) if at not in chosen
    ]:
        lowest, how, joining = min(trials)
        if lowest >= least * (1 - _LEAST_GAIN):
            break
        least, method, chosen = lowest, how, [*chosen, joining]
    return method, chosen


def _threads() -> int:
    import torch

    return torch.get_num_threads()
