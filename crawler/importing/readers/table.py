"""A table as a whole: its columns, its kind and the order of its dates."""

import shlex
from collections.abc import Callable
from contextlib import suppress
from itertools import islice

from parakh.corpus.errors import ParakhError
from parakh.corpus.item import Kind
from parakh.corpus.text import words
from parakh.crawler.importing.columns import TableRow, TableRows, spelling
from parakh.crawler.importing.date_order import DateOrder
from parakh.crawler.importing.files import Fault
from parakh.crawler.importing.inputs import InputFile, Readings
from parakh.crawler.importing.labels import written
from parakh.crawler.importing.layouts import Layout
from parakh.crawler.importing.records import RowReader
from parakh.crawler.importing.tables import TableFile
from parakh.crawler.importing.tables.headers import NoHeaderError
from parakh.crawler.importing.tables.shapes import Shape, column_shapes

ASSUMED_ARTICLE = "assumed_article"
_SAMPLE = 1000  # rows
_SAMPLED_LENGTH = 200  # characters


class NoTextError(ParakhError):
    """A table has no column of texts."""


def rows_of_file(given: InputFile, layout: Layout) -> TableRows:
    expected = {*layout.names, *filter(None, given.options.columns.values())}
    try:
        yield from given.table.rows(
            expected, header=given.options.header, quoted=layout.quoted, encoding=layout.encoding
        )
    except NoHeaderError as error:
        text, label = error.columns.get(Shape.PROSE, "NUMBER"), error.columns.get(Shape.LABEL)
        flags = f"--no-header --text {text}" + (f" --label {label}" if label else "")
        raise ParakhError(
            f"{error} Give its columns by number, as in {flags}. If that row is the header, name its text with --text."
            f"{_advice_on_prose(given)}"
        ) from None


def _advice_on_prose(given: InputFile) -> str:
    return " Give --format texts if the file is one text, or --no-header if each line is one." * (
        given.file.suffix == ".txt"
    )


class Table:
    """Made before anything is stored: what would spoil the whole table is an error here."""

    def __init__(self, given: InputFile, layout: Layout, rows: Callable[[], TableRows]) -> None:
        self._given = given
        self._layout = layout
        self._all_rows = rows
        self._reader = RowReader(given, layout)
        self._names: dict[str, None] = {}
        self._beside: dict[str, TableRow] = {}
        self._read_beside()
        self._check([_abridged(row[1]) for row in islice(self._rows(), _SAMPLE) if not isinstance(row, Fault)])
        self._reader.day_first = self._date_order()
        self.kind = given.options.kind or layout.kind or ("claim" if self._rates_claims else None)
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
        least = self._given.settings.clean.min_article_words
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

    def _rows(self) -> TableRows:
        for row in self._all_rows():
            if not isinstance(row, Fault) and not row[1].keys() <= self._names.keys():
                self._notice(row[1])
            yield row

    def _notice(self, row: TableRow) -> None:
        """JSON has no header, so a column may first appear in any row."""
        new = [name for name in row if name not in self._names]
        self._names.update(dict.fromkeys(new))
        self._reader.add_columns(new)

    def _read_beside(self) -> None:
        file, name = self._given.file, self._layout.beside
        if name and (beside := file.at(file.path.with_name(name))).is_file():
            for row in TableFile(beside).rows(self._layout.names):
                if not isinstance(row, Fault):
                    self._notice(row[1])
                    self._beside[self._reader.external_id(row[1])] = row[1]

    def _check(self, sample: list[TableRow]) -> None:
        path, options = self._given.file.path, self._given.options
        if not sample:
            first = next(self._rows(), None)
            cause = f"line {first.line}: {first.message}" if isinstance(first, Fault) else "it has no rows"
            raise NoTextError(f"{path} holds nothing to import: {cause}.{_advice_on_prose(self._given)}")
        names = ", ".join(self._described(name, sample[0]) for name in islice(self._names, 40))
        for field, name in options.columns.items():
            if name and spelling(name) not in map(spelling, self._names):
                numbered = " A number names a column only with --no-header." * (name.isdecimal() and options.header)
                error = NoTextError if field == "text" else ParakhError
                raise error(f"{path} has no column '{name}'. Its columns are {names}.{numbered}")
        if "text" not in self._columns:
            raise NoTextError(
                f"{path} has no column that looks like the text. Name one of {names} with --text"
                f"{', or give --no-header if those are not names' * options.header}.{_advice_on_prose(self._given)}"
            )
        if options.labels and "label" not in self._columns:
            raise ParakhError(f"{path} has no column that looks like a label. Name one of {names} with --label.")
        if options.label_all and (column := self._columns.get("label")):
            raise ParakhError(f"{path} has labels in '{column}'. To use --label-all instead, add --column label=")
        self._check_claims(sample)
        self._check_labels(sample)

    def _described(self, name: str, first_row: TableRow) -> str:
        return repr(name[:30]) if self._given.options.header else f"{name} ({str(first_row.get(name, ''))[:30]!r})"

    def _check_claims(self, sample: list[TableRow]) -> None:
        """Beside a claim, a column named `text` may hold the post that made it, or the article that debunks it."""
        claim, text = self._reader.unread_claim, self._columns["text"]
        is_labelled = "label" in self._columns or self._given.options.label_all
        if not (claim and is_labelled and spelling(text) == "text"):
            return
        if column_shapes([row.get(claim)] for row in sample).get(0, Shape.PROSE) in (Shape.PROSE, Shape.PHRASE):
            raise ParakhError(
                f"{self._given.file.path} has both '{claim}' and '{text}', and its labels could be about either. "
                f"Give --text {shlex.quote(claim)} if '{text}' checks the claim, or --text {text} if it makes it."
            )

    def _check_labels(self, sample: list[TableRow]) -> None:
        if not (column := self._columns.get("label") or self._columns.get("rating")):
            return
        labels, flag = [written(row.get(column)) for row in sample], ""
        if "label" not in self._columns:
            if not set(filter(None, labels)) <= {"0", "1", "true", "false"} - set(
                map(written, self._given.settings.ratings)
            ):
                return
            flag = f", and add --label {shlex.quote(column)}"
        try:
            self._reader.labels.survey(labels, column)
        except ValueError as error:
            raise ParakhError(f"{self._given.file.path}: {error}{flag}") from None

    def _date_order(self) -> bool | None:
        """Whether 01/02/2024 has the day first. The reading goes on past the sample only while that is in doubt."""
        column = self._columns.get("published_at")
        if self._given.options.day_first is not None or not column:
            return self._given.options.day_first
        order = DateOrder()
        for count, row in enumerate(self._rows(), 1):
            if not isinstance(row, Fault) and isinstance(cell := row[1].get(column), str):
                order.notice(cell)
            if count >= _SAMPLE and not order.is_in_doubt:
                break
        return order.day_first


def _abridged(row: TableRow) -> TableRow:
    """Without long texts and embedded pictures, a thousand of which could fill the memory."""
    plain = ((name, cell) for name, cell in row.items() if isinstance(cell, str | int | float))
    return {name: cell[:_SAMPLED_LENGTH] if isinstance(cell, str) else cell for name, cell in plain}
