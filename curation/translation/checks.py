"""What can be measured of a translation without a model."""

from itertools import groupby
from math import log
from typing import TypedDict

import regex

from parakh.corpus.languages import known_languages
from parakh.corpus.sounds import consonants, sound
from parakh.corpus.text import loose_words
from parakh.curation.amounts import amounts
from parakh.curation.language.scripts import LATIN, words_by_script
from parakh.curation.wording import phrases, prose

_LONGEST_LOOP = 40  # words
_STUTTER = regex.compile(r"([\p{L}\p{M}]{1,8})\1{5}")
_LEAST_WORDS = 5
_MARKS = [regex.compile(mark) for mark in ('["“”]', r"\?", r"\(", ":", r"\d")]
_WEIGHT_OF_A_MARK = 0.3
_TERSE = 0.8


class Comparison(TypedDict):
    length: float | None
    """Relative to what is usual. None for a few words, whose length says little."""
    lost_figures: list[str]
    new_figures: list[str]
    negation_differs: bool
    loops: bool
    foreign_share: float
    """Of its words, those in another script than the one expected."""
    copied_share: float
    """Of its words, those that sound as a word of the source does."""


def compare(source: str, language: str, output: str, output_language: str, script: str = LATIN) -> Comparison:
    """`output` is a translation or a back-translation of `source`, and should be in `script`."""
    source, output = prose(source), prose(output)
    source_words, output_words = loose_words(source), loose_words(output)
    given, made = amounts(source), amounts(output)
    long_enough = max(len(source_words), len(output_words)) >= _LEAST_WORDS
    heard = set(map(sound, source_words))
    spoken = [sound(word) in heard for word in output_words if not word.isdigit()]
    return Comparison(
        length=round(_relative_length(source, language, output, output_language), 3) if long_enough else None,
        lost_figures=given.missing_from(made),
        new_figures=made.missing_from(given),
        negation_differs=_negation_differs((source, language), (output, output_language)),
        loops=_repeated(output_words) > 2 * _repeated(source_words) or _stutters(output) > _stutters(source),
        foreign_share=round(foreign_share(output, script), 3),
        copied_share=round(sum(spoken) / len(spoken), 3) if len(spoken) >= 3 else float(source == output),
    )


def shared_names(source: str, english: str) -> float:
    """How much of the source is heard in the English: names, loan words and figures. From 0 to 1."""
    given, made = ({_stem(word) for word in loose_words(prose(text))} - {""} for text in (source, english))
    return round(len(given & made) / (min(len(given), len(made)) + 2), 3)


def difference_in_form(source: str, language: str, english: str) -> float:
    """How unlike the two look: in length, and in having quotations, questions, brackets and figures. From 0 up."""
    source, english = prose(source), prose(english)
    marks = sum(bool(mark.search(source)) != bool(mark.search(english)) for mark in _MARKS)
    return log(max(_relative_length(source, language, english, "en"), 0.1)) ** 2 + _WEIGHT_OF_A_MARK * marks


def shortfall(source: str, language: str, english: str) -> float:
    """How much shorter the English is than a terse translation would be, as a share of the usual length."""
    return max(_TERSE - _relative_length(prose(source), language, prose(english), "en"), 0)


def _stem(word: str) -> str:
    key = consonants(word)
    return word if word.isdigit() else key[:3] if len(key) >= 3 else ""


def size(text: str) -> float:
    """Mostly its letters and partly its words: the two together vary less between translations than either."""
    return float(len(text) ** 0.7 * len(text.split()) ** 0.3)


def _relative_length(source: str, language: str, output: str, output_language: str) -> float:
    return size(output) / max(size(source) / _usual_length(language) * _usual_length(output_language), 1)


def _usual_length(language: str) -> float:
    known = known_languages().get(language)
    return (known and known.length) or 1.0


def _negation_differs(*sides: tuple[str, str]) -> bool:
    """Whether one side has a negation that nothing on the other side could stand for."""
    if any(language not in known_languages() for _, language in sides):
        return False
    sure = [len(phrases("negations", language).found_in(text)) for text, language in sides]
    near = [len(phrases("near_negations", language).found_in(text)) for text, language in sides]
    # "No, I did not" takes one negation in some languages and two in others.
    return any(sure[one] > 2 * (sure[1 - one] + near[1 - one]) for one in (0, 1))


def _repeated(words: list[str]) -> int:
    """The longest run of words that repeat those just before them. Doubling a word or two is ordinary speech."""
    longest = 0
    for period in range(1, min(_LONGEST_LOOP, len(words) // 2) + 1):
        for same, run in groupby(map(str.__eq__, words, words[period:], strict=False)):
            if same and (length := len(list(run))) >= (period if period >= 3 else 2 * period):
                longest = max(longest, length)
    return longest


def _stutters(text: str) -> bool:
    return bool(_STUTTER.search(text))


def foreign_share(text: str, script: str) -> float:
    counts = {name: len(found) for name, found in words_by_script(text).items()}
    return 1 - counts.get(script, 0) / sum(counts.values()) if counts else 0.0
