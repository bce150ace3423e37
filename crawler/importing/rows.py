"""A table's rows as records."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from typing import Any, get_args

from corpus.errors import ParakhError
from corpus.item import Findings, Kind
from corpus.text import fold, words
from crawler.arrivals import Arrival
from crawler.importing import cells
from crawler.importing.files import Fault
from crawler.importing.headers import Row, Rows, spelling
from crawler.importing.job import Job, Readings
from crawler.importing.labels import LabelReader, written
from crawler.importing.layouts import Layout
from crawler.importing.pictures import references
from crawler.importing.tables import read_rows
from crawler.social.posts import age_in_days

_SAMPLE = 1000  # rows
_VERBATIM = {
    **{name: name for name in ("title", "url", "author", "claimant", "topic", "licence", "rating")},
    "text_en": "given_text_en",
    "back_translation": "given_back_translation",
}
_SOCIAL: dict[str, Callable[[str], object]] = {
    **dict.fromkeys(("account", "shared_from", "shared_post"), cells.code),
    **dict.fromkeys(("followers", "friends", "posts", "account_age_days", "shares", "likes", "replies"), cells.count),
    "verified": cells.flag,
    "upvote_ratio": cells.share,
}
_DAY_AND_MONTH = re.compile(r"(?<![\d/.-])\d\d?([-/.])\d\d?\1\d{4}")


class Table:
    """Made before anything is stored: what would spoil the whole table is an error here."""

    def __init__(self, job: Job, layout: Layout) -> None:
        self._job = job
        self._layout = layout
        self._labels = LabelReader(job.options.labels, layout.labels)
        self._names: dict[str, None] = {}
        self._beside: dict[str, Row] = {}
        named = {"fake", "real"}.intersection(words(fold(job.file.path.name)))
        self._from_name = {"given_label": named.pop()} if layout.label_in_name and len(named) == 1 else {}
        self._notice({})
        self._read_beside()
        rows = (row for row in islice(self._rows(), _SAMPLE) if not isinstance(row, Fault))
        # Without embedded pictures, which could fill the memory.
        sample = [(line, {k: v for k, v in row.items() if isinstance(v, str | int | float)}) for line, row in rows]
        self._check(sample)
        self._day_first = self._date_order()
        self.kind = job.options.kind or layout.kind or ("claim" if self._rates_claims else None)

    @property
    def _rates_claims(self) -> bool:
        return "rating" in self._columns and ("label" not in self._columns or "claim" in self._columns["text"])

    def holds_articles(self) -> bool:
        """Whether no text would be dropped as too short for an article."""
        least = self._job.settings.clean.min_article_words
        texts = (row[1].get(self._columns["text"]) for row in self._rows() if not isinstance(row, Fault))
        # The opening nearly always decides, and saves splitting the rest.
        return all(
            len(words(text[: 20 * least])) >= least or len(words(text)) >= least
            for text in texts
            if isinstance(text, str) and text.strip()
        )

    def __iter__(self) -> Readings:
        for row in self._rows():
            try:
                yield row if isinstance(row, Fault) else (row[0], self._arrival(*row))
            except ValueError as error:
                yield Fault(row[0], str(error))

    def _rows(self) -> Rows:
        expected = {*self._layout.names, *filter(None, self._job.options.columns.values())}
        for row in read_rows(self._job.file, expected, self._layout.quoted):
            if not isinstance(row, Fault) and not row[1].keys() <= self._names.keys():
                self._notice(row[1])
            yield row

    def _notice(self, row: Row) -> None:
        """JSON has no header, so a column may first appear in any row."""
        self._names.update(dict.fromkeys(row))
        self._columns = self._job.report.columns = self._layout.match(self._names, self._job.options.columns)
        if not self._job.options.keep_splits:
            self._columns.pop("split", None)
        self._verbatim = [(_VERBATIM[field], name) for field, name in self._columns.items() if field in _VERBATIM]
        self._social = [(field, name) for field, name in self._columns.items() if field in _SOCIAL]

    def _read_beside(self) -> None:
        file, name = self._job.file, self._layout.beside
        if name and (path := file.path.with_name(name)).is_file():
            for row in read_rows(replace(file, path=path), self._layout.names):
                if not isinstance(row, Fault):
                    self._notice(row[1])
                    self._beside[cells.code(row[1].get(self._columns.get("id", "")))] = row[1]

    def _check(self, sample: list[tuple[int, Row]]) -> None:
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
            raise ParakhError(f"{path} has no column that looks like the text. Name one of {names} with --text.")
        if options.labels and "label" not in self._columns:
            raise ParakhError(f"{path} has no column that looks like a label. Name one of {names} with --label.")
        if options.label_all and (column := self._columns.get("label")):
            raise ParakhError(f"{path} has labels in '{column}'. To use --label-all instead, add --column label=")
        for line, row in sample if "label" in self._columns else ():
            try:
                self._labels.meaning(written(row.get(self._columns["label"])), self._columns["label"])
            except ValueError as error:
                raise ParakhError(f"{path}, line {line}: {error}.") from None

    def _date_order(self) -> bool | None:
        """Whether 01/02/2024 has the day first, if the first dates that can be read only one way agree."""
        column = self._columns.get("published_at")
        if self._job.options.day_first is not None or not column:
            return self._job.options.day_first
        orders = set()
        for row in islice(self._rows(), _SAMPLE):
            cell = None if isinstance(row, Fault) else row[1].get(column)
            if isinstance(cell, str) and _DAY_AND_MONTH.search(cell):
                possible = [order for order in (True, False) if cells.moment(cell, order)]
                orders.update(possible if len(possible) == 1 else ())
        return orders.pop() if len(orders) == 1 else None

    def _arrival(self, line: int, row: Row) -> Arrival:
        columns = self._columns
        external_id = cells.code(row.get(columns["id"])) if "id" in columns else ""
        if self._beside:
            row = self._beside.get(external_id, {}) | row
        text = cells.text(row.get(columns["text"])) or next(self._other_texts(row), "")
        record: Findings = {"kind": self.kind, "text": text, **self._from_name}
        arrival = Arrival(record, (external_id, text))
        if external_id:
            record["external_id"] = external_id
        for field, name in self._verbatim:
            if found := cells.value(row.get(name)):
                record[field] = found
        if self.kind == "claim":
            record.pop("title", None)  # the fact-checker's headline, which gives the verdict away
        for field, name in columns.items():
            if read := _READERS.get(field):
                read(self, line, arrival, row.get(name))
        if self._social:
            self._read_social(line, arrival, row)
        if not text and not (columns.keys() & {"images", "image_names"} and record.get("picture_links")):
            raise ValueError(f"its '{columns['text']}' is empty")
        return arrival

    def _other_texts(self, row: Row) -> Iterator[str]:
        return filter(None, (cells.value(row.get(name)) for name in self._layout.columns.get("other_text", ())))

    def _read_label(self, line: int, arrival: Arrival, cell: Any) -> None:
        label = written(cell)
        meaning = self._labels.meaning(label, self._columns["label"])
        if meaning in ("fake", "real"):
            arrival.record["given_label"] = meaning
        elif not label:
            self._job.report.warn("no label", line, "the label is empty")
        elif not meaning:
            message = f"the label '{label[:40]}' is not understood; give its meaning with --labels '{label[:40]}=fake'"
            self._job.report.warn("label", line, f"{message} (or =real, or =none)")
        if label and label != meaning:
            arrival.record["details"] = {"label": label}

    def _read_kind(self, line: int, arrival: Arrival, cell: Any) -> None:
        if not self._job.options.kind and (kind := written(cell)) in get_args(Kind):
            arrival.record["kind"] = kind

    def _read_language(self, line: int, arrival: Arrival, cell: Any) -> None:
        if code := cells.language(cells.value(cell)):
            arrival.record["declared_language"] = code

    def _read_time(self, line: int, arrival: Arrival, cell: Any) -> None:
        if not (found := cells.value(cell)):
            return
        if time := cells.moment(found, self._day_first):
            arrival.record["published_at"] = time
        elif self._day_first is None and cells.moment(found, True):
            message = f"the date '{found}' reads two ways, and is left out; give --day-first or --month-first"
            self._job.report.warn("date order", line, message)
        else:
            self._job.report.warn("published_at", line, f"'{found[:40]}' is not a whole date, and is left out")

    def _read_split(self, line: int, arrival: Arrival, cell: Any) -> None:
        if split := cells.split(found := cells.value(cell)):
            arrival.record["given_split"] = split
        elif found:
            raise ValueError(f"the split '{found[:40]}' is not train, validation or test")

    def _read_story(self, line: int, arrival: Arrival, cell: Any) -> None:
        found = cells.code(cell)
        arrival.stories += tuple(re.findall(self._layout.story_pattern, found))

    def _read_appearances(self, line: int, arrival: Arrival, cell: Any) -> None:
        if addresses := [each for each in references(cell) if isinstance(each, str)]:
            arrival.record["appearances"] = addresses

    def _read_pictures(self, line: int, arrival: Arrival, cell: Any) -> None:
        for reference in references(cell):
            self._job.attach(line, arrival, reference)

    def _read_picture_names(self, line: int, arrival: Arrival, cell: Any) -> None:
        if paths := [path for name in cells.code(cell).split(",") if (path := self._job.pictures.named(name.strip()))]:
            arrival.record.pop("picture_links", None)  # the addresses of the same pictures
        for path in paths:
            self._job.attach(line, arrival, path)

    def _read_share_ids(self, line: int, arrival: Arrival, cell: Any) -> None:
        arrival.record["social"] = {"shares": len(cells.value(cell).split())}

    def _read_social(self, line: int, arrival: Arrival, row: Row) -> None:
        social = {}
        for field, name in self._social:
            try:
                if found := cells.value(row.get(name)):
                    social[field] = _SOCIAL[field](found)
            except ValueError:
                self._job.report.warn(
                    field, line, f"'{str(row[name])[:40]}' in '{name}' cannot be read, and is left out"
                )
        with suppress(KeyError):
            created = cells.moment(cells.value(row[self._columns["account_created"]]))
            if (age := age_in_days(created, arrival.record["published_at"])) is not None:
                social["account_age_days"] = age
        if "shared_post" in self._columns:
            posts = (arrival.record.get("external_id"), social.get("shared_post"))
            arrival.stories += tuple(f"post {post}" for post in posts if post)
        if social:
            arrival.record["social"] = social


_READERS: dict[str, Callable[[Table, int, Arrival, Any], None]] = {
    "label": Table._read_label,
    "kind": Table._read_kind,
    "language": Table._read_language,
    "published_at": Table._read_time,
    "split": Table._read_split,
    "story": Table._read_story,
    "appearances": Table._read_appearances,
    "images": Table._read_pictures,
    "image_names": Table._read_picture_names,
    "share_ids": Table._read_share_ids,
}
