"""Where the words and sentences of a text lie, in code points."""

from collections.abc import Iterable, Iterator

import regex

from parakh.corpus.text import sentences, without_links, words

Span = tuple[int, int]

_CHUNK = regex.compile(r"\S+")
_INSIDE_A_WORD = regex.compile(r"[\p{Cf}\p{M}]+|['’_]")


def word_spans(text: str) -> list[Span]:
    """Whole words. A link is one, and an invisible character, apostrophe or underscore divides none."""
    spans: list[Span] = []
    for chunk in _CHUNK.finditer(text):
        if without_links(chunk[0]) != chunk[0]:
            spans.append(chunk.span())
            continue
        for start, end in _located(text, words(chunk[0]), chunk.start()):
            if spans and _INSIDE_A_WORD.fullmatch(text, spans[-1][1], start):
                start = spans.pop()[0]
            spans.append((start, end))
    return spans


def sentence_spans(text: str) -> list[Span]:
    spans: list[Span] = []
    for sentence in sentences(text):
        pieces = list(_located(text, sentence.split(), spans[-1][1] if spans else 0))
        spans.append((pieces[0][0], pieces[-1][1]))
    return spans


def without(text: str, spans: Iterable[Span]) -> str:
    """The text with these spans cut out."""
    kept, at = [], 0
    for start, end in sorted(spans):
        kept.append(text[at:start])
        at = end
    return "".join([*kept, text[at:]])


def _located(text: str, pieces: Iterable[str], at: int) -> Iterator[Span]:
    for piece in pieces:
        start = text.index(piece, at)
        at = start + len(piece)
        yield start, at
