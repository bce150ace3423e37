"""What a curator may say about an import."""

import codecs
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any, Literal, NamedTuple

from pydantic import field_validator

from parakh.corpus.datafiles import Strict
from parakh.corpus.item import Kind, Label
from parakh.corpus.settings.values import LanguageCode, Name

Meaning = Label | Literal["none"]
ReadFunction = Callable[[Path], Iterable[Mapping[str, Any]]]
"""A user's own format. It gives a dict for each item, whose keys are read as the names of a table's columns."""


class UserFormat(NamedTuple):
    name: str
    function: ReadFunction

    def __call__(self, path: Path) -> Iterable[Mapping[str, Any]]:
        return self.function(path)


class ImportOptions(Strict):
    source: Name
    format: str | ReadFunction | None = None
    header: bool = True
    """Without one, columns are named by their numbers, from 1."""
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

    @property
    def format_name(self) -> str | None:
        if not callable(self.format):
            return self.format
        return self.format.name if isinstance(self.format, UserFormat) else getattr(self.format, "__name__", "function")

    @field_validator("columns", "labels", mode="before")
    @classmethod
    def _numbers_as_text(cls, given: object) -> object:
        """In Python, a column's number or a label is as likely to be given as 1, or True, as "1"."""
        if not isinstance(given, Mapping):
            return given
        return {str(key): str(value) if isinstance(value, int) else value for key, value in given.items()}

    @field_validator("encoding")
    @classmethod
    def _exists(cls, encoding: str | None) -> str | None:
        try:
            "".encode(encoding or "utf-8")
        except LookupError:
            raise ValueError(f"there is no encoding named '{encoding}'") from None
        return "utf-8-sig" if encoding and codecs.lookup(encoding).name == "utf-8" else encoding
