"""A table's labels. Words need no mapping; numbers are never guessed."""

import unicodedata
from collections.abc import Mapping, Sequence
from fnmatch import fnmatchcase
from functools import lru_cache
from itertools import cycle

from parakh.corpus.text import fold
from parakh.corpus.verdicts import label_of, read_verdict
from parakh.crawler.importing import cells
from parakh.crawler.importing.headers import spelling
from parakh.crawler.importing.options import Meaning

_WORDS: dict[str, Meaning] = {
    **dict.fromkeys(("real", "realnews", "genuine", "authentic", "legit", "legitimate", "असली"), "real"),
    **dict.fromkeys(("nonrumor", "nonrumour", "notfake"), "real"),
    **dict.fromkeys(("fakenews", "rumor", "rumour", "misinformation", "disinformation"), "fake"),
}
_PAIRS = (("0", "1"), ("false", "true"), ("no", "yes"), ("n", "y"), ("f", "t"))
_MOST_SHOWN = 10
_STRAY_SHARE = 1 / 3


class LabelReader:
    def __init__(self, given: Mapping[str, Meaning], patterns: Mapping[str, Meaning]) -> None:
        self._given = {written(label): meaning for label, meaning in given.items()}
        self._patterns = patterns
        self._known: dict[tuple[str, str], Meaning | None] = {}

    def meaning(self, label: str, column: str) -> Meaning | None:
        """None for a word that is not understood, and a ValueError for a label that could mean either class."""
        if (label, column) not in self._known:
            self.require_plain([label], column)
            verdict = read_verdict(label)
            of_words = _WORDS.get(spelling(label)) or (label_of(verdict) or "none" if verdict else None)
            self._known[label, column] = self._stated(label) or of_words
        return self._known[label, column]

    def require_plain(self, labels: Sequence[str], column: str) -> None:
        """If more than a stray few could mean either class, a ValueError gives the flag that settles them."""
        found = [label for label in labels if not self._stated(label) and _is_doubtful(label, column)]
        if len(found) <= _STRAY_SHARE * sum(map(bool, labels)):
            return
        doubtful = sorted(set(found))
        if not self._given:
            # A sorted file shows only one of its two labels at first.
            doubtful = next((list(pair) for pair in _PAIRS if set(doubtful) <= set(pair)), doubtful)
        shown, stated = doubtful[:_MOST_SHOWN], [f"{label}={meaning}" for label, meaning in self._given.items()]
        first, second = (
            ",".join([*stated, *(f"{label}={meaning}" for label, meaning in zip(shown, cycle(order)))])
            for order in (("fake", "real"), ("real", "fake"))
        )
        other = f"or --labels {second}" if len(shown) <= 2 else "changed to suit; =none leaves a class unlabelled"
        raise ValueError(
            f"{' and '.join(map(repr, shown))} in the column '{column}' could mean either class, since datasets "
            f"disagree. Say which with --labels {first} {other}"
        )

    def _stated(self, label: str) -> Meaning | None:
        matching = (meaning for pattern, meaning in self._patterns.items() if fnmatchcase(label, pattern))
        return self._given.get(label) or next(matching, None)


def _is_doubtful(label: str, column: str) -> bool:
    if label in ("true", "false"):
        # In a column such as `is_fake`, TRUE is not "true news".
        return any(word in column for word in ("fake", "false", "rumo", "misinfo", "hoax"))
    return label.removeprefix("-").removeprefix("label_").isdecimal() or any(label in pair for pair in _PAIRS)


def written(cell: object) -> str:
    """A label as it was written, less what saving a file may change."""
    return _folded(cells.text(cell))


@lru_cache(maxsize=256)
def _folded(label: str) -> str:
    return fold(cells.code(unicodedata.normalize("NFKC", label)))
