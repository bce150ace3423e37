"""What a search asks for."""

import re
from calendar import monthrange
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields
from datetime import date
from typing import Any, Self

from parakh.corpus.errors import ParakhError
from parakh.corpus.text import ascii_digits

FACETS = {
    "status": "Status",
    "label": "Label",
    "language": "Language",
    "source": "Source",
    "kind": "Kind",
    "label_basis": "Label basis",
    "split": "Split",
    "reason": "Dropped as",
    "topic": "Topic",
    "verdict": "Verdict",
    "script": "Script",
    "picture": "Picture",
    "translation": "Translation",
}
"""The columns that every search is counted by, with their headings."""
NONE = "none"
"""Stands for no value."""


@dataclass(frozen=True)
class Query:
    """An item must meet all of it. `Workspace.find` describes each part."""

    words: str = ""
    facets: Mapping[str, Sequence[str]] = field(default_factory=dict)
    since: str | None = None
    until: str | None = None
    story: str | None = None
    config: str | None = None
    finding: str | None = None
    unlabelled: str | None = None
    batch: str | None = None
    where: Sequence[str] = ()
    conflict: bool = False
    failed: bool = False
    uncurated: bool = False
    stuck: bool = False
    suspect: bool = False
    like: str | None = None
    sample: int | None = None
    seed: int | None = None
    limit: int | None = None

    @classmethod
    def of(cls, given: Mapping[str, Any]) -> Self:
        """From the parameters of `Workspace.find`."""
        listed = {name: [given[name]] if isinstance(given[name], str) else given[name] for name in (*FACETS, "where")}
        parts = {one.name: given[one.name] for one in fields(cls) if one.name in given}
        parts |= {"words": " ".join(given["words"]), "where": listed.pop("where") or (), "facets": listed}
        return cls(**parts)

    def __post_init__(self) -> None:
        for name in ("sample", "seed", "limit"):
            if (getattr(self, name) or 0) < 0:
                raise ParakhError(f"`{name}` cannot be negative.")


def days_of(period: str) -> tuple[int, int]:
    """The ordinals of the first and the last day of a year, a month or a day."""
    parts = re.fullmatch(r"(\d{4})(?:-(\d\d?)(?:-(\d\d?))?)?", ascii_digits(period.strip()))
    try:
        year, month, day = (int(part or 0) for part in parts.groups()) if parts else (0, 0, 0)
        first = date(year, month or 1, day or 1)
        return first.toordinal(), date(year, month or 12, day or monthrange(year, month or 12)[1]).toordinal()
    except ValueError:
        raise ParakhError(f"'{period}' is not a date. Write it as 2024, 2024-03 or 2024-03-25.") from None
