"""Synonyms from a WordNet database folder, or from an Open Multilingual Wordnet table."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path

from parakh.corpus.errors import ModelUnavailableError
from parakh.corpus.text import fold, normalise

SYSTEM_WORDNET = Path("/usr/share/wordnet")
"""Where Debian's and Ubuntu's `wordnet-base` put the English one."""

_PARTS_OF_SPEECH = ("noun", "verb", "adj", "adv")
# In the texts that WordNet's makers tagged. Without these, "property" becomes "belongings", and "week" "hebdomad".
_LEAST_USES, _LEAST_SHARE = 2, 0.85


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
    is_plain = _with_one_usual_sense(folder / "cntlist.rev")
    for part in _PARTS_OF_SPEECH:
        for line in (folder / f"index.{part}").read_text(encoding="utf-8").splitlines():
            if not line.startswith(" ") and is_plain((fields := line.split())[0]):
                yield fields[0], f"{part} {fields[-int(fields[2])]}"


def _with_one_usual_sense(counts: Path) -> Callable[[str], bool]:
    """A line holds a sense's key, its rank and how often it was seen. A WordNet without counts keeps every word."""
    if not counts.exists():
        return bool
    first, every = Counter[str](), Counter[str]()
    for key, rank, uses in map(str.split, counts.read_text(encoding="utf-8").splitlines()):
        word = key.partition("%")[0]
        every[word] += int(uses)
        first[word] += int(uses) * (rank == "1")
    return lambda word: first[word] >= max(_LEAST_USES, _LEAST_SHARE * every[word])


def _table(path: Path) -> Iterator[tuple[str, str]]:
    """It does not rank senses, so only words with a single one are used."""
    for line in path.read_text(encoding="utf-8-sig").splitlines():
        if line.strip() and not line.startswith("#"):
            sense, kind, word, *_ = line.split("\t")
            if kind.endswith("lemma"):
                yield fold(normalise(word)), sense
