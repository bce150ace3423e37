"""A later stage of a model, which learns from what an earlier one gave, on the same loop."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from parakh.modeling.inputs.examples import Example, Sample
from parakh.modeling.neural.classifier import Output
from parakh.modeling.neural.device import on_device
from parakh.modeling.neural.network import Network

Matrix = NDArray[np.float32]


@dataclass(frozen=True)
class _Vector(Example):
    values: Matrix = field(kw_only=True, compare=False)


class Features(NamedTuple):
    """A vector and a label for each row."""

    vectors: Matrix
    labels: NDArray[np.int64]

    @classmethod
    def of(cls, vectors: Matrix, samples: Sequence[Sample]) -> Features:
        return cls(vectors, np.array([sample.label for sample in samples]))

    def samples(self) -> list[Sample]:
        return [Sample(_Vector(values=values), int(label), "") for values, label in zip(*self, strict=True)]


class VectorNetwork(Network):
    """It learns from `Features.samples`. A subclass writes `logits`."""

    @abstractmethod
    def logits(self, vectors: Tensor) -> Tensor: ...

    def forward(self, examples: Sequence[Example]) -> Output:
        vectors = np.stack([example.values for example in examples if isinstance(example, _Vector)])
        return Output(self.logits(on_device(vectors, next(self.parameters()).device)))


def two_logits(log_odds: Tensor) -> Tensor:
    """The log-odds of fake, as the logits of fake and real."""
    return torch.stack([log_odds, torch.zeros_like(log_odds)], 1)


@dataclass
class VectorOutput(Output):
    vectors: Tensor = field(kw_only=True)
    """What a later stage reads."""


def vectors_of(batches: Sequence[tuple[list[int], Output]]) -> Matrix:
    """From `Network.outputs`, in the order of the examples."""
    vectors = torch.cat([output.vectors for _, output in batches if isinstance(output, VectorOutput)])
    return vectors.float().cpu().numpy()[np.argsort([at for batch, _ in batches for at in batch])]
