"""Whether two texts give the same numbers, though one writes "15 लाख" and the other "1.5 million"."""

from decimal import Decimal
from functools import cache, lru_cache
from typing import NamedTuple

import regex

from parakh.corpus.languages import known_languages
from parakh.corpus.text import figures, loose, loose_words
from parakh.curation.wording import Phrases, prose

_NUMERAL = regex.compile(r"([0-9]+(?:[.,][0-9]+)*)")
_LONGEST = 30  # digits


class Amounts(NamedTuple):
    written: list[tuple[str, set[Decimal]]]
    """Each figure, with the values that it may stand for."""
    values: set[Decimal]
    """Those values, and the ones that are spelt out."""

    def missing_from(self, other: Amounts) -> list[str]:
        return [figure for figure, values in self.written if not values & other.values]


def amounts(text: str) -> Amounts:
    tokens: list[str] = []
    for place, piece in enumerate(_NUMERAL.split(loose(prose(text)))):
        tokens += [figure[:_LONGEST] for figure in figures(piece)] if place % 2 else loose_words(piece)
    found = Amounts([], set())
    for place, token in enumerate(tokens):
        following = tokens[place + 1 : place + 4]
        if token[0] in "0123456789":
            values = _readings(token, following)
            found.written.append((token, values))
            found.values.update(values)
        elif (value := _value("numbers", token) or _value("scales", token)) is not None:
            found.values.update((Decimal(value), Decimal(value * _scale(following))))
            if following and value >= 20 and (units := _value("numbers", following[0])):
                found.values.add(Decimal(value + units))
    return found


def number_value(loose_word: str) -> int | None:
    """Of a whole number, in figures or spelt out."""
    return int(loose_word) if loose_word.isdecimal() and len(loose_word) <= _LONGEST else _value("numbers", loose_word)


def scale_value(loose_word: str) -> int | None:
    return _value("scales", loose_word) if len(loose_word) > 1 else None


def _readings(figure: str, following: list[str]) -> set[Decimal]:
    value = Decimal(figure)
    readings = {value * _scale(following)}
    if following and len(following[0]) == 1:  # "100m" may be metres
        readings.add(value)
    if regex.fullmatch(r"[12]?[0-9]\.[0-5][0-9]", figure):  # "6.30" may be 6:30
        readings.update(map(Decimal, figure.split(".")))
    return readings


def _scale(following: list[str]) -> int:
    scale = _value("scales", following[0]) if following else None
    return scale * _scale(following[1:]) if scale else 1


@lru_cache(maxsize=200_000)
def _value(table: str, word: str) -> int | None:
    if not _any_spelling(table).has(word):
        return None
    return max(value for value, spellings in _spellings(table) if spellings.has(word))


@cache
def _spellings(table: str) -> list[tuple[int, Phrases]]:
    tables = [getattr(language.vocabulary, table) for language in known_languages().values()]
    return [(value, Phrases(spellings)) for one in tables for value, spellings in one.items()]


@cache
def _any_spelling(table: str) -> Phrases:
    tables = [getattr(language.vocabulary, table) for language in known_languages().values()]
    return Phrases(spelling for one in tables for spellings in one.values() for spelling in spellings)
