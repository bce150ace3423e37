"""CSV and TSV, in which one broken row never takes its neighbours with it."""

import csv
from collections import deque
from collections.abc import Collection, Iterator
from itertools import chain, islice

from parakh.corpus.errors import ParakhError
from parakh.crawler.importing.files import LONGEST_ROW, Fault, File, bounded_lines
from parakh.crawler.importing.headers import HEADER_WITHIN, Rows, find_header, named_rows

_SEPARATORS = ",\t;|"
_NO_SEPARATOR = "\x1f"
_LONGEST_HEADER = 4000  # characters


def read_delimited(file: File, expected: Collection[str], quoted: bool) -> Rows:
    csv.field_size_limit(LONGEST_ROW)
    with file.text() as stream:
        lines = bounded_lines(stream, file.path)
        if not (opening := list(islice(lines, HEADER_WITHIN))):
            return
        if opening[0].startswith(("PK\x03\x04", "PAR1\x15")):
            raise ParakhError(f"{file.path} is not text. If it is a workbook or Parquet, name it .xlsx or .parquet.")
        # The header alone is sniffed: the punctuation of the texts below it misleads any sniffer.
        candidates = [line[:_LONGEST_HEADER] for line in opening]
        separators = list(map(_separator, candidates))
        cells = [next(csv.reader([c], delimiter=s), []) for c, s in zip(candidates, separators, strict=True)]
        at = find_header(cells, expected)
        header = next(csv.reader([opening[at]], delimiter=separators[at]), [""])
        grid = _grid(chain(opening[at + 1 :], lines), at + 2, separators[at], len(header), quoted)
        yield from named_rows(file.path, header or [""], grid, expected)


def _separator(line: str) -> str:
    try:
        return csv.Sniffer().sniff(line, _SEPARATORS).delimiter
    except csv.Error:
        return _NO_SEPARATOR


def _grid(
    lines: Iterator[str], line: int, separator: str, width: int, quoted: bool
) -> Iterator[tuple[int, list[str]] | Fault]:
    """After a stray quote, the lines that it swallowed are read again."""
    again: deque[str] = deque()
    taken: list[str] = []

    def take() -> str | None:
        text = again.popleft() if again else next(lines, None)
        if text is not None:
            taken.append(text)
        return text

    quote = '"' if quoted else None
    while True:
        reader = csv.reader(iter(take, None), delimiter=separator, quotechar=quote, strict=True, skipinitialspace=True)
        try:
            for cells in reader:
                if len(taken) > 1 and any(cells[width:]):
                    break
                yield line, cells
                line += len(taken)
                taken.clear()
            else:
                return
        except csv.Error:
            pass
        cells = taken[0].rstrip("\n").split(separator)
        # Writers of TSV seldom quote, so there a quote may be part of the text. Elsewhere it must at least be closed.
        literal = len(cells) == width and (separator == "\t" or all(cell.count('"') % 2 == 0 for cell in cells))
        yield (line, cells) if literal else Fault(line, "a quote is opened and not properly closed")
        line += 1
        again.extendleft(reversed(taken[1:]))
        taken.clear()
