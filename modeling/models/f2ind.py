"""F²IND: masked attention over a text vector and a picture vector, and then a neuro-fuzzy layer."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
from math import cos, pi
from typing import Any

import torch
from pydantic import Field
from torch import Tensor, nn

from parakh.modeling.inputs.examples import FAKE, REAL, Example
from parakh.modeling.inputs.profile import Profile
from parakh.modeling.models.late import TwoVectors, TwoVectorSettings
from parakh.modeling.neural.classifier import Output
from parakh.modeling.neural.layers import AttentionPool
from parakh.modeling.neural.vectors import two_logits

_INPUTS, _MEMBERSHIPS = 4, 2
_FOCUS = 2
_RULES_SHOWN, _LEAST_SHOWN = 4, 0.05
# As torch's OneCycleLR has them.
_FIRST_RATE, _LAST_RATE = 1 / 25, 1 / 25e4


class F2indSettings(TwoVectorSettings):
    anfis: bool = True
    width: int = Field(512, ge=1)
    epochs: int = Field(10, ge=1)
    patience: int = Field(10, ge=1)
    """OneCycle does best at its end, so it is not stopped early."""
    warm_up: float = Field(0.3, gt=0, lt=1)
    picture_learning_rate: float = Field(1e-5, gt=0)
    fuzzy_learning_rate: float = Field(1e-2, gt=0)
    bce_weight: float = Field(0.5, ge=0)
    huber_weight: float = Field(0.2, ge=0)
    focal_weight: float = Field(0.3, ge=0)


class Anfis(nn.Module):
    """A first-order Takagi-Sugeno system, with a rule for each choice of one membership for every input."""

    choices: Tensor

    def __init__(self, inputs: int = _INPUTS, memberships: int = _MEMBERSHIPS) -> None:
        super().__init__()
        self.centres = nn.Parameter(torch.linspace(-1, 1, memberships).repeat(inputs, 1))
        self.log_spreads = nn.Parameter(torch.zeros(inputs, memberships))
        self.consequents = nn.Linear(inputs, memberships**inputs)
        self.register_buffer("choices", torch.tensor(list(product(range(memberships), repeat=inputs))), False)

    def forward(self, inputs: Tensor) -> tuple[Tensor, Tensor]:
        """Each rule's normalised firing strength, and its output."""
        # In logarithms, since far from every centre the product of Gaussians is 0 over 0.
        degrees = -(((inputs[..., None] - self.centres) / self.log_spreads.exp()) ** 2) / 2
        strengths = degrees[:, torch.arange(len(self.centres), device=inputs.device), self.choices].sum(2).softmax(1)
        return strengths, self.consequents(inputs).float()

    def condition(self, rule: int) -> str:
        chosen = self.centres.gather(1, self.choices[rule, :, None])[:, 0]
        levels = ("high" if is_high else "low" for is_high in chosen > self.centres.mean(1))
        return " and ".join(f"x{number} is {level}" for number, level in enumerate(levels, 1))


@dataclass
class FuzzyOutput(Output):
    strengths: Tensor | None = None
    outputs: Tensor | None = None


class F2ind(TwoVectors):
    schema = F2indSettings
    settings: F2indSettings

    def __init__(self, settings: F2indSettings, profile: Profile) -> None:
        super().__init__(settings, profile)
        self.projections = nn.ModuleList(nn.Linear(width, settings.width) for width in self.widths.values())
        self.over_modalities = AttentionPool(settings.width) if len(self.widths) > 1 else None
        self.narrowing = nn.Sequential(nn.GELU(), nn.Linear(settings.width, _INPUTS if settings.anfis else 1))
        self.anfis = Anfis() if settings.anfis else None

    def forward(self, examples: Sequence[Example]) -> FuzzyOutput:
        vectors, present = self.vectors(examples)
        stacked = torch.stack([project(one).float() for project, one in zip(self.projections, vectors, strict=True)], 1)
        fused, shares = self.over_modalities(stacked, present) if self.over_modalities else (stacked[:, 0], present)
        attention = dict(zip(self.modalities, shares.detach().float().unbind(1), strict=True))
        inputs = self.narrowing(fused).float()
        if not self.anfis:
            return FuzzyOutput(two_logits(inputs[:, 0]), modality_attention=attention)
        strengths, outputs = self.anfis(inputs)
        logits = two_logits((strengths * outputs).sum(1))
        return FuzzyOutput(logits, modality_attention=attention, strengths=strengths, outputs=outputs)

    def losses(self, output: Output, labels: Tensor) -> Tensor:
        settings, bce = self.settings, super().losses(output, labels)
        fake = (output.logits[:, FAKE] - output.logits[:, REAL]).sigmoid()
        huber = nn.functional.huber_loss(fake, (labels == FAKE).float(), reduction="none")
        focal = (1 - torch.exp(-bce)) ** _FOCUS * bce
        return settings.bce_weight * bce + settings.huber_weight * huber + settings.focal_weight * focal

    def parameter_groups(self) -> list[dict[str, Any]]:
        settings = self.settings
        rates = {
            "text": settings.learning_rate,
            "picture": settings.picture_learning_rate,
            "anfis": settings.fuzzy_learning_rate,
        }
        return [
            {
                "params": [weights for weights in part.parameters() if weights.requires_grad],
                "lr": rates.get(name, settings.head_learning_rate),
            }
            for name, part in self.named_children()
        ]

    def schedule(self, done: float) -> float:
        """OneCycle."""
        peak = self.settings.warm_up
        least, away = (_FIRST_RATE, 1 - done / peak) if done < peak else (_LAST_RATE, (done - peak) / (1 - peak))
        return least + (1 - least) * (1 + cos(pi * away)) / 2

    def remarks(self, example: Example) -> list[str]:
        if not self.anfis:
            return []
        [(_, output)] = self.outputs([example])
        assert isinstance(output, FuzzyOutput) and output.strengths is not None and output.outputs is not None
        strengths, outputs = output.strengths[0].tolist(), output.outputs[0].tolist()
        strongest = sorted(range(len(strengths)), key=lambda rule: -strengths[rule])[:_RULES_SHOWN]
        return [
            f"Rule {rule + 1} fired at {strengths[rule]:.0%}: if {self.anfis.condition(rule)}, "
            f"then {'fake' if outputs[rule] > 0 else 'real'} ({outputs[rule]:+.2f} in log-odds of fake)."
            for rule in strongest
            if strengths[rule] >= _LEAST_SHOWN
        ]
