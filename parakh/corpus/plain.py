"""A text without the marks of where it was published, so that a headline, a post and a claim look alike.

Trained detectors read this form, so a change to it changes their predictions.
"""

import regex

from parakh.corpus.text import HANDLE, fold, normalise, without_links, words

_LONGEST_LABEL = 4  # words
_LONGEST_LATIN_LABEL = 8  # words, beside a text in another script
_LEAST_LEFT = 3  # words
_MOST_LABELS = 8

# A colon between digits is part of a time or a score, and one inside an Indic word is typed for the visarga.
_SEPARATOR = regex.compile(
    r"((?!(?<=[0-9]).[0-9]|(?<=[\u0900-\u0d7f]).[\u0900-\u0d7f])[:：]-?|[|｜]|(?<= )[-–—]{1,2}(?= ))",
)
_COLONS = (":", "：")
# Grouping commas, apostrophes inside a word, and the marks that style an emoji.
_SILENT = regex.compile(
    r"(?<=[0-9]),(?=[0-9]{2,3}(?![0-9]))|(?<=[\p{L}\p{M}])['’](?=\p{L})|[\ufe00-\ufe0f\u20e3]",
)
_WORD_OR_FIGURE = regex.compile(
    r"(?:(?<![\p{L}\p{M}\p{N}%])-(?=\p{Sc}?[0-9]))?(?:\p{Sc}(?=[0-9]))?"
    r"[\p{L}\p{N}](?:[\p{L}\p{M}\p{N}]|(?<=[0-9])\.(?=[0-9]))*+(?:(?<=[0-9])%)?"
)
_NOT_LATIN = regex.compile(r"[^\P{L}\p{Latin}]")


def plain_form(text: str) -> str:
    """Lower-case words and figures, with single spaces between them.

    Links, handles, emoji and punctuation go, and so do labels such as "Jaipur News:" and "| Latest Updates". A hashtag
    becomes its words. A figure keeps its sign, currency, decimal point and per cent sign.
    """
    text = fold(_SILENT.sub("", fold(HANDLE.sub(" ", without_links(normalise(text))))))
    return " ".join(word for segment in _without_labels(text) for word in _WORD_OR_FIGURE.findall(segment))


def _without_labels(text: str) -> list[str]:
    """The pieces between colons, bars and dashes, less the short ones at either end."""
    pieces = _SEPARATOR.split(text)
    segments, separators = pieces[::2], pieces[1::2]
    if not separators:
        return segments
    sizes = [len(words(segment)) for segment in segments]
    latin = [not _NOT_LATIN.search(segment) for segment in segments]

    def is_label(at: int, rest: slice, before_colon: bool = False) -> bool:
        longest = _LONGEST_LATIN_LABEL if latin[at] and not all(latin[rest]) else _LONGEST_LABEL
        # A bar or a dash does not show which of its sides is the label, so that is taken to be the shorter one.
        least_left = _LEAST_LEFT if before_colon else max(_LEAST_LEFT, sizes[at] + 1)
        return sizes[at] <= longest and max(sizes[rest]) >= least_left

    first, last = 0, len(segments) - 1
    for _ in range(_MOST_LABELS):
        if first < last and not separators[last - 1].startswith(_COLONS) and is_label(last, slice(first, last)):
            last -= 1
    for _ in range(_MOST_LABELS):
        if first < last and is_label(first, slice(first + 1, last + 1), separators[first].startswith(_COLONS)):
            first += 1
    return segments[first : last + 1]
