"""A table as a whole: its columns, its kind and the order of its dates."""

import re
import shlex
from contextlib import suppress
from dataclasses import replace
from itertools import islice

from parakh.corpus.errors import ParakhError
from parakh.corpus.item import Kind
from parakh.corpus.text import words
from parakh.crawler.importing import cells
from parakh.crawler.importing.files import Fault
from parakh.crawler.importing.headers import Row, Rows, spelling
from parakh.crawler.importing.job import Job, Readings
from parakh.crawler.importing.labels import written
from parakh.crawler.importing.layouts import Layout
from parakh.crawler.importing.records import RowReader
from parakh.crawler.importing.tables import read_rows

ASSUMED_ARTICLE = "assumed_article"
_SAMPLE = 1000  # rows
_DAY_AND_MONTH = re.compile(r"(?<![\d/.-])\d\d?([-/.])\d\d?\1\d{4}")


class Table:
    """Made before anything is stored: what would spoil the whole table is an error here."""

    def __init__(self, job: Job, layout: Layout) -> None:
        self._job = job
        self._layout = layout
        self._reader = RowReader(job, layout)
        self._names: dict[str, None] = {}
        self._beside: dict[str, Row] = {}
        self._read_beside()
        rows = (row for row in islice(self._rows(), _SAMPLE) if not isinstance(row, Fault))
        # Without embedded pictures, which could fill the memory.
        sample = [{k: v for k, v in row.items() if isinstance(v, str | int | float)} for _, row in rows]
        self._check(sample)
        self._reader.day_first = self._date_order()
        self.kind = job.options.kind or layout.kind or ("claim" if self._rates_claims else None)
        self.default_kind: Kind = "post"
        """For the rows of a table that has no `kind`."""

    @property
    def _columns(self) -> dict[str, str]:
        return self._reader.columns

    @property
    def _rates_claims(self) -> bool:
        return "rating" in self._columns and ("label" not in self._columns or "claim" in self._columns["text"])

    def holds_articles(self) -> bool:
        """Whether no text would be dropped as too short for an article."""
        least = self._job.settings.clean.min_article_words
        for row in self._rows():
            with suppress(ValueError):
                text = "" if isinstance(row, Fault) else self._reader.text(row[1])
                # The opening nearly always decides, and saves splitting the rest.
                if text and len(words(text[: 20 * least])) < least and len(words(text)) < least:
                    return False
        return True

    def __iter__(self) -> Readings:
        for row in self._rows():
            if isinstance(row, Fault):
                yield row
                continue
            line, named = row
            try:
                if self._beside:
                    named = self._beside.get(self._reader.external_id(named), {}) | named
                arrival = self._reader.read(line, named, self.kind)
            except ValueError as error:
                yield Fault(line, str(error))
                continue
            if not arrival.record["kind"]:
                arrival.record["kind"] = self.default_kind
                if self.default_kind == "article":
                    arrival.record.setdefault("details", {})[ASSUMED_ARTICLE] = True
            yield line, arrival

    def _rows(self) -> Rows:
        expected = {*self._layout.names, *filter(None, self._job.options.columns.values())}
        for row in read_rows(self._job.file, expected, self._layout.quoted):
            if not isinstance(row, Fault) and not row[1].keys() <= self._names.keys():
                self._notice(row[1])
            yield row

    def _notice(self, row: Row) -> None:
        """JSON has no header, so a column may first appear in any row."""
        self._names.update(dict.fromkeys(row))
        self._reader.use(self._names)

    def _read_beside(self) -> None:
        file, name = self._job.file, self._layout.beside
        if name and (path := file.path.with_name(name)).is_file():
            for row in read_rows(replace(file, path=path), self._layout.names):
                if not isinstance(row, Fault):
                    self._notice(row[1])
                    self._beside[self._reader.external_id(row[1])] = row[1]

    def _check(self, sample: list[Row]) -> None:
        path, options = self._job.file.path, self._job.options
        if not sample:
            first = next(self._rows(), None)
            cause = f"line {first.line}: {first.message}" if isinstance(first, Fault) else "it has no rows"
            raise ParakhError(f"{path} holds nothing to import: {cause}.")
        names = ", ".join(repr(name[:30]) for name in list(self._names)[:40])
        for name in filter(None, options.columns.values()):
            if spelling(name) not in map(spelling, self._names):
                raise ParakhError(f"{path} has no column '{name}'. Its columns are {names}.")
        if "text" not in self._columns:
            raise ParakhError(
                f"{path} has no column that looks like the text. Name one of {names} with --text, "
                "or add a header row if it has none."
            )
        if options.labels and "label" not in self._columns:
            raise ParakhError(f"{path} has no column that looks like a label. Name one of {names} with --label.")
        if options.label_all and (column := self._columns.get("label")):
            raise ParakhError(f"{path} has labels in '{column}'. To use --label-all instead, add --column label=")
        self._check_labels(sample)

    def _check_labels(self, sample: list[Row]) -> None:
        if not (column := self._columns.get("label") or self._columns.get("rating")):
            return
        labels, flag = [written(row.get(column)) for row in sample], ""
        if "label" not in self._columns:
            if not set(filter(None, labels)) <= {"0", "1"} - self._job.settings.ratings.keys():
                return
            flag = f", and add --label {shlex.quote(column)}"
        try:
            self._reader.labels.require_plain(labels, column)
        except ValueError as error:
            raise ParakhError(f"{self._job.file.path}: {error}{flag}") from None

    def _date_order(self) -> bool | None:
        """Whether 01/02/2024 has the day first, if the first dates that can be read only one way agree."""
        column = self._columns.get("published_at")
        if self._job.options.day_first is not None or not column:
            return self._job.options.day_first
        orders: set[bool] = set()
        for row in islice(self._rows(), _SAMPLE):
            cell = None if isinstance(row, Fault) else row[1].get(column)
            if isinstance(cell, str) and _DAY_AND_MONTH.search(cell):
                possible = [order for order in (True, False) if cells.moment(cell, order)]
                orders.update(possible if len(possible) == 1 else ())
        return orders.pop() if len(orders) == 1 else None
