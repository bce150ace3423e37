"""The settings of variants, balance and releases."""

from typing import Literal, get_args

from pydantic import Field

from parakh.corpus.datafiles import Strict
from parakh.corpus.settings.models import Phrase
from parakh.corpus.settings.values import LanguageCode, Share

TextMethod = Literal[
    "synonyms",
    "back_translation",
    "paraphrase",
    "lookalikes",
    "vowel_signs",
    "invisible",
    "misspellings",
    "romanisation",
]
PictureMethod = Literal["rotation", "flip", "noise", "brightness_contrast", "crop_zoom", "recompression"]

_INSTITUTIONS = """
    ANI PTI_News PIB_India PIBFactCheck PIBHindi PMOIndia MoHFW_INDIA ICMRDELHI RBI ECISVEEP UIDAI mygovindia
    WHO UN UNICEF CDCgov Reuters AFP AP BBCNews BBCHindi CNN YouTube
"""


class SyntheticSettings(Strict):
    model: Phrase
    """A sequence-to-sequence checkpoint or, with `url`, the name of a model at that endpoint."""
    url: str | None = Field(default=None, pattern=r"^https?://[^@?\s]+$")
    """The base address of an OpenAI-compatible server."""
    key_variable: str = "PARAKH_GENERATION_KEY"
    share: Share = 0.1
    """Of the real items."""


class AugmentSettings(Strict):
    training: list[TextMethod] = list(get_args(TextMethod))
    per_item: int = Field(default=2, ge=0)
    """How many of those methods each training item gets."""
    adversarial: list[TextMethod] = list(get_args(TextMethod))
    """Each validation and test item gets all of these."""
    pictures: list[PictureMethod] = list(get_args(PictureMethod))
    misaligned: bool = True
    word_share: float = Field(default=0.2, gt=0, le=0.5)
    sentences: int = Field(default=3, ge=1)
    """How many sentences of a text a model rewrites, besides the headline."""
    min_similarity: Share = 0.9
    spot_check: Share = 0.05
    wordnets: dict[LanguageCode, str] = {}
    """A WordNet database folder, or an Open Multilingual Wordnet table, for each language that has one."""
    synthetic: SyntheticSettings | None = None


class BalanceSettings(Strict):
    method: Literal["undersample", "oversample"] = "undersample"
    equal_languages: bool = False
    max_days: int = Field(default=365, ge=0)
    """How far apart the dates of a fake row and its real partner may be."""


class ReleaseSettings(Strict):
    description: str = ""
    licence: str = Field(default="other", pattern=r"^[a-z0-9][a-z0-9.+-]*$")
    """Of the collection and its labels, as the Hub spells it."""
    creator: str = ""
    extra_columns: list[str] = []
    """The imported columns, under `extra`, that releases hold."""
    equalised_pictures: bool = False
    public_handles: list[str] = _INSTITUTIONS.split()
    """Mentions of these accounts stay as they are."""
