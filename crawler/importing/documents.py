"""The records in JSON and JSON Lines, whether they stand alone, in a list, or in an API's envelope."""

import json
import re
from collections.abc import Iterator
from itertools import count, takewhile
from types import SimpleNamespace
from typing import IO, Any, NamedTuple

import ijson

from parakh.corpus.errors import ParakhError
from parakh.crawler.importing.files import LONGEST_ROW, Fault, File, bounded_lines

JSON_SUFFIXES = (".json", ".jsonl", ".ndjson", ".js")
_READ_WHOLE = 20_000_000  # characters; anything longer is streamed
_DEEPEST = 200
_LISTS = frozenset({
    "data", "items", "rows", "records", "results", "posts", "articles", "claims", "messages", "statuses",
    "tweets", "feed", "dataFeedElement",
})  # fmt: skip
# Telegram's export of a whole account has a list of chats under each of these, and each chat has its messages.
_CHATS = ("chats", "left_chats")
_IN_CHAT = tuple(f"{name}.list.item" for name in _CHATS)
IS_ONE_OF_MANY = "is one of many chats"
"""A key of the envelope."""
# X's archive is JSON that is assigned to a variable.
_ASSIGNMENT = re.compile(r"\s*[A-Za-z_][\w.]{0,100} ?= ?(?=\s*[\[{])")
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
    start = assigned.end() if (assigned := _ASSIGNMENT.match(opening[:200])) else 0
    by_line = not start and _one_on_each_line(opening, file.suffix)
    if by_line or len(opening) == _READ_WHOLE:
        del opening
        with file.text() as stream:
            stream.read(start)
            yield from _by_line(stream, file) if by_line else _streamed(stream, file)
    elif opening.strip():
        try:
            whole = json.loads(opening[start:].rstrip("; \n") if start else opening)
        except (ValueError, RecursionError) as error:
            raise ParakhError(f"{file.path} is not valid JSON: {_reason(error)}.") from None
        records = ((value, envelope) for values, envelope in _lists_in(whole) for value in values)
        for place, (value, envelope) in enumerate(records, 1):
            yield from _documents(place, value, envelope)


def _lists_in(whole: Any) -> list[tuple[list[Any], dict[str, Any]]]:
    sections = [whole.get(name) for name in _CHATS] if isinstance(whole, dict) else []
    lists = [each["list"] for each in sections if isinstance(each, dict) and isinstance(each.get("list"), list)]
    chats = (chat for each in lists for chat in each if isinstance(chat, dict))
    with_messages: list[dict[str, Any]] = [
        chat | {IS_ONE_OF_MANY: True} for chat in chats if isinstance(chat.get("messages"), list)
    ]
    return [(chat["messages"], chat) for chat in with_messages] or [_unwrapped(whole)]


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
    places = count(1)
    events = _shallow(ijson.parse(SimpleNamespace(read=read), use_float=True, buf_size=4096), file)
    try:
        for prefix, event, value in events:
            holder, _, key = prefix.rpartition(".")
            if event == "start_map" and prefix in _IN_CHAT:
                envelope = {IS_ONE_OF_MANY: True}
            elif holder and holder not in _IN_CHAT:
                continue
            elif event == "start_array" and (not prefix or key in _LISTS):
                for record in _elements(events, prefix):
                    since_record = 0
                    yield from _documents(next(places), record, envelope)
            elif event in ("string", "number"):
                envelope[key] = value
    except ijson.JSONError as error:
        raise ParakhError(f"{file.path} is not valid JSON: {str(error).splitlines()[0]}") from None


def _elements(events: Iterator[tuple[str, str, Any]], prefix: str) -> Iterator[Any]:
    """Of the list that has just begun, and no further."""
    inside = takewhile(lambda event: event[0] != prefix, events)
    yield from ijson.items(inside, f"{prefix}.item".lstrip("."))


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
