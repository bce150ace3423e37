"""The papers' own ways of preparing a text. The default is to leave it as it is."""

from collections.abc import Sequence
from functools import cache
from typing import Literal

import regex

from parakh.corpus.languages import packaged_languages
from parakh.corpus.text import words

Wording = Literal["plain", "untagged", "lemmas"]

# Not the patterns of `corpus.text`, since stored runs were trained with this one.
_TAG = regex.compile(r"(?<![\p{L}\p{M}\p{N}])[#@][\p{L}\p{M}\p{N}_\u200c\u200d]+")


def reworded(text: str, wording: Wording, languages: Sequence[str]) -> str:
    """`languages` are those of the training split, since a text to be scored may not name its own."""
    if wording == "untagged":
        return " ".join(_TAG.sub(" ", text).split())
    if wording == "lemmas":
        from simplemma import lemmatize

        stop_words, lemmatised = _resources(tuple(languages))
        kept = [word for word in words(text.lower()) if word not in stop_words]
        return " ".join(lemmatize(word, lemmatised).lower() if lemmatised else word for word in kept)
    return text


@cache
def _resources(languages: tuple[str, ...]) -> tuple[frozenset[str], tuple[str, ...]]:
    """Their stop words, and those of them that have a lemmatiser."""
    from simplemma.strategies.dictionaries.dictionary_factory import SUPPORTED_LANGUAGES

    known = [language for code, language in packaged_languages().items() if code in languages]
    stop_words = frozenset(word for language in known for word in language.vocabulary.stop_words)
    return stop_words, tuple(code for code in languages if code in SUPPORTED_LANGUAGES)
