"""What a curator may say about an import."""

import codecs
from pathlib import Path
from typing import Literal

from pydantic import field_validator

from parakh.corpus.datafiles import Strict
from parakh.corpus.item import Kind, Label
from parakh.corpus.settings.values import LanguageCode, Name

Meaning = Label | Literal["none"]


class ImportOptions(Strict):
    source: Name
    format: str | None = None
    kind: Kind | None = None
    columns: dict[str, str] = {}
    """The column for a field, where its name does not show it. An empty name leaves the field unread."""
    labels: dict[str, Meaning] = {}
    label_all: Label | None = None
    language: LanguageCode | None = None
    """For rows that state none."""
    keep_splits: bool = False
    day_first: bool | None = None
    encoding: str | None = None
    picture_folder: Path | None = None
    fetch_pictures: bool | None = None
    """By default, only a plain table's picture addresses are fetched."""
    dry_run: bool = False

    @field_validator("encoding")
    @classmethod
    def _exists(cls, encoding: str | None) -> str | None:
        try:
            "".encode(encoding or "utf-8")
        except LookupError:
            raise ValueError(f"there is no encoding named '{encoding}'") from None
        return "utf-8-sig" if encoding and codecs.lookup(encoding).name == "utf-8" else encoding
