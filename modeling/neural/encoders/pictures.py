"""Any convolutional or ViT backbone of transformers, frozen and cached or fine-tuned."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import isqrt, radians
from typing import Self

import numpy as np
import torch
from PIL import Image
from torch import Tensor, nn

from parakh.modeling.base.settings import NetworkSettings
from parakh.modeling.inputs.examples import Picture
from parakh.modeling.neural.device import on_device
from parakh.modeling.neural.encoders.cache import FeatureCache
from parakh.modeling.neural.encoders.loaders import PictureLoader
from parakh.modeling.neural.encoders.pretrained import Pretrained, loading

_SIDE = 224
_MOST_DEGREES = 15
_NOISE = 0.02


@dataclass(frozen=True)
class PictureStates:
    regions: Tensor
    """Batch x regions x width, and zero where there is no picture."""
    present: Tensor

    def mean(self) -> Tensor:
        return self.regions.mean(1)


class PictureEncoder(Pretrained):
    picture_loader: PictureLoader
    _resampling = Image.Resampling.BICUBIC

    def __init__(self, settings: NetworkSettings, grid: int = 1) -> None:
        """A picture comes out as `grid` x `grid` regions."""
        super().__init__(settings.picture_encoder, "AutoModel", settings)
        with loading(self.checkpoint):
            self.model = getattr(self.model, "vision_model", self.model)
            config = self.model.config
            self.width: int = config.hidden_sizes[-1] if hasattr(config, "hidden_sizes") else config.hidden_size
            self._means_and_deviations = torch.tensor(self._scaling())[..., None, None]
        self._side, self._grid = min(getattr(config, "image_size", _SIDE), 2 * _SIDE), grid
        self.picture_loader = PictureLoader(self._resized)
        self.model.to(memory_format=torch.channels_last)
        if not settings.train_picture_encoder:
            self.freeze(self.model)
            self.cache = FeatureCache(settings.cache_gb, self.identity, grid, str(self.dtype))

    def train(self, mode: bool = True) -> Self:
        """Batch statistics stay as pretrained: a batch may hold only one picture."""
        super().train(mode)
        self.model.eval()
        return self

    def forward(self, pictures: Sequence[Picture | None]) -> PictureStates:
        shown = [picture for picture in pictures if picture]
        present = np.array([picture is not None for picture in pictures])
        regions = torch.zeros(len(pictures), self._grid**2, self.width, device=self.device)
        if shown:
            found = self._cached(shown) if self.cache else self._regions(shown, distorted=self.training)
            regions = regions.index_copy(0, on_device(np.flatnonzero(present), self.device), found.float())
        return PictureStates(regions, on_device(present, self.device))

    def _cached(self, pictures: Sequence[Picture]) -> Tensor:
        assert self.cache
        keys = [picture.digest for picture in pictures]
        found = self.cache.get(keys, lambda missing: list(self._regions([pictures[at] for at in missing])))
        return on_device(torch.stack(found), self.device)

    def _scaling(self) -> tuple[list[float], list[float]]:
        from transformers import ImageProcessingMixin

        scaling, _ = ImageProcessingMixin.get_image_processor_dict(self.folder)
        return scaling["image_mean"], scaling["image_std"]

    def _regions(self, pictures: Sequence[Picture], distorted: bool = False) -> Tensor:
        pixels = on_device(torch.stack(list(map(self.picture_loader.get, pictures))), self.device).permute(0, 3, 1, 2)
        states = self.model(pixel_values=self._scaled(pixels.float(), distorted)).last_hidden_state
        if states.dim() == 3:  # a sequence of patches, after any class tokens
            side = isqrt(states.shape[1])
            states = states[:, -(side**2) :].transpose(1, 2).unflatten(2, (side, side))
        return nn.functional.adaptive_avg_pool2d(states.float(), self._grid).flatten(2).transpose(1, 2).to(self.dtype)

    def _resized(self, picture: Image.Image) -> Tensor:
        """The whole picture, with no crop: captions and logos sit at its edges."""
        return torch.from_numpy(np.array(picture.resize((self._side, self._side), self._resampling)))

    def _scaled(self, pixels: Tensor, distorted: bool) -> Tensor:
        means, deviations = on_device(self._means_and_deviations, self.device).unbind()
        return ((_distorted(pixels / 255) if distorted else pixels / 255) - means) / deviations


def _distorted(pixels: Tensor) -> Tensor:
    """Each picture of a batch flipped or not, turned a little, and with noise."""
    flips, turns = 2 * torch.rand(2, len(pixels), device=pixels.device) - 1
    mirror, angles = flips.sign(), turns * radians(_MOST_DEGREES)
    cos, sin, zero = angles.cos(), angles.sin(), torch.zeros_like(angles)
    matrices = torch.stack([mirror * cos, -sin, zero, mirror * sin, cos, zero], 1).view(-1, 2, 3)
    # bf16 has too few digits to name a pixel.
    with torch.autocast(pixels.device.type, enabled=False):
        grid = nn.functional.affine_grid(matrices, list(pixels.shape), align_corners=False)
        return nn.functional.grid_sample(pixels, grid, align_corners=False) + _NOISE * torch.randn_like(pixels)
