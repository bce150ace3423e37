"""Takes the rows of a config one by one, and says what is wrong with them."""

from array import array
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator
from heapq import heappush, heapreplace

import numpy as np

from parakh.corpus.folder import Corpus
from parakh.corpus.releases import Audit, ConfigAudit, Finding
from parakh.corpus.rows import Row
from parakh.corpus.text import fold
from parakh.datasets_card.audit import shortcuts
from parakh.datasets_card.audit.advice import ADVICE
from parakh.datasets_card.audit.giveaways import giveaways
from parakh.datasets_card.audit.scoring import Labels
from parakh.datasets_card.audit.traits import traits
from parakh.datasets_card.balance import day_of
from parakh.datasets_card.contents import Placed

_SAMPLE_A_CLASS = 5_000
_SAMPLED_CHARACTERS = 1_000
_FEW_STORIES = 20
_MANY_COPIES = 0.05
_SPLITS = {"train": 0, "validation": 1, "test": 2}


class Auditor:
    """Keeps a few numbers for each row, and the opening of a sample of the texts."""

    def __init__(self) -> None:
        self._numbers = array("q")
        self._patterns: dict[tuple[Hashable, ...], int] = {}
        self._stories: dict[str, int] = {}
        self._picture_splits: dict[str, set[str]] = defaultdict(set)
        self._samples: dict[str, list[tuple[str, int, str, bool]]] = {"fake": [], "real": []}
        self._rows = 0

    def add(self, row: Row, quotable: bool) -> None:
        self._numbers.extend(
            (
                row["label"] == "real",
                self._stories.setdefault(row["group"], len(self._stories)),
                _SPLITS[row["split"]],
                self._patterns.setdefault(traits(row), len(self._patterns)),
                len(row["text"]),
                day_of(row["published_at"]) or 0,
            )
        )
        for picture in row["images"]:
            self._picture_splits[picture["phash"] or picture["sha256"]].add(row["split"])
        # Ids are hashes, so the rows whose ids come last are a random sample.
        sample, key = self._samples[row["label"]], row["id"][::-1]
        if len(sample) < _SAMPLE_A_CLASS or key > sample[0][0]:
            entry = (key, self._rows, row["text"][:_SAMPLED_CHARACTERS], quotable)
            (heappush if len(sample) < _SAMPLE_A_CLASS else heapreplace)(sample, entry)
        self._rows += 1

    def result(self, about_the_store: list[Finding]) -> ConfigAudit:
        classes, stories, splits, patterns, lengths, days = np.array(self._numbers, np.intp).reshape(-1, 6).T
        labels = Labels(classes, stories)
        outcomes = []
        if labels.suffice:
            outcomes = [
                *shortcuts.of_traits(list(self._patterns), patterns, labels),
                shortcuts.of_length(lengths, labels),
            ]
            if (dated := labels.among(days > 0)).suffice:
                outcomes.append(shortcuts.of_date(days[days > 0], dated))
            outcomes += self._words(labels)
        findings = [
            *self._crossings(stories, splits),
            *(finding for _, finding in sorted(outcomes, key=lambda one: -one[0].balanced_accuracy) if finding),
            *about_the_store,
        ]
        if labels.totals.min() < _FEW_STORIES:
            fake, real = labels.totals.round()
            findings.append(
                _finding("too_few", f"With {fake:.0f} fake and {real:.0f} real stories, shortcuts may go unseen.")
            )
        findings.sort(key=lambda finding: finding.severity != "serious")
        return ConfigAudit(
            rows=self._rows,
            findings=findings,
            shortcuts=[shortcut for shortcut, _ in outcomes],
            best_shortcut=max((one for one, _ in outcomes), key=lambda one: one.balanced_accuracy, default=None),
            leaking_fields=sorted({name for one in findings if one.severity == "serious" for name in one.fields}),
        )

    def _words(self, labels: Labels) -> Iterator[shortcuts.Outcome]:
        _, rows, texts, quotable = zip(*sorted(self._samples["fake"] + self._samples["real"]), strict=True)
        if (sampled := labels.among(np.array(rows))).suffice:
            shared = [text for text, may in zip(texts, quotable, strict=True) if may]
            yield shortcuts.of_words(giveaways(texts, sampled), lambda word: any(word in fold(text) for text in shared))

    def _crossings(self, stories: np.ndarray, splits: np.ndarray) -> Iterator[Finding]:
        seen_in = np.zeros((len(self._stories), len(_SPLITS)), bool)
        seen_in[stories, splits] = True
        crossing = seen_in.sum(axis=1) > 1
        if crossing.any():
            held_out = splits > 0
            share = crossing[stories[held_out]].mean()
            example = list(self._stories)[crossing.argmax()]
            message = (
                f"{_counted(crossing.sum(), 'story crosses', 'stories cross')} a split, with {share:.1%} of the "
                f"validation and test rows, as the group {example} does."
            )
            yield _finding("story_crossing", message, serious=True)
        if shared := sum(len(found) > 1 for found in self._picture_splits.values()):
            message = f"{_counted(shared, 'picture is', 'pictures are')} in more than one split."
            yield _finding("picture_crossing", message)


class Auditors:
    """One for `all`, and one for `balanced`."""

    def __init__(self, corpus: Corpus) -> None:
        self._corpus = corpus
        self._auditors: dict[str, Auditor] = defaultdict(Auditor)

    def add(self, placed: Placed) -> None:
        if placed.config in ("all", "balanced"):
            self._auditors[placed.config].add(placed.whole, quotable=placed.row["text"] is not None)

    def result(self) -> Audit:
        balanced = self._auditors["balanced"].result([]) if "balanced" in self._auditors else None
        return Audit(**dict(self._auditors["all"].result(list(self._about_the_store()))), balanced=balanced)

    def _about_the_store(self) -> Iterator[Finding]:
        db = self._corpus.db
        if conflicts := db.value("SELECT count(*) FROM links WHERE kind = 'conflict'"):
            yield _finding(
                "conflicts", f"{_counted(conflicts, 'pair of copies has', 'pairs of copies have')} conflicting labels."
            )
        reasons = Counter(dict(db.execute("SELECT reason, count(*) FROM items WHERE kind != 'factcheck' GROUP BY 1")))
        if reasons["duplicate"] >= _MANY_COPIES * reasons.total():
            share = reasons["duplicate"] / reasons.total()
            message = (
                f"{reasons['duplicate']:,} of the items that came in ({share:.0%}) were duplicates, and are dropped."
            )
            yield _finding("duplicates", message)


def _finding(check: str, message: str, serious: bool = False) -> Finding:
    severity = "serious" if serious else "note"
    return Finding(check=check, severity=severity, message=f"{message} {ADVICE[check]}", fields=["split"] * serious)


def _counted(count: int, one: str, many: str) -> str:
    return f"{count:,} {one if count == 1 else many}"
