"""Any convolutional or ViT backbone of transformers, frozen and cached or fine-tuned."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import isqrt
from typing import Self

import numpy as np
import torch
from PIL import Image
from torch import Tensor, nn

from parakh.modeling.encoders.cache import FeatureCache
from parakh.modeling.encoders.pretrained import Pretrained, loading
from parakh.modeling.examples import Picture
from parakh.modeling.settings import NetworkSettings

_SIDE = 224
_MOST_DEGREES = 15
_NOISE = 0.02


@dataclass(frozen=True)
class PictureStates:
    regions: Tensor
    """Batch x regions x width, and nought where there is no picture."""
    present: Tensor

    def mean(self) -> Tensor:
        return self.regions.mean(1)


class PictureEncoder(Pretrained):
    def __init__(self, settings: NetworkSettings, grid: int = 1) -> None:
        """A picture comes out as `grid` x `grid` regions."""
        super().__init__(settings.picture_encoder, "AutoModel", settings)
        with loading(self.checkpoint):
            self.model = getattr(self.model, "vision_model", self.model)
            config = self.model.config
            self.width: int = config.hidden_sizes[-1] if hasattr(config, "hidden_sizes") else config.hidden_size
            self._mean, self._deviation = map(torch.tensor, self._scaling())
        self._side, self._grid = min(getattr(config, "image_size", _SIDE), 2 * _SIDE), grid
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
        present = torch.tensor([picture is not None for picture in pictures], device=self.device)
        regions = torch.zeros(len(pictures), self._grid**2, self.width, device=self.device)
        if shown and self.cache:
            keys = [picture.digest for picture in shown]
            cached = self.cache.get(keys, lambda missing: list(self._regions([shown[at] for at in missing])))
            regions[present] = torch.stack(cached).to(regions)
        elif shown:
            regions[present] = self._regions(shown, distorted=self.training).to(regions)
        return PictureStates(regions, present)

    def _scaling(self) -> tuple[list[float], list[float]]:
        from transformers import ImageProcessingMixin

        scaling, _ = ImageProcessingMixin.get_image_processor_dict(self.folder)
        return scaling["image_mean"], scaling["image_std"]

    def _regions(self, pictures: Sequence[Picture], distorted: bool = False) -> Tensor:
        pixels = torch.stack([self._pixels(picture.open(), distorted) for picture in pictures]).permute(0, 3, 1, 2)
        states = self.model(pixel_values=pixels.to(self.device)).last_hidden_state
        if states.dim() == 3:  # a sequence of patches, after any class tokens
            side = isqrt(states.shape[1])
            states = states[:, -(side**2) :].transpose(1, 2).unflatten(2, (side, side))
        return nn.functional.adaptive_avg_pool2d(states.float(), self._grid).flatten(2).transpose(1, 2).to(self.dtype)

    def _pixels(self, picture: Image.Image, distorted: bool) -> Tensor:
        """The whole picture, with no crop: captions and logos sit at its edges."""
        picture = picture.resize((self._side, self._side), Image.Resampling.BICUBIC)
        if distorted:
            flip, turn = torch.rand(2).tolist()
            picture = picture.transpose(Image.Transpose.FLIP_LEFT_RIGHT) if flip < 0.5 else picture
            picture = picture.rotate((2 * turn - 1) * _MOST_DEGREES, Image.Resampling.BILINEAR)
        pixels = torch.from_numpy(np.asarray(picture, np.float32) / 255)
        if distorted:
            pixels += _NOISE * torch.randn_like(pixels)
        return (pixels - self._mean) / self._deviation
