"""Picture encoders that the papers use and transformers lacks."""

import json
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from PIL import Image
from safetensors.torch import load_file
from torch import Tensor, nn

from parakh.corpus.models import checkpoint_folder
from parakh.modeling.base.settings import NetworkSettings
from parakh.modeling.neural.encoders.cache import FeatureCache
from parakh.modeling.neural.encoders.pictures import PictureEncoder
from parakh.modeling.neural.encoders.pretrained import loading


def picture_encoder(settings: NetworkSettings, grid: int = 1) -> PictureEncoder:
    with loading(settings.picture_encoder):
        is_vgg = _config(checkpoint_folder(settings.picture_encoder)).get("architecture", "").startswith("vgg")
    return (VggEncoder if is_vgg else PictureEncoder)(settings, grid)


class MinMaxEncoder(PictureEncoder):
    """EMFND's preparation: bilinear resizing, and each picture's values stretched from 0 to 1."""

    _resampling = Image.Resampling.BILINEAR

    def __init__(self, settings: NetworkSettings, grid: int = 1) -> None:
        super().__init__(settings, grid)
        self.cache = self.cache and FeatureCache(settings.cache_gb, self.identity, grid, str(self.dtype), "min-max")

    def _scaled(self, pixels: Tensor, distorted: bool) -> Tensor:
        least, most = pixels.amin((1, 2, 3), keepdim=True), pixels.amax((1, 2, 3), keepdim=True)
        return (pixels - least) / (most - least).clamp(min=1)


class VggEncoder(PictureEncoder):
    """The convolutions of a checkpoint such as timm/vgg16.tv_in1k, without timm."""

    def _read(self, loader: Any) -> Any:
        return _Vgg(load_file(self.folder / "model.safetensors"))

    def _scaling(self) -> tuple[list[float], list[float]]:
        scaling = _config(self.folder)["pretrained_cfg"]
        return scaling["mean"], scaling["std"]


class _Vgg(nn.Module):
    def __init__(self, weights: dict[str, Tensor]) -> None:
        super().__init__()
        weights = {name: tensor for name, tensor in weights.items() if name.startswith("features.")}
        self.features = nn.Sequential()
        for number in sorted({int(name.split(".")[1]) for name in weights}):
            # A number that the weights skip is a pooling layer's.
            if number > len(self.features):
                self.features.append(nn.MaxPool2d(2))
            outputs, inputs, *_ = weights[f"features.{number}.weight"].shape
            self.features.extend([nn.Conv2d(inputs, outputs, 3, padding=1), nn.ReLU()])
        self.features.append(nn.MaxPool2d(2))
        self.load_state_dict(weights)
        self.config = SimpleNamespace(hidden_size=outputs)

    def forward(self, pixel_values: Tensor) -> SimpleNamespace:
        return SimpleNamespace(last_hidden_state=self.features(pixel_values))


def _config(folder: Path) -> Any:
    return json.loads((folder / "config.json").read_text(encoding="utf-8"))
