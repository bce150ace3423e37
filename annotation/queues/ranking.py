"""The order in which items are put to annotators."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from parakh.annotation.tables.questions import Question


class Candidate(NamedTuple):
    question: Question
    story: str
    urgency: tuple[bool, bool, bytes]
    """Lower goes first."""


def ranked(candidates: Iterable[Candidate], first: Sequence[int], asked_stories: Iterable[str]) -> list[Question]:
    """The items in `first`, and then the rest. Within each part, every story has a turn before any has another.

    `asked_stories` has a story for each item that earlier pushes sent.
    """
    places = {number: place for place, number in reversed(list(enumerate(first)))}
    by_urgency = sorted(candidates, key=lambda one: (places.get(one.question.item or 0, len(first)), one.urgency))
    turns, keyed = Counter(asked_stories), []
    for place, (question, story, _) in enumerate(by_urgency):
        keyed.append((question.item not in places, turns[story], place, question))
        turns[story] += 1
    return [question for *_, question in sorted(keyed)]


def with_known(selected: Sequence[Question], known: Iterable[Question], share: float) -> Iterator[Question]:
    """Mixes in questions with a known answer evenly, so that any first part of the result has its share."""
    languages = {question.language for question in selected}
    spare = (question for question in known if question.language in languages)
    taken: set[str] = set()
    known_count = 0
    for question in selected:
        is_due = known_count + 1 <= share * (len(taken) + 1) and not question.known
        extra = next((one for one in spare if one.subject not in taken), None) if is_due else None
        for one in filter(None, (extra, question)):
            if one.subject not in taken:
                taken.add(one.subject)
                known_count += bool(one.known)
                yield one
