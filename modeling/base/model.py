"""The interface of a model, and what passes through it."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import ClassVar, Self

import numpy as np
from numpy.typing import NDArray

from parakh.corpus.runner import Progress, silent
from parakh.modeling.base.settings import Settings
from parakh.modeling.inputs.dataset import Dataset
from parakh.modeling.inputs.examples import Example, Sample
from parakh.modeling.inputs.profile import Profile
from parakh.modeling.inputs.spans import Span

Scores = NDArray[np.float64]


@dataclass(frozen=True)
class Reporter:
    """Where long work tells how it is going."""

    progress: Progress = silent
    notify: Callable[[str], None] = lambda _: None


@dataclass(frozen=True)
class TrainingData:
    train: list[Sample]
    validation: list[Sample]
    variants: list[Sample] = field(default_factory=list)
    """Reworded and attacked copies of training items."""
    pairs: list[Sample] = field(default_factory=list)
    """Training items, labelled 1 if the picture is the text's own and 0 if it is another's."""
    checkpoint: Path | None = None
    """A file in which to keep what a killed fit needs to go on."""
    reporter: Reporter = field(default_factory=Reporter)
    dataset: Dataset | None = None
    """What the samples were made from, less its test rows, for a model that trains runs of its own."""

    def stage(self, name: str, train: list[Sample], validation: list[Sample]) -> Self:
        """A later part of the same fit, with a checkpoint of its own."""
        checkpoint = self.checkpoint and self.checkpoint.with_stem(f"{self.checkpoint.stem}-{name}")
        return replace(self, train=train, validation=validation, variants=[], pairs=[], checkpoint=checkpoint)


@dataclass(frozen=True)
class MemberScore:
    """How one candidate for an ensemble did on the validation split, or why it was not trained."""

    name: str
    macro_f1: float | None = None
    log_loss: float | None = None
    cpu_seconds: float | None = None
    weight: float | None = None
    remark: str = ""


@dataclass(frozen=True)
class Epoch:
    train_loss: float
    validation_loss: float
    """After calibration. Early stopping goes by this."""
    validation_macro_f1: float
    cpu_seconds: float


@dataclass(frozen=True)
class Attention:
    tokens: list[tuple[Span, float]]
    modalities: dict[str, float]


class Model(ABC):
    """Its constructor builds it, untrained, from the settings and the profile alone."""

    schema: ClassVar[type[Settings]] = Settings
    trust_code = False
    """Whether the user allows it to load other runs that hold or name code."""

    def __init__(self, settings: Settings, profile: Profile) -> None:
        super().__init__()
        self.settings, self.profile = settings, profile

    @classmethod
    def build(cls, settings: Settings, profile: Profile) -> Model:
        return cls(settings, profile)

    @abstractmethod
    def fit(self, data: TrainingData) -> list[Epoch]: ...

    @abstractmethod
    def scores(self, examples: Sequence[Example], progress: Progress = silent) -> Scores:
        """Higher for fake, on the scale of log-odds. They are calibrated afterwards."""

    @abstractmethod
    def save(self, path: Path) -> None:
        """Write one safetensors file."""

    @abstractmethod
    def load(self, path: Path) -> None: ...

    @property
    def modalities(self) -> tuple[str, ...]:
        """Which of text, picture and context (the source, accounts and social figures) it reads."""
        return ("text",)

    def alignment(self, examples: Sequence[Example]) -> Scores | None:
        """The log-odds that each picture fits its text, from a model that judges that. NaN where it cannot tell."""
        return None

    def attention(self, example: Example) -> Attention | None:
        return None

    def remarks(self, example: Example) -> list[str]:
        """Sentences that only this model can add to an explanation."""
        return []

    def members(self, examples: Sequence[Example]) -> dict[str, Scores]:
        """The scores of each model inside this one. Above zero means fake."""
        return {}

    def similarities(self, examples: Sequence[Example]) -> dict[str, Scores]:
        """How like each text its picture is, in several senses. NaN where there is nothing to compare."""
        return {}

    def leaderboard(self) -> list[MemberScore]:
        """What `fit` chose among."""
        return []

    def timings(self, data: TrainingData) -> tuple[float, float]:
        """The seconds that an epoch would take, and what the first would take more. Zero if it has no epochs."""
        return 0, 0

    @contextmanager
    def caching(self) -> Iterator[None]:
        """Inside this, frozen features are kept on disk. It is for datasets, and never for a user's own texts."""
        yield
