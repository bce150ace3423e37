"""Finds a negation that a translation lost or added. Word lists name the suspects, and an NLI model judges them."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Literal, NamedTuple, TypedDict

import regex

from parakh.corpus.languages import known_languages
from parakh.corpus.text import loose_words
from parakh.curation.translation.alignment import aligned
from parakh.curation.wording import phrases

if TYPE_CHECKING:
    from parakh.curation.neural.nli import Inference

Judge = Callable[[Sequence[tuple[str, str]]], list["Inference"]]
Grounds = Literal["strong", "fair", "weak"]

# The less the word lists say, the surer the model must be. Chosen on the development half of NTREX.
_LEAST_CONTRADICTION: dict[Grounds, float] = {"strong": 0.1, "fair": 0.25, "weak": 0.8}
_UNSURE = (0.02, 0.95)
_CLAUSE_END = regex.compile(r'[,،;:"“”()]| [-–—]+ |[.।۔?؟!] ')
_CLAUSE_WORDS = 4


class Suspect(NamedTuple):
    sentence: int
    """Counted from 1."""
    grounds: Grounds
    whole: tuple[str, str]
    focused: tuple[str, str]
    """As premise and hypothesis: the side that lacks the negation, and the clause that has it."""


class Judged(TypedDict):
    sentence: int
    grounds: Grounds
    contradiction: float


class _Count(NamedTuple):
    """Of a text's negations. Each includes those before it."""

    sure: int
    likely: int
    possible: int


def suspects(source: str, language: str, english: str) -> list[Suspect]:
    if language not in known_languages():
        return []
    found = []
    for number, (one, other) in enumerate(aligned(source, english), 1):
        given, made = _count(one, language), _count(other, "en")
        if one and other and (grounds := _grounds(given, made)):
            focused = (one, _clause(other, "en")) if made.likely > given.likely else (other, _clause(one, language))
            found.append(Suspect(number, grounds, (one, other), focused))
    return found


def judged(nli: Judge, found: Sequence[Suspect]) -> list[Judged]:
    """Where the model is unsure of the whole sentence, the clause has half the say."""
    whole = [inference.contradiction for inference in nli([one.whole for one in found])]
    unsure = [place for place, value in enumerate(whole) if _UNSURE[0] < value < _UNSURE[1]]
    for place, inference in zip(unsure, nli([found[place].focused for place in unsure]), strict=True):
        whole[place] = round((whole[place] + inference.contradiction) / 2, 3)
    return [
        Judged(sentence=one.sentence, grounds=one.grounds, contradiction=value)
        for one, value in zip(found, whole, strict=True)
    ]


def is_confirmed(suspect: Judged) -> bool:
    return suspect["contradiction"] >= _LEAST_CONTRADICTION[suspect["grounds"]]


def _grounds(given: _Count, made: _Count) -> Grounds | None:
    if given.sure > made.possible or made.sure > given.possible:
        return "strong"
    if given.possible > made.likely or made.likely > given.possible:
        return "fair"
    # Something in the source could stand for the English negation, but need not.
    return "weak" if made.likely > given.likely else None


def _count(text: str, language: str) -> _Count:
    words, lists = loose_words(text), ("negations", "negating_particles", "near_negations")
    sure, particles, near = (set(phrases(name, language).places_in(words)) for name in lists)
    return _Count(len(sure), len(sure | particles), len(sure | particles | near))


def _clause(text: str, language: str) -> str:
    """From the first clause that negates to the last, with their neighbours if they are only a word or two."""
    clauses = [clause for piece in _CLAUSE_END.split(text) if (clause := piece.strip())]
    counts = [_count(clause, language) for clause in clauses]
    likely = [place for place, count in enumerate(counts) if count.likely]
    if not (places := likely or [place for place, count in enumerate(counts) if count.possible]):
        return text
    start, end = places[0], places[-1] + 1
    while len(" ".join(clauses[start:end]).split()) < _CLAUSE_WORDS and end - start < len(clauses):
        start, end = (start - 1, end) if start else (start, end + 1)
    return " ".join(clauses[start:end])
