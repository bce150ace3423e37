"""The annotation team, and how it works."""

from collections import Counter
from typing import Annotated, Literal, Self

from pydantic import Field, StringConstraints, model_validator

from parakh.corpus.datafiles import Strict
from parakh.corpus.settings.values import LanguageCode, Share


class Member(Strict):
    email: Annotated[str, StringConstraints(strip_whitespace=True, to_lower=True, pattern=r"^[^@\s]+@[^@\s]+\.\S+$")]
    languages: list[LanguageCode] = Field(min_length=1)
    role: Literal["annotator", "adjudicator"] = "annotator"


class AnnotationSettings(Strict):
    url: str | None = Field(None, pattern=r"^https?://")
    """An existing Label Studio. Without it, the one that `annotate serve` runs."""
    team: list[Member] = []
    overlap: int = Field(3, ge=1)
    adaptive_overlap: bool = False
    """Whether two votes are enough where they agree with each other and with the label that the item had."""
    full_overlap_share: float = Field(0.1, gt=0, le=1)
    """With adaptive overlap, the random share of items that get all their votes, and on which agreement is measured."""
    known_share: float = Field(0, ge=0, le=0.5)
    """The share of each push that has a known answer."""
    target_kappa: Share = 0.8
    consensus: Literal["unanimous", "dawid-skene"] = "unanimous"
    min_posterior: float = Field(0.95, gt=0.5, le=1)
    """With Dawid-Skene, a less certain item is adjudicated."""
    hidden_names: list[str] = []
    """Further names that sources go by, to hide from annotators."""
    guidelines: str | None = None
    """A text file to show in place of the built-in guidelines."""

    @model_validator(mode="after")
    def _each_member_once(self) -> Self:
        for email, count in Counter(member.email for member in self.team).items():
            if count > 1:
                raise ValueError(f"{email} is in the team {count} times")
        return self
