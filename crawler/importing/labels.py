"""A table's labels. Words need no mapping; what could mean either class is never guessed."""

import shlex
import unicodedata
from collections.abc import Mapping, Sequence
from fnmatch import fnmatchcase
from functools import cache, lru_cache

from parakh.corpus.languages import known_languages
from parakh.corpus.text import fold, words
from parakh.corpus.verdicts import label_of, read_verdict
from parakh.crawler.importing import cells
from parakh.crawler.importing.options import Meaning

# The names of classes. Those that are also fact-checkers' ratings, such as "hoax", are read as ratings.
_REAL = ("real", "genuine", "authentic", "legit", "legitimate", "original", "reliable", "credible", "trustworthy")
_FAKE = ("fake", "rumor", "rumour", "misinformation", "misinfo", "disinformation", "fraud", "fraudulent", "pantsfire")
_CLASSES: dict[str, Meaning] = {
    **dict.fromkeys((*_REAL, "factual", "truthful"), "real"),
    **dict.fromkeys(_FAKE, "fake"),
}
_OPPOSITE: dict[Meaning | None, Meaning] = {"fake": "real", "real": "fake"}
_NEGATIONS = ("", "not", "non", "un", "in", "il")
_LONGEST_WORD = 60  # characters
# In a column whose name is made of these, TRUE says that the news is true. In any other it may say that it is fake.
_ABOUT_TRUTH = frozenset({
    "label", "labels", "class", "veracity", "verdict", "rating", "ruling", "truth", "truthfulness", "groundtruth",
    "isreal", "istrue", "goldlabel", "textualrating",
})  # fmt: skip
_NEUTRAL = frozenset({"is", "news", "claim", "ground", "gold", "final", "textual", "review", "value", "original"})
_PAIRS = (("0", "1"), ("false", "true"), ("no", "yes"), ("n", "y"), ("f", "t"))
_MOST_SHOWN = 10
_STRAY_SHARE = 1 / 3
_RATING_SHARE = 1 / 5


class LabelReader:
    def __init__(self, given: Mapping[str, Meaning], patterns: Mapping[str, Meaning]) -> None:
        self._given = {written(label): meaning for label, meaning in given.items()}
        self._patterns = patterns
        self._known: dict[tuple[str, str], Meaning | None] = {}
        self._holds_ratings = False

    def meaning(self, label: str, column: str) -> Meaning | None:
        """None for a word that is not understood, and a ValueError for a label that could mean either class."""
        if (label, column) not in self._known:
            self._require_plain([label], column)
            self._known[label, column] = self._stated(label) or meaning_of_words(label)
        return self._known[label, column]

    def survey(self, labels: Sequence[str], column: str) -> None:
        """If more than a stray few could mean either class, a ValueError gives the flag that settles them."""
        named = sum(is_label_word(label) and _bare(label) not in ("true", "false") for label in labels)
        # Beside "fake" or "half-true", TRUE is a rating, whatever the column is called.
        self._holds_ratings = named > _RATING_SHARE * len(labels)
        self._require_plain(labels, column)

    def _require_plain(self, labels: Sequence[str], column: str) -> None:
        found = [label for label in labels if not self._stated(label) and self._is_doubtful(label, column)]
        if len(found) <= _STRAY_SHARE * sum(map(bool, labels)):
            return
        doubtful = sorted(set(found))
        if not self._given:
            # A sorted file shows only one of its two labels at first.
            doubtful = next((list(pair) for pair in _PAIRS if set(doubtful) <= set(pair)), doubtful)
        shown = doubtful[:_MOST_SHOWN]
        if len(shown) <= 2:
            advice = f"{self._flag(shown, ('fake', 'real'))} or {self._flag(shown, ('real', 'fake'))}"
        else:
            advice = self.advice(shown)
        raise ValueError(
            f"{' and '.join(map(repr, shown))} in the column '{column}' could mean either class, since datasets "
            f"disagree. Say which with {advice}"
        )

    def advice(self, labels: Sequence[str]) -> str:
        """The flag to type. It suggests no meaning, since a wrong one would be copied."""
        return f"{self._flag(labels, ['?'] * len(labels))}, with fake, real or none for each '?'"

    def _flag(self, labels: Sequence[str], meanings: Sequence[str]) -> str:
        pairs = (*self._given.items(), *zip(labels, meanings, strict=False))
        return f"--labels {shlex.quote(','.join(f'{label}={meaning}' for label, meaning in pairs))}"

    def _stated(self, label: str) -> Meaning | None:
        matching = (meaning for pattern, meaning in self._patterns.items() if fnmatchcase(label, pattern))
        return self._given.get(label) or next(matching, None)

    def _is_doubtful(self, label: str, column: str) -> bool:
        if _bare(label) in ("true", "false"):
            return not (self._holds_ratings or _means_truth(column))
        return _bare(label).isdecimal() or any(_bare(label) in pair for pair in _PAIRS)


def written(cell: object) -> str:
    """A label as it was written, less what saving a file may change."""
    return _folded(cells.text(cell))


def is_label_word(text: str) -> bool:
    return len(text) <= _LONGEST_WORD and meaning_of_words(_folded(text)) is not None


@lru_cache(maxsize=1024)
def meaning_of_words(label: str) -> Meaning | None:
    name = _bare(label).removesuffix("news")
    if name in _listed("genuine"):
        return "real"
    for negation in _NEGATIONS:
        rest = name.removeprefix(negation)
        if meaning := _CLASSES.get(rest) or _CLASSES.get(rest.removesuffix("s")):
            return _OPPOSITE[meaning] if rest != name else meaning
    verdict = read_verdict(label.removeprefix("__label__"))
    return label_of(verdict) or "none" if verdict else None


@lru_cache(maxsize=256)
def _means_truth(column: str) -> bool:
    parts = [part for part in words(fold(column)) if part not in _NEUTRAL and not part.isdecimal()]
    about_truth = _ABOUT_TRUTH | _listed("column_names")
    return bool(parts) and all(part in about_truth or meaning_of_words(part) == "real" for part in parts)


@cache
def _listed(name: str) -> frozenset[str]:
    return frozenset(fold(word) for language in known_languages().values() for word in getattr(language.ratings, name))


@lru_cache(maxsize=256)
def _bare(label: str) -> str:
    """Without punctuation, spaces, or the word with which some tools begin every label."""
    return "".join(words(label)).removeprefix("label")


@lru_cache(maxsize=256)
def _folded(label: str) -> str:
    return fold(cells.code(unicodedata.normalize("NFKC", label)))
