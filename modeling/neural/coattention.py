"""ViLBERT's two streams, each attending to the other. transformers has no ViLBERT, so these layers start untrained."""

from dataclasses import dataclass

import torch
from pydantic import Field
from torch import Tensor, nn

from parakh.modeling.neural.encoders.backbones import MinMaxEncoder, picture_encoder
from parakh.modeling.neural.encoders.objects import ObjectDetector
from parakh.modeling.neural.encoders.regions import RegionEncoder, Regions
from parakh.modeling.neural.frozen_text import FrozenTextSettings
from parakh.modeling.neural.layers import masked_mean

HEAD_WIDTH = 32
_GRID = 7


class TwoStreamSettings(FrozenTextSettings):
    width: int = Field(128, ge=HEAD_WIDTH, multiple_of=HEAD_WIDTH)
    coattention_layers: int = Field(1, ge=1)
    object_encoder: str = ""
    """An object detector, such as facebook/detr-resnet-50. With none, a picture is one region."""
    min_max_pixels: bool = False
    social: bool = True


@dataclass(frozen=True)
class Stream:
    states: Tensor
    mask: Tensor

    @property
    def present(self) -> Tensor:
        return self.mask.any(1)

    def mean(self) -> Tensor:
        return masked_mean(self.states, self.mask)


def feed_forward(width: int, dropout: float) -> nn.Module:
    widened = nn.Linear(width, 2 * width), nn.GELU(), nn.Linear(2 * width, width)
    return nn.Sequential(nn.LayerNorm(width), *widened, nn.Dropout(dropout))


class _Attending(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.own_norm, self.other_norm = nn.LayerNorm(width), nn.LayerNorm(width)
        self.attention = nn.MultiheadAttention(width, width // HEAD_WIDTH, batch_first=True)
        self.feed_forward = feed_forward(width, 0.1)

    def forward(self, own: Stream, other: Stream) -> Stream:
        """A row that lacks either stream takes nothing from the other."""
        both = (own.present & other.present)[:, None]
        asking, asked = self.own_norm(own.states), self.other_norm(other.states)
        # Such a row is left unmasked, since attention over nothing is undefined, and its result is then dropped.
        found, _ = self.attention(asking, asked, asked, key_padding_mask=~other.mask & both, need_weights=False)
        states = own.states + found * both[..., None]
        return Stream(states + self.feed_forward(states), own.mask)


class CoAttention(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.among_regions, self.to_picture, self.to_text = (_Attending(width) for _ in range(3))

    def forward(self, text: Stream, picture: Stream) -> tuple[Stream, Stream]:
        picture = self.among_regions(picture, picture)
        return self.to_picture(text, picture), self.to_text(picture, text)


class TwoStreams(nn.Module):
    def __init__(self, text_width: int, settings: TwoStreamSettings, regions: RegionEncoder | None) -> None:
        """With no `regions`, there is only the text stream."""
        super().__init__()
        width = settings.width
        self.words = nn.Sequential(nn.Linear(text_width, width), nn.GELU(), nn.Dropout(0.1))
        self.pictures = nn.Sequential(nn.Linear(regions.width, width), nn.Dropout(0.1)) if regions else None
        self.layers = nn.ModuleList(CoAttention(width) for _ in range(settings.coattention_layers if regions else 0))
        self.norm = nn.LayerNorm(width)

    def forward(self, text: Stream, regions: Regions | None) -> tuple[Stream, Stream]:
        text = Stream(self.words(text.states).float(), text.mask)
        picture = Stream(torch.zeros_like(text.states[:, :1]), torch.zeros_like(text.mask[:, :1]))
        if self.pictures and regions:
            picture = Stream(self.pictures(regions.states).float(), regions.mask)
        for layer in self.layers:
            text, picture = layer(text, picture)
        text, picture = (Stream(self.norm(one.states) * one.mask[..., None], one.mask) for one in (text, picture))
        return text, picture


def region_encoder(settings: TwoStreamSettings) -> RegionEncoder:
    detector = ObjectDetector(settings.object_encoder, settings) if settings.object_encoder else None
    pictures = (MinMaxEncoder if settings.min_max_pixels else picture_encoder)(settings, _GRID if detector else 1)
    return RegionEncoder(pictures, detector)
