"""HEMT-Fake (section 4 of its paper): text, picture and graph branches, fused by attention."""

from collections.abc import Sequence
from typing import Literal

import numpy as np
import torch
from pydantic import Field
from torch import Tensor, nn

from parakh.modeling.base.model import Epoch, Scores, TrainingData
from parakh.modeling.base.settings import NetworkSettings
from parakh.modeling.inputs.examples import Example
from parakh.modeling.inputs.profile import Profile
from parakh.modeling.neural.classifier import Output
from parakh.modeling.neural.encoders.graph import GraphEncoder
from parakh.modeling.neural.encoders.joint import JointEncoder, PictureFit
from parakh.modeling.neural.encoders.pictures import PictureEncoder
from parakh.modeling.neural.encoders.text import TextEncoder, TextStates
from parakh.modeling.neural.layers import AttentionPool, Bidirectional, Convolutions, masked_mean
from parakh.modeling.neural.network import Network

_MODALITY_OF = {"encoder": "text", "cnn": "text", "lstm": "text", "picture": "picture", "graph": "context"}


class HemtSettings(NetworkSettings):
    cnn: bool = True
    lstm: bool = True
    pictures: bool = True
    joint_encoder: str = ""
    """A CLIP or SigLIP checkpoint, which tells the picture branch and the alignment head how well the picture fits."""
    graph: bool = True
    fusion: Literal["attention", "concatenation"] = "attention"
    hierarchical_attention: bool = True
    width: int = Field(512, ge=16, multiple_of=8)
    """Of the fusion layer. The other new layers keep the paper's proportions to it."""
    modality_dropout: float = Field(0.15, ge=0, lt=1)
    """How often training hides an item's picture or graph, so that the model copes without them."""


class Hemt(Network):
    schema = HemtSettings
    settings: HemtSettings

    def __init__(self, settings: HemtSettings, profile: Profile) -> None:
        super().__init__(settings, profile)
        width, quarter = settings.width, settings.width // 4
        self.text = TextEncoder(settings, sentences=settings.hierarchical_attention)
        self.cnn = Convolutions(self.text.width, (3, 5, 7), (quarter, quarter, 2 * quarter)) if settings.cnn else None
        self.lstm = Bidirectional(nn.LSTM, self.text.width, 2 * quarter, 2, 0.3) if settings.lstm else None
        self.picture = PictureEncoder(settings) if settings.pictures and profile.pictures else None
        self.graph = GraphEncoder(profile, quarter) if settings.graph and "graph" not in profile.lacks else None
        parts = {"encoder": self.text, "cnn": self.cnn, "lstm": self.lstm, "picture": self.picture, "graph": self.graph}
        self.projections = nn.ModuleDict(
            {
                name: nn.Sequential(nn.Linear(part.width, width), nn.LayerNorm(width))
                for name, part in parts.items()
                if part
            }
        )
        if settings.hierarchical_attention:
            self.over_tokens, self.over_sentences = AttentionPool(self.text.width), AttentionPool(self.text.width)
        if self.picture:
            self.judges_alignment = True
            self.comparison = nn.Sequential(nn.Linear(2 * width, width), nn.ReLU())
            self.fits = nn.Linear(width, 1)
        self.picture_fit = None
        if self.picture and settings.joint_encoder:
            self.picture_fit = PictureFit(JointEncoder(settings.joint_encoder, settings))
            self.fit_projection = nn.Linear(PictureFit.width, width)
        if settings.fusion == "attention":
            self.fusion = nn.MultiheadAttention(width, 8, dropout=0.1, batch_first=True)
            self.over_modalities = AttentionPool(width)
        self.dropout = nn.Dropout(0.3)
        self.classifier = nn.Sequential(
            nn.Linear(width * (1 if settings.fusion == "attention" else len(self.projections)), quarter),
            nn.ReLU(),
            nn.Dropout(0.4),
            nn.Linear(quarter, 2),
        )

    @property
    def modalities(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(_MODALITY_OF[branch] for branch in self.projections))

    def fit(self, data: TrainingData) -> list[Epoch]:
        if self.picture_fit:
            with self.caching():
                self.picture_fit.measure(data)
        return super().fit(data)

    def alignment(self, examples: Sequence[Example]) -> Scores | None:
        """By the joint encoder where it can tell, which is far surer than what is learnt from a dataset's pairs."""
        if not self.picture_fit:
            return super().alignment(examples)
        found = self.picture_fit.log_odds(examples)
        if others := np.flatnonzero(np.isnan(found)).tolist():
            found[others] = super().alignment([examples[at] for at in others])
        return found

    def forward(self, examples: Sequence[Example]) -> Output:
        text = self.text([example.text for example in examples])
        vectors, masks, alignment = {}, {}, None
        vectors["encoder"], token_weights = self._read(text)
        if self.cnn:
            vectors["cnn"] = self.cnn(text.states, text.mask)
        if self.lstm:
            vectors["lstm"] = masked_mean(self.lstm(text.states, text.mask), text.mask)
        if self.picture:
            pictures = self.picture([example.picture for example in examples])
            vectors["picture"], masks["picture"] = pictures.mean(), pictures.present
        if self.graph:
            vectors["graph"], masks["graph"] = self.graph(examples)
        branches = {name: self.projections[name](self.dropout(vector)).float() for name, vector in vectors.items()}
        if self.picture:
            words, picture = branches["encoder"], branches["picture"]
            comparison = self.comparison(torch.cat([words * picture, (words - picture).abs()], 1))
            alignment, branches["picture"] = self.fits(comparison)[:, 0], picture + comparison
        if self.picture_fit:
            branches["picture"] = branches["picture"] + self.fit_projection(self.picture_fit(examples))

        present = torch.stack(
            [self._thinned(masks[name]) if name in masks else text.mask[:, 0] for name in branches], 1
        )
        fused, shares = self._fuse(torch.stack(list(branches.values()), 1), present)
        of_branch = list(zip(branches, shares.detach().T, strict=True))
        modalities = {
            modality: torch.stack([share for name, share in of_branch if _MODALITY_OF[name] == modality]).sum(0)
            for modality in self.modalities
        }
        attention = None if token_weights is None else (text.spans, token_weights.detach())
        return Output(self.classifier(fused), alignment, attention, modalities)

    def _read(self, text: TextStates) -> tuple[Tensor, Tensor | None]:
        """Tokens into sentences and sentences into the text, with each token's share of the whole."""
        if not self.settings.hierarchical_attention:
            return text.mean(), None
        members = text.sentence_masks()
        sentences, within = self.over_tokens(text.states, members)
        whole, between = self.over_sentences(sentences, members.any(2))
        return whole, (between[..., None] * within).sum(1)

    def _thinned(self, present: Tensor) -> Tensor:
        hidden = self.settings.modality_dropout if self.training else 0
        return present & (torch.rand(len(present), device=present.device) >= hidden)

    def _fuse(self, branches: Tensor, present: Tensor) -> tuple[Tensor, Tensor]:
        if self.settings.fusion == "concatenation":
            return (branches * present[..., None]).flatten(1), present / present.sum(1, keepdim=True)
        attended, _ = self.fusion(branches, branches, branches, key_padding_mask=~present, need_weights=False)
        fused, shares = self.over_modalities(branches + attended, present)
        return fused, shares
