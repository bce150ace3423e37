"""What a task holds, and how its `meta`, which annotators do not see, ties it to its assignment."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from parakh.corpus.nested import Picture
from parakh.corpus.steps import digest


@dataclass(frozen=True)
class Quoted:
    """Words that are being judged. As little of them is hidden as blindness allows."""

    text: str
    made_from: str = ""
    """The text that this one alters or excerpts, in which a name may be easier to recognise."""


@dataclass(frozen=True)
class Fixed:
    """The page's own wording, which holds nothing of any item."""

    value: object


@dataclass(frozen=True)
class Gallery:
    pictures: Sequence[Picture]


@dataclass(frozen=True)
class Link:
    caption: str
    """Our own words, never crawled ones."""
    url: str | None
    otherwise: Link | None = None
    """Shown in its place if it cannot be."""


Content = str | Quoted | Fixed | Gallery | list[Link]


class Task(NamedTuple):
    fields: dict[str, Content]
    evidence: Sequence[str] = ()
    """The ids of the fact-checks that it shows."""


def assignment_of(task: Mapping[str, Any]) -> int:
    """Zero for a task that someone added by hand."""
    number = task["meta"].get("assignment") if isinstance(task["meta"], dict) else None
    return number if isinstance(number, int) else 0


def fingerprint(data: Mapping[str, Any]) -> bytes:
    """Changes if any text in the task is edited."""
    return digest(sorted((name, value) for name, value in data.items() if isinstance(value, str)))
