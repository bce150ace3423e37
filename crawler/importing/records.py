"""One row of a table as a record. A cell that cannot be read is left out, with a warning."""

import re
from collections.abc import Callable, Collection
from contextlib import suppress
from typing import Any, get_args

from parakh.corpus.item import Findings, Kind
from parakh.corpus.text import fold, words
from parakh.crawler.arrivals import Arrival
from parakh.crawler.importing import cells
from parakh.crawler.importing.columns import TableRow, spelling
from parakh.crawler.importing.inputs import InputFile
from parakh.crawler.importing.labels import LabelReader, written
from parakh.crawler.importing.layouts import Layout
from parakh.crawler.importing.pictures import references
from parakh.crawler.social.posts import age_in_days

_VERBATIM = {
    **{name: name for name in ("title", "url", "author", "claimant", "topic", "licence", "rating")},
    "text_en": "given_text_en",
    "back_translation": "given_back_translation",
}
_ROW_NUMBERS = re.compile(r"unnamed: \d+(?:\.\d+)?|__index_level_\d+__")  # as pandas saves its index
_MOST_UNKNOWN_LABELS = 10
SOCIAL_READERS: dict[str, Callable[[str], object]] = {
    **dict.fromkeys(("account", "shared_from", "shared_post"), cells.code),
    **dict.fromkeys(("followers", "friends", "posts", "account_age_days", "shares", "likes", "replies"), cells.count),
    "verified": cells.flag,
    "upvote_ratio": cells.share,
}


class RowReader:
    def __init__(self, given: InputFile, layout: Layout) -> None:
        self._given = given
        self._layout = layout
        self.labels = LabelReader(given.options.labels, layout.labels)
        self.day_first = given.options.day_first
        named = {"fake", "real"}.intersection(words(fold(given.file.path.name)))
        self._from_name = {"given_label": named.pop()} if layout.label_in_name and len(named) == 1 else {}
        self._usable_names = set(map(spelling, (*layout.names, *given.options.columns.values())))
        self._usable_columns: list[str] = []
        self._all_columns: dict[str, None] = {}
        self._unknown_labels: list[str] = []
        self._choose_columns()

    def add_columns(self, names: Collection[str]) -> None:
        self._all_columns.update((name, None) for name in names if name and not _ROW_NUMBERS.fullmatch(name))
        if usable := [name for name in names if spelling(name) in self._usable_names or name == "1"]:
            self._usable_columns += usable
            self._choose_columns()
        self._given.report.name_columns(self.columns, (name for name in self._all_columns if name not in self._read))

    def _choose_columns(self) -> None:
        options = self._given.options
        is_only_text = not options.header and len(self._all_columns) == 1
        chosen = {"text": "1"} | options.columns if is_only_text else options.columns
        choice = self._layout.choose(
            self._usable_columns, chosen, wants_articles=options.kind in ("article", "factcheck")
        )
        columns = self.columns = choice.columns
        self._debunk, self.unread_claim = choice.debunk, choice.unread_claim
        if not options.keep_splits:
            columns.pop("split", None)
        self._read = set(columns.values())
        self._verbatim = [(_VERBATIM[field], name) for field, name in columns.items() if field in _VERBATIM]
        self._other_texts = list(self._layout.columns.get("other_text", ()))
        if "title" in columns and "rating" not in columns:  # a fact-checker's headline is no claim
            self._other_texts.append(columns["title"])
        self._social = [(field, name) for field, name in columns.items() if field in SOCIAL_READERS]
        self._readers = [(_READERS[field], name) for field, name in columns.items() if field in _READERS]

    def external_id(self, row: TableRow) -> str:
        return cells.code(row.get(self.columns["id"])) if "id" in self.columns else ""

    def read(self, line: int, row: TableRow, kind: Kind | None) -> Arrival:
        """A ValueError says why the row is no item."""
        columns, external_id = self.columns, self.external_id(row)
        text = self.text(row)
        if not text and not ("images" in columns and any(references(row.get(columns["images"])))):
            raise ValueError(f"its '{columns['text']}' is empty")
        record: Findings = {"kind": kind, "text": text, **self._from_name}
        arrival = Arrival(record, (external_id, text))
        if (former := row.get(self._debunk or columns["text"])) != text and isinstance(former, str) and former:
            # 0.1.0 took the cell as it stood, and in a workbook with Excel's escapes.
            arrival.former_identity = external_id, former.replace("\r", "_x000D_")
        if external_id:
            record["external_id"] = external_id
        for field, name in self._verbatim:
            if found := (cells.first if field == "url" else cells.value)(row.get(name)):
                record[field] = found
        if kind == "claim":
            record.pop("title", None)  # the fact-checker's headline, which gives the verdict away
        for read, name in self._readers:
            read(self, line, arrival, row.get(name))
        if self._social:
            self._read_social(line, arrival, row)
        if not row.keys() <= self._read and (extra := self._extra(row)):
            record["extra"] = extra
        return arrival

    def text(self, row: TableRow) -> str:
        """A row that has only a headline is that headline."""
        text = cells.text(row.get(self.columns["text"]))
        if not cells.is_absent(text):
            return text
        return next(filter(None, (cells.value(row.get(name)) for name in self._other_texts)), text)

    def _extra(self, row: TableRow) -> dict[str, str]:
        """An object is left out, since its fields are columns of their own."""
        others = ((name, cell) for name, cell in row.items() if name in self._all_columns and name not in self._read)
        texts = ((name, cells.verbatim(cell)) for name, cell in others if "." in name or not isinstance(cell, dict))
        return {cells.verbatim(name): text for name, text in texts if text}

    def _read_label(self, line: int, arrival: Arrival, cell: Any) -> None:
        label = written(cell)
        meaning = self.labels.meaning(label, self.columns["label"])
        if meaning in ("fake", "real"):
            arrival.record["given_label"] = meaning
        elif not label:
            self._given.report.warn("no label", line, "the label is empty")
        elif not meaning:
            self._warn_of_label(line, label[:40])
        if label and label != meaning:
            arrival.record["details"] = {"label": label}
        if label in self._layout.aligned:
            arrival.record["aligned"] = self._layout.aligned[label]

    def _read_aligned(self, line: int, arrival: Arrival, cell: Any) -> None:
        try:
            if found := cells.value(cell):
                arrival.record["aligned"] = cells.flag(found)
        except ValueError:
            self._given.report.warn("aligned", line, f"'{found[:40]}' is neither true nor false, and is left out")

    def _warn_of_label(self, line: int, label: str) -> None:
        """One warning names all the words that are not understood, with the flag that maps them."""
        report, unknown = self._given.report, self._unknown_labels
        report.warn("label", line, "")
        if label not in unknown and len(unknown) < _MOST_UNKNOWN_LABELS:
            unknown.append(label)
            said = f"the label {' or '.join(map(repr, unknown))} is not understood"
            report.warnings["label"].message = cells.verbatim(f"{said}; give {self.labels.advice(unknown)}")

    def _read_kind(self, line: int, arrival: Arrival, cell: Any) -> None:
        if not self._given.options.kind and (kind := written(cell)) in get_args(Kind):
            arrival.record["kind"] = kind

    def _read_language(self, line: int, arrival: Arrival, cell: Any) -> None:
        if code := cells.language(cells.first(cell)):
            arrival.record["declared_language"] = code

    def _read_time(self, line: int, arrival: Arrival, cell: Any) -> None:
        if not (found := cells.first(cell)):
            return
        if time := cells.moment(found, self.day_first):
            arrival.record["published_at"] = time
        elif self.day_first is None and (cells.moment(found, True) or cells.moment(found, False)):
            message = f"the date '{found[:40]}' reads two ways, and is left out; give --day-first or --month-first"
            self._given.report.warn("date order", line, message)
        else:
            self._given.report.warn("published_at", line, f"'{found[:40]}' is not a whole date, and is left out")

    def _read_split(self, line: int, arrival: Arrival, cell: Any) -> None:
        if split := cells.split(found := cells.value(cell), self._layout.splits):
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
            self._given.attach(line, arrival, reference)

    def _read_picture_names(self, line: int, arrival: Arrival, cell: Any) -> None:
        if paths := [
            path for name in cells.code(cell).split(",") if (path := self._given.pictures.named(name.strip()))
        ]:
            arrival.record.pop("picture_links", None)  # the addresses of the same pictures
        for path in paths:
            self._given.attach(line, arrival, path)

    def _read_share_ids(self, line: int, arrival: Arrival, cell: Any) -> None:
        arrival.record["social"] = {"shares": len(cells.value(cell).split())}

    def _read_social(self, line: int, arrival: Arrival, row: TableRow) -> None:
        social = {}
        for field, name in self._social:
            try:
                if found := cells.value(row.get(name)):
                    social[field] = SOCIAL_READERS[field](found)
            except ValueError:
                self._given.report.warn(
                    field, line, f"'{str(row[name])[:40]}' in '{name}' cannot be read, and is left out"
                )
        with suppress(KeyError):
            created = cells.moment(cells.value(row[self.columns["account_created"]]))
            if (age := age_in_days(created, arrival.record["published_at"])) is not None:
                social["account_age_days"] = age
        if "shared_post" in self.columns:
            posts = (arrival.record.get("external_id"), social.get("shared_post"))
            arrival.stories += tuple(f"post {post}" for post in posts if post)
        if social:
            arrival.record["social"] = social


_READERS: dict[str, Callable[[RowReader, int, Arrival, Any], None]] = {
    "label": RowReader._read_label,
    "aligned": RowReader._read_aligned,
    "kind": RowReader._read_kind,
    "language": RowReader._read_language,
    "published_at": RowReader._read_time,
    "split": RowReader._read_split,
    "story": RowReader._read_story,
    "appearances": RowReader._read_appearances,
    "images": RowReader._read_pictures,
    "image_names": RowReader._read_picture_names,
    "share_ids": RowReader._read_share_ids,
}
