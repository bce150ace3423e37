"""A classifier on CLIP's frozen embeddings of the text and the picture, and on their cosine."""

from collections.abc import Sequence
from typing import Any

import torch
from pydantic import Field
from torch import Tensor, nn

from parakh.corpus.errors import ParakhError
from parakh.modeling.base.settings import NetworkSettings
from parakh.modeling.inputs.examples import Example, Picture
from parakh.modeling.inputs.profile import Profile
from parakh.modeling.models.late import perceptron
from parakh.modeling.neural.classifier import Output
from parakh.modeling.neural.device import on_device
from parakh.modeling.neural.encoders.cache import FeatureCache
from parakh.modeling.neural.encoders.loaders import PictureLoader, TextLoader
from parakh.modeling.neural.encoders.pretrained import Pretrained, loading
from parakh.modeling.neural.network import Network


class ClipSettings(NetworkSettings):
    encoder: str = Field("openai/clip-vit-base-patch32", min_length=1)
    pictures: bool = True
    epochs: int = Field(10, ge=1)
    adversarial_weight: float = Field(0, ge=0)


class JointEncoder(Pretrained):
    text_loader: TextLoader
    picture_loader: PictureLoader
    cache: FeatureCache

    def __init__(self, settings: NetworkSettings) -> None:
        super().__init__(settings.encoder, "AutoModel", settings)
        if not hasattr(self.model.config, "projection_dim"):
            raise ParakhError(f"{self.checkpoint} is not a CLIP checkpoint.")
        with loading(self.checkpoint):
            from transformers import AutoProcessor

            processor: Any = AutoProcessor.from_pretrained(self.folder, trust_remote_code=False)  # type: ignore[no-untyped-call]
        self.text_loader = TextLoader(processor.tokenizer, self.model.config.text_config.max_position_embeddings)
        self.picture_loader = PictureLoader(lambda picture: processor(images=picture, return_tensors="pt").pixel_values)
        self.width: int = self.model.config.projection_dim
        self.model.requires_grad_(False)
        self.cache = FeatureCache(settings.cache_gb, self.identity, str(self.dtype))

    def forward(self, inputs: Sequence[str | Picture | None]) -> Tensor:
        """Vectors of length 1, and zero for None."""
        self.eval()
        keys = [one.digest if isinstance(one, Picture) else ["text", one] for one in inputs]
        found = self.cache.get(keys, lambda missing: [self._embedded(inputs[at]) for at in missing])
        return nn.functional.normalize(on_device(torch.stack(found), self.device))

    def _embedded(self, one: str | Picture | None) -> Tensor:
        if one is None:
            return torch.zeros(self.width)
        if isinstance(one, Picture):
            output = self.model.get_image_features(on_device(self.picture_loader.get(one), self.device))
        else:
            [tokens] = self.text_loader.get([one])
            output = self.model.get_text_features(on_device(tokens.ids[None], self.device).long())
        embedding: Tensor = output.pooler_output[0].float()
        return embedding


class Clip(Network):
    schema = ClipSettings

    def __init__(self, settings: ClipSettings, profile: Profile) -> None:
        super().__init__(settings, profile)
        self.joint, self.has_pictures = JointEncoder(settings), settings.pictures and profile.pictures
        self.classifier = perceptron(2 * self.joint.width + 1)

    @property
    def modalities(self) -> tuple[str, ...]:
        return ("text", "picture") if self.has_pictures else ("text",)

    def forward(self, examples: Sequence[Example]) -> Output:
        text = self.joint([example.text for example in examples])
        picture = self.joint([example.picture if self.has_pictures else None for example in examples])
        joined = torch.cat([text, picture, (text * picture).sum(1, keepdim=True)], 1)
        return Output(self.classifier(joined * self.joint.width**0.5))
