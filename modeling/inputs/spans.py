"""Where the words and sentences of a text lie, in code points."""

from collections.abc import Iterable, Iterator
from itertools import islice, pairwise

import regex

from parakh.corpus.text import sentences, without_links, words

Span = tuple[int, int]

_CHUNK = regex.compile(r"\S+")
# What lies between two words that are really one, as in "don't", "2,000" and "3:30".
_INSIDE_A_WORD = regex.compile(r"[\p{Cf}\p{M}]+|['’_]|(?<=\d)[.,:/](?=\d)")
# The mark of a tag or a handle, or the sign and currency of a figure.
_OPENING_A_WORD = regex.compile(r"(?<![\p{L}\p{M}\p{N}])(?:[#@]|(?:-?\p{Sc}|-)(?=\d))")


def part_spans(text: str) -> list[Span]:
    """Everything but the spaces: whole words, links and figures, and the runs of punctuation or emoji between them."""
    return [
        (chunk.start() + start, chunk.start() + end)
        for chunk in _CHUNK.finditer(text)
        for start, end in pairwise(_cuts(chunk[0]))
    ]


def _cuts(chunk: str) -> list[int]:
    """Where the parts of a chunk without spaces begin and end."""
    if without_links(chunk) != chunk:
        return [0, len(chunk)]
    openings = {found.end(): found.start() for found in _OPENING_A_WORD.finditer(chunk)}
    cuts: list[int] = []
    for start, end in _located(chunk, words(chunk), 0):
        if cuts and (joint := _INSIDE_A_WORD.match(chunk, cuts[-1])) and joint.end() == start:
            cuts.pop()
        else:
            cuts.append(openings.get(start, start))
        cuts.append(end + (chunk[end - 1].isdigit() and chunk.startswith("%", end)))
    return sorted({0, *cuts, len(chunk)})


def sentence_spans(text: str) -> list[Span]:
    spans: list[Span] = []
    for sentence in sentences(text):
        pieces = list(_located(text, sentence.split(), spans[-1][1] if spans else 0))
        spans.append((pieces[0][0], pieces[-1][1]))
    return spans


def without(text: str, spans: Iterable[Span]) -> str:
    """The text with these spans cut out. Punctuation leaves a space, so that the words beside it stay apart."""
    kept, at = list[str](), 0
    for start, end in sorted(spans):
        kept += text[at:start], "" if text[start].isalnum() else " "
        at = end
    return "".join([*kept, text[at:]])


def opening(text: str, letters: int) -> str:
    """Cut between letters as a reader sees them, so that no vowel sign is lost."""
    return "".join(letter[0] for letter in islice(regex.finditer(r"\X", text), letters))


def _located(text: str, pieces: Iterable[str], at: int) -> Iterator[Span]:
    for piece in pieces:
        start = text.index(piece, at)
        at = start + len(piece)
        yield start, at
