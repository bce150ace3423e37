"""JSON and JSON Lines as a table."""

from collections.abc import Collection
from itertools import chain, islice
from typing import Any

from parakh.crawler.importing.columns import TableRow, TableRows, flattened, recognised
from parakh.crawler.importing.documents import read_documents
from parakh.crawler.importing.files import Fault, File


def read_json_rows(file: File, expected: Collection[str]) -> TableRows:
    documents = read_documents(file)
    opening = list(islice(documents, 2))
    for document in chain(opening, documents):
        if isinstance(document, Fault):
            yield document
        elif len(opening) == 1 and (records := _whole_table(document.value, expected)):
            yield from enumerate(map(flattened, records), 1)
        elif document.value:
            yield document.line, flattened(document.value)


def _whole_table(value: dict[str, Any], expected: Collection[str]) -> list[TableRow]:
    """The rows of an object that is itself a table: as pandas writes one, or with rows under names of its own."""
    parts = list(value.values())
    if isinstance(value.get("columns"), list) and isinstance(value.get("data"), list):
        names = list(map(str, value["columns"]))
        return [dict(zip(names, row, strict=False)) for row in value["data"] if isinstance(row, list)]
    inner = [row for part in parts for row in (part if isinstance(part, list) else [part]) if isinstance(row, dict)]
    rows = [row for row in inner if recognised(row, expected)]
    if "text" not in value and len(rows) > recognised(value, expected):
        return rows
    if all(isinstance(part, dict | list) for part in parts):
        by_key: dict[object, TableRow] = {}
        for name, part in value.items():
            for key, cell in part.items() if isinstance(part, dict) else enumerate(part):
                by_key.setdefault(key, {})[name] = cell
        return list(by_key.values())
    return []
