"""EMFND's four classifiers of co-attended states (5.5 to 5.8), and the T5 that combines them (5.11)."""

from typing import Any

import torch
from pydantic import Field
from torch import Tensor, nn

from parakh.corpus.errors import ParakhError
from parakh.modeling.inputs.profile import Profile
from parakh.modeling.neural.coattention import HEAD_WIDTH, Stream, TwoStreamSettings
from parakh.modeling.neural.encoders.pretrained import Pretrained
from parakh.modeling.neural.layers import AttentionPool, Bidirectional
from parakh.modeling.neural.resampling import Resampling
from parakh.modeling.neural.transformer_xl import TransformerXl
from parakh.modeling.neural.vectors import VectorNetwork

MEMBERS = ("Bi-GRU", "Transformer-XL", "DistilBERT", "XLNet")
_MOST_POSITIONS = 512


class EmfndSettings(TwoStreamSettings):
    epochs: int = Field(3, ge=1)
    max_tokens: int = Field(128, ge=8, le=_MOST_POSITIONS)
    sentiment: bool = True
    similarities: bool = True
    knowledge: bool = True
    """The text written in the picture, and the names of its objects."""
    mu: float = Field(0.5, gt=0, le=1)
    """The text's share of the loss. The picture has the rest."""
    resampling: Resampling = "none"
    stacking_folds: int = Field(1, ge=0)
    """Where T5's rows come from: so many folds, or with 1 a held-out eighth. With 0 the soft vote decides."""
    gru_width: int = Field(48, ge=1)
    gru_dropout: float = Field(0.1, ge=0, lt=1)
    xl_width: int = Field(64, ge=HEAD_WIDTH, multiple_of=HEAD_WIDTH)
    xl_layers: int = Field(1, ge=1)
    xl_segment: int = Field(64, ge=1)
    xl_memory: int = Field(256, ge=0)
    distilbert_encoder: str = ""
    """For this and the next two, a checkpoint. With none, it is one small untrained layer of that architecture."""
    xlnet_encoder: str = ""
    t5_encoder: str = ""
    gru_learning_rate: float = Field(1e-3, gt=0)
    meta_epochs: int = Field(10, ge=1)


class Layers(nn.Module):
    """A model of transformers that is given states in place of tokens."""

    def __init__(self, family: str, checkpoint: str, settings: EmfndSettings) -> None:
        super().__init__()
        from transformers import AutoConfig, AutoModel, T5EncoderModel

        self.pretrained: Pretrained | None = None
        if checkpoint:
            self.pretrained = Pretrained(checkpoint, "T5EncoderModel" if family == "t5" else "AutoModel", settings)
            if (found := self.model.config.model_type) != family:
                raise ParakhError(f"`{family}_encoder` must be a checkpoint of {family}, and {checkpoint} is {found}.")
        else:
            config: Any = AutoConfig.for_model(family, vocab_size=8, **_SMALL[family])
            self.untrained = (T5EncoderModel if family == "t5" else AutoModel.from_config)(config)
        self.model.get_input_embeddings().requires_grad_(False)
        self.width: int = self.model.config.hidden_size

    @property
    def model(self) -> Any:
        return self.pretrained.model if self.pretrained else self.untrained

    def forward(self, states: Tensor, mask: Tensor) -> Tensor:
        found: Tensor = self.model(inputs_embeds=states, attention_mask=mask.float()).last_hidden_state
        return found


_SMALL: dict[str, dict[str, Any]] = {
    "distilbert": {"dim": 64, "hidden_dim": 128, "n_layers": 1, "n_heads": 2, "attention_dropout": 0.0, "dropout": 0.0},
    "xlnet": {"d_model": 64, "d_inner": 128, "n_layer": 1, "n_head": 2, "dropout": 0.0, "initializer_range": 0.1},
    "t5": {"d_model": 32, "d_ff": 64, "d_kv": 16, "num_layers": 1, "num_heads": 2},
}


class Members(nn.Module):
    def __init__(self, settings: EmfndSettings) -> None:
        super().__init__()
        self.gru = Bidirectional(nn.GRU, settings.width, settings.gru_width, 3, settings.gru_dropout)
        self.over_tokens = AttentionPool(self.gru.width)
        self.xl = TransformerXl(settings.xl_width, settings.xl_layers, settings.xl_segment, settings.xl_memory)
        self.distilbert = Layers("distilbert", settings.distilbert_encoder, settings)
        self.xlnet = Layers("xlnet", settings.xlnet_encoder, settings)
        widths = settings.xl_width, self.distilbert.width, self.xlnet.width
        self.inputs = nn.ModuleList(nn.Linear(settings.width, width) for width in widths)
        self.outputs = nn.ModuleList(nn.Linear(width, 2) for width in (self.gru.width, *widths))

    def forward(self, text: Stream) -> tuple[Tensor, Tensor]:
        """Logits, as batch x MEMBERS x 2, and the Bi-GRU's attention."""
        mask = text.mask
        last = torch.arange(len(mask), device=mask.device), mask.sum(1) - 1
        for_xl, for_distilbert, for_xlnet = (widen(text.states).float() for widen in self.inputs)
        # A GRU's many small steps are slower in bf16.
        with torch.autocast("cpu", enabled=False):
            pooled, attention = self.over_tokens(self.gru(text.states, mask), mask)
        vectors = (
            pooled,
            self.xl(for_xl)[last],
            self.distilbert(for_distilbert, mask)[:, 0],
            self.xlnet(for_xlnet, mask)[last],
        )
        logits = [classify(vector).float() for classify, vector in zip(self.outputs, vectors, strict=True)]
        return torch.stack(logits, 1), attention


class MetaClassifier(VectorNetwork):
    """Each class's log-probability, from each member and from their vote, is one token. T5 corrects the vote."""

    def __init__(self, settings: EmfndSettings) -> None:
        own = {"epochs": settings.meta_epochs, "adversarial_weight": 0, "precision": "fp32"}
        super().__init__(settings.model_copy(update=own), Profile())
        self.t5 = Layers("t5", settings.t5_encoder, settings)
        tokens = 2 * (len(MEMBERS) + 1)
        self.identities, self.directions = (nn.Parameter(torch.randn(tokens, self.t5.width)) for _ in range(2))
        self.correction = nn.Linear(self.t5.width, 2)
        for weights in self.correction.parameters():
            nn.init.zeros_(weights)

    def logits(self, vectors: Tensor) -> Tensor:
        tokens = self.identities + vectors[..., None] * self.directions / 2
        corrected: Tensor = vectors[:, -2:] + self.correction(self.t5(tokens, torch.ones_like(vectors)).mean(1))
        return corrected
