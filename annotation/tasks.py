"""How a task on the server is tied to its assignment. Only `meta` is used for that, which annotators do not see."""

from collections.abc import Mapping
from typing import Any

from parakh.annotation.studio.client import Json
from parakh.corpus.steps import digest


def as_task(data: Mapping[str, Any], assignment: int, subject: str) -> Json:
    return {"data": data, "meta": {"assignment": assignment, "subject": subject}}


def assignment_of(task: Json) -> int:
    """Zero for a task that someone added by hand."""
    number = task["meta"].get("assignment") if isinstance(task["meta"], dict) else None
    return number if isinstance(number, int) else 0


def fingerprint(data: Mapping[str, Any]) -> bytes:
    """Changes if any text in the task is edited."""
    return digest(sorted((name, value) for name, value in data.items() if isinstance(value, str)))
