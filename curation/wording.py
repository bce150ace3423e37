"""What a text's words say, in any known language: its prose, and the listed phrases in it."""

from collections.abc import Iterable, Sequence
from functools import cache, lru_cache

import regex

from parakh.corpus.languages import known_languages
from parakh.corpus.text import HANDLE, loose, loose_words, without_links

_TAG_MARKS = str.maketrans("#_*", "   ")


def prose(text: str) -> str:
    """The text on one line, without links and handles, and with hashtags as words."""
    return " ".join(HANDLE.sub(" ", without_links(text)).translate(_TAG_MARKS).split())


class Phrases:
    """Finds the entries of a word list as whole words. `*` stands for any letters, and `!` opens an exception."""

    def __init__(self, entries: Iterable[str]) -> None:
        listed = set(entries)
        exceptions = {entry for entry in listed if entry.startswith("!")}
        unless = f"(?!{_any_of(entry[1:] for entry in exceptions)})" if exceptions else ""
        self._pattern = regex.compile(rf"(?<!\S){unless}{_any_of(listed - exceptions)}")

    def has(self, loose_word: str) -> bool:
        return bool(self._pattern.fullmatch(loose_word))

    def places_in(self, loose_words: Sequence[str]) -> list[int]:
        """The place of the word with which each begins."""
        joined = " ".join(loose_words)
        return [joined.count(" ", 0, found.start()) for found in self._pattern.finditer(joined)]

    def found_in(self, text: str) -> list[str]:
        return self._pattern.findall(_spaced(text))


@lru_cache(maxsize=4)
def _spaced(text: str) -> str:
    """One text is often searched for several lists in a row."""
    return " ".join(loose_words(text))


def _any_of(entries: Iterable[str]) -> str:
    patterns = {r"\S*".join(map(regex.escape, loose(entry).split("*"))) for entry in entries}
    choice = "|".join(sorted(patterns, key=lambda pattern: (-len(pattern), pattern)))
    return rf"(?:{choice or '(?!)'})(?!\S)"


@cache
def phrases(list_name: str, language: str | None = None) -> Phrases:
    """A list of one language's vocabulary, or that of all languages together, for texts that mix them."""
    languages = [known for code, known in known_languages().items() if language in (None, code)]
    return Phrases(entry for known in languages for entry in getattr(known.vocabulary, list_name))


@cache
def claim_phrases(list_name: str) -> Phrases:
    return Phrases(entry for known in known_languages().values() for entry in getattr(known.claims, list_name))


@cache
def stop_words(language: str | None = None) -> frozenset[str]:
    languages = [known for code, known in known_languages().items() if language in (None, code)]
    return frozenset(loose(word) for known in languages for word in known.vocabulary.stop_words)
