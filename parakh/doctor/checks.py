"""What the doctor finds of one thing."""

from dataclasses import dataclass
from typing import Literal

Status = Literal["ok", "missing", "warning", "failed"]


@dataclass(frozen=True)
class Check:
    name: str
    status: Status
    """`missing` is for what is optional and not installed, and `warning` for what works, though not well."""
    detail: str
