"""The objects in a picture, from any detector of transformers that scores as DETR does."""

from collections.abc import Sequence
from typing import Any, NamedTuple, Self

import regex
import torch
from safetensors.torch import load_file
from torch import Tensor

from parakh.modeling.base.settings import NetworkSettings
from parakh.modeling.inputs.examples import Picture
from parakh.modeling.neural.device import on_device
from parakh.modeling.neural.encoders.cache import FeatureCache
from parakh.modeling.neural.encoders.loaders import PictureLoader
from parakh.modeling.neural.encoders.pretrained import Pretrained, loading

LEAST_CONFIDENCE = 0.7
MOST_OBJECTS = 36
# DETR's own 800 takes three times as long, and most pictures of posts are smaller than that.
_SIZE = {"shortest_edge": 480, "longest_edge": 800}
_BACKBONE = "model.backbone.conv_encoder.model."
_TIMM_TO_TRANSFORMERS = (
    (r"^conv1", "embedder.embedder.convolution"),
    (r"^bn1", "embedder.embedder.normalization"),
    (r"^layer(\d)", lambda stage: f"encoder.stages.{int(stage[1]) - 1}.layers"),
    (r"conv(\d)", lambda layer: f"layer.{int(layer[1]) - 1}.convolution"),
    (r"bn(\d)", lambda layer: f"layer.{int(layer[1]) - 1}.normalization"),
    (r"downsample\.0", "shortcut.convolution"),
    (r"downsample\.1", "shortcut.normalization"),
)


class Objects(NamedTuple):
    boxes: Tensor
    """Left, top, right and bottom, as shares of the picture's size. The surest comes first."""
    names: list[str]


class ObjectDetector(Pretrained):
    picture_loader: PictureLoader

    def __init__(self, checkpoint: str, settings: NetworkSettings) -> None:
        super().__init__(checkpoint, "AutoModelForObjectDetection", settings)
        with loading(checkpoint):
            from transformers.models.auto.image_processing_auto import AutoImageProcessor

            self._processor: Any = AutoImageProcessor.from_pretrained(self.folder, size=_SIZE, trust_remote_code=False)
        self.picture_loader = PictureLoader(lambda picture: self._processor(picture, return_tensors="pt").pixel_values)
        self.freeze(self.model)
        self.cache = FeatureCache(settings.cache_gb, self.identity, _SIZE, LEAST_CONFIDENCE, str(self.dtype))

    def train(self, mode: bool = True) -> Self:
        return super().train(False)

    def forward(self, pictures: Sequence[Picture]) -> list[Objects]:
        assert self.cache
        keys = [picture.digest for picture in pictures]
        found = self.cache.get(keys, lambda missing: [self._detected(pictures[at]) for at in missing])
        names = self.model.config.id2label
        return [Objects(rows[:, :4], [names[number] for number in rows[:, 4].long().tolist()]) for rows in found]

    def _detected(self, picture: Picture) -> Tensor:
        """A row for each object: its box, and the number of its class."""
        output = self.model(on_device(self.picture_loader.get(picture), self.device))
        output.logits, output.pred_boxes = output.logits.float(), output.pred_boxes.float()
        [found] = self._processor.post_process_object_detection(output, threshold=LEAST_CONFIDENCE)
        surest = found["scores"].argsort(descending=True)[:MOST_OBJECTS]
        return torch.cat([found["boxes"].clamp(0, 1), found["labels"][:, None]], 1)[surest]

    def _read(self, loader: Any) -> Any:
        """facebook/detr-resnet-50 wants timm for its ResNet. transformers has the same one, under other names."""
        from transformers import AutoConfig, DetrForObjectDetection, ResNetConfig

        config = AutoConfig.from_pretrained(self.folder, trust_remote_code=False)
        backbone = getattr(getattr(config, "backbone_config", None), "backbone", None)
        if config.model_type != "detr" or backbone != "resnet50" or config.dilation:
            return super()._read(loader)
        config.backbone_config = ResNetConfig(out_features=[f"stage{number}" for number in range(1, 5)])
        weights = {_renamed(name): tensor for name, tensor in load_file(self.folder / "model.safetensors").items()}
        return DetrForObjectDetection.from_pretrained(None, config=config, state_dict=weights, dtype=torch.float32)


def _renamed(name: str) -> str:
    if not name.startswith(_BACKBONE):
        return name
    name = name.removeprefix(_BACKBONE)
    for theirs, ours in _TIMM_TO_TRANSFORMERS:
        name = regex.sub(theirs, ours, name)
    return _BACKBONE + name
