"""A picture as a sequence: the whole of it, and then each object that a detector finds."""

from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from parakh.modeling.inputs.examples import Picture
from parakh.modeling.neural.device import on_device
from parakh.modeling.neural.encoders.objects import ObjectDetector
from parakh.modeling.neural.encoders.pictures import PictureEncoder

_WHOLE = torch.tensor([[0.0, 0.0, 1.0, 1.0]])


@dataclass(frozen=True)
class Regions:
    states: Tensor
    """Batch x regions x width: each region's features, followed by its box."""
    mask: Tensor
    """All false where there is no picture."""
    names: list[list[str]]


class RegionEncoder(nn.Module):
    def __init__(self, pictures: PictureEncoder, detector: ObjectDetector | None) -> None:
        super().__init__()
        self.pictures, self.detector, self.width = pictures, detector, pictures.width + 4

    def forward(self, pictures: Sequence[Picture | None]) -> Regions:
        shown = {at: picture for at, picture in enumerate(pictures) if picture}
        found = dict(zip(shown, self.detector(list(shown.values())), strict=True)) if self.detector else {}
        rows = [torch.cat([_WHOLE, found[at].boxes]) if at in found else _WHOLE for at in range(len(pictures))]
        grid = self.pictures(pictures)
        boxes = on_device(pad_sequence(rows, batch_first=True), grid.regions.device)
        mask = pad_sequence([torch.ones(len(row), dtype=torch.bool) for row in rows], batch_first=True)
        features = nn.functional.layer_norm(pooled(grid.regions, boxes), [self.pictures.width])
        names: list[list[str]] = [found[at].names if at in found else [] for at in range(len(pictures))]
        return Regions(torch.cat([features, boxes], 2), on_device(mask, boxes.device) & grid.present[:, None], names)


def pooled(cells: Tensor, boxes: Tensor) -> Tensor:
    """The mean of a square feature map under each box. As in Faster R-CNN, the backbone runs once for all of them."""
    edges = torch.linspace(0, 1, round(cells.shape[1] ** 0.5) + 1, device=cells.device)
    overlaps = torch.minimum(boxes[..., 2:, None], edges[1:]) - torch.maximum(boxes[..., :2, None], edges[:-1])
    across, down = overlaps.clamp(min=0).unbind(2)
    return nn.functional.normalize((down[..., :, None] * across[..., None, :]).flatten(2), p=1, dim=2) @ cells
