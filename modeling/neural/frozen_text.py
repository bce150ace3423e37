"""Networks that read the states of a frozen text encoder, so that all of them share one pass over a dataset."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Literal

import torch
from pydantic import Field, NonNegativeInt
from safetensors.torch import load_file
from torch import Tensor

from parakh.corpus.torch_device import usable_device
from parakh.modeling.base.model import Epoch, TrainingData
from parakh.modeling.base.settings import NetworkSettings
from parakh.modeling.inputs.examples import Example
from parakh.modeling.inputs.preprocessing import Wording, reworded
from parakh.modeling.inputs.profile import Profile
from parakh.modeling.neural.batches import scoring_batches
from parakh.modeling.neural.encoders.text import TextEncoder, TextStates
from parakh.modeling.neural.fitted import Arrays
from parakh.modeling.neural.network import Network

_TEXTS_MEASURED = 256


class FrozenTextSettings(NetworkSettings):
    train_layers: NonNegativeInt | Literal["all"] = 0
    drop_layers: NonNegativeInt = 2
    """The top layers of a frozen encoder serve its pretraining. Without two, its cache is also that of `hemt`."""
    wording: Wording = "plain"
    pictures: bool = True
    adversarial_weight: float = Field(0, ge=0)
    epochs: int = Field(4, ge=1)
    batch_size: int = Field(32, ge=1)
    head_learning_rate: float = Field(1e-3, gt=0)


class FrozenTextNetwork(Network):
    schema = FrozenTextSettings
    settings: FrozenTextSettings
    state_means: Tensor
    state_deviations: Tensor

    def __init__(self, settings: FrozenTextSettings, profile: Profile) -> None:
        super().__init__(settings, profile)
        preprocess = partial(reworded, wording=settings.wording, languages=profile.languages)
        self.text = TextEncoder(settings, settings.drop_layers, preprocess)
        self.has_pictures = settings.pictures and profile.pictures
        self.register_buffer("state_means", torch.zeros(self.text.width))
        self.register_buffer("state_deviations", torch.ones(self.text.width))

    @property
    def modalities(self) -> tuple[str, ...]:
        return ("text", "picture") if self.has_pictures else ("text",)

    def read(self, texts: Sequence[str]) -> TextStates:
        """As standard scores: a few of an encoder's dimensions are so large that they drown the rest."""
        text: TextStates = self.text(texts)
        return replace(text, states=(text.states - self.state_means) / self.state_deviations * text.mask[..., None])

    def fit(self, data: TrainingData) -> list[Epoch]:
        self.measure_states([sample.example for sample in data.train])
        return super().fit(data)

    @torch.no_grad()
    def measure_states(self, examples: Sequence[Example]) -> None:
        self.to(usable_device()).eval()
        self.state_means.zero_()
        self.state_deviations.fill_(1)
        examples = examples[:: len(examples) // _TEXTS_MEASURED + 1]
        with self.caching(), self.autocast():
            batches = scoring_batches(self.lengths(examples), self.settings)
            texts = [self.read([examples[at].text for at in batch]) for batch in batches]
        states = torch.cat([text.states[text.mask] for text in texts])
        self.state_means.copy_(states.mean(0))
        self.state_deviations.copy_(states.std(0).nan_to_num(1).clamp(min=1e-3))

    def load(self, path: Path) -> None:
        holders = {name: module for name, module in self.named_modules() if isinstance(module, Arrays)}
        for key, array in load_file(path).items() if holders else ():
            holder, _, name = key.rpartition(".")
            if holder in holders:
                holders[holder].keep(**{name: array})
        super().load(path)
