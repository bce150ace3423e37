"""The settings of the steps that use a model."""

from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from parakh.corpus.datafiles import Strict
from parakh.corpus.settings.values import LanguageCode, Name, Share

Preset = Literal["default", "small"]
Direction = Annotated[str, Field(pattern=r"^(en-[a-z]{2,3}|[a-z]{2,3}-en)$")]
Phrase = Annotated[str, Field(pattern=r"\S")]


class CheckpointSettings(Strict):
    """Each is a hub name or a folder, in place of the preset's. A relative folder starts at the workspace."""

    embedder: Phrase | None = None
    contradiction_model: Phrase | None = None
    entailment_model: Phrase | None = None
    masked_lm: Phrase | None = None
    paraphraser: Phrase | None = None
    picture_model: Phrase | None = None


class TranslationModel(Strict):
    """A sequence-to-sequence checkpoint. A bare string stands for `model`."""

    model: Phrase
    prefix: str | None = None
    """Put before each sentence: a Marian target token, or an instruction that may name {source} and {target}."""
    licence: str | None = None
    """By default, what the checkpoint's card says."""
    poor: bool = False
    """Of a translator out of English. Checks of its back-translations then only advise, and it makes no variants."""

    @model_validator(mode="before")
    @classmethod
    def _from_name(cls, value: Any) -> Any:
        return {"model": value} if isinstance(value, str) else value


class TranslationApi(Strict):
    kind: Literal["libretranslate", "openai"]
    url: str = Field(pattern=r"^https?://[^@?\s]+$")
    """The base address, with no credentials in it."""
    model: str | None = None
    key_variable: str = "PARAKH_TRANSLATION_KEY"
    """The environment variable that holds the key."""
    licence: str | None = None
    timeout: float = Field(default=120, gt=0)

    @model_validator(mode="after")
    def _has_model(self) -> Self:
        if self.kind == "openai" and not self.model:
            raise ValueError("an OpenAI-compatible engine needs `model`")
        return self


class GateSettings(Strict):
    min_round_trip: Share = 0.55
    """The paper's rule: the least cosine between a text and its back-translation."""
    min_chrf: float = Field(default=20, ge=0, le=100)
    min_bleu: float = Field(default=0, ge=0, le=100)
    max_ter: float | None = Field(default=None, ge=0)
    min_agreement: dict[LanguageCode, float] = {}
    """Between a text and its English, in place of the embedder's calibrated values."""
    min_length: Share = 0.67
    max_length: float = Field(default=1.7, ge=1)
    """Both are relative to the length that is usual for a translation of the text."""


class TranslationSettings(Strict):
    engine: Literal["local", "api"] = "local"
    """With `local`, an `api` that is configured serves the languages whose checkpoints cannot be had."""
    model: TranslationModel | None = None
    """One checkpoint for every direction, such as NLLB."""
    directions: dict[Direction, TranslationModel] = {}
    beams: int = Field(default=1, ge=1, le=16)
    api: TranslationApi | None = None
    gate: GateSettings = GateSettings()

    @model_validator(mode="after")
    def _has_api(self) -> Self:
        if self.engine == "api" and not self.api:
            raise ValueError('engine = "api" needs a [translation.api] table')
        return self


class EvidenceSettings(Strict):
    keep: int = Field(default=10, ge=1, le=100)
    min_score: Share = 0.2
    firm_share: float = Field(default=1, ge=0.5)
    """Above 1, only appearances take a claim's label. An item must otherwise repeat all of the claim."""


class EnrichSettings(Strict):
    topics: dict[Name, Annotated[list[Phrase], Field(min_length=1)]] | None = None
    """Each topic with a few phrases that describe it, in place of the built-in topics. An empty table means none."""
    picture_text: bool = True
    capture_gap_days: int = Field(default=30, ge=1)
    """A photo taken further than this from its story's date gets a note."""
