"""Many runs in one table. Each has a folder of its own, so a killed experiment goes on where it stopped."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
from scipy.stats import ttest_1samp

from parakh.corpus.errors import ParakhError
from parakh.corpus.text import words
from parakh.modeling.base.metrics import Estimate, Outcomes, difference, estimate, measure
from parakh.modeling.base.model import Reporter, Scores
from parakh.modeling.evaluation.diagnostics import Diagnostics, diagnose
from parakh.modeling.evaluation.evaluate import rows_to_score
from parakh.modeling.inputs.dataset import Dataset, Instance, Shortcut, in_split
from parakh.modeling.inputs.folds import fold_of_groups
from parakh.modeling.runs.registry import Recipe, model_spec
from parakh.modeling.runs.run import Run
from parakh.modeling.runs.train import has_both_classes, train

SEEDS = (42, 123, 2025)
BASELINE = "linear baseline"
_SIGNIFICANCE = 0.05


@dataclass(frozen=True)
class Comparison:
    name: str
    rows: int
    metrics: dict[str, Estimate]
    """The mean over seeds. The folds of a seed are pooled."""
    spread: float | None = None
    """The standard deviation of macro-F1 over seeds and folds."""
    difference: Estimate | None = None
    """In macro-F1, from the first line. In the table of languages, from the linear baseline."""
    p_value: float | None = None
    """Of a paired bootstrap over stories."""
    t_test_p_value: float | None = None
    """Of the paper's paired t-test over seeds and folds."""
    finding: str = ""


@dataclass(frozen=True)
class Experiment:
    kind: str
    dataset: str
    lines: list[Comparison]
    shortcut: Shortcut | None
    diagnostics: Diagnostics
    """Of the first line."""
    notes: list[str]
    matrix: dict[str, dict[str, Estimate | None]] = field(default_factory=dict)
    """Macro-F1 by the language trained on, and then the language tested on."""


@dataclass
class _Trials:
    """For each seed, the outcomes of each fold."""

    by_seed: list[list[Outcomes]]

    def pooled(self) -> list[Outcomes]:
        return [Outcomes.joined(folds) for folds in self.by_seed]

    def macro_f1s(self) -> Scores:
        """NaN for a fold of one class."""
        return np.array([measure(fold)["macro_f1"] for folds in self.by_seed for fold in folds])


@dataclass(frozen=True)
class ExperimentRunner:
    dataset: Dataset
    folder: Path
    reporter: Reporter
    seeds: Sequence[int] = SEEDS[:1]
    folds: int | None = None
    """With none, the dataset's own splits are used."""

    def run(self, kind: str, recipes: Mapping[str, Recipe]) -> Experiment:
        if self.folds is not None and self.folds < 2:
            raise ParakhError("It takes at least two folds.")
        if kind in ("seeds", "folds"):
            return self._compare(kind, recipes)
        if kind not in ("languages", "ablations"):
            raise ParakhError(f"There is no experiment '{kind}'. They are seeds, folds, languages and ablations.")
        if len(recipes) > 1:
            raise ParakhError(f"The {kind} experiment takes one model.")
        if kind == "languages" and (self.folds or len(self.seeds) > 1):
            raise ParakhError("The languages experiment takes one seed, and no folds.")
        [(name, recipe)] = recipes.items()
        if kind == "languages":
            return self._languages(recipe.changed({"seed": self.seeds[0]}))
        return self._ablations(name, recipe)

    def _compare(self, kind: str, recipes: Mapping[str, Recipe]) -> Experiment:
        """Every model against the first."""
        (first, recipe), *others = recipes.items()
        ours, baseline, rows, run = self._trials(first, recipe)
        trials = {name: self._trials(name, other)[0] for name, other in others}
        if all(one.name != "linear" for one in recipes.values()):
            trials[BASELINE] = baseline
        lines = [_comparison(first, ours), *(_comparison(name, one, ours) for name, one in trials.items())]
        return self._experiment(kind, lines, diagnose(rows, ours.pooled()[0]), run.record.notes)

    def _ablations(self, name: str, recipe: Recipe) -> Experiment:
        """The model without each of its parts in turn. The blend is off, since it would hide what the parts do."""
        if not (changes := model_spec(recipe.name).ablations):
            raise ParakhError(f"{name} has no ablations.")
        whole = recipe.changed({"blend": False})
        ours, baseline, rows, run = self._trials(name, whole)
        lines, notes = [_comparison(name, ours)], list(run.record.notes)
        for title, change in changes.items():
            if change.keys() <= (lacks := run.model.profile.lacks) or any(map(change.get, lacks)):
                notes.append(f"'{title}' is left out: the data gives that part nothing to read.")
                continue
            line = _comparison(title, self._trials(title, whole.changed(change))[0], ours)
            lines.append(replace(line, finding=_OF_A_PART[line.finding]) if title.startswith("without") else line)
        lines.append(_comparison(BASELINE, baseline, ours))
        return self._experiment("ablations", lines, diagnose(rows, ours.pooled()[0]), notes)

    def _languages(self, recipe: Recipe) -> Experiment:
        """Train on each language alone, and test on each."""
        codes = sorted({row.example.language for row in self.dataset.rows if row.example.language})
        parts = {code: self.dataset.in_language(code) for code in codes}
        parts = {
            code: part
            for code, part in parts.items()
            if all(has_both_classes(in_split(part.rows, split)) for split in ("train", "test"))
        }
        if len(parts) < 2:
            raise ParakhError(
                f"{self.dataset.name} has fewer than two languages with both classes to train and test on."
            )
        notes = [f"{code} is left out: its train or test split lacks a class." for code in codes if code not in parts]
        lines: list[Comparison] = []
        matrix: dict[str, dict[str, Estimate | None]] = {code: {} for code in parts}
        for source, part in parts.items():
            run = self._trained(f"on {source}", recipe, part)
            for target, other in parts.items():
                rows, _ = rows_to_score(other, "test", run.view)
                ours, baseline = (
                    scorer.outcomes(rows, self.reporter.progress) for scorer in (run.scorer, run.baseline)
                )
                lines.append(_comparison(f"{source} → {target}", _Trials([[ours]]), _Trials([[baseline]])))
                matrix[source][target] = lines[-1].metrics.get("macro_f1")
                if len(lines) == 1:
                    diagnostics = diagnose(rows, ours)
        return replace(self._experiment("languages", lines, diagnostics, notes), matrix=matrix)

    def _experiment(self, kind: str, lines: list[Comparison], diagnostics: Diagnostics, notes: list[str]) -> Experiment:
        if len(self.seeds) == 1:
            notes = [*notes, "With one seed, the intervals cover the choice of stories and not the luck of training."]
        return Experiment(kind, self.dataset.name, lines, self.dataset.shortcut, diagnostics, notes)

    def _trials(self, name: str, recipe: Recipe) -> tuple[_Trials, _Trials, list[Instance], Run]:
        """The model's trials and the baseline's, the rows that each seed scored, and the last run."""
        ours, baseline = _Trials([]), _Trials([])
        for seed in self.seeds:
            ours.by_seed.append([])
            baseline.by_seed.append([])
            scored: list[Instance] = []
            for part, dataset in self._datasets():
                run = self._trained(f"{name} seed {seed}{part}", recipe.changed({"seed": seed}), dataset)
                rows, _ = rows_to_score(dataset, "test", run.view)
                ours.by_seed[-1].append(run.scorer.outcomes(rows, self.reporter.progress))
                baseline.by_seed[-1].append(run.baseline.outcomes(rows))
                scored += rows
        return ours, baseline, scored, run

    def _datasets(self) -> Iterator[tuple[str, Dataset]]:
        if not self.folds:
            yield "", self.dataset
            return
        folds = fold_of_groups(self.dataset.rows, self.folds, seed=0)
        if len(folds) < self.folds:
            raise ParakhError(f"{self.dataset.name} has {len(folds)} stories, too few for {self.folds} folds.")
        for held in range(self.folds):
            # Training takes its own validation rows from the other folds.
            splits = {group: "test" if fold == held else "train" for group, fold in folds.items()}
            yield f" fold {held + 1}", self.dataset.with_splits(splits)

    def _trained(self, title: str, recipe: Recipe, dataset: Dataset) -> Run:
        self.reporter.notify(f"Training {title}.")
        return train(recipe, dataset, self.folder / "-".join(words(title.lower())), self.reporter)


_OF_A_PART = {"worse": "the part helps", "better": "the part hurts", "no clear difference": "no clear help"}


def _comparison(name: str, trials: _Trials, reference: _Trials | None = None) -> Comparison:
    pooled, scores = trials.pooled(), trials.macro_f1s()
    defined = scores[np.isfinite(scores)]
    spread = float(np.std(defined, ddof=1)) if len(defined) > 1 else None
    line = Comparison(name, len(pooled[0]), estimate(*pooled), spread)
    if not reference:
        return line
    gap, p_value = difference(pooled, reference.pooled(), "macro_f1")
    gaps = (scores - reference.macro_f1s())[np.isfinite(scores)]
    finding = "no clear difference"
    if gap and p_value and p_value < _SIGNIFICANCE:
        finding = "better" if gap.value > 0 else "worse"
    t_test = float(ttest_1samp(gaps, 0).pvalue) if len(gaps) and np.ptp(gaps) > 1e-9 else None
    return replace(line, difference=gap, p_value=p_value, t_test_p_value=t_test, finding=finding)
