"""Layers on padded sequences. Padding changes none of their results."""

from collections.abc import Sequence
from contextlib import nullcontext

import torch
from torch import Tensor, nn

from parakh.corpus.torch_device import has_native_bf16


def masked_mean(states: Tensor, mask: Tensor) -> Tensor:
    return (states * mask[..., None]).sum(1) / mask.sum(1, keepdim=True).clamp(min=1)


def masked_max(states: Tensor, mask: Tensor) -> Tensor:
    return states.masked_fill(~mask[..., None], -torch.inf).amax(1)


def masked_softmax(scores: Tensor, mask: Tensor) -> Tensor:
    """Over the last dimension, and all zero where all is masked."""
    return scores.float().masked_fill(~mask, torch.finfo(torch.float32).min).softmax(-1) * mask


class AttentionPool(nn.Module):
    """A weighted mean, with weights that a small network gives."""

    def __init__(self, width: int, hidden: int = 128) -> None:
        super().__init__()
        self.score = nn.Sequential(nn.Linear(width, hidden), nn.Tanh(), nn.Linear(hidden, 1, bias=False))

    def forward(self, states: Tensor, mask: Tensor) -> tuple[Tensor, Tensor]:
        """The mean and its weights. A mask of batch x parts x length gives a mean for each part."""
        parts = mask if mask.dim() == 3 else mask[:, None]
        weights = masked_softmax(self.score(states).transpose(1, 2), parts)
        pooled = weights @ states
        return (pooled, weights) if mask.dim() == 3 else (pooled[:, 0], weights[:, 0])


class Convolutions(nn.Module):
    """Kernels of several odd sizes side by side, each with ReLU and max pooling."""

    def __init__(self, width: int, kernels: Sequence[int], filters: Sequence[int]) -> None:
        super().__init__()
        self.width = sum(filters)
        self.kernels = nn.ModuleList(
            nn.Conv1d(width, count, size, padding=size // 2) for size, count in zip(kernels, filters, strict=True)
        )

    def forward(self, states: Tensor, mask: Tensor) -> Tensor:
        channels = (states * mask[..., None]).transpose(1, 2)
        return masked_max(torch.cat([kernel(channels) for kernel in self.kernels], 1).transpose(1, 2), mask).relu()


class Bidirectional(nn.Module):
    """Stacked LSTMs or GRUs. Rows are reversed by hand, since packed sequences miss the CPU's fast kernels."""

    def __init__(self, cell: type[nn.LSTM | nn.GRU], width: int, hidden: int, layers: int, dropout: float) -> None:
        super().__init__()
        self.width = 2 * hidden
        self.dropout = nn.Dropout(dropout)
        self.onwards, self.backwards = (
            nn.ModuleList(cell(self.width if depth else width, hidden, batch_first=True) for depth in range(layers))
            for _ in range(2)
        )

    def forward(self, states: Tensor, mask: Tensor) -> Tensor:
        places = torch.arange(mask.shape[1], device=mask.device)
        rows = torch.arange(len(mask), device=mask.device)[:, None]
        mirrored = torch.where(mask, mask.sum(1, keepdim=True) - 1 - places, places)
        for depth, (onwards, backwards) in enumerate(zip(self.onwards, self.backwards, strict=True)):
            states = self.dropout(states) if depth else states
            # A CPU without bf16 can emulate it for other layers, but not for these.
            with nullcontext() if has_native_bf16() else torch.autocast("cpu", enabled=False):
                states = states.float()
                states = torch.cat([onwards(states)[0], backwards(states[rows, mirrored])[0][rows, mirrored]], 2)
        return states
