"""One row of a table as a record. A cell that cannot be read is left out, with a warning."""

import re
from collections.abc import Callable, Collection
from contextlib import suppress
from typing import Any, get_args

from parakh.corpus.item import Findings, Kind
from parakh.corpus.text import fold, words
from parakh.crawler.arrivals import Arrival
from parakh.crawler.importing import cells
from parakh.crawler.importing.headers import Row
from parakh.crawler.importing.job import Job
from parakh.crawler.importing.labels import LabelReader, written
from parakh.crawler.importing.layouts import Layout
from parakh.crawler.importing.pictures import references
from parakh.crawler.social.posts import age_in_days

_VERBATIM = {
    **{name: name for name in ("title", "url", "author", "claimant", "topic", "licence", "rating")},
    "text_en": "given_text_en",
    "back_translation": "given_back_translation",
}
SOCIAL_READERS: dict[str, Callable[[str], object]] = {
    **dict.fromkeys(("account", "shared_from", "shared_post"), cells.code),
    **dict.fromkeys(("followers", "friends", "posts", "account_age_days", "shares", "likes", "replies"), cells.count),
    "verified": cells.flag,
    "upvote_ratio": cells.share,
}


class RowReader:
    def __init__(self, job: Job, layout: Layout) -> None:
        self._job = job
        self._layout = layout
        self.labels = LabelReader(job.options.labels, layout.labels)
        self.day_first = job.options.day_first
        named = {"fake", "real"}.intersection(words(fold(job.file.path.name)))
        self._from_name = {"given_label": named.pop()} if layout.label_in_name and len(named) == 1 else {}
        self.use(())

    def use(self, names: Collection[str]) -> None:
        """Read from columns with these names."""
        columns = self.columns = self._layout.match(names, self._job.options.columns)
        if not self._job.options.keep_splits:
            columns.pop("split", None)
        self._job.report.name_columns(columns, names)
        self._verbatim = [(_VERBATIM[field], name) for field, name in columns.items() if field in _VERBATIM]
        self._other_texts = list(self._layout.columns.get("other_text", ()))
        if "title" in columns and "rating" not in columns:  # a fact-checker's headline is no claim
            self._other_texts.append(columns["title"])
        self._social = [(field, name) for field, name in columns.items() if field in SOCIAL_READERS]
        self._readers = [(_READERS[field], name) for field, name in columns.items() if field in _READERS]

    def external_id(self, row: Row) -> str:
        return cells.code(row.get(self.columns["id"])) if "id" in self.columns else ""

    def read(self, line: int, row: Row, kind: Kind | None) -> Arrival:
        """A ValueError says why the row is no item."""
        columns, external_id = self.columns, self.external_id(row)
        text = self.text(row)
        if not text and not ("images" in columns and any(references(row.get(columns["images"])))):
            raise ValueError(f"its '{columns['text']}' is empty")
        record: Findings = {"kind": kind, "text": text, **self._from_name}
        arrival = Arrival(record, (external_id, text))
        if external_id:
            record["external_id"] = external_id
        for field, name in self._verbatim:
            if found := cells.value(row.get(name)):
                record[field] = found
        if kind == "claim":
            record.pop("title", None)  # the fact-checker's headline, which gives the verdict away
        for read, name in self._readers:
            read(self, line, arrival, row.get(name))
        if self._social:
            self._read_social(line, arrival, row)
        return arrival

    def text(self, row: Row) -> str:
        """A row that has only a headline is that headline."""
        return cells.text(row.get(self.columns["text"])) or next(
            filter(None, (cells.value(row.get(name)) for name in self._other_texts)), ""
        )

    def _read_label(self, line: int, arrival: Arrival, cell: Any) -> None:
        label = written(cell)
        meaning = self.labels.meaning(label, self.columns["label"])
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
        if time := cells.moment(found, self.day_first):
            arrival.record["published_at"] = time
        elif self.day_first is None and (cells.moment(found, True) or cells.moment(found, False)):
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
                    social[field] = SOCIAL_READERS[field](found)
            except ValueError:
                self._job.report.warn(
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
