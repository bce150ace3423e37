"""Street addresses that have a house number. The town and the PIN code that follow one are left as they are."""

import re
from collections.abc import Iterator
from functools import cache

import regex

from parakh.corpus.personal.numbers import any_word

_NUMBER = r"(?:[A-Za-z][-/]?)?[0-9]{1,4}(?:[-/][0-9]{1,4}|[-/]?[A-Za-z](?![A-Za-z])){0,3}(?![0-9\p{L}%]|[.,:][0-9])"
_WORD = r"[\p{L}\p{M}\u200c\u200d'’]{1,20}+"
_NAME = r"(?:\p{Lu}[\p{L}'’]{0,20}+\.?|[0-9]{1,2}(?:st|nd|rd|th))"
_YEAR = r"(?:1[6-9]|20)[0-9]{2}\b"
_NEAR_DIGITS = re.compile(r"[0-9](?:[^0-9]{0,100}+[0-9])*")
# The most characters that the opening of an address has before and after its house number.
_BEFORE, _AFTER = 24, 76
_MOST_PARTS = 4


def street_addresses(text: str) -> Iterator[tuple[int, int]]:
    """The start and end of each, in a text whose digits are 0-9."""
    opening, part = _patterns()
    # The pattern is slow, and few places in a text have digits.
    for digits in _NEAR_DIGITS.finditer(text):
        for house in opening.finditer(text, max(digits.start() - _BEFORE, 0), digits.end() + _AFTER):
            end, parts = house.end(), 0
            while parts < _MOST_PARTS and (found := part.match(text, end)):
                end, parts = found.end(), parts + 1
            # "Plot 12" may be anything, and "House No. 12" is a house.
            if parts or house["sign"] or house["street"]:
                yield house.start(), end


@cache
def _patterns() -> tuple[regex.Pattern[str], regex.Pattern[str]]:
    house, sign, street, building = (
        f"(?i:{any_word(name)})" for name in ("houses", "number_signs", "streets", "buildings")
    )
    numbered = rf"(?:\.? ?{sign})?[ .:#-]{{0,3}}{_NUMBER}"
    place, native = rf"(?:{street}|{building})", rf"(?:(?![A-Za-z]){_WORD} )"
    # A bare number is a house's only before a named street: "12, MG Road", and not "12 road accidents" or "May 12".
    named_street = (
        rf",? (?:{_NAME} ){{1,3}}(?=\p{{Lu}}){street}(?! \p{{Lu}}\p{{Ll}})",
        # With a letter or a slash in the number, it is a house even if the town follows with no comma.
        rf"(?<=[0-9][A-F]|[0-9]/[0-9]{{1,3}}),? (?:{_NAME} ){{1,3}}(?=\p{{Lu}}){street}",
        rf", (?:{native}{{1,2}}{street}|{street}{numbered})",
    )
    openings = (
        rf"{house}(?:\.? ?(?P<sign>{sign}))?[ .:#-]{{0,3}}{_NUMBER}",
        rf"(?<!\p{{Lu}}\p{{L}}* |Rs\.? |\p{{Sc}} )#?(?!{_YEAR}){_NUMBER}(?P<street>{'|'.join(named_street)})",
        rf"#?(?=[A-Za-z0-9]{{1,3}}[-/][0-9]){_NUMBER}(?P<street>, (?:{_NAME} |{native}){{0,3}}{street}(?:{numbered})?)",
    )
    parts = (
        f"{place}{numbered}",
        rf"(?:{_NAME} ){{1,4}}{place}",
        rf"(?<=, ?)(?:{_WORD} ){{0,3}}{place}",
        rf"{native}{{1,2}}{street}",
    )
    opening = rf"(?<![\p{{L}}\p{{M}}0-9.,:/\p{{Sc}}-])(?:{'|'.join(openings)})"
    return regex.compile(opening), regex.compile(f",? ?(?:{'|'.join(parts)})")
