"""What a model is shown. Nothing here states a label, so no model can be given one."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from hashlib import sha256
from io import BytesIO
from typing import TYPE_CHECKING, Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from parakh.corpus.errors import ParakhError
from parakh.corpus.item import Label

if TYPE_CHECKING:
    from PIL import Image

CLASSES: tuple[Label, Label] = ("fake", "real")
FAKE, REAL = 0, 1
SOCIAL_FIGURES = (
    *("followers", "friends", "posts", "verified", "account_age_days"),
    *("shares", "likes", "replies", "upvote_ratio"),
)


@dataclass(frozen=True)
class Picture:
    digest: str
    read: Callable[[], bytes] = field(compare=False, repr=False)
    phash: str | None = field(default=None, compare=False)
    text: str | None = field(default=None, compare=False)
    """What is written in it."""

    @classmethod
    def of(cls, content: bytes, phash: str | None = None) -> Self:
        return cls(sha256(content).hexdigest(), lambda: content, phash)

    def open(self) -> Image.Image:
        from PIL import Image

        try:
            return Image.open(BytesIO(self.read())).convert("RGB")
        except (OSError, Image.DecompressionBombError) as error:
            raise ParakhError(f"The picture with the SHA-256 {self.digest} cannot be decoded.") from error


@dataclass(frozen=True)
class Example:
    text: str = ""
    language: str | None = None
    text_en: str | None = None
    picture: Picture | None = None
    source: str | None = None
    social: Mapping[str, Any] = field(default_factory=dict)
    """The keys of `parakh.corpus.item.Social`. What is not known is absent."""

    @property
    def english(self) -> str | None:
        """The text, if it is in English or may be, and otherwise its translation."""
        return (self.text if self.language == "en" else self.text_en or (None if self.language else self.text)) or None

    @property
    def is_empty(self) -> bool:
        return not (self.text.strip() or self.picture)


class Sample(NamedTuple):
    """An example to learn from, with the story that it belongs to."""

    example: Example
    label: int
    group: str
    weight: float = 1.0


def sample_weights(samples: Sequence[Sample]) -> NDArray[np.float64]:
    return np.array([sample.weight for sample in samples])


def training_weights(samples: Sequence[Sample], balanced: bool) -> NDArray[np.float64]:
    """Each sample's weight in a loss. If they are to be `balanced`, each class gets half of the whole."""
    weights, labels = sample_weights(samples), np.array([sample.label for sample in samples])
    return weights * weights.sum() / (2 * np.bincount(labels, weights)[labels]) if balanced else weights
