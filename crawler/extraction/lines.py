"""Turns the pieces of an article's text into lines: one for each paragraph, list item or row of a table."""

import re
from dataclasses import dataclass, field

from parakh.corpus.text import words
from parakh.crawler.extraction.layout import HEADINGS

SENTENCE_END = re.compile(r"[^.][.।?!][\"”’]?$")
LONGEST_PHRASE = 40  # characters
_SHARE_BUTTON = re.compile("(?i)facebook|twitter|whatsapp|telegram|instagram|linkedin|pinterest|reddit|e-?mail|print")
_STRUCTURES = frozenset({"p", "ul", "ol", "dl", "pre", "table", *HEADINGS})
_LIST_ITEMS = frozenset({"li", "dt", "dd"})
_CELLS = frozenset({"td", "th"})


@dataclass(slots=True)
class _Block:
    tag: str
    is_structure: bool
    """Whether it is, or lies in, a paragraph, heading, list or table. Text outside those is bare."""
    first_line: int
    bare_lines: list[int] = field(default_factory=list)
    list_items: int = 0
    first_paragraph: int | None = None
    last_paragraph: int = 0
    """The lines at which the first and the last of its own paragraphs begin."""


class Lines:
    """Give it the text, and the start and end of each block, in the order of the page."""

    def __init__(self) -> None:
        self._lines: list[str] = []
        self._pieces: list[str] = []
        self._blocks = [_Block("", False, 0)]
        self._headings: set[int] = set()
        self._bullet = ""
        self._in_row = self._in_pre = 0
        self.add = self._pieces.append

    def start(self, tag: str) -> None:
        self.end_line()
        holder, at = self._blocks[-1], len(self._lines)
        if tag in _STRUCTURES:
            holder.first_paragraph = at if holder.first_paragraph is None else holder.first_paragraph
            holder.last_paragraph = at
        self._blocks.append(_Block(tag, holder.is_structure or tag in _STRUCTURES, at))
        holder.list_items += tag in _LIST_ITEMS
        if tag in _LIST_ITEMS and holder.is_structure and not self._in_row:
            self._bullet = "- "
        self._in_row += tag == "tr" and holder.is_structure
        self._in_pre += tag == "pre"

    def end(self) -> None:
        block = self._blocks[-1]
        if block.tag in _CELLS and self._in_row == 1:
            self.add(" | ")
        elif block.tag == "tr" and block.is_structure:
            self._in_row -= 1
            if not self._in_row:
                row = "".join(self._pieces)
                self._pieces[:] = ["| ", row] if row.strip(" |\n\t\r\xa0") else []
        self.end_line()
        self._blocks.pop()
        self._in_pre -= block.tag == "pre"
        if block.tag in _LIST_ITEMS:
            self._bullet = ""
        elif block.tag in HEADINGS:
            self._headings.update(range(block.first_line, len(self._lines)))
        elif block.list_items > 1 and len(self._lines) == block.first_line + 1 and _is_label(self._lines[-1]):
            self._lines.pop()  # a toolbar, of which one button has words
        elif block.bare_lines:
            self._drop_label(block)

    def end_line(self) -> None:
        if not self._pieces:
            return None
        if self._in_row:
            return self.add(" ")
        text = "".join(self._pieces)
        self._pieces.clear()
        line = text.strip() if self._in_pre else " ".join(text.split())
        if line and not _SHARE_BUTTON.fullmatch(line):
            if not self._blocks[-1].is_structure:
                self._blocks[-1].bare_lines.append(len(self._lines))
            self._lines.append(self._bullet + line)
            self._bullet = ""
        return None

    def text(self) -> str:
        """Headings at the end stood over something that was left out, such as the comments."""
        end = len(self._lines)
        while end and (end - 1 in self._headings or not self._lines[end - 1]):
            end -= 1
        return "\n".join(self._lines[:end])

    def _drop_label(self, block: _Block) -> None:
        """A little bare text is a label such as "Advertisement", unless it is a line between two paragraphs."""
        if not _is_label("".join(self._lines[at] for at in block.bare_lines)):
            return
        among_paragraphs = range(block.first_paragraph or 0, block.last_paragraph)
        for at in block.bare_lines:
            if at not in among_paragraphs or len(words(self._lines[at])) < 2:
                self._lines[at] = ""


def _is_label(text: str) -> bool:
    return len(text) < LONGEST_PHRASE and not SENTENCE_END.search(text)
