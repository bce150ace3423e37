"""Whether a changed text still makes its parent's claim."""

from collections.abc import Sequence
from difflib import SequenceMatcher
from typing import TYPE_CHECKING

import regex

from parakh.corpus.languages import known_languages
from parakh.corpus.sounds import consonants
from parakh.corpus.text import loose, loose_words, words
from parakh.curation.amounts import amounts
from parakh.curation.enrichment.places import places_in
from parakh.curation.language.identify import identify
from parakh.curation.translation.checks import compare
from parakh.curation.wording import phrases, stop_words

if TYPE_CHECKING:
    from parakh.curation.neural.nli import Nli

_LENGTHS = (0.7, 1.5)
_MOST_FOREIGN = 0.1
_SURELY_FOREIGN = 0.6
_CAPITAL = regex.compile(r"\p{Lu}")
# In words, on each side of a change. In a long sentence an NLI model overlooks one word, and takes longer to do so.
_CONTEXT = 3
_LEAST_ENTAILMENT = 0.9


def keeps_facts(original: str, changed: str) -> bool:
    """The same figures, and as many negations."""
    negations = phrases("negations")
    same_negations = len(negations.found_in(original)) == len(negations.found_in(changed))
    return same_negations and amounts(original).values == amounts(changed).values


def unchanged_share(original: str, attacked: str) -> float:
    """An attack's similarity. An embedder's would be no guide: fooling one is what an attack is for."""
    before, after = original.split(), attacked.split()
    return sum(map(str.__eq__, before, after, strict=False)) / max(len(before), len(after), 1)


def is_well_formed(original: str, rewritten: str, language: str) -> bool:
    """Whether a model's output is about as long as its input, in the same script, and free of loops."""
    script = known_languages()[language].script
    found, itself = (compare(original, language, text, language, script) for text in (rewritten, original))
    fits = _LENGTHS[0] <= len(rewritten) / len(original) <= _LENGTHS[1]
    return fits and not found["loops"] and found["foreign_share"] <= itself["foreign_share"] + _MOST_FOREIGN


def is_foreign(text: str, language: str) -> bool:
    """Whether it reads as another language, such as one that shares its script."""
    found = identify(text)
    return found.language != language and found.confidence >= _SURELY_FOREIGN


def keeps_language(original: str, rewritten: str, language: str) -> bool:
    """A sentence that the identifier already misreads must at least be misread in the same way."""
    return identify(rewritten).language in (language, identify(original).language)


def keeps_names(original: str, rewritten: str, english: str = "") -> bool:
    """The same names, in the same order. A script without capitals shows its names only beside their `english`."""
    heard = {consonants(name) for name in _capitalised(english)} - {""}
    before, after = (
        [consonants(word) for word in loose_words(text) if word not in stop_words() and consonants(word) in heard]
        for text in (original, rewritten)
    )
    # The first word has its capital wherever it came from, so a name is looked for in either case.
    names = {*_capitalised(original), *_capitalised(rewritten)}
    spelt = [[word for word in loose_words(text) if word in names] for text in (original, rewritten)]
    return before == after and spelt[0] == spelt[1] and places_in(original) == places_in(rewritten)


def _capitalised(text: str) -> list[str]:
    return [loose(word) for word in words(text) if _CAPITAL.search(word) and loose(word) not in stop_words("en")]


def entail_each_other(nli: Nli, pairs: Sequence[tuple[str, str]]) -> list[bool]:
    """For each sentence and its rewriting, whether every changed part follows from the other version of it."""
    parts = [changed_parts(*pair) for pair in pairs]
    asked = [way for some in parts for one, other in some for way in ((one, other), (other, one))]
    inferences = dict(zip(asked, nli(asked), strict=True))
    entailed = {pair for pair, inference in inferences.items() if inference.entailment >= _LEAST_ENTAILMENT}
    return [all({(one, other), (other, one)} <= entailed for one, other in some) for some in parts]


def changed_parts(original: str, rewritten: str) -> list[tuple[str, str]]:
    """Each change with the words around it, before and after. Words that moved or went change the whole sentence."""
    before, after = original.split(), rewritten.split()
    groups = list(SequenceMatcher(None, before, after, autojunk=False).get_grouped_opcodes(_CONTEXT))
    if any(kind in ("insert", "delete") for group in groups for kind, *_ in group):
        return [(original, rewritten)]
    return [(" ".join(before[one[0][1] : one[-1][2]]), " ".join(after[one[0][3] : one[-1][4]])) for one in groups]
