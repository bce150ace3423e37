"""Whether the text alone, or the picture alone, tells the rows of `misaligned` that fit from those that do not."""

from collections import defaultdict
from collections.abc import Hashable, Mapping

import numpy as np

from parakh.corpus.releases import ConfigAudit, Finding, Shortcut
from parakh.corpus.rows import Row
from parakh.corpus.steps import digest
from parakh.datasets_card.audit.advice import finding
from parakh.datasets_card.audit.shortcuts import SERIOUS

_FIELDS = {"text_alone": "text", "picture_alone": "images"}
_NOTABLE = 0.55

Sides = tuple[list[str], list[str]]
"""The ids of the rows that do not fit, and of those that do."""


class AlignmentAuditor:
    def __init__(self) -> None:
        self._seen: dict[str, dict[Hashable, Sides]] = {check: defaultdict(lambda: ([], [])) for check in _FIELDS}
        self._totals = np.zeros(2, int)

    def __len__(self) -> int:
        return int(self._totals.sum())

    def add(self, row: Row) -> None:
        id_, fits = row["variant_of"] or row["id"], int(row["aligned"])
        self._seen["text_alone"][row["split"], digest(row["title"], row["text"])][fits].append(id_)
        self._seen["picture_alone"][row["split"], *(one["sha256"] for one in row["images"])][fits].append(id_)
        self._totals[fits] += 1

    def result(self) -> ConfigAudit:
        outcomes = [self._ceiling(check, seen) for check, seen in self._seen.items()]
        findings = [found for _, found in outcomes if found]
        return ConfigAudit(
            rows=len(self),
            findings=findings,
            shortcuts=[shortcut for shortcut, _ in outcomes],
            best_shortcut=max((shortcut for shortcut, _ in outcomes), key=lambda one: one.balanced_accuracy),
            leaking_fields=[name for one in findings if one.severity == "serious" for name in one.fields],
        )

    def _ceiling(self, check: str, seen: Mapping[Hashable, Sides]) -> tuple[Shortcut, Finding | None]:
        """The score of a model that knows on which side each one appears more often, which no model can beat."""
        shares = np.array([list(map(len, sides)) for sides in seen.values()]) / self._totals.clip(1)
        accuracy = round(float(shares.max(axis=1).sum() / 2), 3)
        shortcut = Shortcut(check=check, balanced_accuracy=accuracy, interval=(accuracy, accuracy))
        if accuracy < _NOTABLE:
            return shortcut, None
        uneven = (sides for sides, (unfit, fit) in zip(seen.values(), shares, strict=True) if unfit != fit)
        ids = dict.fromkeys(id_ for unfit, fit in uneven for id_ in (*unfit, *fit))
        subject = check.removesuffix("_alone")
        observed = f"The {subject} alone can predict `aligned` with {accuracy:.1%} balanced accuracy (chance is 50%)."
        return shortcut, finding(check, observed, ids, accuracy >= SERIOUS, [_FIELDS[check]])
