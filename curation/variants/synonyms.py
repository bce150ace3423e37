"""A sentence with some of its words replaced: from a WordNet, Parakh's own lists, or a masked language model."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cache
from math import ceil
from pathlib import Path
from random import Random

import regex
from pydantic import RootModel

from parakh.corpus.datafiles import Strict, read_toml
from parakh.corpus.folder import Corpus
from parakh.corpus.languages import WordList
from parakh.corpus.models import chosen_models
from parakh.corpus.text import normalise
from parakh.curation.neural.calibration import calibration
from parakh.curation.neural.masked_lm import load_masked_lm
from parakh.curation.variants import wordnet
from parakh.curation.variants.content_words import Word, content_words, may_replace, plain_words
from parakh.curation.variants.meaning import is_foreign

# The least cosine between two words: from a WordNet, and from a masked language model.
_IN_A_WORDNET, _GUESS, _GUESS_IF_WEAK = 0.8, 0.9, 0.95
_AFTER_AN_ARTICLE = regex.compile(r"(?i)\ban? $")


class Groups(Strict):
    words: WordList
    stems: WordList = []
    endings: list[str] = []


class Synonyms:
    """Holds only settings until it is used. Raises ModelUnavailableError."""

    def __init__(self, corpus: Corpus) -> None:
        settings = corpus.settings
        self._share, self._workers, self._models = settings.augment.word_share, settings.workers, chosen_models(corpus)
        self._asked_to_guess = bool(settings.checkpoints.masked_lm)
        named = {code: str(corpus.root / Path(path).expanduser()) for code, path in settings.augment.wordnets.items()}
        self._wordnets = ({"en": str(wordnet.SYSTEM_WORDNET)} if wordnet.SYSTEM_WORDNET.is_dir() else {}) | named

    def depends_on(self) -> object:
        return self._asked_to_guess, _groups()

    def guesses_in(self, language: str) -> bool:
        """A masked language model offers what fits, and seldom what means the same, so it is the last resort."""
        return language not in self._wordnets and (self._asked_to_guess or language not in _groups())

    def replaced(self, text: str, seed: int, language: str) -> str:
        random, listed = Random(seed), listed_synonyms(language)
        choices = [(word, random.choice(listed[word[0]])) for word in plain_words(text) if word[0] in listed]
        content = content_words(text)
        wanted = max(ceil(self._share * len(content)), 1)
        if len(choices) < wanted:
            others = [word for word in content if word[0] not in listed]
            # Most words have no guess that passes, so more are tried than are wanted.
            choices += self._unlisted(text, others, language, random, 2 * wanted)
        choices = [(word, new) for word, new in choices if _suits_its_article(word, new)]
        for word, new in sorted(random.sample(choices, min(wanted, len(choices))), key=lambda one: -one[0].start()):
            text = text[: word.start()] + new + text[word.end() :]
        return text

    def _unlisted(
        self, text: str, found: list[Word], language: str, random: Random, masks: int
    ) -> list[tuple[Word, str]]:
        if language in self._wordnets:
            known = wordnet.synonyms(self._wordnets[language])
            offers, least = [known.get(word[0], []) for word in found], _IN_A_WORDNET
        elif found and self.guesses_in(language):
            found = sorted(random.sample(found, min(masks, len(found))), key=lambda word: word.start())
            guesses = load_masked_lm(self._models.masked_lm).replacements(text, [word.span() for word in found])
            offers = [[one for one in some if not is_foreign(one, language)] for some in guesses]
            least = _GUESS_IF_WEAK if calibration(self._models.embedder).weak else _GUESS
        else:
            return []
        nearest = (self._nearest(word[0], some, least) for word, some in zip(found, offers, strict=True))
        return [(word, new) for word, new in zip(found, nearest, strict=True) if new]

    def _nearest(self, word: str, offers: Sequence[str], least: float) -> str | None:
        """What fits a sentence may be an opposite or another name, so the two words are compared by themselves."""
        from parakh.curation.neural.embedder import load_embedder

        if not (offers := [one for one in offers if may_replace(word, one)]):
            return None
        vectors = load_embedder(self._models.embedder, self._workers)([word, *offers])
        cosines = vectors[1:] @ vectors[0]
        return offers[cosines.argmax()] if cosines.max() >= least else None


def _suits_its_article(word: Word, new: str) -> bool:
    """English has "a" or "an" according to the next word."""
    same_start = (word[0][0] in "aeiou") == (new[0] in "aeiou")
    return same_start or not _AFTER_AN_ARTICLE.search(word.string[: word.start()])


@cache
def listed_synonyms(language: str) -> Mapping[str, list[str]]:
    listed = _groups().get(language, Groups(words=[]))
    groups = [normalise(group).split() for group in listed.words]
    groups += [[stem + end for stem in normalise(group).split()] for group in listed.stems for end in listed.endings]
    found: dict[str, list[str]] = defaultdict(list)
    for group in groups:
        for word in (one for one in group if not one.startswith("+")):
            found[word] += [other.removeprefix("+") for other in group if other != word]
    return dict(found)


@cache
def _groups() -> dict[str, Groups]:
    return read_toml(Path(__file__).parent / "data" / "synonyms.toml", RootModel[dict[str, Groups]]).root
