"""Tells phone, Aadhaar and card numbers from the amounts, years, dates and PIN codes that stay.

No checksum is asked of a number that has the right shape: one mistyped digit must not let the others through.
"""

import re
from collections.abc import Iterator
from functools import cache

import regex

from parakh.corpus.languages import known_languages

# With the marks that make a digit an emoji, and those that make it bold in a chat.
_GAP = r"(?:[ \u00a0]?[-\u2010-\u2015][ \u00a0]?|[ \u00a0.\n]|\)[ -]?| ?\(|\ufe0f?\u20e3 ?|\* ?\*?| \*)"
_RUN = re.compile(rf"[0-9](?:{_GAP}?[0-9]){{7,}}")
_GROUP = re.compile("[0-9]+")
_MOST_GROUPS = 13
_MOBILE = re.compile("(0|91|091|0091)?[6-9][0-9]{9}")
_LANDLINE = re.compile("0[1-9][0-9]{9}|91[1-9][0-9]{9}")
_TOLL_FREE = re.compile("18[06]0[0-9]{6,7}")
_CARD_SHAPES = {(4, 4, 4, 4), (4, 4, 4, 3), (4, 6, 5), (4, 6, 4), (4, 4, 4, 4, 3)}
_DATE = re.compile(r"[0-3]?[0-9]([-.])[01]?[0-9]\1(19|20)?[0-9]{2}\b|(19|20)[0-9]{2}([-.])[01][0-9]\4[0-3][0-9]\b")
_YEAR = re.compile("(19|20)[0-9]{2}")
_DECIMAL = re.compile(r"[0-9]+\.[0-9]+")


def personal_numbers(text: str) -> Iterator[tuple[int, int, str]]:
    """The start, end and kind of each, in a text whose digits are 0-9."""
    for run in _RUN.finditer(text):
        groups = [group.span() for group in _GROUP.finditer(text, *run.span())]
        first = 0
        while first < len(groups):
            for last in reversed(range(first, min(first + _MOST_GROUPS, len(groups)))):
                start, end = groups[first][0], groups[last][1]
                before = text[max(start - 24, 0) : start]
                kind = _kind(text[start:end], international=before.rstrip(" (").endswith("+"))
                if kind and not (first == last and _is_amount(before, text[end : end + 16])):
                    yield start - len(before) + len(_without_opening(before, text[start:end])), end, kind
                    first = last
                    break
            first += 1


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
    if shape in ((3, 3, 4), (5, 5)) or (digits.startswith("00") and shape[0] <= 4 and len(digits) <= 15):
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
    # "6-4 7-5 6-3" is a score, and "9 800 000 000" an amount. A number spelt digit by digit has one kind of gap.
    has_lone_digit = any(len(group) == 1 for group in groups[groups[0] == "0" :])
    spelt = all(len(group) == 1 for group in groups) and len(set(_GROUP.split(written)[1:-1])) == 1
    return bool(is_decimal or is_list or _DATE.match(written) or (has_lone_digit and not spelt))


def _is_amount(before: str, after: str) -> bool:
    leading, trailing = _money()
    return bool(leading.search(before) or (trailing.match(after) and not _contact().search(before)))


@cache
def _money() -> tuple[regex.Pattern[str], regex.Pattern[str]]:
    currency = rf"(?:\p{{Sc}}|{_any_word('currencies')})\.?"
    # In "Rs 500 9876543210" and "9876543210 Rs 500" the currency belongs to the other figure.
    leading = rf"(?<![0-9/-] ?){currency} ?$|(?<![0-9])[0-9]\.$"
    return regex.compile(leading, regex.IGNORECASE), regex.compile(
        rf" ?(?>{currency})(?! ?[0-9])|/-|%", regex.IGNORECASE
    )


@cache
def _contact() -> regex.Pattern[str]:
    return regex.compile(_any_word("contacts"), regex.IGNORECASE)


def _any_word(list_name: str) -> str:
    listed = {word for language in known_languages().values() for word in getattr(language.vocabulary, list_name)}
    names = "|".join(regex.escape(word).replace(r"\*", r"[\p{L}\p{M}]*") for word in sorted(listed))
    return rf"(?<![\p{{L}}\p{{M}}])(?:{names})(?![\p{{L}}\p{{M}}])"


def _without_opening(before: str, written: str) -> str:
    """What comes before a number, less the bracket and the plus sign that are part of it."""
    opening = r"\(?\+? ?\(?$" if ")" in written.partition("(")[0] else r"\+ ?$"
    found = re.search(opening, before)
    return before[: found.start() + found[0].startswith(" ")] if found and found[0].strip() else before
