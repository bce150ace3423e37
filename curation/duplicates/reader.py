"""Measurements that need the texts themselves. Each is stored, so that a later run reads only what is new."""

from collections.abc import Collection, Sequence
from typing import Any

import orjson
from numpy.typing import NDArray

from parakh.corpus.languages import languages_digest
from parakh.corpus.runner import Runner
from parakh.curation.duplicates.comparison import Comparison, compare
from parakh.curation.duplicates.fingerprints import compared_text, short_hash, words_of
from parakh.curation.duplicates.sketches import forget_measurements, load_measurements, save_measurements
from parakh.curation.duplicates.topic import cohesion

_LAYERS = ("record", "extract", "clean", "override")


class Reader:
    """Takes rows of the sketches. A measurement is named after the texts' digests, so it cannot go stale."""

    def __init__(self, runner: Runner, sketches: NDArray[Any]) -> None:
        self._runner = runner
        self._corpus = runner.corpus
        self._numbers, self._digests = sketches["number"], sketches["digest"]
        self._known = load_measurements(self._corpus.db)
        self._unused = set(self._known)

    def compare(self, earlier: int, later: int) -> Comparison:
        name = self._pair_name(earlier, later)
        if name not in self._known:
            self._compare_now([(earlier, later)])
        return Comparison(*self._recall(name))

    def compare_ahead(self, pairs: Sequence[tuple[int, int]]) -> None:
        """Texts are much cheaper to read in batches."""
        new = [pair for pair in pairs if self._pair_name(*pair) not in self._known]
        for batch in self._runner.batches("dedup: comparing", new, 128):
            self._compare_now(batch)

    def cohesion(self, rows: list[int]) -> float:
        name = f"{short_hash(self._digests[rows].tobytes()):x}"
        if name not in self._known:
            self._remember([(rows[0], name, cohesion(self._texts(rows)))])
        return float(self._recall(name))

    def forget_unused(self) -> None:
        forget_measurements(self._corpus.db, self._unused)

    def _compare_now(self, pairs: Sequence[tuple[int, int]]) -> None:
        rows = sorted({row for pair in pairs for row in pair})
        texts = dict(zip(rows, self._texts(rows), strict=True))
        words = dict(zip(rows, words_of(list(texts.values())), strict=True))
        self._remember(
            [(b, self._pair_name(a, b), tuple(compare(words[a], words[b], (texts[a], texts[b])))) for a, b in pairs]
        )

    def _texts(self, rows: list[int]) -> list[str]:
        numbers, short_words = self._numbers[rows].tolist(), self._corpus.settings.dedup.short_words
        texts = {item.number: compared_text(item, short_words) for item in self._corpus.store.items(numbers, _LAYERS)}
        return [texts[number] for number in numbers]

    def _pair_name(self, earlier: int, later: int) -> str:
        return f"{self._digests.item(earlier):x}.{self._digests.item(later):x}.{languages_digest()[:8]}"

    def _recall(self, name: str) -> Any:
        self._unused.discard(name)
        return orjson.loads(self._known[name])

    def _remember(self, measurements: Collection[tuple[int, str, object]]) -> None:
        # orjson's output holds on to a buffer many times its size.
        rows = [(self._numbers.item(row), name, bytes(memoryview(orjson.dumps(v)))) for row, name, v in measurements]
        self._known.update((name, value) for _, name, value in rows)
        save_measurements(self._corpus.db, rows)
