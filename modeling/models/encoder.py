"""A text encoder with one layer on top: the plain baseline for any checkpoint."""

from collections.abc import Sequence

from torch import nn

from parakh.modeling.base.settings import NetworkSettings
from parakh.modeling.inputs.examples import Example
from parakh.modeling.inputs.profile import Profile
from parakh.modeling.neural.classifier import Output
from parakh.modeling.neural.encoders.text import TextEncoder
from parakh.modeling.neural.network import Network


class EncoderClassifier(Network):
    def __init__(self, settings: NetworkSettings, profile: Profile) -> None:
        super().__init__(settings, profile)
        self.text = TextEncoder(settings)
        self.classifier = nn.Sequential(nn.Dropout(0.1), nn.Linear(self.text.width, 2))

    def forward(self, examples: Sequence[Example]) -> Output:
        return Output(self.classifier(self.text([example.text for example in examples]).mean()))
