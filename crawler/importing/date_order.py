"""Which way round a file writes dates such as 01/02/24, judged by all of them together."""

import re
from contextlib import suppress
from datetime import date

_FIGURES = re.compile(r"(?<![\d/.:-])(\d\d?)([-/.]) ?(\d\d?)\2 ?(\d{4}|\d\d)(?![\d:])")
_FEWEST_FOR_A_PATTERN = 3


class DateOrder:
    def __init__(self) -> None:
        self._seen: set[tuple[int, int, int]] = set()
        self._proved: set[bool] = set()

    def notice(self, text: str) -> None:
        if not (found := _FIGURES.search(text[:200])):
            return
        first, second, last = figures = int(found[1]), int(found[3]), int(found[4])
        if figures not in self._seen:
            self._seen.add(figures)
            possible = [order for order in (True, False) if day_of(first, second, last, order)]
            self._proved.update(possible if len(possible) == 1 else ())

    @property
    def is_in_doubt(self) -> bool:
        return bool(self._seen) and not self._proved

    @property
    def day_first(self) -> bool | None:
        """The order that the dates which read only one way agree on."""
        return next(iter(self._proved)) if len(self._proved) == 1 and not self.may_be_year_first else None

    @property
    def may_be_year_first(self) -> bool:
        """As in 24/03/15, 24/03/16 and 24/04/01: the last figures vary as days do, and the first as years do."""
        firsts, lasts = ({figures[at] for figures in self._seen} for at in (0, 2))
        if len(lasts) < max(_FEWEST_FOR_A_PATTERN, len(firsts) + 1) or max(lasts) > 31:
            return False
        return max(firsts) - min(firsts) <= 1 and all(
            day_of(last, month, year, True) for year, month, last in self._seen
        )


def day_of(first: int, second: int, year: int, day_first: bool) -> date | None:
    day, month = (first, second) if day_first else (second, first)
    with suppress(ValueError):
        return date(full_year(year), month, day)
    return None


def full_year(year: int) -> int:
    return year if year > 99 else year + (2000 if year < 50 else 1900)
