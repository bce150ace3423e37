"""Dates as outlets and spreadsheets write them, read into ISO 8601. Nothing missing is filled in."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import date, datetime, time, timedelta, timezone
from functools import cache

import regex

from parakh.corpus.languages import PartOfDay, known_languages
from parakh.corpus.text import fold, normalise, words

_YEARS = range(1800, 2200)  # outside these lie placeholders such as 0001-01-01
_LONGEST = 200  # characters; anything longer is prose
# Minutes east of UTC: India's zone, those of RFC 822, and a few more that have one meaning only.
_ZONES = {
    "ist": 330, "z": 0, "ut": 0, "utc": 0, "gmt": 0, "cet": 60, "cest": 120, "pkt": 300, "npt": 345, "jst": 540,
    "edt": -240, "est": -300, "cdt": -300, "cst": -360, "mdt": -360, "mst": -420, "pdt": -420, "pst": -480,
}  # fmt: skip
_MERIDIEM: dict[str, PartOfDay] = {"a": "morning", "p": "afternoon"}

_CLOCK = regex.compile(
    r"""(?:(?<=\d)t|(?<![\d+]))(?P<hour>\d\d?)
    (?: :(?P<minute>\d\d) (?::(?P<second>\d\d) (?:\.(?P<fraction>\d+))?)? (?!\d)
      | (?:\.(?P<minute>\d\d))? (?=\ ?[ap]\.?m(?!\p{L})) )
    (?:\ ?(?P<meridiem>[ap])\.?m\.?(?!\p{L}))? (?:\ ?hrs)?
    (?:,?\ ?\(?(?P<zone>\L<zones>)(?!\p{L}))?
    (?:\ ?(?P<sign>[+-])(?P<hours_east>[01]?\d)(?::?(?P<minutes_east>[0-5]\d))?(?![\d/:-]))?""",
    regex.VERBOSE,
    zones=list(_ZONES),
)
_YEAR_FIRST = regex.compile(r"(?<!\d)(\d{4})([-/.])(\d\d?)\2(\d\d?)(?!\d)|^(\d{4})(\d\d)(\d\d)$")
_YEAR_LAST = regex.compile(r"(?<!\d)(\d\d?)([-/.])(\d\d?)\2(\d{4})(?!\d)")
_SPACED_CLOCK = regex.compile(r"(?<!\d)(\d\d): (\d\d): (?=\d\d(?!\d))")
_RFC_822_YEAR = regex.compile(r"(?<=^(?:[a-z]{3}, )?\d\d? [a-z]{3} )\d\d(?= \d\d:\d\d(?::\d\d)? [a-z+-])")


def parse_time(text: str, day_first: bool | None = None) -> str | None:
    """The one date in a short text, with its time and zone if it gives them.

    A date such as 01/02/2024 is read only when `day_first` says which way round it is.
    """
    text = text.strip()
    with suppress(ValueError):
        if text[4:5] == text[7:8] == "-" and int(text[:4]) in _YEARS:
            if len(text) == len("2024-03-15"):
                return date.fromisoformat(text).isoformat()
            if text[10:11] in "T " and text[13:14] == ":":
                return datetime.fromisoformat(text).isoformat()
    with suppress(ValueError):
        if len(text) <= _LONGEST:
            return _read_spelled(fold(normalise(text)).replace("\n", " "), day_first)
    return None


def _read_spelled(text: str, day_first: bool | None) -> str | None:
    text = _RFC_822_YEAR.sub(lambda year: ("20" if int(year[0]) < 50 else "19") + year[0], text)
    text = _SPACED_CLOCK.sub(r"\1:\2:", text)
    clocks = list(_CLOCK.finditer(text))
    rest = _CLOCK.sub(" ", text)
    days = {*_in_figures(rest, day_first), *_with_month_name(rest)}
    if len(days) != 1 or (day := days.pop()) is None or day.year not in _YEARS:
        return None
    if len(clocks) != 1:
        return day.isoformat()
    return datetime.combine(day, _time_of(clocks[0], words(rest))).isoformat()


def _in_figures(text: str, day_first: bool | None) -> Iterator[date | None]:
    """Each date written in figures alone, or None for one that reads two ways."""
    for match in _YEAR_FIRST.finditer(text):
        yield date(*(int(part) for part in match.groups() if part and part.isdigit()))
    for match in _YEAR_LAST.finditer(text):
        first, second, year = int(match[1]), int(match[3]), int(match[4])
        if day_first is None and first != second and max(first, second) <= 12:
            yield None
        elif day_first or (day_first is None and first > 12):
            yield date(year, second, first)
        else:
            yield date(year, first, second)


def _with_month_name(text: str) -> Iterator[date]:
    for match in _named_date().finditer(text):
        yield date(int(match["year"]), _months()[match["month"]], int(match["day"]))


def _time_of(clock: regex.Match[str], other_words: list[str]) -> time:
    part = _MERIDIEM.get(clock["meridiem"]) or next(filter(None, map(parts_of_day().get, other_words)), None)
    hour = hour_of_day(int(clock["hour"]), part)
    microsecond = int((clock["fraction"] or "").ljust(6, "0")[:6])
    return time(hour, int(clock["minute"] or 0), int(clock["second"] or 0), microsecond, _zone_of(clock))


def hour_of_day(hour: int, part: PartOfDay | None) -> int:
    """On the 24-hour clock."""
    if part == "night":
        part = "morning" if hour % 12 < 6 else "afternoon"
    return hour % 12 + (12 if part == "afternoon" else 0) if part and hour <= 12 else hour


def _zone_of(clock: regex.Match[str]) -> timezone | None:
    if clock["sign"]:
        offset = timedelta(hours=int(clock["hours_east"]), minutes=int(clock["minutes_east"] or 0))
        return timezone(offset if clock["sign"] == "+" else -offset)
    return timezone(timedelta(minutes=_ZONES[clock["zone"]])) if clock["zone"] else None


@cache
def _named_date() -> regex.Pattern[str]:
    day = r"(?<!\d)(?P<day>\d\d?)(?!\d)(?:st|nd|rd|th)?"
    month = r"(?<![\p{L}\p{M}])(?P<month>\L<months>)(?![\p{L}\p{M}])"
    year = r"(?<!\d)(?P<year>\d{4})(?!\d)ء?"
    gap = r"[ ,،./॰-]*"
    orders = ((day, "(?:of )?" + month, year), (month, day, year), (year, month, day))
    return regex.compile("|".join(gap.join(order) for order in orders), months=list(_months()))


@cache
def _months() -> dict[str, int]:
    return {
        fold(name): number
        for language in known_languages().values()
        for number, names in enumerate(language.calendar.months or [], start=1)
        for name in names
    }


@cache
def parts_of_day() -> dict[str, PartOfDay]:
    """The folded words that do the work of a.m. and p.m., in every known language."""
    return {
        fold(name): part
        for language in known_languages().values()
        for part, names in language.calendar.parts_of_day.items()
        for name in names
    }
