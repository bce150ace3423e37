"""Tells a quoted text of several lines from whole rows that lie between two stray quotes.

Both are valid CSV. But in whole rows, every line has what the other columns hold: an id before the text, say, or a
label after it.
"""

from collections.abc import Sequence

from parakh.crawler.importing.tables.shapes import DISTINCTIVE, Shape, shape


def are_whole_rows(lines: Sequence[str], cells: Sequence[str], separator: str, width: int) -> bool:
    """`cells` is what the lines give when they are read as one row of a table with `width` columns."""
    if width == 1 or any(line.count(separator) < width - 1 for line in lines if not line.isspace()):
        return False
    rows = [line.rstrip("\n").split(separator) for line in lines if not line.isspace()]
    are_even = all(len(row) == width for row in rows)
    if len(cells) != width:
        return are_even  # the quote was closed in another column
    quoted = next((position for position, cell in enumerate(cells) if "\n" in cell), 0)
    # Counted from the nearer end, since the text between may hold separators.
    others = [position for position in (*range(quoted), *range(quoted + 1 - width, 0)) if cells[position].strip()]
    found = [_likeness(cells[position], [row[position] for row in rows], separator) for position in others]
    if False in found:
        return False
    if any(alike and shape(cells[at]) in DISTINCTIVE for at, alike in zip(others, found, strict=True)):
        return True
    return are_even and (any(found) or separator == "\t")


def _likeness(cell: str, column: list[str], separator: str) -> bool | None:
    """Whether a column of the lines holds cells like this one. None if that cannot be told."""
    own = shape(cell)
    filled = [each for each in column if each.strip()]
    if len(filled) < 2:
        return None
    if own is Shape.LABEL:
        # One label may be a word that is not known, but none is a piece of a sentence.
        shapes = list(map(shape, filled))
        return shapes.count(own) > 1 and set(shapes) <= {own, Shape.WORD}
    if own in DISTINCTIVE:
        if any(shape(each) is not own for each in filled):
            return False
        # The end of "5,000" looks like a number too.
        is_like_in_size = all(abs(len(each.strip()) - len(cell.strip())) <= 1 for each in filled)
        return own is Shape.ADDRESS or separator != "," or is_like_in_size or None
    # In running text, a space follows the comma.
    return (own is Shape.WORD and all(shape(each) is own and each == each.strip() for each in filled)) or None
