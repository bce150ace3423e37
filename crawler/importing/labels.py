"""A table's labels. Words need no mapping; numbers are never guessed."""

from collections.abc import Mapping
from fnmatch import fnmatchcase

from corpus.text import fold
from corpus.verdicts import label_of, read_verdict
from crawler.importing import cells
from crawler.importing.headers import spelling
from crawler.importing.options import Meaning

_WORDS: dict[str, Meaning] = {
    **dict.fromkeys(("real", "realnews", "genuine", "authentic", "legit", "legitimate", "असली"), "real"),
    **dict.fromkeys(("nonrumor", "nonrumour", "notfake"), "real"),
    **dict.fromkeys(("fakenews", "rumor", "rumour", "misinformation", "disinformation"), "fake"),
}
_ANSWERS = ("true", "false", "yes", "no", "y", "n", "t", "f")


class LabelReader:
    def __init__(self, given: Mapping[str, Meaning], patterns: Mapping[str, Meaning]) -> None:
        self._given = {written(label): meaning for label, meaning in given.items()}
        self._patterns = patterns
        self._known: dict[tuple[str, str], Meaning | None] = {}

    def meaning(self, label: str, column: str) -> Meaning | None:
        """None for a word that is not understood, and a ValueError for a label that could mean either class."""
        if (label, column) not in self._known:
            self._known[label, column] = self._read(label, column)
        return self._known[label, column]

    def _read(self, label: str, column: str) -> Meaning | None:
        matching = (meaning for pattern, meaning in self._patterns.items() if fnmatchcase(label, pattern))
        if meaning := self._given.get(label) or next(matching, None):
            return meaning
        if label.removeprefix("-").removeprefix("label_").isdecimal():
            raise ValueError(
                f"the label '{label}' could mean either class, since datasets disagree. "
                "Say which with --labels 0=fake,1=real or --labels 0=real,1=fake"
            )
        # In a column such as `is_fake`, TRUE is not "true news".
        if label in _ANSWERS and any(word in column for word in ("fake", "false", "rumo", "misinfo", "hoax")):
            raise ValueError(
                f"'{label}' in the column '{column}' could mean either class. "
                "Say which, as in --labels true=fake,false=real"
            )
        verdict = read_verdict(label)
        return _WORDS.get(spelling(label)) or (label_of(verdict) or "none" if verdict else None)


def written(cell: object) -> str:
    """A label as it was written, less what saving a file may change."""
    label = cells.code(cell)
    return label.lower() if label.isascii() else fold(label)
