"""Whether a changed text still makes its parent's claim."""

from parakh.corpus.languages import known_languages
from parakh.curation.amounts import amounts
from parakh.curation.translation.checks import compare
from parakh.curation.wording import phrases

_LENGTHS = (0.7, 1.5)
_MOST_FOREIGN = 0.1


def keeps_facts(original: str, changed: str) -> bool:
    """The same figures, and as many negations."""
    negations = phrases("negations")
    same_negations = len(negations.found_in(original)) == len(negations.found_in(changed))
    return same_negations and amounts(original).values == amounts(changed).values


def unchanged_share(original: str, attacked: str) -> float:
    """An attack's similarity. An embedder's would be no guide: fooling one is what an attack is for."""
    before, after = original.split(), attacked.split()
    return sum(map(str.__eq__, before, after)) / max(len(before), len(after), 1)


def reads_soundly(original: str, rewritten: str, language: str) -> bool:
    """Whether a model's output is about as long as its input, in the same script, and free of loops."""
    script = known_languages()[language].script
    found, itself = (compare(original, language, text, language, script) for text in (rewritten, original))
    fits = _LENGTHS[0] <= len(rewritten) / len(original) <= _LENGTHS[1]
    return fits and not found["loops"] and found["foreign_share"] <= itself["foreign_share"] + _MOST_FOREIGN
