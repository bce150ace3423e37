"""A classifier on the frozen CLIP or SigLIP embeddings of the text and the picture, and on their cosine."""

from collections.abc import Sequence

import torch
from pydantic import Field

from parakh.modeling.base.settings import NetworkSettings
from parakh.modeling.inputs.examples import Example
from parakh.modeling.inputs.profile import Profile
from parakh.modeling.models.late import perceptron
from parakh.modeling.neural.classifier import Output
from parakh.modeling.neural.encoders.joint import SIGLIP, JointEncoder
from parakh.modeling.neural.network import Network


class ClipSettings(NetworkSettings):
    encoder: str = Field(SIGLIP, min_length=1)
    pictures: bool = True
    epochs: int = Field(10, ge=1)
    adversarial_weight: float = Field(0, ge=0)


class Clip(Network):
    schema = ClipSettings

    def __init__(self, settings: ClipSettings, profile: Profile) -> None:
        super().__init__(settings, profile)
        self.joint, self.has_pictures = JointEncoder(settings.encoder, settings), settings.pictures and profile.pictures
        self.classifier = perceptron(2 * self.joint.width + 1)

    @property
    def modalities(self) -> tuple[str, ...]:
        return ("text", "picture") if self.has_pictures else ("text",)

    def lengths(self, examples: Sequence[Example]) -> list[int]:
        return [self.joint.tokens] * len(examples)

    def forward(self, examples: Sequence[Example]) -> Output:
        text = self.joint([example.text for example in examples])
        picture = self.joint([example.picture if self.has_pictures else None for example in examples])
        joined = torch.cat([text, picture, (text * picture).sum(1, keepdim=True)], 1)
        return Output(self.classifier(joined * self.joint.width**0.5))
