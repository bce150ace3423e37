"""Conditions on any column of `export`, such as `social.likes>100`."""

import operator
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from difflib import get_close_matches
from typing import Any

from parakh.corpus.errors import ParakhError
from parakh.corpus.fields import Field
from parakh.corpus.rows import Row
from parakh.corpus.text import loose
from parakh.workbench.search.query import NONE

_COMPARISONS: dict[str, Callable[[Any, Any], bool]] = {
    "=": operator.eq,
    "!=": operator.eq,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "~": operator.contains,
}
_CONDITION = re.compile(r"([^=!<>~]+)(!=|<=|>=|[=<>~])(.*)", re.DOTALL)


class Condition:
    """A list meets it if any of its values does, and meets `!=` if none is equal."""

    def __init__(self, written: str, fields: Mapping[str, Field]) -> None:
        if not (parts := _CONDITION.fullmatch(written)):
            raise ParakhError(f"'{written}' is not a condition. Write a column, one of = != < <= > >= ~, and a value.")
        self._path, self._sign, self._wanted = parts[1].strip().split("."), parts[2], loose(parts[3].strip())
        columns = {name: field for name, field in fields.items() if field.only != "release"}
        for name in self._path:
            if columns and name not in columns:
                hint = "".join(f" Did you mean '{close}'?" for close in get_close_matches(name, columns, 1))
                raise ParakhError(f"There is no column '{name}'.{hint}")
            columns = dict((columns[name].element or columns[name]).members) if columns else {}

    def __call__(self, row: Row) -> bool:
        values = [value for value in _values(row, self._path) if value not in (None, "", {})]
        is_met = any(map(self._holds, values)) or (not values and self._wanted in ("", NONE) and self._sign in "!=")
        return is_met != (self._sign == "!=")

    def _holds(self, value: object) -> bool:
        compare = _COMPARISONS[self._sign]
        # An import's other columns are text, even where they hold numbers.
        if self._sign != "~" and not (isinstance(value, str) and self._sign in "!="):
            with suppress(ValueError):
                return compare(float(str(value)), float(self._wanted))
        return compare(loose(str(value)), self._wanted)


def _values(value: object, path: list[str]) -> Iterator[object]:
    if isinstance(value, list):
        for element in value:
            yield from _values(element, path)
    elif not path:
        yield value
    elif isinstance(value, dict):
        yield from _values(value.get(path[0]), path[1:])
