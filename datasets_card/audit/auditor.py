"""Takes the rows of a config one by one, and says what is wrong with them."""

from array import array
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Hashable, Iterator, Sequence
from functools import partial
from heapq import heappush, heapreplace

import numpy as np

from parakh.corpus.folder import Corpus
from parakh.corpus.item import day_of
from parakh.corpus.links import CONFLICTS
from parakh.corpus.releases import Audit, ConfigAudit, Finding
from parakh.corpus.rows import Row
from parakh.corpus.text import fold
from parakh.corpus.vectors import embedded
from parakh.datasets_card.audit import shortcuts
from parakh.datasets_card.audit.advice import finding
from parakh.datasets_card.audit.alignment import AlignmentAuditor
from parakh.datasets_card.audit.giveaways import giveaways
from parakh.datasets_card.audit.pictures import PictureChecks, PictureFeatures
from parakh.datasets_card.audit.probes import Guesses, Sampled, guess, scored
from parakh.datasets_card.audit.scoring import Labels
from parakh.datasets_card.audit.stored_guesses import stored_or_new
from parakh.datasets_card.audit.traits import traits
from parakh.datasets_card.contents import Placed

_SAMPLE_A_CLASS = 5_000
_OPENING, _END = 900, 100  # characters
_FEW_STORIES = 20
_MANY_COPIES = 0.05
_SPLITS = {"train": 0, "validation": 1, "test": 2}
# Every row says where it came from. No choice of pairs can hide that, and no model is given it.
_WITHOUT_PROVENANCE = {"source": "", "url": None}


class Auditor:
    """Keeps a few numbers for each row, and a sample of the texts."""

    def __init__(
        self, guess: Callable[[Sequence[Sampled], Labels], Guesses] = guess, pictures: PictureChecks | None = None
    ) -> None:
        self._guess, self._picture_checks = guess, pictures
        self._numbers = array("q")
        self._ids: list[str] = []
        self._patterns: dict[tuple[Hashable, ...], int] = {}
        self._stories: dict[str, int] = {}
        self._pictures: dict[str, dict[str, str]] = defaultdict(dict)
        self._samples: dict[str, list[tuple[str, int, Sampled, bool]]] = {"fake": [], "real": []}

    def __len__(self) -> int:
        return len(self._ids)

    def add(self, row: Row, quotable: bool) -> None:
        text, id_ = row["text"], row["variant_of"] or row["id"]
        self._numbers.extend(
            (
                row["label"] == "real",
                self._stories.setdefault(row["group"], len(self._stories)),
                _SPLITS[row["split"]],
                self._patterns.setdefault(traits(row), len(self._patterns)),
                len(text),
                day_of(row["published_at"]) or 0,
            )
        )
        for picture in row["images"]:
            self._pictures[picture["phash"] or picture["sha256"]][row["split"]] = row["id"]
        if self._picture_checks:
            self._picture_checks.add(len(self._ids), id_, row, quotable)
        # Ids are hashes, so the rows whose ids come last are a random sample.
        sample, key = self._samples[row["label"]], row["id"][::-1]
        if len(sample) < _SAMPLE_A_CLASS or key > sample[0][0]:
            excerpt = text if len(text) <= _OPENING + _END else f"{text[:_OPENING]} {text[-_END:]}"
            sampled = Sampled(excerpt, len(text), row["language"] or "und", id_, row["group"])
            entry = (key, len(self._ids), sampled, quotable)
            (heappush if len(sample) < _SAMPLE_A_CLASS else heapreplace)(sample, entry)
        self._ids.append(id_)

    def result(self, about_the_store: list[Finding]) -> ConfigAudit:
        classes, stories, splits, patterns, lengths, days = np.array(self._numbers, np.intp).reshape(-1, 6).T
        labels, ids = Labels(classes, stories), self._ids
        outcomes = []
        if labels.suffice:
            outcomes = [
                *shortcuts.of_traits(list(self._patterns), patterns, labels, ids),
                shortcuts.of_length(lengths, labels, ids),
            ]
            if (dated := labels.among(days > 0)).suffice:
                outcomes.append(shortcuts.of_date(days[days > 0], dated, [ids[row] for row in np.flatnonzero(days)]))
            outcomes += self._of_texts(labels)
            outcomes += self._picture_checks.outcomes(labels) if self._picture_checks else ()
        findings = [
            *self._crossings(stories, splits),
            *(found for _, found in sorted(outcomes, key=lambda one: -one[0].balanced_accuracy) if found),
            *about_the_store,
        ]
        if labels.totals.min() < _FEW_STORIES:
            fake, real = labels.totals.round()
            scarce = (ids[row] for row in np.flatnonzero(classes == labels.totals.argmin()))
            observed = f"With {fake:.0f} fake and {real:.0f} real stories, shortcuts may go unseen."
            findings.append(finding("too_few", observed, scarce))
        findings.sort(key=lambda one: one.severity != "serious")
        surface = (shortcut for shortcut, _ in outcomes if shortcut.check != "ngrams")
        return ConfigAudit(
            rows=len(ids),
            findings=findings,
            shortcuts=[shortcut for shortcut, _ in outcomes],
            best_shortcut=max(surface, key=lambda one: one.balanced_accuracy, default=None),
            leaking_fields=sorted({name for one in findings if one.severity == "serious" for name in one.fields}),
        )

    def _of_texts(self, everything: Labels) -> Iterator[shortcuts.Outcome]:
        _, rows, sampled, quotable = zip(*sorted(self._samples["fake"] + self._samples["real"]), strict=True)
        if not (labels := everything.among(np.array(rows))).suffice:
            return
        ids, texts = [one.id for one in sampled], [one.text for one in sampled]
        shared = [text for text, may in zip(texts, quotable, strict=True) if may]
        yield shortcuts.of_words(giveaways(texts, labels), ids, lambda word: any(word in fold(text) for text in shared))
        guesses = self._guess(sampled, labels)
        if probe := scored(guesses.by_style, labels, sampled):
            yield shortcuts.of_style(probe, guesses.example, ids)
        if probe := scored(guesses.by_ngrams, labels, sampled):
            yield shortcuts.of_ngrams(probe, ids)

    def _crossings(self, stories: np.ndarray, splits: np.ndarray) -> Iterator[Finding]:
        seen_in = np.zeros((len(self._stories), len(_SPLITS)), bool)
        seen_in[stories, splits] = True
        crossing = seen_in.sum(axis=1) > 1
        if crossing.any():
            share = crossing[stories[splits > 0]].mean()
            example = list(self._stories)[crossing.argmax()]
            observed = (
                f"{_counted(int(crossing.sum()), 'story crosses', 'stories cross')} a split, with {share:.1%} of the "
                f"validation and test rows, as the group {example} does."
            )
            rows = sorted(np.flatnonzero(crossing[stories]).tolist(), key=stories.item)
            yield finding("story_crossing", observed, (self._ids[row] for row in rows), True, ["split"])
        if shared := [by_split for by_split in self._pictures.values() if len(by_split) > 1]:
            observed = f"{_counted(len(shared), 'picture is', 'pictures are')} in more than one split."
            yield finding("picture_crossing", observed, (id_ for by_split in shared for id_ in by_split.values()))


class Auditors:
    """One each for `all`, `balanced`, `fair` and `misaligned`."""

    def __init__(self, corpus: Corpus, released: Collection[int]) -> None:
        self._corpus, self._released = corpus, released
        features = PictureFeatures(corpus)
        self._auditors = {
            name: Auditor(partial(stored_or_new, corpus, name), PictureChecks(features))
            for name in ("all", "balanced", "fair")
        }
        self._alignment = AlignmentAuditor()

    def add(self, placed: Placed) -> None:
        if placed.config in self._auditors:
            row = placed.whole | _WITHOUT_PROVENANCE if placed.config == "fair" else placed.whole
            self._auditors[placed.config].add(row, quotable=placed.row["text"] is not None)
        elif placed.config == "misaligned":
            self._alignment.add(placed.row)

    def result(self) -> Audit:
        pairs = {name: auditor.result([]) for name, auditor in self._auditors.items() if name != "all" and len(auditor)}
        if fair := pairs.get("fair"):
            # It was not looked at, so it has no figure.
            pairs["fair"] = fair.model_copy(update={"shortcuts": [s for s in fair.shortcuts if s.check != "source"]})
        if len(self._alignment):
            pairs["misaligned"] = self._alignment.result()
        unread = sorted(set(self._released) - embedded(self._corpus, self._released))
        of_all = self._auditors["all"].result(list(self._about_the_store(unread)))
        return Audit.model_validate({**dict(of_all), **pairs, "meaning_compared": not unread})

    def _about_the_store(self, unread: list[int]) -> Iterator[Finding]:
        store = self._corpus.store
        if unread:
            rows = "any row" if len(unread) == len(self._released) else _counted(len(unread), "row", "rows")
            observed = (
                f"Meaning was not compared for {rows}. Stories were linked by their words and sounds, so translations "
                "and free rewordings may cross a split."
            )
            yield finding("meaning", observed, store.ids(unread).values())
        if conflicts := self._corpus.links.of_kinds(CONFLICTS):
            observed = (
                f"{_counted(len(conflicts), 'item has', 'items have')} a label that a copy or a fact-check contradicts."
            )
            ends = (end for link in conflicts for end in link[:2] if end in self._released)
            yield finding("conflicts", observed, store.ids(ends).values())
        reasons = Counter(dict(store.counts("reason")))
        if reasons["duplicate"] >= _MANY_COPIES * reasons.total():
            share = reasons["duplicate"] / reasons.total()
            counts = f"{reasons['duplicate']:,} of the {reasons.total():,} items that came in ({share:.0%})"
            observed = f"{counts} were duplicates, and are dropped."
            stayers = (link.earlier for link in self._corpus.links.of_kinds(["duplicate"]))
            yield finding("duplicates", observed, store.ids(n for n in stayers if n in self._released).values())


def _counted(count: int, one: str, many: str) -> str:
    return f"{count:,} {one if count == 1 else many}"
