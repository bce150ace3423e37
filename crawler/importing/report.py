"""What an import did. Every row is added, updated, unchanged, purged, skipped or bad."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import islice
from typing import Any

MOST_LISTED = 1000


@dataclass
class Problem:
    line: int
    message: str
    rows: int = 1
    """How many rows have it. `line` is the first."""


@dataclass
class FileReport:
    path: str
    format: str
    columns: dict[str, str] = field(default_factory=dict)
    """The column from which each field was read."""
    unread: list[str] = field(default_factory=list)
    """The other columns, which are kept under `extra`."""
    rows: int = 0
    added: int = 0
    updated: int = 0
    unchanged: int = 0
    purged: int = 0
    skipped: Counter[str] = field(default_factory=Counter)
    """What holds no item, such as a channel's service message, by reason."""
    bad: int = 0
    problems: list[Problem] = field(default_factory=list)
    """The first bad rows."""
    warnings: dict[str, Problem] = field(default_factory=dict)
    """What was left out of rows that were imported, by field."""
    kinds: Counter[str] = field(default_factory=Counter)
    labels: Counter[str] = field(default_factory=Counter)
    splits: Counter[str] = field(default_factory=Counter)
    """With `keep_splits`, the rows that each split was given."""
    picture_addresses: int = 0
    holds_pictures: bool = False
    """Whether those addresses wait until the curator asks for them."""
    preview: list[dict[str, Any]] = field(default_factory=list)
    """In a dry run, the first records."""

    def refuse(self, line: int, message: str) -> None:
        self.bad += 1
        if len(self.problems) < MOST_LISTED:
            self.problems.append(Problem(line, _printable(message)))

    def warn(self, topic: str, line: int, message: str) -> None:
        self.warnings.setdefault(topic, Problem(line, _printable(message), 0)).rows += 1

    def name_columns(self, read: dict[str, str], others: Iterable[str]) -> None:
        self.columns = read
        self.unread = list(map(_printable, islice(others, MOST_LISTED)))


def _printable(text: str) -> str:
    """What is quoted from a file may hold bytes that did not decode."""
    return text.encode(errors="replace").decode()


@dataclass
class ImportReport:
    source: str
    dry_run: bool
    files: list[FileReport]
    rows: int = field(init=False)
    added: int = field(init=False)
    updated: int = field(init=False)
    unchanged: int = field(init=False)
    bad: int = field(init=False)
    pictures: int = 0
    """How many were fetched."""
    not_fetched: Counter[str] = field(default_factory=Counter)
    notes: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        for total in ("rows", "added", "updated", "unchanged", "bad"):
            setattr(self, total, sum(getattr(file, total) for file in self.files))
