"""Points out, in a row, what a finding of the audit says gives its label away."""

import regex

from parakh.corpus.releases import ConfigAudit, Finding
from parakh.corpus.rows import Row
from parakh.corpus.text import links, loose
from parakh.workbench.wording import Piece, excerpt, in_pieces, shortened

_MARKS = regex.compile(r"""[?!"':|…]|(?<=[\p{L}\p{M}\p{N}] ?)[\p{P}\p{S}]+(?=\s*$)""")
_MARKS_OF_STYLE = regex.compile(r"[\p{P}\p{S}\p{Lu}]+")
_ENDING = 40  # characters


class Giveaway:
    def __init__(self, audit: ConfigAudit, finding: Finding) -> None:
        self.finding = finding
        self._words = {loose(word) for one in audit.shortcuts if one.check == finding.check for word in one.words}

    def text(self, row: Row, length: int) -> list[Piece]:
        check, text = self.finding.check, row["text"]
        if check == "urls" and (found := links(text)):
            return _marked_links(shortened(text, length, max(found[0].start() - length // 2, 0)))
        if check not in ("punctuation", "style"):
            return excerpt(text, self._words, length)
        if len(text) > length + _ENDING:
            text = f"{shortened(text, length)[:-1]} ⋯ {text[-_ENDING:].split(' ', 1)[-1]}"
        # Spaces stand in for the links, whose own punctuation does not count.
        prose = "".join(" " * len(piece) if is_link else piece for piece, is_link in _marked_links(text))
        marks = (_MARKS if check == "punctuation" else _MARKS_OF_STYLE).finditer(prose.replace("⋯", " "))
        return in_pieces(text, [mark.span() for mark in marks])

    def facts(self, row: Row) -> list[str]:
        """What gives it away outside its words."""
        if self.finding.check == "length":
            return [f"{len(row['text']):,} characters"]
        return [_fact(name, row[name]) for name in self.finding.fields if name != "text" and name in row]


def _fact(name: str, value: object) -> str:
    return (
        f"{name}: {shortened(value, 40)}" if value and isinstance(value, str) else f"{'has' if value else 'no'} {name}"
    )


def _marked_links(text: str) -> list[Piece]:
    return in_pieces(text, [link.span() for link in links(text)])
