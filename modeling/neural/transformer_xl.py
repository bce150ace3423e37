"""Transformer-XL: causal attention by relative position, over a segment and a memory of earlier ones."""

import torch
from torch import Tensor, nn

from parakh.modeling.neural.coattention import HEAD_WIDTH, feed_forward


class _Layer(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.norm = nn.LayerNorm(width)
        self.query, self.key, self.value, self.position, self.out = (nn.Linear(width, width, False) for _ in range(5))
        self.content_bias, self.position_bias = (nn.Parameter(torch.zeros(width)) for _ in range(2))
        self.feed_forward = feed_forward(width, 0)

    def forward(self, segment: Tensor, context: Tensor) -> Tensor:
        """`context` is the memory, followed by the segment."""
        (_, length, width), reach = segment.shape, context.shape[1]
        context, places = self.norm(context), torch.arange(reach, device=segment.device)
        distances = places[-length:, None] - places
        queries = self.query(context[:, -length:])
        by_distance = _heads(queries + self.position_bias) @ _heads(self.position(_sinusoids(places, width))[None]).mT
        by_position = by_distance.gather(3, distances.clamp(min=0).expand_as(by_distance))
        by_content = _heads(queries + self.content_bias) @ _heads(self.key(context)).mT
        weights = ((by_content + by_position) / HEAD_WIDTH**0.5).masked_fill(distances < 0, -torch.inf).softmax(3)
        segment = segment + self.out((weights @ _heads(self.value(context))).transpose(1, 2).flatten(2))
        changed: Tensor = segment + self.feed_forward(segment)
        return changed


class TransformerXl(nn.Module):
    def __init__(self, width: int, layers: int, segment: int, memory: int) -> None:
        super().__init__()
        self.segment, self.memory = segment, memory
        self.layers = nn.ModuleList(_Layer(width) for _ in range(layers))
        self.norm = nn.LayerNorm(width)

    def forward(self, states: Tensor) -> Tensor:
        """No token sees a later one, so padding at the end needs no mask."""
        memories, outputs = [states[:, :0]] * len(self.layers), []
        for segment in torch.split(states, self.segment, 1):
            for depth, layer in enumerate(self.layers):
                context = torch.cat([memories[depth], segment], 1)
                memories[depth] = context[:, max(0, context.shape[1] - self.memory) :].detach()
                segment = layer(segment, context)
            outputs.append(segment)
        normed: Tensor = self.norm(torch.cat(outputs, 1))
        return normed


def _heads(states: Tensor) -> Tensor:
    return states.unflatten(2, (-1, HEAD_WIDTH)).transpose(1, 2)  # type: ignore[no-any-return, no-untyped-call]


def _sinusoids(distances: Tensor, width: int) -> Tensor:
    angles = distances[:, None] * 10_000 ** (-torch.arange(0, width, 2, device=distances.device) / width)
    return torch.cat([angles.sin(), angles.cos()], 1)
