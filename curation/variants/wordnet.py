"""Synonyms from a WordNet database folder, or from an Open Multilingual Wordnet table."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from parakh.corpus.errors import ModelUnavailableError
from parakh.corpus.text import fold, normalise

SYSTEM_WORDNET = Path("/usr/share/wordnet")
"""Where Debian's and Ubuntu's `wordnet-base` put the English one."""

_PARTS_OF_SPEECH = ("noun", "verb", "adj", "adv")


@cache
def synonyms(path: str) -> dict[str, list[str]]:
    """With no tagger to say which sense is meant, two words count only if their commonest sense is the same."""
    by_word: dict[str, list[str]] = defaultdict(list)
    try:
        for word, sense in (_database if Path(path).is_dir() else _table)(Path(path)):
            by_word[word].append(sense)
    except (OSError, UnicodeError, IndexError, ValueError) as error:
        raise ModelUnavailableError(
            f"{Path(path).name} is no WordNet ({error}): check `wordnets` under [augment]"
        ) from None
    by_sense: dict[str, list[str]] = defaultdict(list)
    for word, senses in by_word.items():
        if len(set(senses)) == 1 and "_" not in word and " " not in word:
            by_sense[senses[0]].append(word)
    return {word: [one for one in alike if one != word] for alike in by_sense.values() for word in alike if alike[1:]}


def _database(folder: Path) -> Iterator[tuple[str, str]]:
    """A line of an index ends in a word's senses, the commonest first, and its third field counts them."""
    for part in _PARTS_OF_SPEECH:
        for line in (folder / f"index.{part}").read_text(encoding="utf-8").splitlines():
            if not line.startswith(" "):
                fields = line.split()
                yield fields[0], f"{part} {fields[-int(fields[2])]}"


def _table(path: Path) -> Iterator[tuple[str, str]]:
    """It does not rank senses, so only words with a single one are used."""
    for line in path.read_text(encoding="utf-8-sig").splitlines():
        if line.strip() and not line.startswith("#"):
            sense, kind, word, *_ = line.split("\t")
            if kind.endswith("lemma"):
                yield fold(normalise(word)), sense
