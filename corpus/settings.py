"""What parakh.toml may hold."""

from math import isclose
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from corpus.datafiles import Strict
from corpus.languages import known_languages
from corpus.verdicts import Verdict

Name = Annotated[str, Field(pattern=r"^[\p{L}\p{N}][\p{L}\p{M}\p{N}._-]*$", max_length=80)]
"""Safe as a file name."""
LanguageCode = Annotated[str, Field(pattern=r"^[a-z]{2,3}$")]
Share = Annotated[float, Field(ge=0, le=1)]


class CrawlSettings(Strict):
    contact: str = Field("", pattern=r"^[ -~]*$")
    """An address or URL at which site owners can reach the curator. It is sent in the User-Agent."""
    timeout: float = Field(30, gt=0)
    retries: int = Field(3, ge=0)
    backoff: float = Field(1, ge=0)
    """Seconds before the first retry; each further one waits twice as long."""
    max_wait: float = Field(120, ge=0)
    """A host that asks for a longer pause is left until a later crawl."""
    revisit_days: float = Field(14, ge=0)
    """Fact-checks published this recently are fetched again, for corrections."""
    max_page_mb: float = Field(10, gt=0)
    max_picture_mb: float = Field(20, gt=0)
    max_listing_mb: float = Field(50, gt=0)
    pictures_per_item: int = Field(8, ge=0)


class CleanSettings(Strict):
    min_article_words: int = Field(50, ge=0)
    min_short_words: int = Field(3, ge=0)
    """For claims and posts."""


class LanguageSettings(Strict):
    model: str | None = None
    """A fastText model to use in place of the bundled one. A relative path starts at the workspace."""
    min_confidence: Share = 0.8
    """Below this probability the model is unsure, and an imported row's own language decides."""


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


class SplitSettings(Strict):
    train: Share = 0.7
    validation: Share = 0.15
    test: Share = 0.15

    @model_validator(mode="after")
    def _add_up(self) -> Self:
        if not isclose(self.train + self.validation + self.test, 1):
            raise ValueError("train, validation and test must add up to 1")
        return self


class Settings(Strict):
    name: Name = "dataset"
    languages: list[LanguageCode] = Field(default_factory=lambda: list(known_languages()), min_length=1)
    seed: int = 42
    workers: int | None = Field(None, ge=1)
    """Processes for the steps; by default, one for each core."""
    ratings: dict[str, Verdict] = {}
    """The curator's verdicts for ratings that Parakh does not understand."""
    crawl: CrawlSettings = CrawlSettings()
    clean: CleanSettings = CleanSettings()
    language: LanguageSettings = LanguageSettings()
    images: ImageSettings = ImageSettings()
    dedup: DedupSettings = DedupSettings()
    split: SplitSettings = SplitSettings()
