"""A fact-checker's rating, read into one of eight verdicts. What is not understood gets none."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import Literal

from parakh.corpus.languages import Verdict, known_languages
from parakh.corpus.text import loose, loose_words, normalise, words

__all__ = ["Verdict", "label_of", "read_verdict"]

Phrase = tuple[str, ...]

_LABELS: dict[Verdict | None, Literal["fake", "real"]] = {
    "true": "real",
    "mostly_true": "real",
    "misleading": "fake",
    "mostly_false": "fake",
    "false": "fake",
}
_MILDEST_FIRST: tuple[Verdict, ...] = ("satire", "unproven", "mixed", "misleading", "mostly_false", "false")
_CLAUSE_END = re.compile(r"[:.।!]|\s[-–—]|[–—]")
_ALTERNATIVES = re.compile(r"[/|,;]")
_SHORTEST_EXPLANATION = 4  # words; anything shorter may qualify the rating instead of explaining it
_LONGEST_RATING = 2_000  # characters


@dataclass(frozen=True)
class _Vocabulary:
    names: dict[Phrase, Verdict]
    fillers: frozenset[str]
    media: frozenset[str]
    negations: frozenset[str]
    headings: frozenset[str]


def label_of(verdict: Verdict | None) -> Literal["fake", "real"] | None:
    return _LABELS.get(verdict)


def read_verdict(rating: str, own: Mapping[str, Verdict] | None = None) -> Verdict | None:
    """The verdict that a rating names, in any known language. A word found inside a sentence is never enough.

    `own` holds the curator's verdicts for ratings, which come first.
    """
    if len(rating) > _LONGEST_RATING:
        return None
    named = (verdict for name, verdict in (own or {}).items() if _spelling(name) == _spelling(rating))
    return next(named, None) or _read_rating(rating)


@lru_cache(maxsize=4096)
def _spelling(rating: str) -> str:
    return " ".join(loose_words(rating)) or rating


@lru_cache(maxsize=4096)
def _read_rating(rating: str) -> Verdict | None:
    clauses = [clause for clause in _CLAUSE_END.split(loose(normalise(rating))) if words(clause)]
    if len(clauses) > 1 and words(clauses[0])[-1] in _vocabulary().headings:
        del clauses[0]
    if not clauses or "?" in clauses[0]:
        return None
    if verdict := _read_names("/".join(clauses)):
        return verdict
    # "False. The video is from 2019" stands. "True. But..." may be taken back by what follows.
    opening = _read_names(clauses[0])
    explained = len(words(" ".join(clauses[1:]))) >= _SHORTEST_EXPLANATION
    return opening if explained and label_of(opening) != "real" else None


def _read_names(text: str) -> Verdict | None:
    """One name, or several as in "Misleading / Partly false". Of several, the mildest holds."""
    vocabulary = _vocabulary()
    phrases = (_without(words(part), vocabulary.fillers) for part in _ALTERNATIVES.split(text))
    named = {phrase: _read_name(phrase) for phrase in phrases if _without(phrase, vocabulary.media)}
    verdicts = set(named.values())
    # Beside "misleading", "partly false" only says how. "Partly true" takes some of it back.
    mixed = (phrase for phrase, verdict in named.items() if verdict == "mixed")
    if "misleading" in verdicts and all("false" in (vocabulary.names.get((word,)) for word in one) for one in mixed):
        verdicts.discard("mixed")
    if len(verdicts) == 1:
        return verdicts.pop()
    if verdicts.issubset(_MILDEST_FIRST):
        return next((verdict for verdict in _MILDEST_FIRST if verdict in verdicts), None)
    return None


def _read_name(phrase: Phrase) -> Verdict | None:
    vocabulary = _vocabulary()
    if verdict := vocabulary.names.get(phrase):
        return verdict
    affirmed = _without(phrase, vocabulary.negations)
    if affirmed != phrase:
        # "Not true" is false, but "not false" is short of true.
        denies_truth = len(phrase) == 2 and vocabulary.names.get(affirmed) == "true"
        return "false" if denies_truth else None
    of_media = vocabulary.names.get(_without(phrase, vocabulary.media))
    return of_media if label_of(of_media) != "real" else None


def _without(phrase: Iterable[str], unwanted: frozenset[str]) -> Phrase:
    return tuple(word for word in phrase if word not in unwanted)


@cache
def _vocabulary() -> _Vocabulary:
    ratings = [language.ratings for language in known_languages().values()]
    fillers = frozenset(loose(word) for each in ratings for word in each.fillers)
    return _Vocabulary(
        names={
            _without(words(loose(name)), fillers): verdict
            for each in ratings
            for verdict, names in each.names.items()
            for name in names
        },
        fillers=fillers,
        media=frozenset(loose(word) for each in ratings for word in each.media),
        negations=frozenset(loose(word) for each in ratings for word in each.negations),
        headings=frozenset(loose(word) for each in ratings for word in each.headings),
    )
