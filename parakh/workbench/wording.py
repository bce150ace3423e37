"""How a row is put into words, in the terminal and on the pages alike."""

from collections.abc import Container, Iterable, Iterator, Set
from functools import lru_cache
from typing import NamedTuple

from parakh.corpus.nested import Evidence
from parakh.corpus.rows import Row
from parakh.corpus.text import loose, words

_TOLD_ELSEWHERE = frozenset(
    (
        *("id", "kind", "source", "status", "reason", "label", "title", "text", "text_en", "normalised_text"),
        *("images", "picture_fit", "evidence", "rationales", "synthetic"),
    )
)
_SPELLINGS_LISTED = 12
comparable = lru_cache(maxsize=100_000)(loose)


class Piece(NamedTuple):
    text: str
    is_marked: bool = False


def headline(row: Row) -> str:
    """As in "fake claim in hi, from factly, in train"."""
    what = " ".join(filter(None, (row["label"], "fact-check" if row["kind"] == "factcheck" else row["kind"])))
    fate = f"dropped ({row['reason']})" if row["reason"] else row["label"] and row["split"] and f"in {row['split']}"
    return ", ".join(filter(None, (what, row["language"], f"from {row['source']}", fate)))


def spelt(typed: str, spellings: Set[str]) -> str:
    """Which other words a search took its own for. Empty if there are none."""
    if not (others := sorted(spellings - set(map(comparable, words(typed))))):
        return ""
    listed = ", ".join(others[:_SPELLINGS_LISTED]) + " and others" * (len(others) > _SPELLINGS_LISTED)
    return f"This also finds {listed}. Put a word in double quotes for one spelling."


def picture_fit(row: Row) -> str:
    fit = row["picture_fit"]
    return "" if fit is None else f"A model scores the first picture's fit to the text as {fit:.2f}, from 0 to 1."


def close_matches(evidence: Iterable[Evidence]) -> list[Evidence]:
    """The firm ones first."""
    return sorted((found for found in evidence if found["firm"] or found.get("close")), key=lambda one: not one["firm"])


def closeness(evidence: Evidence) -> str:
    kind = "firm" if evidence["firm"] else "close" if evidence.get("close") else "loose"
    return f"a {kind} match, at {evidence['score']:.2f}"


def details_of(row: Row) -> Iterator[tuple[str, str]]:
    """A line for each plain value of the columns that have no place of their own, named as in `social.likes`."""
    return _flattened({name: value for name, value in row.items() if name not in _TOLD_ELSEWHERE})


def _flattened(value: object, name: str = "") -> Iterator[tuple[str, str]]:
    if isinstance(value, dict):
        for key, part in value.items():
            yield from _flattened(part, f"{name}.{key}".lstrip("."))
    elif isinstance(value, list):
        for part in value:
            yield from _flattened(part, name)
    elif value not in (None, ""):
        yield name, {True: "yes", False: "no"}[value] if isinstance(value, bool) else str(value)


def shortened(text: str, length: int = 110, start: int = 0) -> str:
    """On one line, and cut between words."""
    part = text[start : start + length + 1]
    if start:
        part = "…" + part.split(" ", 1)[-1]
    return " ".join((part.rsplit(" ", 1)[0] + "…" if len(text) > start + length else part).split())


def in_pieces(text: str, spans: Iterable[tuple[int, int]]) -> list[Piece]:
    """The text with these spans marked. They may overlap."""
    pieces: list[Piece] = []
    done = 0
    for start, end in sorted(spans):
        if end > done:
            pieces += Piece(text[done:start]), Piece(text[max(start, done) : end], True)
            done = end
    return [*pieces, Piece(text[done:])]


def marked(text: str, spellings: Container[str]) -> list[Piece]:
    """The text with the words that have one of these loose spellings marked."""
    spans, end = [], 0
    for word in words(text) if spellings else ():
        end = (start := text.index(word, end)) + len(word)
        if comparable(word) in spellings:
            spans.append((start, end))
    return in_pieces(text, spans)


def with_rationales(row: Row) -> list[Piece]:
    return in_pieces(row["text"], ((span["start"], span["end"]) for span in row["rationales"]))


def excerpt(text: str, spellings: Container[str], length: int) -> list[Piece]:
    """The part of a text in which the first of these words stands."""
    first, *rest = marked(text, spellings)
    start = min(len(first.text) - length // 4, len(text) - length) if rest and len(first.text) > length * 0.7 else 0
    return marked(shortened(text, length, max(start, 0)), spellings)


def excerpts(row: Row, spellings: Container[str], length: int) -> tuple[list[Piece], list[Piece]]:
    """Of its text, and of its translation or the words in its pictures if the match is there."""
    own = excerpt(row["text"], spellings, length)
    in_pictures = ((picture["findings"] or {}).get("text") for picture in row["images"])
    others = (excerpt(text, spellings, length) for text in (row["text_en"], *in_pictures) if text and spellings)
    return own, [] if own[1:] else next((pieces for pieces in others if pieces[1:]), [])
