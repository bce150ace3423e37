"""Passwords, and the numbers of accounts and documents that only the word before them gives away."""

import re
from collections.abc import Iterator
from functools import cache

import regex

from parakh.corpus.personal.numbers import any_word, is_amount

_CODE = re.compile(
    r"(?<![A-Za-z0-9@$&*_])(?:[0-9]{4}(?:, ?[0-9]{4}){2}"
    r"|(?=[A-Za-z@#$&*_]{0,30}+[0-9])[A-Za-z0-9][A-Za-z0-9@#$&*_]{2,30}+)(?![A-Za-z0-9%]|[-.,:/][0-9])"
)
_VOTER_ID = re.compile("[A-Z]{3}[0-9]{7}")
_ORDINARY = re.compile(r"(?:19|20)[0-9]{2}|[0-9]*00|[0-9]+(?:st|nd|rd|th|k|cr)|(?i:covid)_?19.*")
_LEAST_UNANNOUNCED = 6  # characters
_BEFORE = 40  # characters


def credentials(text: str) -> Iterator[tuple[int, int]]:
    """The start and end of each, in a text whose digits are 0-9."""
    for found in _CODE.finditer(text):
        code, (start, end) = found[0], found.span()
        if _VOTER_ID.fullmatch(code):
            yield start, end
        elif not _ORDINARY.fullmatch(code) and (named := _naming().match(text[max(start - _BEFORE, 0) : start])):
            # "OTP is 4829" names a code, and "Aadhaar 250 centres" does not.
            is_announced = named["announced"] or len(code) >= _LEAST_UNANNOUNCED
            if is_announced and not is_amount(code, "", text[end : end + 16]):
                yield start, end


@cache
def _naming() -> regex.Pattern[str]:
    """It is matched backwards, from where the code begins."""
    announced = rf"(?P<announced>(?:\.? ?{any_word('number_signs')}| is| ?[:=]){{1,2}})?"
    return regex.compile(rf"{any_word('credentials')}{announced}[ .#-]{{0,3}}", regex.IGNORECASE | regex.REVERSE)
