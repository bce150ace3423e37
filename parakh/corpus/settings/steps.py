"""The settings of the steps that need no model."""

from datetime import date
from math import isclose
from typing import Literal, Self

from pydantic import Field, model_validator

from parakh.corpus.datafiles import Strict
from parakh.corpus.settings.values import Share


class CleanSettings(Strict):
    min_article_words: int = Field(50, ge=0)
    min_short_words: int = Field(3, ge=0)
    """For claims and posts."""


class LanguageSettings(Strict):
    model: str | None = None
    """A fastText model to use in place of the bundled one. A relative path starts at the workspace."""
    min_confidence: Share = 0.8
    """Below this probability the model is unsure, and an imported row's own language decides."""


class ClaimSettings(Strict):
    hold_back: bool = True
    """Whether the debunks and bylines among the fake rows are dropped."""


class ImageSettings(Strict):
    min_side: int = Field(32, ge=1)
    """In pixels. Smaller pictures are icons and trackers."""


class DedupSettings(Strict):
    method: Literal["minhash", "simhash"] = "minhash"
    """How candidates are found. Either way, each is confirmed against the texts."""
    simhash_similarity: float = Field(default=0.85, ge=0.75, le=1)
    min_overlap: float = Field(default=0.6, ge=0.5, le=1)
    """The least Jaccard similarity of two copies' word pairs."""
    short_words: int = Field(default=50, ge=0)
    """A text with fewer words is a copy only if every word is the same."""
    photo_distance: int = Field(default=6, ge=0, le=12)
    """The most bits in which two pHashes of one photo differ."""
    stock_picture_stories: int = Field(default=5, ge=2)
    """A picture with this many texts links them only if they are about one thing."""


class StorySettings(Strict):
    link: bool = True
    """Whether rewordings and translations of one story share a group."""


class SplitSettings(Strict):
    train: Share = 0.7
    validation: Share = 0.15
    test: Share = 0.15
    by: Literal["story", "time", "source"] = "story"
    validation_from: date | None = None
    test_from: date | None = None
    """By time, the first day of each split. Without them, the shares decide."""
    validation_sources: list[str] = []
    test_sources: list[str] = []
    """By source, the sources of each split. Without them, the shares decide."""

    @property
    def rule(self) -> object:
        """What makes every item's split void when it changes."""
        return self.by, self.validation_from, self.test_from, self.validation_sources, self.test_sources

    @model_validator(mode="after")
    def _add_up(self) -> Self:
        if not isclose(self.train + self.validation + self.test, 1):
            raise ValueError("train, validation and test must add up to 1")
        if (self.validation_from or self.test_from) and self.by != "time":
            raise ValueError('validation_from and test_from need by = "time"')
        if (self.validation_sources or self.test_sources) and self.by != "source":
            raise ValueError('validation_sources and test_sources need by = "source"')
        if self.validation_from and self.test_from and self.validation_from > self.test_from:
            raise ValueError("validation_from is later than test_from")
        return self
