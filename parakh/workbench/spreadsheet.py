"""Rows as a spreadsheet's cells, and the corrections that a changed spreadsheet asks for.

The column `as_exported` has a row's id and a checksum of each cell that matters. So only the cells that someone changed
count, however the workspace has moved on, and an id survives being taken for a number.
"""

import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from zlib import crc32

import orjson

from parakh.corpus.errors import ParakhError
from parakh.corpus.folder import Corpus
from parakh.corpus.rows import Row, rows
from parakh.corpus.text import normalise
from parakh.curation.override import NONE, OWN_STORY, Correction
from parakh.workbench.editing.corrections import correction_of

STAMP = "as_exported"
EDITABLE = ("label", "status", "language", "topic", "statement", "group", "duplicate_of")
_WATCHED = (*EDITABLE, "title", "text", "kind", "verdict", "split", "reason")
"""A change to one that is not editable is pointed out. Spreadsheets rewrite dates and numbers by themselves."""
_FORMULA = re.compile(r"'*\s*[=+\-@＝＋－＠]|'*[\t\r]")
_ID = re.compile("[0-9a-f]{20}")
_NUMBER = re.compile(r"[0-9.,]+(e[+-]?[0-9]+)?|inf|#num!")
_STAMPED = re.compile(rf"id-({_ID.pattern})-([0-9a-f]{{{6 * len(_WATCHED)}}})")
_FAULTS_LISTED = 20
_CELL_SIZE = 10_000  # characters that are compared, since a spreadsheet cuts a long cell short


def inert(text: str) -> str:
    """An apostrophe keeps a spreadsheet from running it as a formula."""
    return f"'{text}" if _FORMULA.match(text) else text


def cells(row: Row) -> dict[str, object]:
    """A list or a record is written as JSON."""
    stamp = "".join(_checksum(row[name]) for name in _WATCHED)
    return {name: _cell(value) for name, value in row.items()} | {STAMP: f"id-{row['id']}-{stamp}"}


def _cell(value: object) -> object:
    if isinstance(value, list | dict):
        return orjson.dumps(value).decode() if value else None
    return inert(value) if isinstance(value, str) else value


def _text(cell: object) -> str:
    text = "" if cell is None else str(cell)
    return " ".join(normalise(text[1:] if text.startswith("'") and _FORMULA.match(text) else text).split())


def _checksum(value: object) -> str:
    return f"{crc32(_text(_cell(value))[:_CELL_SIZE].casefold().encode()) >> 8:06x}"


def id_in(row: Mapping[str, object]) -> str:
    """A row's id, even if a spreadsheet has taken it for a number."""
    id_, stamp = _text(row.get("id")).lower(), _STAMPED.fullmatch(_text(row.get(STAMP)))
    return stamp[1] if stamp and (not id_ or _NUMBER.fullmatch(id_)) else id_


class Sheet:
    """Without `as_exported`, a cell counts if it differs from what the item has now."""

    def __init__(self, path: Path) -> None:
        from parakh.crawler.importing.tables import read_table

        self._path = path
        self._changed: list[tuple[int, str, dict[str, str], bool]] = []
        self._ignored: dict[str, int] = {}
        for line, row in read_table(path, ("id", STAMP, *EDITABLE)):
            if not row.keys() & {"id", STAMP} or not row.keys() & EDITABLE:
                raise ParakhError(f"{path} needs the column `id`, and one of {', '.join(EDITABLE)}.")
            values = {name: _text(row[name]) for name in _WATCHED if name in row}
            id_, stamp = id_in(row), _STAMPED.fullmatch(_text(row.get(STAMP)))
            if stamp:
                if id_ != stamp[1]:
                    raise ParakhError(
                        f"{path}, line {line}: `id` and `{STAMP}` are of two items. Sort whole rows only."
                    )
                exported = dict(zip(_WATCHED, re.findall(".{6}", stamp[2]), strict=True))
                values = {n: value for n, value in values.items() if _checksum(value) != exported[n]}
            if any(values.values()) or (values and id_):
                self._changed.append((line, id_, values, bool(stamp)))

    @property
    def notes(self) -> Iterator[str]:
        for name, line in self._ignored.items():
            yield f"No override can set `{name}`, so its changes were left out, the first on line {line}."

    def corrections(self, corpus: Corpus, reason: str) -> dict[int, Correction]:
        """One fault stops them all. The error lists the faults together, so that one sitting can mend them."""
        correction_of({"reason": reason, "keep": True}, "The override")
        numbers = corpus.store.numbers(id_ for _, id_, _, _ in self._changed)
        current = rows(corpus, corpus.store.items([numbers[id_] for _, id_, _, _ in self._changed if id_ in numbers]))
        found: dict[int, Correction] = {}
        faults = []
        for line, id_, values, is_stamped in self._changed:
            place = f"{self._path}, line {line}"
            if id_ not in numbers:
                faults.append(f"{place}: there is no item with the id '{id_}'.")
                continue
            row = next(current)
            changed = {n: value for n, value in values.items() if is_stamped or _checksum(value) != _checksum(row[n])}
            try:
                if asked := dict(self._asked(changed, line)):
                    correction = correction_of({"reason": reason, **asked}, place)
                    if found.setdefault(numbers[id_], correction) != correction:
                        faults.append(f"{place}: an earlier line changes {id_} in another way.")
            except ParakhError as error:
                faults.append(str(error))
        if faults:
            more = f", and {len(faults) - _FAULTS_LISTED:,} more lines have a fault" * (len(faults) > _FAULTS_LISTED)
            raise ParakhError("\n".join([*faults[:_FAULTS_LISTED], f"Nothing was changed{more}."]))
        return found

    def _asked(self, changed: Mapping[str, str], line: int) -> Iterator[tuple[str, str | bool]]:
        for name, value in changed.items():
            word = value.lower()
            if name in ("group", "duplicate_of") and _NUMBER.fullmatch(word) and not _ID.fullmatch(word):
                continue  # an id that the spreadsheet took for a number
            if name not in EDITABLE:
                if name != "reason" or "status" not in changed:
                    self._ignored.setdefault(name, line)
            elif name == "status":
                if word not in ("kept", "keep", "dropped", "drop"):
                    raise ParakhError(f"{self._path}, line {line}: `status` is 'kept' or 'dropped', not '{value}'.")
                if not (word.startswith("drop") and changed.get("duplicate_of")):
                    yield "drop" if word.startswith("drop") else "keep", True
            elif name == "duplicate_of":
                yield from [(name, word)] if word else [("keep", True)] * ("status" not in changed)
            elif name == "group":
                yield "story", word or OWN_STORY
            else:
                yield name, {"label": word or NONE, "language": word, "topic": value or NONE}.get(name, value)
