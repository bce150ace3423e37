"""Whether some texts are about one thing."""

from statistics import fmean

from parakh.corpus.text import loose_words

_OPENING_WORDS = 40
_SHORTEST_TELLING_WORD = 4
# Or a few reprints among unrelated texts would pass for a common subject.
_MOST_THAT_COUNTS = 0.35


def cohesion(texts: list[str]) -> float:
    """The share of its longer opening words that a text has in common with the one most like it, on average."""
    telling = [_telling_words(text) for text in texts]
    nearest = (
        max(len(ours & theirs) / (len(ours | theirs) or 1) for theirs in telling if theirs is not ours)
        for ours in telling
    )
    return fmean(min(share, _MOST_THAT_COUNTS) for share in nearest)


def _telling_words(text: str) -> set[str]:
    opening = loose_words(text[:1000])[:_OPENING_WORDS]
    return {word for word in opening if len(word) >= _SHORTEST_TELLING_WORD}
