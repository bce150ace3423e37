"""One cell as a value, the same whichever kind of file it came in."""

import re
from datetime import UTC, date, datetime, time, timedelta
from functools import cache, lru_cache
from typing import Any

from parakh.corpus.dates import parse_time
from parakh.corpus.item import Split
from parakh.corpus.languages import known_languages
from parakh.corpus.text import ascii_digits, fold, words

_ABSENT = frozenset({"", "null", "none", "nan", "nat", "n/a", "#n/a", "na", "-", "\\n"})
_WHOLE = re.compile(r"(-?\d+)(?:[.,]0{1,2})?")
_GROUPED = re.compile(r"-?\d{1,3}(?:[,. '\xa0\u202f]\d{2,3})*[,. '\xa0\u202f]\d{3}")
_SCIENTIFIC = re.compile(r"\d(?:\.\d+)?[eE]\+?[01]?\d")
_SHORT_YEAR = re.compile(r"(\d\d?[-/. ](?:(?P<month>\d\d?)|[^\d\s/.-]+)[-/. ])(?P<year>\d\d)(?![\d:])")
_FLAGS = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}
_SPREADSHEET_EPOCH = date(1899, 12, 30)
_SPLITS: dict[str, Split] = {
    **dict.fromkeys(("train", "training", "trainset", "devset"), "train"),  # MediaEval trains on its devset
    **dict.fromkeys(("validation", "validate", "valid", "val", "dev"), "validation"),
    **dict.fromkeys(("test", "testing", "testset"), "test"),
}


def text(cell: Any) -> str:
    if type(cell) is str:
        return (cell.replace("\r\n", "\n") if "\r" in cell else cell).strip()
    if cell is None or cell != cell:
        return ""
    if isinstance(cell, dict | list | bytes):
        raise ValueError(f"a cell holds {type(cell).__name__} data where text is expected")
    if isinstance(cell, datetime) and not cell.tzinfo and cell.time() == time():
        return str(cell.date())  # a spreadsheet's date is a time at midnight
    return str(int(cell) if isinstance(cell, float) and cell.is_integer() else cell)


def value(cell: Any) -> str:
    """Text, without the words that stand for an empty cell. An object's fields are columns of their own."""
    if type(cell) is not str and isinstance(cell, dict | list):
        return "" if isinstance(cell, dict) else ", ".join(each for each in cell if isinstance(each, str))
    found = text(cell)
    return "" if len(found) < 5 and found.lower() in _ABSENT else found


def code(cell: Any) -> str:
    """An id or a class: 7, 7.0 and ७ are the same."""
    if type(cell) is str and cell.isascii() and cell.isdigit():
        return cell
    found = value(cell)
    return ascii_digits(whole[1]) if (whole := _WHOLE.fullmatch(found)) else found


def count(found: str) -> int:
    if whole := _WHOLE.fullmatch(found):
        return int(whole[1])
    if _GROUPED.fullmatch(found):
        return int(re.sub(r"[^\d-]", "", found))
    if _SCIENTIFIC.fullmatch(found):
        return round(float(found))
    raise ValueError


def share(found: str) -> float:
    if not 0 <= (number := float(found.replace(",", "."))) <= 1:
        raise ValueError
    return number


def flag(found: str) -> bool:
    if found.lower() not in _FLAGS:
        raise ValueError
    return _FLAGS[found.lower()]


@lru_cache(maxsize=4096)
def moment(found: str, day_first: bool | None = None) -> str | None:
    """A date as people write it, or as a Unix time or a spreadsheet's day number."""
    if whole := _WHOLE.fullmatch(found):
        digits, number = len(whole[1]), int(whole[1])
        if digits in (9, 10, 12, 13) and 0 < (seconds := number // (1000 if digits > 10 else 1)) < 2**32:
            return datetime.fromtimestamp(seconds, UTC).isoformat()
        if 30_000 < number < 60_000:
            return str(_SPREADSHEET_EPOCH + timedelta(days=number))
    # Spreadsheets shorten years. 15-Mar-24 is plain, but 15/03/24 could also start with the year.
    if (short := _SHORT_YEAR.match(found)) and (day_first is not None or not short["month"]):
        year = int(short["year"])
        found = f"{short[1]}{year + (2000 if year < 50 else 1900)}{found[short.end() :]}"
    return parse_time(found, day_first)


@lru_cache(maxsize=256)
def language(found: str) -> str | None:
    """The code for "hi", "hi-IN", "hin" or "Hindi"."""
    name = next(iter(words(fold(found))), "")
    return _language_codes().get(name) or (name if len(name) == 2 and name.isascii() and name.isalpha() else None)


@cache
def _language_codes() -> dict[str, str]:
    names = {code: known.name.lower() for code, known in known_languages().items()}
    return {form: code for code, name in names.items() for form in (code, name, name[:3])}


@lru_cache(maxsize=256)
def split(name: str) -> Split | None:
    """The one split that a cell or a file's name mentions."""
    named = {_SPLITS[word] for word in words(fold(name)) if word in _SPLITS}
    return named.pop() if len(named) == 1 else None
