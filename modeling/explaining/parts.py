"""An example with some of its words, picture regions or modalities taken out."""

from collections.abc import Sequence
from dataclasses import replace
from io import BytesIO
from itertools import compress, product

import numpy as np
from PIL import Image

from parakh.modeling.explaining.surrogates import Masks
from parakh.modeling.inputs.examples import Example, Picture
from parakh.modeling.inputs.spans import Span, part_spans, without
from parakh.modeling.inputs.view import View

Box = tuple[float, float, float, float]
"""Left, top, right and bottom, as shares of the picture's size."""

GRID = 4
REGIONS: list[Box] = [
    (column / GRID, row / GRID, (column + 1) / GRID, (row + 1) / GRID) for row, column in product(range(GRID), repeat=2)
]
_SIDE = 224
_GREY = 128
_MOST_LABEL_PARTS = 24


def read_spans(view: View, text: str) -> list[Span]:
    """The parts of a text that can move a score, which are those that the view does not drop."""
    spans, prepared = part_spans(text), view.prepared(text)
    # A label is dropped for where it stands, and so shows as an end of the text whose loss changes nothing.
    starts = [start for start, _ in spans[:_MOST_LABEL_PARTS]]
    first = max((start for start in starts if view.prepared(text[start:]) == prepared), default=0)
    ends = [end for _, end in spans[-_MOST_LABEL_PARTS:] if end > first]
    last = min((end for end in ends if view.prepared(text[first:end]) == prepared), default=len(text))
    return [(start, end) for start, end in spans if first <= start and end <= last and view.prepared(text[start:end])]


def with_words(example: Example, spans: Sequence[Span], masks: Masks) -> list[Example]:
    return [replace(example, text=without(example.text, compress(spans, ~mask))) for mask in masks]


def with_regions(example: Example, picture: Picture, masks: Masks) -> list[Example]:
    """A hidden region is grey. The picture keeps its place in the graph."""
    pixels = np.asarray(picture.open().resize((_SIDE, _SIDE), Image.Resampling.BICUBIC))
    shown = []
    for mask in masks:
        kept = mask.reshape(GRID, GRID).repeat(_SIDE // GRID, 0).repeat(_SIDE // GRID, 1)
        Image.fromarray(np.where(kept[..., None], pixels, np.uint8(_GREY))).save(file := BytesIO(), "BMP")
        covered = replace(Picture.of(file.getvalue(), picture.phash or picture.digest), text=picture.text)
        shown.append(replace(example, picture=covered))
    return shown


def modalities_of(example: Example) -> list[str]:
    found = {"text": example.text, "picture": example.picture, "context": example.source or example.social}
    return [name for name, part in found.items() if part]


def with_modalities(example: Example, names: Sequence[str], masks: Masks) -> list[Example]:
    def without_these(absent: list[str]) -> Example:
        one = replace(example, text="", text_en=None) if "text" in absent else example
        one = replace(one, picture=None) if "picture" in absent else one
        return replace(one, source=None, social={}) if "context" in absent else one

    return [without_these(list(compress(names, ~mask))) for mask in masks]
