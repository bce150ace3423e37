"""Two hops of GraphSAGE over items, and the sources, accounts and pictures that they share.

Messages flow from training items to those hubs, and from the hubs to the item being scored, never back. So a score does
not depend on what else is in the batch, and an item from an unknown source simply has fewer neighbours.
"""

from collections.abc import Sequence
from math import log1p

import numpy as np
import torch
from torch import Tensor, nn

from parakh.modeling.inputs.examples import SOCIAL_FIGURES, Example
from parakh.modeling.inputs.profile import HUB_KINDS, Profile, hub_keys
from parakh.modeling.neural.device import on_device

_IDENTITY_WIDTH = 16
_EDGE_DROPOUT = 0.2


class MeanSage(nn.Module):
    """A GraphSAGE layer with the mean aggregator. Saved runs hold its weights under these two names."""

    def __init__(self, neighbour_width: int, own_width: int, width: int) -> None:
        super().__init__()
        self.lin_l = nn.Linear(neighbour_width, width)
        self.lin_r = nn.Linear(own_width, width, bias=False)

    def forward(self, neighbours: Tensor, nodes: Tensor, node_of: Tensor) -> Tensor:
        """`node_of` gives each neighbour's node. A node with none gets a mean of zero."""
        sums = neighbours.new_zeros(len(nodes), neighbours.shape[1]).index_add(0, node_of, neighbours)
        counts = node_of.new_zeros(len(nodes)).index_add(0, node_of, torch.ones_like(node_of))
        states: Tensor = self.lin_l(sums / counts.clamp(min=1)[:, None]) + self.lin_r(nodes)
        return states


class GraphEncoder(nn.Module):
    hub_features: Tensor
    neighbour_means: Tensor
    identity_of: Tensor

    def __init__(self, profile: Profile, width: int = 128) -> None:
        super().__init__()
        self._profile, self.width = profile, width
        self._numbers = {key: number for number, key in enumerate(profile.hubs)}
        hubs, figures = profile.hubs.values(), len(SOCIAL_FIGURES)
        kinds = [[float(key.startswith(kind)) for kind in HUB_KINDS] for key in profile.hubs]
        features = torch.tensor([[*kind, log1p(hub.stories)] for kind, hub in zip(kinds, hubs, strict=True)])
        # A hub of one story could only learn that story's label by heart, so it has no identity of its own.
        recurring = torch.tensor([hub.stories > 1 for hub in hubs], dtype=torch.long)
        self.register_buffer("hub_features", features.view(len(hubs), len(HUB_KINDS) + 1), False)
        self.register_buffer("neighbour_means", torch.tensor([hub.figures for hub in hubs]).view(-1, figures), False)
        self.register_buffer("identity_of", recurring.cumsum(0) * recurring, False)
        self.identities = nn.Embedding(int(recurring.sum()) + 1, _IDENTITY_WIDTH, padding_idx=0)
        hub_width = len(HUB_KINDS) + 1 + _IDENTITY_WIDTH
        self.items_to_hubs = MeanSage(figures, hub_width, width)
        self.hubs_to_items = MeanSage(hub_width, figures, width)
        self.second_hop = MeanSage(width, width, width)

    def forward(self, examples: Sequence[Example]) -> tuple[Tensor, Tensor]:
        """A vector for each example, and whether it has any neighbour or figure."""
        device = self.identity_of.device
        known = [[self._numbers[key] for key in hub_keys(one) if key in self._numbers] for one in examples]
        links = np.array([(hub, item) for item, found in enumerate(known) for hub in found], np.int64).reshape(-1, 2)
        if self.training:
            links = links[torch.rand(len(links)).numpy() > _EDGE_DROPOUT]
        hub, item = on_device(links, device).unbind(1)
        each = torch.arange(len(hub), device=device)
        items = on_device(self._profile.figures(examples), device)
        hubs = torch.cat([self.hub_features[hub], self.identities(self.identity_of[hub])], 1)
        # The aggregator is a mean, so a hub's training items can be stood for by theirs.
        hub_states = self.items_to_hubs(self.neighbour_means[hub], hubs, each).relu()
        item_states = self.hubs_to_items(hubs, items, item).relu()
        present = items.any(1).index_fill(0, item, True)
        return self.second_hop(hub_states, item_states, item), present
