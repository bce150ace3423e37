"""The texts that a detector can judge: those in a language and script of its training, with words that it has met."""

import unicodedata
from collections import Counter
from collections.abc import Sequence
from functools import cache, cached_property
from typing import Self

import numpy as np
import regex

from parakh.corpus.datafiles import Strict
from parakh.corpus.languages import english_name
from parakh.corpus.plain import plain_form
from parakh.modeling.inputs.examples import Example

_TEXTS_READ = 20_000
_CHARACTERS_READ = 1_000
_NGRAM = 4
_LEAST_TEXTS = 2  # that hold an n-gram, for it to be known
_LEAST_SHARE = 0.002  # of the training texts, for a language and script to be known
_HIGHEST_FLOOR = 0.3
_FLOOR_QUANTILE = 0.01
_SHARE_OF_TYPICAL = 0.8
_ENOUGH_NGRAMS = 6  # about two words
# Indic text borrows Latin words freely, while English seldom borrows another script.
_LEAST_NATIVE_SHARE = 0.25
_WORD = regex.compile(r"\p{Han}|[[\p{L}\p{M}]--\p{Han}]+", regex.VERSION1)


class Scope(Strict):
    """A text's familiarity is the share of its character n-grams that training knew."""

    scripts: dict[str, list[str]]
    """The languages that training had in each script."""
    floor: float
    """The familiarity up to which any text is out of scope."""
    foreign_floor: float
    """The same for a text of another language or script. It is not 1, since a language is often only a guess."""
    ngrams: list[str]
    fewest_ngrams: int = 0
    """A text with fewer different ones is too short. One common word would otherwise get a confident score."""

    @classmethod
    def of(cls, examples: Sequence[Example]) -> Self:
        examples = examples[:: len(examples) // _TEXTS_READ + 1]
        texts = [(words, example.language) for example in examples if (words := _words(example.text))]
        counts = Counter(ngram for words, _ in texts for ngram in set(_ngrams(words)))
        # Each text is measured against the others, as a new one would be.
        shares = [np.mean([counts[ngram] > _LEAST_TEXTS for ngram in _ngrams(words)]) for words, _ in texts]
        low, typical = np.quantile(shares, [_FLOOR_QUANTILE, 0.5]).tolist() if shares else (0, 0)
        shortest = np.quantile([len(set(_ngrams(words))) for words, _ in texts] or [0], _FLOOR_QUANTILE)
        scripts: dict[str, list[str]] = {}
        for (script, language), count in Counter((_script(words), language) for words, language in texts).items():
            if count >= _LEAST_SHARE * len(texts):
                scripts[script] = sorted(filter(None, [*scripts.get(script, []), language]))
        return cls(
            scripts=scripts,
            floor=min(_HIGHEST_FLOOR, low / 2),
            foreign_floor=max(_HIGHEST_FLOOR, _SHARE_OF_TYPICAL * typical),
            ngrams=sorted(ngram for ngram, count in counts.items() if count >= _LEAST_TEXTS),
            fewest_ngrams=min(_ENOUGH_NGRAMS, int(shortest / 2)),
        )

    @cached_property
    def _known(self) -> frozenset[str]:
        return frozenset(self.ngrams)

    def objection(self, example: Example) -> str | None:
        """Why the example's text is out of scope, or None if it is not."""
        if not (words := _words(example.text)):
            return "The text has no words."
        familiarity = np.mean([ngram in self._known for ngram in _ngrams(words)])
        if familiarity <= self.foreign_floor:
            if (script := _script(words)) not in self.scripts:
                return f"The detector was not trained on the {script} script."
            if example.language and self.scripts[script] and example.language not in self.scripts[script]:
                name = english_name(example.language)
                language = "this language" if name == example.language else name
                return f"The detector was not trained on {language} in the {script} script."
        if familiarity <= self.floor:
            return "The detector knows almost none of the words."
        return "The text is too short to judge." if len(set(_ngrams(words))) < self.fewest_ngrams else None


def _words(text: str) -> list[str]:
    """Chinese has no spaces, so each of its characters is a word."""
    return _WORD.findall(plain_form(text[:_CHARACTERS_READ]))


def _ngrams(words: Sequence[str]) -> list[str]:
    padded = (f" {word} " for word in words)
    return [word[at : at + _NGRAM] for word in padded for at in range(max(1, len(word) - _NGRAM + 1))]


def _script(words: Sequence[str]) -> str:
    counts = Counter(_script_of(word[0]) for word in words)
    del counts["Latin"]
    return counts.most_common(1)[0][0] if counts.total() >= _LEAST_NATIVE_SHARE * len(words) else "Latin"


@cache
def _script_of(letter: str) -> str:
    """A letter's Unicode name opens with its script."""
    script = unicodedata.name(letter, "unknown").split()[0].title()
    return "Chinese" if script == "Cjk" else script
