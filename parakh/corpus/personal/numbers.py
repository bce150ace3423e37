"""Tells phone, Aadhaar and card numbers from the amounts, years, dates and PIN codes that stay.

No checksum is asked of a number that has the right shape: one mistyped digit must not let the others through.
"""

import re
from collections.abc import Iterator
from functools import cache, lru_cache

import regex

from parakh.corpus.languages import known_languages

# Any mark may part a number's digits, but for the comma, which groups an amount's. No amount has groups of five.
_GAP = r"(?:[^\w,،٬+%\u0900-\u0dff]|_){1,3}|(?<=(?<![0-9,])[6-9][0-9]{4}),(?=[0-9]{5}(?![0-9]|,[0-9]))"
_RUN = re.compile(rf"[0-9](?:(?:{_GAP})?[0-9]){{7,}}")
_GROUP = re.compile("[0-9]+")
_FEWEST_DIGITS, _MOST_DIGITS = 8, 19
_MOST_GROUPS = 16
_MOBILE = re.compile("(0|91|091|0091)?[6-9][0-9]{9}")
_LANDLINE = re.compile("0[1-9][0-9]{9}|91[1-9][0-9]{9}")
_TOLL_FREE = re.compile("18[06]0[0-9]{6,7}")
_CARD_SHAPES = {(4, 4, 4, 4), (4, 4, 4, 3), (4, 6, 5), (4, 6, 4), (4, 4, 4, 4, 3)}
_DATE_OR_TIME = re.compile(
    r"[0-3]?[0-9]([-./])[0-3]?[0-9]\1(19|20)?[0-9]{2}\b(?!\1)|(19|20)[0-9]{2}([-./:])[01][0-9]\4[0-3][0-9]\b"
    r"|[0-2]?[0-9]:[0-5][0-9](?::[0-5][0-9])?\b(?!:)"
)
_YEAR = re.compile("(19|20)[0-9]{2}")
_DECIMAL = re.compile(r"[0-9]+\.[0-9]+")


def personal_numbers(text: str) -> Iterator[tuple[int, int, str]]:
    """The start, end and kind of each, in a text whose digits are 0-9."""
    for run in _RUN.finditer(text):
        groups = [group.span() for group in _GROUP.finditer(text, *run.span())]
        first = 0
        while first < len(groups):
            start = groups[first][0]
            before = text[max(start - 24, 0) : start]
            international = before.rstrip(" (").endswith("+")
            for last in _possible_ends(text, groups, first, international):
                end = groups[last][1]
                kind = _kind(text[start:end], international)
                if kind and not (first == last and is_amount(text[start:end], before, text[end : end + 16])):
                    yield start - len(before) + len(_without_opening(before, text[start:end])), end, kind
                    first = last
                    break
            first += 1


def _possible_ends(text: str, groups: list[tuple[int, int]], first: int, international: bool) -> list[int]:
    """The groups on which a number that opens with this one could end, the farthest first."""
    start, end = groups[first]
    if end - start == 1 and text[start] in "12345" and not international:
        return []
    ends, digits = [], 0
    for last, (start, end) in enumerate(groups[first : first + _MOST_GROUPS], first):
        if (digits := digits + end - start) > _MOST_DIGITS:
            break
        if digits >= (_FEWEST_DIGITS if international else 10) and (international or end - start > 1 or digits <= 12):
            ends.append(last)
    return ends[::-1]


@lru_cache(maxsize=1024)
def _kind(written: str, international: bool) -> str | None:
    groups = _GROUP.findall(written)
    digits, shape = "".join(groups), tuple(map(len, groups))
    if international and 8 <= len(digits) <= (12 if digits.startswith("91") else 13) and "." not in written[:3]:
        return "PHONE"
    if len(digits) < 10 or _is_ordinary(written, groups):
        return None
    if shape in _CARD_SHAPES or shape in ((15,), (16,)):
        return "CARD"
    if shape == (4, 4, 4):
        return "AADHAAR"
    if _MOBILE.fullmatch(digits) or _LANDLINE.fullmatch(digits) or _TOLL_FREE.fullmatch(digits):
        return "PHONE"
    # "12009/12010" is a train, there and back.
    if (shape in ((3, 3, 4), (5, 5)) and "/" not in written) or (
        digits.startswith("00") and shape[0] <= 4 and len(digits) <= 15
    ):
        return "PHONE"
    if (len(shape) == 1 or shape[:2] == (4, 4)) and 11 <= len(digits) <= 19:
        return "AADHAAR" if shape == (12,) else "NUMBER"  # such as a bank account's
    return None


def _is_ordinary(written: str, groups: list[str]) -> bool:
    if len(groups) == 1:
        return written.endswith("000000")
    is_decimal = _DECIMAL.fullmatch(written) and tuple(map(len, groups)) != (5, 5)
    is_range = len(groups) == 2 and " " not in written and groups[1].endswith("000") and groups[0] < groups[1]
    is_list = (
        is_range or all(_YEAR.fullmatch(group) for group in groups[:2]) or all(group.endswith("00") for group in groups)
    )
    # "6-4 7-5 6-3" is a score, and "9 800 000 000" an amount. "9 8765 43210" and "9 8 7 6 5 ..." are neither.
    lone = sum(len(group) == 1 for group in groups[groups[0] == "0" :])
    has_one_gap = len(set(_GROUP.split(written)[1:-1])) == 1
    is_dialled = has_one_gap and (lone == len(groups) or (lone == 1 and len(groups[0]) == 1 and len(groups[1]) != 3))
    return bool(is_decimal or is_list or _DATE_OR_TIME.match(written) or (lone and not is_dialled))


def is_amount(written: str, before: str, after: str) -> bool:
    leading, trailing = _money()
    # After "1." it is the digits of a fraction, unless it is a mobile number in a numbered list.
    is_listed = _MOBILE.fullmatch(written) and not before.endswith("0.") and not re.match(" ?[×xe][ 0-9+-]", after)
    if re.search(r"(?<![0-9])[0-9]\.$", before) and not is_listed:
        return True
    return bool(leading.search(before) or (trailing.match(after) and not _contact().search(before)))


@cache
def _money() -> tuple[regex.Pattern[str], regex.Pattern[str]]:
    currency = rf"(?:\p{{Sc}}|{any_word('currencies')})\.?"
    # In "Rs 500 9876543210" and "9876543210 Rs 500" the currency belongs to the other figure.
    leading = rf"(?<![0-9/-] ?){currency} ?$"
    return regex.compile(leading, regex.IGNORECASE), regex.compile(
        rf" ?(?>{currency})(?! ?[0-9])|/-|%", regex.IGNORECASE
    )


@cache
def _contact() -> regex.Pattern[str]:
    return regex.compile(any_word("contacts"), regex.IGNORECASE)


def any_word(list_name: str) -> str:
    listed = {word for language in known_languages().values() for word in getattr(language.vocabulary, list_name)}
    names = "|".join(regex.escape(word).replace(r"\*", r"[\p{L}\p{M}]*") for word in sorted(listed))
    return rf"(?<![\p{{L}}\p{{M}}])(?:{names})(?![\p{{L}}\p{{M}}])"


def _without_opening(before: str, written: str) -> str:
    """What comes before a number, less the bracket and the plus sign that are part of it."""
    opening = r"\(?\+? ?\(?$" if ")" in written.partition("(")[0] else r"\+ ?$"
    found = re.search(opening, before)
    return before[: found.start() + found[0].startswith(" ")] if found and found[0].strip() else before
