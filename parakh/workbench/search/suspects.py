"""Labels that are probably wrong. A model, the item's story and its fact-checks each shift the odds of that."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from math import ceil, log
from typing import Any

import numpy as np
from numpy.typing import NDArray

from parakh.corpus.folder import Corpus
from parakh.corpus.item import Item
from parakh.corpus.runner import Progress
from parakh.corpus.text import titled
from parakh.corpus.vectors import load_vectors, unpacked
from parakh.workbench.search.catalogue import Catalogue
from parakh.workbench.search.index import opened_index, save_in_index

_SAVED = "scores of the model, version 1"
_SCORE = np.dtype([("checksum", "<u4"), ("was_fake", "?"), ("fake", "<f4")])
_LEAST_OF_A_CLASS, _MOST_FITTED = 20, 12_000
_OPENING, _END = 500, 100  # characters
# The model is fitted again once this share of a language's labels has changed.
_RELABELLED = 0.02
_PRIOR = 0.05
# The model reads little but style, so against people who looked into an item its word counts for less.
_WEIGHT_IF_CHECKED = 0.25
# How many times likelier each sign is beside a wrong label than beside a right one. These are judgements.
_OF_A_FACT_CHECK, _OF_A_COPY, _OF_A_STORY = 60, 20, 4
_MOST_OF_A_STORY = 2  # items that count, since they are seldom independent
_LEAST_DOUBT = 0.2
_VIEWS = ((0.95, "is confident that it is"), (0.5, "takes it for"), (_LEAST_DOUBT, "thinks that it may be"))
_WORTH_ASKING = 0.15
_SUREST = 1e-6


@dataclass
class Suspicion:
    score: float
    """From 0 to 1. It orders the suspects, and is no measured probability."""
    reasons: list[str]


class Suspects:
    """The kept items with a label that something speaks against. What the curator has decided is not in doubt."""

    def __init__(self, corpus: Corpus, progress: Progress) -> None:
        self._corpus, self._progress = corpus, progress
        with opened_index(corpus, progress) as index:
            self._catalogue: Catalogue = index.catalogue
            self._saved = index.saved(_SAVED) or b""
        self._labelled = self._having(status="kept", label="fake real")
        self._is_fake = self._having(label="fake")
        self.unmodelled: list[str] = []
        """The languages that have too few rows of a class for a model."""

    @cached_property
    def scores(self) -> NDArray[np.float64]:
        """By number. It is 0 for an item that is not suspect."""
        weight = np.where(self._having(label_basis="factcheck annotators"), _WEIGHT_IF_CHECKED, 1)
        doubt = np.nan_to_num(self._doubt, nan=0.5).clip(_SUREST, 1 - _SUREST)
        log_odds = log(_PRIOR / (1 - _PRIOR)) + weight * np.log(doubt / (1 - doubt))
        is_suspect = self._doubt >= _LEAST_DOUBT
        for number, signs in self._signs.items():
            log_odds[number] += sum(weight for weight, _ in signs)
            is_suspect[number] = True
        is_suspect &= self._labelled & ~self._having(label_basis="override")
        return np.where(is_suspect, 1 / (1 + np.exp(-log_odds)), 0)

    def likeliest(self) -> list[int]:
        """The numbers of those that are worth a person's time before any other row, the most suspect first."""
        numbers = np.flatnonzero(self.scores >= _WORTH_ASKING)
        return list(numbers[np.argsort(-self.scores[numbers], kind="stable")].tolist())

    def suspicion(self, number: int) -> Suspicion:
        reasons = [reason for _, reason in sorted(self._signs.get(number, ()), reverse=True)]
        if (doubt := float(self._doubt[number])) >= _LEAST_DOUBT:
            view = next(words for least, words in _VIEWS if doubt >= least)
            reasons.append(f"A model that learnt from the other rows {view} {self._other(number)}.")
        return Suspicion(round(float(self.scores[number]), 4), reasons)

    def _having(self, **values: str) -> NDArray[np.bool_]:
        wanted = {facet: listed.split() for facet, listed in values.items()}
        return self._catalogue.having(wanted, self._catalogue.everything())

    def _other(self, number: int) -> str:
        return "real" if self._is_fake[number] else "fake"

    @cached_property
    def _doubt(self) -> NDArray[np.float64]:
        """The model's probability of the label that an item does not have. NaN where there is no model."""
        checksums = self._catalogue.entries["checksum"]
        known = np.zeros(len(checksums), _SCORE)
        known[: len(self._saved) // _SCORE.itemsize] = np.frombuffer(self._saved, _SCORE)
        fake, has_changed = np.full(len(checksums), np.nan), False
        for language in sorted(self._catalogue.values("language")):
            numbers = np.flatnonzero(self._labelled & self._having(language=language))
            if np.bincount(self._is_fake[numbers], minlength=2).min() < _LEAST_OF_A_CLASS:
                self.unmodelled += [language] * bool(len(numbers))
                continue
            for block in self._blocks(numbers, known, language):
                known["fake"][block], has_changed = self._fitted(block), True
                known["checksum"][block], known["was_fake"][block] = checksums[block], self._is_fake[block]
            fake[numbers] = known["fake"][numbers]
        if has_changed:
            save_in_index(self._corpus, {_SAVED: known.tobytes()}, self._progress)
        return np.where(self._is_fake, 1 - fake, fake)

    def _blocks(self, numbers: NDArray[np.intp], known: NDArray[Any], language: str) -> Iterator[NDArray[np.intp]]:
        """The items that need a score, in blocks that a model is fitted to. Others fill up a block that is small."""
        is_due = known["checksum"][numbers] != self._catalogue.entries["checksum"][numbers]
        is_due |= (~is_due & (known["was_fake"][numbers] != self._is_fake[numbers])).mean() > _RELABELLED
        shuffled = np.random.default_rng(self._corpus.settings.seed).permutation(len(numbers))
        due, others = numbers[shuffled[is_due[shuffled]]], numbers[shuffled[~is_due[shuffled]]]
        count = ceil(len(due) / _MOST_FITTED)
        for place in range(count):
            self._progress(f"suspects ({language})", place * len(due) // count, len(due))
            yield np.sort(np.concatenate([due[place::count], others[:_MOST_FITTED]])[:_MOST_FITTED])
            self._progress(f"suspects ({language})", (place + 1) * len(due) // count, len(due))

    def _fitted(self, numbers: NDArray[np.intp]) -> NDArray[np.float32]:
        from parakh.workbench.search.disagreement import fake_probabilities

        items = self._corpus.store.items(listed := numbers.tolist(), ("record", "extract", "clean"))
        texts = {item.number: _excerpt(item) for item in items}
        vectors = unpacked(load_vectors(self._corpus, listed))
        return fake_probabilities([texts.get(number, "") for number in listed], vectors, self._is_fake[numbers])

    @cached_property
    def _signs(self) -> dict[int, list[tuple[float, str]]]:
        """By number, the log of each sign's weight, with its sentence."""
        corpus, signs = self._corpus, defaultdict(list)
        is_labelled = set(np.flatnonzero(self._labelled).tolist()).__contains__
        conflicts, disputes = (corpus.links.of_kinds([kind]) for kind in ("conflict", "dispute"))
        ids = corpus.store.ids(end for link in (*conflicts, *disputes) for end in link[:2])
        for number, claim in {link.earlier: link.later for link in disputes if is_labelled(link.earlier)}.items():
            signs[number].append((log(_OF_A_FACT_CHECK), f"The fact-check {ids[claim]} contradicts its label."))
        copies = {one: other for link in conflicts for one, other in (link[:2], link[1::-1]) if is_labelled(one)}
        for number, copy in copies.items():
            signs[number].append((log(_OF_A_COPY), f"Its copy {ids[copy]} has another label."))
        stories: dict[int, list[int]] = defaultdict(list)
        for number, story in corpus.links.stories(corpus.links.linked()).items():
            stories[story] += [number] * is_labelled(number)
        for members in stories.values():
            for number, against in self._outvoted(members):
                if against > 1 or number not in copies:
                    signs[number].append(self._of_a_story(number, against, len(members) - 1))
        return signs

    def _outvoted(self, members: list[int]) -> Iterator[tuple[int, int]]:
        """Each member of a story whose label most of the others lack, with the number of those."""
        labels = Counter(fakes := self._is_fake[members].tolist())
        return (
            (n, labels[not fake]) for n, fake in zip(members, fakes, strict=True) if labels[not fake] >= labels[fake]
        )

    def _of_a_story(self, number: int, against: int, others: int) -> tuple[float, str]:
        some = f"{against:,} of the" if against < others else "The"
        which = "The other labelled item" if others == 1 else f"{some} {others:,} other labelled items"
        weight = min(2 * against - others, _MOST_OF_A_STORY) * log(_OF_A_STORY)
        return weight, f"{which} in its story {'is' if against == 1 else 'are'} {self._other(number)}."


def _excerpt(item: Item) -> str:
    text = item.text if item.kind == "claim" else titled(item.title, item.text)
    return text if len(text) <= _OPENING + _END else f"{text[:_OPENING]} {text[-_END:]}"
