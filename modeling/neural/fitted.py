"""Classifiers that scikit-learn fitted, kept as tensors so that a run needs no pickle."""

from abc import ABC, abstractmethod

import torch
from torch import Tensor, nn

from parakh.modeling.neural.vectors import two_logits


class Arrays(nn.Module, ABC):
    """The shapes of its tensors are not known until it is fitted or loaded."""

    @property
    def is_fitted(self) -> bool:
        return any(True for _ in self.buffers())

    def keep(self, **arrays: object) -> None:
        for name, array in arrays.items():
            self.register_buffer(name, torch.as_tensor(array).contiguous())

    @abstractmethod
    def logits(self, vectors: Tensor) -> Tensor: ...


class KernelMachine(Arrays):
    """An RBF SVM on centred vectors."""

    mean: Tensor
    components: Tensor
    """A matrix that projects a vector, or a factor for each of its columns."""
    supports: Tensor
    coefficients: Tensor
    bias: Tensor
    gamma: Tensor

    def logits(self, vectors: Tensor) -> Tensor:
        centred = vectors.double() - self.mean
        reduced = centred @ self.components.double().T if self.components.dim() == 2 else centred * self.components
        kernel = torch.exp(-self.gamma * torch.cdist(reduced, self.supports.double()) ** 2)
        # A margin of 1 is about 3 in log-odds.
        return two_logits(3 * (kernel @ self.coefficients + self.bias).float())
