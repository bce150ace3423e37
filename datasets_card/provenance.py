"""What the card says about work that other packages do."""

from dataclasses import dataclass, field


@dataclass
class Provenance:
    unfinished_steps: list[str] = field(default_factory=list)
    models: dict[str, str | None] = field(default_factory=dict)
    kappas: list[tuple[str, int, float | None, float | None]] = field(default_factory=list)
    """A language or "all", its items with two votes or more, Fleiss' κ and Krippendorff's α."""
    adaptive_overlap: bool = False
