"""The settings that models share. The defaults here suit a CPU; presets are in runs/data/models.toml."""

from typing import Literal

from pydantic import Field, NonNegativeInt

from parakh.corpus.datafiles import Strict
from parakh.modeling.inputs.view import Formatting, Links


class Settings(Strict):
    seed: int = Field(42, ge=0, lt=2**32)
    field: Literal["auto", "text", "statement"] = "auto"
    formatting: Formatting | Literal["auto"] = "auto"
    """Punctuation, capitals, emoji, handles and labels such as "Jaipur News:". Only `keep_leaks` keeps them unasked."""
    links: Links | Literal["auto"] = "auto"
    """What stays of a web address: by default, its host if the formatting stays, and otherwise nothing."""
    undisguise: bool = True
    keep_leaks: bool = False
    """Read everything, even what gives the label away. Published scores are for this setting."""
    style_weights: bool | Literal["auto"] = "auto"
    """Weigh the rows so that style no longer predicts the label: by default, where the audit finds that it does."""
    class_weights: bool = True
    adversarial_weight: float = Field(0.1, ge=0)
    blend: bool = False
    """Add the linear baseline's score to the model's, with weights fitted on the validation split."""


class NetworkSettings(Settings):
    encoder: str = Field("FacebookAI/xlm-roberta-base", min_length=1)
    train_layers: NonNegativeInt | Literal["all"] = 2
    """How many of the encoder's top layers learn. What the frozen ones give is cached."""
    max_tokens: int = Field(128, ge=8)
    picture_encoder: str = Field("microsoft/resnet-50", min_length=1)
    train_picture_encoder: bool = False
    epochs: int = Field(3, ge=1)
    patience: int = Field(2, ge=1)
    batch_size: int = Field(16, ge=1)
    """Over all processes."""
    learning_rate: float = Field(1e-4, gt=0)
    """For pretrained weights."""
    head_learning_rate: float = Field(3e-4, gt=0)
    weight_decay: float = Field(0.01, ge=0)
    warm_up: float = Field(0.1, ge=0, lt=1)
    adversarial_every: int = Field(4, ge=1)
    """The adversarial loss is taken at one step in this many, with as many times its weight."""
    perturbation: float = Field(0.05, gt=0)
    """The length of the change to a text's embeddings, relative to their own."""
    alignment_weight: float = Field(0.3, ge=0)
    by_length: bool = True
    precision: Literal["auto", "bf16", "fp32"] = "auto"
    cache_gb: float = Field(20, ge=0)
    """The most that one encoder's cached features may take on disk."""
