"""The counts that the card and the report show."""

from collections import Counter, defaultdict
from statistics import fmean

from parakh.corpus.rows import Row

DIMENSIONS = {
    "language": "Language",
    "label_basis": "Label basis",
    "kind": "Kind",
    "topic": "Topic",
    "source": "Source",
}
_SCORES = ("round_trip", "chrf")


class Census:
    def __init__(self) -> None:
        self._counts: Counter[tuple[str, ...]] = Counter()
        self.licences: dict[str, set[str]] = defaultdict(set)
        """By source."""
        self.shares: Counter[str] = Counter()
        self.shares_by_source: dict[str, set[str]] = defaultdict(set)
        self.unfetchable = 0
        """The rows that have neither their whole text nor an address."""
        self.translations: dict[str, Counter[str]] = defaultdict(Counter)
        """Statuses, by language."""
        self.engines: set[tuple[str, str]] = set()
        """Each translator with its licence."""
        self._scores: dict[tuple[str, str], list[float]] = defaultdict(list)

    def add(self, released: Row, whole: Row) -> None:
        unknown = "unknown" if released["share"] == "text" else "not shared"
        self._counts[released["label"], *(released[name] or unknown for name in DIMENSIONS)] += 1
        self.licences[whole["source"]].add(whole["licence"] or "not stated")
        self.shares[released["share"]] += 1
        self.shares_by_source[whole["source"]].add(released["share"])
        self.unfetchable += released["share"] != "text" and not released["url"]
        if whole["translation_status"] != "not_needed":
            self.translations[whole["language"]][whole["translation_status"]] += 1
        if translation := whole["translation"]:
            self.engines.add((translation.get("engine") or "imported", translation.get("licence") or "not stated"))
            for name in _SCORES:
                if (value := (translation.get("scores") or {}).get(name)) is not None:
                    self._scores[whole["language"], name].append(value)

    def labels_by(self, dimension: str) -> list[tuple[str, int, int]]:
        """Each value with its fake and real rows, the largest first."""
        place = list(DIMENSIONS).index(dimension) + 1
        by_value: dict[str, Counter[str]] = defaultdict(Counter)
        for key, count in self._counts.items():
            by_value[key[place]][key[0]] += count
        rows = [(value, labels["fake"], labels["real"]) for value, labels in by_value.items()]
        return sorted(rows, key=lambda row: (-row[1] - row[2], row[0]))

    def mean_score(self, language: str, name: str) -> float | None:
        return fmean(scores) if (scores := self._scores.get((language, name))) else None
