"""Whether two long texts that are nearly the same say different things in some place."""

from collections.abc import Iterator

from rapidfuzz.distance import Indel

from parakh.corpus.languages import known_languages
from parakh.corpus.text import SIGNS, loose, loose_words
from parakh.curation.amounts import number_value, scale_value
from parakh.curation.wording import phrases

# A longer difference is a passage that one of them has gained or lost, whatever it says.
_MOST_WORDS_IN_AN_EDIT = 12
# A few words in common inside a long difference are there by chance.
_LEAST_WORDS_BETWEEN_EDITS = 3
_SHORTEST_STEM = 3


def contradicts(one: str, other: str) -> bool:
    if any((sign in one) != (sign in other) for sign in SIGNS):
        return True
    return any(_differ_in_meaning(*edit) for edit in _edits(loose_words(one), loose_words(other)))


def _edits(ours: list[str], theirs: list[str]) -> Iterator[tuple[list[str], list[str], str]]:
    """The words that each has in a place where they differ, and the word that follows."""
    blocks = Indel.opcodes(ours, theirs).as_matching_blocks()
    at = their_at = 0
    for start, their_start, size in blocks:
        if size >= _LEAST_WORDS_BETWEEN_EDITS or not size or start + size == len(ours):
            if max(start - at, their_start - their_at) <= _MOST_WORDS_IN_AN_EDIT:
                yield ours[at:start], theirs[their_at:their_start], "".join(ours[start : start + 1])
            at, their_at = start + size, their_start + size


def _differ_in_meaning(ours: list[str], theirs: list[str], following: str) -> bool:
    if ours == theirs:
        return False
    only_ours, only_theirs = set(ours) - set(theirs), set(theirs) - set(ours)
    if _negations(ours) != _negations(theirs) or _are_opposites(only_ours, only_theirs):
        return True
    if set(map(scale_value, ours)) - {None} != set(map(scale_value, theirs)) - {None}:
        return True
    numbers = [[value for value in map(number_value, words) if value is not None] for words in (ours, theirs)]
    if all(numbers):
        return numbers[0] != numbers[1]
    # What stands before "crore" is a number, even if no list has the word.
    return bool(ours and theirs and ours[-1] != theirs[-1] and scale_value(following))


def _negations(words: list[str]) -> int:
    negations, particles = phrases("negations"), phrases("negating_particles")
    return sum(negations.has(word) or particles.has(word) for word in words)


def _are_opposites(ours: set[str], theirs: set[str]) -> bool:
    """As "legal" and "illegal" are."""
    prefixes = [loose(one) for known in known_languages().values() for one in known.vocabulary.negating_prefixes]
    return any(
        prefix + word in others
        for words, others in ((ours, theirs), (theirs, ours))
        for word in words
        if len(word) >= _SHORTEST_STEM
        for prefix in prefixes
    )
