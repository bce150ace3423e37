"""The words of a text that say something about its language, sorted by script."""

from collections import defaultdict
from functools import cache, lru_cache

import regex

from parakh.corpus.languages import known_languages
from parakh.corpus.text import HANDLE, HASHTAG, without_links, words

LATIN = "Latn"
UNKNOWN_SCRIPT = "Zzzz"
_COMMON_SCRIPTS = (
    *(LATIN, "Deva", "Gujr", "Telu", "Beng", "Guru", "Knda", "Mlym", "Orya", "Taml", "Sinh", "Olck", "Mtei", "Tibt"),
    *("Arab", "Hani", "Hira", "Kana", "Hang", "Cyrl", "Grek", "Hebr", "Thai", "Mymr", "Ethi"),
)
_EMAIL = regex.compile(r"(?<![A-Za-z0-9_.+-])[A-Za-z0-9_.+-]+@[A-Za-z0-9.-]+")
_MOST_WORDS = 200
# Indic text borrows Latin words freely, while English seldom borrows another script: a small share settles it.
_LEAST_NATIVE_SHARE = 0.25


def words_by_script(text: str) -> dict[str, list[str]]:
    """Words without links, handles and numbers, taken evenly from the whole text. Hashtags count only when alone."""
    pieces = without_links(text).split()
    sample = " ".join(pieces[:: len(pieces) // _MOST_WORDS + 1])
    if "@" in sample:
        sample = HANDLE.sub(" ", _EMAIL.sub(" ", sample))
    return _sort_words(HASHTAG.sub(" ", sample)) or _sort_words(sample)


def main_script(by_script: dict[str, list[str]]) -> str:
    """The script that carries the sentence, which need not be the one with the most letters."""
    weights = {script: sum(_weight(word, script) for word in found) for script, found in by_script.items()}
    latin = weights.pop(LATIN, 0)
    if not weights:
        return LATIN
    native = max(weights, key=weights.__getitem__)
    return native if weights[native] >= _LEAST_NATIVE_SHARE * (weights[native] + latin) else LATIN


def _weight(word: str, script: str) -> float:
    if script == LATIN:
        return 1 if word.islower() else 0.5  # names and acronyms belong to any language
    return max(1, len(word) / 2) if script in ("Hani", "Hira", "Kana", "Thai") else 1  # written without spaces


def _sort_words(text: str) -> dict[str, list[str]]:
    by_script = defaultdict(list)
    for word in words(text):
        if script := _script_of_word(word):
            by_script[script].append(word)
    return dict(by_script)


@lru_cache(maxsize=100_000)
def _script_of_word(word: str) -> str | None:
    """By its highest letter, so that a Latin name with an Indic ending ("IPLच्या") is an Indic word."""
    return _script_of(max(filter(str.isalpha, word), default="0"))


@cache
def _script_of(letter: str) -> str | None:
    if regex.match(r"\p{Script=Common}", letter):
        return None
    scripts = (*_COMMON_SCRIPTS, *(language.script for language in known_languages().values()))
    return next((script for script in scripts if regex.match(rf"\p{{Script={script}}}", letter)), UNKNOWN_SCRIPT)
