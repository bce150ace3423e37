"""One cell as a value, the same whichever kind of file it came in."""

import json
import re
from collections.abc import Mapping
from datetime import UTC, date, datetime, timedelta
from functools import cache, lru_cache
from math import isnan
from typing import Any

from parakh.corpus.dates import parse_time
from parakh.corpus.item import Split
from parakh.corpus.languages import known_languages
from parakh.corpus.text import ascii_digits, fold, words
from parakh.crawler.importing.date_order import full_year
from parakh.crawler.importing.python_lists import read_list

_ABSENT = frozenset({"", "null", "none", "nan", "nat", "n/a", "#n/a", "na", "<na>", "-", "\\n"})
_WHOLE = re.compile(r"(-?\d+)(?:[.,]0{1,2})?")
_GROUPED = re.compile(r"-?\d{1,3}(?:[,. '\xa0\u202f]\d{2,3})*[,. '\xa0\u202f]\d{3}")
_SCIENTIFIC = re.compile(r"\d(?:\.\d+)?[eE]\+?[01]?\d")
_SHORT_YEAR = re.compile(r"(\d\d?[-/. ](?:(?P<month>\d\d?)|[^\d\s/.-]+)[-/. ])(?P<year>\d\d)(?![\d:])")
_FLAGS = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}
_SPREADSHEET_EPOCH = date(1899, 12, 30)
_AFTER_SPLIT = re.compile(r"(?:sets?|data|split)?\d*$")
_SPLITS: dict[str, Split] = {
    **dict.fromkeys(("train", "training"), "train"),
    **dict.fromkeys(("validation", "validate", "valid", "val", "dev", "development"), "validation"),
    **dict.fromkeys(("test", "testing"), "test"),
}


def text(cell: Any) -> str:
    """A list is a text that was saved as its tokens, or as its paragraphs."""
    if (parts := _elements(cell)) is not None:
        return ("\n" if any(" " in part.strip() for part in parts) else " ").join(map(_scalar, parts)).strip()
    return _scalar(cell)


def value(cell: Any) -> str:
    """Text, without the words that stand for an empty cell. An object's fields are columns of their own."""
    if (parts := _elements(cell)) is not None:
        return ", ".join(filter(None, map(_present, parts)))
    return "" if isinstance(cell, dict | list) else _present(cell)


def code(cell: Any) -> str:
    """An id or a class: 7, 7.0 and ७ are the same."""
    if type(cell) is int or (type(cell) is str and cell.isascii() and cell.isdigit()):
        return str(cell)
    found = _present(cell) if type(cell) is str else value(cell)
    return ascii_digits(whole[1]) if (whole := _WHOLE.fullmatch(found)) else found


def first(cell: Any) -> str:
    """The value, or the first of a list of them."""
    parts = _elements(cell)
    return value(cell) if parts is None else next(filter(None, map(_present, parts)), "")


def verbatim(cell: Any) -> str:
    """Whatever it holds, as text that can be stored. Lists and objects are written as JSON."""
    if isinstance(cell, dict | list | tuple):
        found = json.dumps(cell, ensure_ascii=False, skipkeys=True, default=verbatim) if cell else ""
    else:
        found = "" if isinstance(cell, bytes) else _scalar(cell)
    return found if found.isascii() else found.encode(errors="replace").decode()


def _elements(cell: Any) -> list[Any] | None:
    if type(cell) is str:
        return read_list(cell.strip()) if cell.lstrip().startswith(("[", "(", "{")) else None
    if isinstance(cell, list | tuple) and not any(isinstance(each, dict | list | bytes) for each in cell):
        return list(map(_scalar, cell))
    return None


def _scalar(cell: Any) -> str:
    if type(cell) is str:
        # The second is how Excel escapes a carriage return, and it outlives conversions to CSV.
        if "\r" in cell or "_x000D_" in cell:
            cell = cell.replace("_x000D_", "\r").replace("\r\n", "\n").replace("\r", "\n")
        return cell.strip()  # type: ignore[no-any-return]
    if isinstance(cell, dict | list | bytes):
        raise ValueError(f"a cell holds {type(cell).__name__} data where text is expected")
    if cell is None or (isinstance(cell, float) and isnan(cell)):
        return ""
    if isinstance(cell, datetime) and not cell.tzinfo and str(cell).endswith(" 00:00:00"):
        return str(cell.date())  # a spreadsheet's date is a time at midnight
    return str(int(cell) if isinstance(cell, float) and cell.is_integer() else cell)


def _present(cell: Any) -> str:
    return "" if is_absent(found := _scalar(cell)) else found


def is_absent(found: str) -> bool:
    return len(found) < 5 and found.lower() in _ABSENT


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
        found = f"{short[1]}{full_year(int(short['year']))}{found[short.end() :]}"
    return parse_time(found, day_first)


@lru_cache(maxsize=256)
def language(found: str) -> str | None:
    """The code for "hi", "hi-IN", "hin" or "Hindi"."""
    name = next(iter(words(fold(found))), "")
    return _language_codes().get(name) or (name if len(name) == 2 and name.isascii() and name.isalpha() else None)


@cache
def _language_codes() -> dict[str, str]:
    return {
        form: code
        for code, known in known_languages().items()
        for form in (code, known.name.lower(), known.iso3 or code)
    }


def split(name: str, own_names: Mapping[str, Split] | None = None) -> Split | None:
    """The one split that a cell or a file's name mentions."""
    named = {(own_names or {}).get(word) or _split_of_word(word) for word in _words(name)} - {None}
    return named.pop() if len(named) == 1 else None


def is_only_split(name: str) -> bool:
    """Whether a name says nothing but a split, as "Train" and "test_set" do."""
    return _split_of_word("".join(_words(name))) is not None


def _split_of_word(word: str) -> Split | None:
    return _SPLITS.get(_AFTER_SPLIT.sub("", word[:30], 1))


@lru_cache(maxsize=256)
def _words(name: str) -> list[str]:
    return words(fold(name))
