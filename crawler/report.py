"""What a crawl did."""

from collections import Counter
from dataclasses import dataclass, field


@dataclass
class SourceReport:
    read: bool = False
    """Whether any of its listings or APIs could be read, even if it held nothing new."""
    new: int = 0
    revisited: int = 0
    changed: int = 0
    pictures: int = 0
    not_fetched: Counter[str] = field(default_factory=Counter)
    """Addresses by the reason for which they gave nothing."""
    warnings: list[str] = field(default_factory=list)
