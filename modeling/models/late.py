"""A text vector and a picture vector that meet only at the end: late fusion, and with an LSTM, CNN-LSTM."""

from collections.abc import Sequence
from typing import Literal

import torch
from pydantic import Field
from torch import Tensor, nn

from parakh.corpus.errors import ParakhError
from parakh.modeling.inputs.examples import Example
from parakh.modeling.inputs.profile import Profile
from parakh.modeling.neural.classifier import Output
from parakh.modeling.neural.encoders.backbones import picture_encoder
from parakh.modeling.neural.frozen_text import FrozenTextNetwork, FrozenTextSettings
from parakh.modeling.neural.layers import Bidirectional, masked_mean

_LSTM_WIDTH = 128


class TwoVectorSettings(FrozenTextSettings):
    text: Literal["mean", "lstm", "bilstm", "none"] = "mean"
    """How token states become one vector."""
    dropout: float = Field(0.1, ge=0, lt=1)


class TwoVectors(FrozenTextNetwork):
    schema = TwoVectorSettings
    settings: TwoVectorSettings

    def __init__(self, settings: TwoVectorSettings, profile: Profile) -> None:
        super().__init__(settings, profile)
        self.widths: dict[str, int] = {}
        if settings.text == "lstm":
            self.lstm, self.widths["text"] = nn.LSTM(self.text.width, _LSTM_WIDTH, batch_first=True), _LSTM_WIDTH
        elif settings.text == "bilstm":
            self.bilstm = Bidirectional(nn.LSTM, self.text.width, _LSTM_WIDTH, 1, 0)
            self.widths["text"] = self.bilstm.width
        elif settings.text == "mean":
            self.widths["text"] = self.text.width
        if self.has_pictures:
            self.picture = picture_encoder(settings)
            self.widths["picture"] = self.picture.width
        if not self.widths:
            raise ParakhError("With `text` set to none the model reads only pictures, and it has none to learn from.")
        self.dropout = nn.Dropout(settings.dropout)

    @property
    def modalities(self) -> tuple[str, ...]:
        return tuple(self.widths)

    def vectors(self, examples: Sequence[Example]) -> tuple[list[Tensor], Tensor]:
        """A batch of vectors for each modality, and which of them each example has. An absent one is zero."""
        found = []
        if "text" in self.widths:
            text = self.read([example.text for example in examples])
            states = self.lstm(text.states)[0] if self.settings.text == "lstm" else text.states
            states = self.bilstm(states, text.mask) if self.settings.text == "bilstm" else states
            found.append((masked_mean(states, text.mask), text.mask[:, 0]))
        if self.has_pictures:
            pictures = self.picture([example.picture for example in examples])
            found.append((nn.functional.layer_norm(pictures.mean(), [self.picture.width]), pictures.present))
        return [self.dropout(vector.float()) for vector, _ in found], torch.stack([has for _, has in found], 1)


def perceptron(width: int) -> nn.Module:
    return nn.Sequential(nn.Linear(width, 256), nn.ReLU(), nn.Dropout(0.3), nn.Linear(256, 2))


class LateFusion(TwoVectors):
    def __init__(self, settings: TwoVectorSettings, profile: Profile) -> None:
        super().__init__(settings, profile)
        self.classifier = perceptron(sum(self.widths.values()))

    def forward(self, examples: Sequence[Example]) -> Output:
        return Output(self.classifier(torch.cat(self.vectors(examples)[0], 1)))
