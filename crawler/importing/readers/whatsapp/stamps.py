"""The date and time with which each message begins. The phone's language and region decide their form.

Android writes `15/03/24, 9:05 pm - `, iOS `[15/03/24, 9:05:12 PM] `, and old versions of iOS `15/03/24 21:05:12: `.
"""

from collections.abc import Iterable
from contextlib import suppress
from datetime import date, datetime, time
from functools import cache
from itertools import pairwise
from typing import NamedTuple

import regex

from parakh.corpus.dates import hour_of_day, parse_time, parts_of_day
from parakh.corpus.languages import PartOfDay
from parakh.corpus.text import ascii_digits, fold, words
from parakh.crawler.importing.date_order import DateOrder, day_of
from parakh.crawler.importing.readers.whatsapp.phrases import phrases

_GAP = r"[\p{Zs}\p{Cf}]*+"
_WORDS = r"(?:[\p{L}\p{M}.]{1,15}+" + _GAP + "){0,3}+"
_DATE = rf"""(?P<date>
    (?P<first>\d{{1,4}})\p{{Cf}}?(?P<mark>[./-]){_GAP}(?P<second>\d\d?)\p{{Cf}}?(?P=mark){_GAP}(?P<last>\d{{1,4}})
    | (?:\d\d?[ ./-]\ ?[\p{{L}}\p{{M}}]{{2,12}}\.?|[\p{{L}}]{{3,12}}\ \d\d?),?[ ./-]\d{{4}} )\.?"""
_CLOCK = rf"(?P<before>{_WORDS})(?P<hour>\d\d?)[:.h](?P<minute>\d\d)(?:[:.](?P<seconds>\d\d))?{_GAP}(?P<after>{_WORDS})"
_STAMP = regex.compile(
    rf"""(?P<marked>[\u200e\u200f])?\p{{Cf}}*(?P<bracket>\[)?\p{{Cf}}*
    (?: {_DATE}[,،]?(?=\p{{Zs}}){_GAP}{_CLOCK} | (?P<clock_first>){_CLOCK},?{_GAP}{_DATE}{_GAP} )
    (?(bracket)\]:?|(?P<end>[-–]|:))(?:\p{{Zs}}|$)""",
    regex.VERBOSE,
)
# These may stand beside a time, and say nothing of a.m. or p.m.
_JOINING_WORDS = frozenset({"", "at", "à", "às", "um", "klo", "kl", "uhr", "को", "बजे"})


class Stamp(NamedTuple):
    form: tuple[object, ...]
    """The same for all of a chat's stamps. A line in another form was pasted into a message."""
    date: str
    figures: tuple[int, int, int] | None
    clock: time | None
    written: str
    """Its numbers, which stay the same however the date is understood."""
    length: int
    is_marked: bool
    """iOS puts an invisible mark before a message that has an attachment."""


def read_stamp(line: str) -> Stamp | None:
    if not (found := _STAMP.match(line, endpos=200)):
        return None
    figures = (int(found["first"]), int(found["second"]), int(found["last"])) if found["mark"] else None
    if not figures and not parse_time(found["date"]):
        return None
    written = " ".join(map(str, (*(figures or [found["date"]]), int(found["hour"]), int(found["minute"]))))
    form = found["bracket"], found["end"] == ":", found["mark"], found["clock_first"]
    return Stamp(form, ascii_digits(found["date"]), figures, _clock(found), written, found.end(), bool(found["marked"]))


def _clock(found: regex.Match[str]) -> time | None:
    """None if a word that may mean p.m. is not known: no time is better than a wrong one."""
    said = [_key(found[side]) for side in ("before", "after")]
    part = next(filter(None, map(_parts().get, said)), None)
    hour = int(found["hour"])
    if not part and 0 < hour <= 12 and not _JOINING_WORDS.issuperset(said):
        return None
    with suppress(ValueError):
        return time(hour_of_day(hour, part), int(found["minute"]), int(found["seconds"] or 0))
    return None


@cache
def _parts() -> dict[str, PartOfDay]:
    own = {name: part for part, names in phrases().parts_of_day.items() for name in names}
    known: dict[str, PartOfDay] = {**parts_of_day(), **own, "am": "morning", "pm": "afternoon"}
    return {_key(name): part for name, part in known.items()}


@cache
def _key(text: str) -> str:
    return "".join(words(fold(text)))


class Calendar:
    """Reads the dates of one chat, whose order of day, month and year they show only together."""

    def __init__(self, stamps: Iterable[Stamp], day_first: bool | None) -> None:
        order = DateOrder()
        days: list[tuple[int, int, int]] = []
        for stamp in stamps:
            if stamp.figures and stamp.figures[0] < 100 and stamp.figures not in days[-1:]:
                days.append(stamp.figures)
                order.notice("{}/{}/{:02}".format(*stamp.figures))
        self._year_first = day_first is None and order.may_be_year_first
        self._day_first = order.day_first if day_first is None else day_first
        if self._day_first is None and order.is_in_doubt:
            # Messages are in the order of time, which the wrong reading often breaks.
            possible = [each for each in (True, False) if _is_in_order(day_of(*day, each) for day in days)]
            self._day_first = possible[0] if len(possible) == 1 else None

    def time_of(self, stamp: Stamp) -> str | None:
        """In the phone's own zone, which the file does not name."""
        if not (day := self._day(stamp)):
            return None
        return (datetime.combine(day, stamp.clock) if stamp.clock else day).isoformat()

    def _day(self, stamp: Stamp) -> date | None:
        if not stamp.figures:
            return date.fromisoformat(parse_time(stamp.date) or "")
        first, second, last = stamp.figures
        if first >= 100 or self._year_first:
            return day_of(last, second, first, day_first=True)
        if self._day_first is None and first != second:
            return None
        return day_of(first, second, last, bool(self._day_first))


def _is_in_order(days: Iterable[date | None]) -> bool:
    return all(earlier <= later for earlier, later in pairwise(filter(None, days)))
