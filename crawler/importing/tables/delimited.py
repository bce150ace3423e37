"""CSV and TSV, in which one broken row never takes its neighbours with it."""

import csv
from collections import Counter, deque
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from itertools import chain, islice
from pathlib import Path

from parakh.corpus.errors import ParakhError
from parakh.crawler.importing.columns import TableRows, recognised
from parakh.crawler.importing.files import LONGEST_ROW, Fault, File, bounded_lines
from parakh.crawler.importing.tables.headers import (
    HEADER_WITHIN,
    MOST_COLUMNS,
    Grid,
    find_header,
    is_filled,
    named_rows,
    numbered_rows,
    require_header,
)
from parakh.crawler.importing.tables.shapes import DISTINCTIVE, column_shapes
from parakh.crawler.importing.tables.stray_quotes import are_whole_rows

_SEPARATORS = ",\t;|"
_NO_SEPARATOR = "\x1f"
_LONGEST_HEADER = 4000  # characters
_MOST_READINGS = 20  # of each line, on average


def read_delimited(file: File, expected: Collection[str], header: bool, quoted: bool) -> TableRows:
    with file.text() as stream:
        lines = bounded_lines(stream, file.path)
        if not (opening := list(islice(lines, HEADER_WITHIN))):
            return
        if opening[0].startswith(("PK\x03\x04", "PAR1\x15")):
            raise ParakhError(f"{file.path} is not text. If it is a workbook or Parquet, name it .xlsx or .parquet.")
        if not header:
            separator, width = _layout_of_rows(opening, file.suffix)
            grid = _grid(file.path, chain(opening, lines), 1, separator, width, quoted)
            yield from numbered_rows(file.path, width, grid)
            return
        at, separator = _header(opening, expected)
        names = _parsed([opening[at]], separator)[0] or [""]
        if len(names) > MOST_COLUMNS:
            raise ParakhError(f"{file.path} has more than the limit of {MOST_COLUMNS:,} columns.")
        if recognised(names, expected) <= 2:
            common = separator if recognised(names, expected) == 2 else _layout_of_rows(opening, file.suffix)[0]
            require_header(file.path, _parsed(opening, common), expected)
        grid = _grid(file.path, chain(opening[at + 1 :], lines), at + 2, separator, len(names), quoted)
        yield from named_rows(file.path, names, grid, expected)


def is_table(opening: Sequence[str], expected: Collection[str]) -> bool:
    """Whether the first lines of a text file are a table's, rather than prose."""
    if len(lines := [line for line in opening if line.strip()]) < 2:
        return False
    at, separator = _header(lines, expected)
    names = recognised(_parsed([lines[at]], separator)[0], expected)
    return names > (at > 0) or _layout_of_rows(lines, ".txt")[1] > 1


def _header(opening: Sequence[str], expected: Collection[str]) -> tuple[int, str]:
    """Its index and its separator. Each line is sniffed alone: the punctuation of texts misleads any sniffer."""
    candidates = [line[:_LONGEST_HEADER] for line in opening]
    separators = list(map(_separator, candidates))
    at = find_header([_parsed([c], s)[0] for c, s in zip(candidates, separators, strict=True)], expected)
    return at, separators[at]


def _separator(line: str) -> str:
    try:
        return csv.Sniffer().sniff(line, _SEPARATORS).delimiter
    except csv.Error:
        return _NO_SEPARATOR


def _layout_of_rows(opening: Sequence[str], suffix: str) -> tuple[str, int]:
    """The separator that cuts most rows into one number of cells, and that number. It needs no header."""
    found = []
    for separator in _SEPARATORS:
        readings = (_parsed(opening, separator), [line.split(separator, MOST_COLUMNS) for line in opening])
        for rows in (list(filter(is_filled, reading)) for reading in readings):
            width, count = max(Counter(map(len, rows)).items(), key=lambda pair: pair[::-1], default=(1, 0))
            if 1 < width <= MOST_COLUMNS and 2 * count >= len(rows):
                shapes = column_shapes(row for row in rows if len(row) == width).values()
                distinctive = sum(each in DISTINCTIVE for each in shapes)
                is_named = (separator, suffix) in ((",", ".csv"), (";", ".csv"), ("\t", ".tsv"))
                # Prose has commas too, and tabs at the start of its paragraphs.
                if distinctive or is_named or (separator == "\t" and all(row[0].strip() for row in rows)):
                    found.append((bool(distinctive), count / len(rows), separator == "\t", separator, width))
                    break
    return max(found)[-2:] if found else (_NO_SEPARATOR, 1)


def _parsed(lines: Sequence[str], separator: str) -> list[list[str]]:
    csv.field_size_limit(LONGEST_ROW)
    rows: list[list[str]] = []
    with suppress(csv.Error):
        rows.extend(row[: MOST_COLUMNS + 1] for row in csv.reader(lines, delimiter=separator))
    return rows or [[]]


def _grid(path: Path, lines: Iterator[str], line: int, separator: str, width: int, quoted: bool) -> Grid:
    """After a stray quote, the lines that it swallowed are read again."""
    again: deque[str] = deque()
    taken: list[str] = []
    size = read_again = 0

    def take() -> str | None:
        nonlocal size
        if (text := again.popleft() if again else next(lines, None)) is not None:
            size = size + len(text) if taken else len(text)
            taken.append(text)
            if size > LONGEST_ROW:
                raise csv.Error
        return text

    quote = '"' if quoted else None
    while True:
        swallowed_rows = False
        reader = csv.reader(iter(take, None), delimiter=separator, quotechar=quote, strict=True, skipinitialspace=True)
        with suppress(csv.Error):
            for cells in reader:
                if len(taken) > 1 and (
                    (swallowed_rows := are_whole_rows(taken, cells, separator, width)) or any(cells[width:])
                ):
                    break
                yield line, cells
                line += len(taken)
                taken.clear()
            else:
                return
        yield _read_alone(line, taken[0], separator, width, swallowed_rows)
        line += 1
        again.extendleft(reversed(taken[1:]))
        if (read_again := read_again + len(taken)) > _MOST_READINGS * (line + len(again) + HEADER_WITHIN):
            raise ParakhError(f"{path}, line {line}: quotes are left open on line after line. Save the table again.")
        taken.clear()


def _read_alone(line: int, text: str, separator: str, width: int, is_a_row: bool) -> tuple[int, list[str]] | Fault:
    """A line whose quotes are part of its text, if they may be."""
    cells = text.rstrip("\n").split(separator)
    # Writers of TSV seldom quote, so there a quote may be part of the text. Elsewhere it must at least be closed.
    if len(cells) == width and (is_a_row or separator == "\t" or all(cell.count('"') % 2 == 0 for cell in cells)):
        return line, cells
    return Fault(line, "a quote is opened and not properly closed")
