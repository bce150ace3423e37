"""Whether a text mixes English with another language."""

from functools import cache

from parakh.corpus.text import fold
from parakh.curation.language.model import DATA
from parakh.curation.language.scripts import LATIN

_LEAST_WORDS = 2
_LEAST_SHARE = 0.15


def is_code_mixed(by_script: dict[str, list[str]], language: str) -> bool:
    """True when a fair share of the words belong to the other language. Acronyms belong to neither."""
    latin = by_script.get(LATIN, [])
    total = sum(map(len, by_script.values()))
    if language == "en":
        # Capitals mark names, which English takes from everywhere.
        guests = total - len(latin) + sum(word in _word_list("romanised") for word in latin)
    else:
        guests = count_english([word for word in latin if not word.isupper()])
    return guests >= max(_LEAST_WORDS, _LEAST_SHARE * total)


def has_romanised_word(words: list[str]) -> bool:
    """Longer words with a capital do not count: "Gram" and "Sabha" are at home in an English headline."""
    return any(fold(word) in _word_list("romanised") for word in words if len(word) <= 3 or not word[0].isupper())


def count_english(words: list[str]) -> int:
    return sum(map(_is_english, map(fold, words)))


def _is_english(word: str) -> bool:
    stems = (word.removesuffix(ending) for ending in ("s", "d", "ed", "ing", "ly"))
    return word in _word_list("english") or any(len(stem) > 3 and stem in _word_list("english") for stem in stems)


@cache
def _word_list(name: str) -> frozenset[str]:
    return frozenset((DATA / f"{name}.txt").read_text(encoding="utf-8").split())
