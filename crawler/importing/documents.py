"""The records in JSON and JSON Lines, whether they stand alone, in a list, or in an API's envelope."""

import json
from collections.abc import Iterator
from types import SimpleNamespace
from typing import IO, Any, NamedTuple

import ijson

from parakh.corpus.errors import ParakhError
from parakh.crawler.importing.files import LONGEST_ROW, Fault, File, bounded_lines

JSON_SUFFIXES = (".json", ".jsonl", ".ndjson")
_READ_WHOLE = 20_000_000  # characters; anything longer is streamed
_DEEPEST = 200
_LISTS = frozenset({
    "data", "items", "rows", "records", "results", "posts", "articles", "claims", "messages", "statuses",
    "tweets", "feed", "dataFeedElement",
})  # fmt: skip
# An object with one of these is a record, whatever lists it also holds.
_OWN = frozenset({"text", "content", "body", "claim", "statement", "headline", "label", "rating"})


class Document(NamedTuple):
    line: int
    """In a JSON list, the record's place in it."""
    value: dict[str, Any]
    envelope: dict[str, Any]
    """The object that holds the list of records, if one does."""


def read_documents(file: File) -> Iterator[Document | Fault]:
    with file.text() as stream:
        opening = stream.read(_READ_WHOLE)
        stream.seek(0)
        if _one_on_each_line(opening, file.suffix):
            del opening
            yield from _by_line(stream, file)
        elif len(opening) == _READ_WHOLE:
            del opening
            yield from _streamed(stream, file)
        elif opening.strip():
            try:
                values, envelope = _unwrapped(json.loads(opening))
            except (ValueError, RecursionError) as error:
                raise ParakhError(f"{file.path} is not valid JSON: {_reason(error)}.") from None
            for place, value in enumerate(values, 1):
                yield from _documents(place, value, envelope)


def _one_on_each_line(opening: str, suffix: str) -> bool:
    first, _, rest = opening[:LONGEST_ROW].strip().partition("\n")
    if suffix == ".json":
        return first.startswith("{") and first.rstrip().endswith("}") and rest.lstrip().startswith("{")
    return first.strip() != "["


def _by_line(stream: IO[str], file: File) -> Iterator[Document | Fault]:
    for line, text in enumerate(bounded_lines(stream, file.path), 1):
        if text.isspace():
            continue
        try:
            # Files that were joined end to end have a byte-order mark at each seam.
            values, envelope = _unwrapped(json.loads(text.lstrip("\ufeff").rstrip(", \n")))
        except (ValueError, RecursionError) as error:
            yield Fault(line, f"it is not valid JSON: {getattr(error, 'msg', _reason(error))}")
        else:
            for value in values:
                yield from _documents(line, value, envelope)


def _streamed(stream: IO[str], file: File) -> Iterator[Document | Fault]:
    since_record = 0

    def read(size: int) -> bytes:
        nonlocal since_record
        text = stream.read(size)
        if (since_record := since_record + len(text)) > LONGEST_ROW:
            raise ParakhError(
                f"{file.path} has no record, or one over the limit, in {LONGEST_ROW:,} characters. "
                "Large JSON must be a list of records, or JSON Lines."
            )
        return text.encode(errors="surrogateescape")

    envelope: dict[str, Any] = {}
    events = _shallow(ijson.parse(SimpleNamespace(read=read), use_float=True, buf_size=4096), file)
    try:
        for prefix, event, value in events:
            if event == "start_array" and (not prefix or prefix in _LISTS):
                for place, record in enumerate(ijson.items(events, f"{prefix}.item".lstrip(".")), 1):
                    since_record = 0
                    yield from _documents(place, record, envelope)
            elif event in ("string", "number") and "." not in prefix:
                envelope[prefix] = value
    except ijson.JSONError as error:
        raise ParakhError(f"{file.path} is not valid JSON: {str(error).splitlines()[0]}") from None


def _shallow(events: Iterator[tuple[str, str, Any]], file: File) -> Iterator[tuple[str, str, Any]]:
    """Each event names its whole path, so deep nesting would take quadratic memory."""
    for event in events:
        if len(event[0]) > _DEEPEST and event[0].count(".") > _DEEPEST:
            raise ParakhError(f"{file.path} is nested more than {_DEEPEST} deep.")
        yield event


def _unwrapped(value: Any) -> tuple[list[Any], dict[str, Any]]:
    if isinstance(value, dict) and (lists := _LISTS.intersection(value)) and _OWN.isdisjoint(map(str.lower, value)):
        for key in sorted(lists):
            if isinstance(value[key], list) and all(isinstance(each, dict) for each in value[key][:1]):
                return value[key], value
    return value if isinstance(value, list) else [value], {}


def _documents(line: int, value: Any, envelope: dict[str, Any]) -> Iterator[Document | Fault]:
    """A list that stands alone may hold the pages of an API's replies."""
    records, envelope = _unwrapped(value) if isinstance(value, dict) and not envelope else ([value], envelope)
    for record in records:
        yield Document(line, record, envelope) if isinstance(record, dict) else Fault(line, "it is not a JSON object")


def _reason(error: Exception) -> str:
    return "it is nested too deeply" if isinstance(error, RecursionError) else str(error)
