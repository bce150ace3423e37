"""An n-gram model over pairs of a Latin letter and what it becomes, learnt by scripts/train_transliteration.py."""

import json
import lzma
from collections import Counter, defaultdict
from functools import cache, lru_cache
from heapq import nlargest

import regex

from parakh.corpus.item import Item
from parakh.corpus.languages import known_languages, transliteration_counts
from parakh.corpus.text import normalise

ORDER = 5
EDGE = "#"

Gram = tuple[str, ...]
"""Each token is a Latin letter followed by its native letters, if any."""

_BEAM = 5
# Links, addresses, handles, tags and acronyms stay as they are.
_TOKEN = regex.compile(r"(\S*[/@#]\S*|www\.\S+|\p{Lu}{2,4}(?!\p{L}))|(?<![\p{L}\p{M}])[A-Za-z]{1,30}(?![\p{L}\p{M}])")


class Transliterator:
    def __init__(self, counts: dict[Gram, int]) -> None:
        self._after: dict[Gram, Counter[str]] = defaultdict(Counter)
        self._choices: dict[str, list[str]] = defaultdict(list)
        for gram, count in counts.items():
            self._after[gram[:-1]][gram[-1]] = count
            if len(gram) == 1:
                self._choices[gram[0][0]].append(gram[0])
        self._totals = {context: following.total() for context, following in self._after.items()}
        self.word = lru_cache(maxsize=100_000)(self._best)

    def _best(self, word: str) -> str:
        beam: list[tuple[float, Gram]] = [(1.0, (EDGE,))]
        for letter in word + EDGE:
            choices = self._choices.get(letter) or [letter * 2]
            grown = [
                (probability * share, (*path, token))
                for probability, path in beam
                for token, share in zip(choices, self._shares(path, choices), strict=True)
            ]
            beam = nlargest(_BEAM, grown)
        return "".join(token[1:] for token in beam[0][1]) or word

    def _shares(self, path: Gram, tokens: list[str]) -> list[float]:
        """Witten-Bell: a context is trusted as far as it is frequent and has few kinds of sequel."""
        shares = [1e-6] * len(tokens)
        for length in range(min(ORDER, len(path) + 1)):
            context = path[len(path) - length :]
            if not (following := self._after.get(context)):
                break
            doubt, total = 4 * len(following), self._totals[context]
            shares = [(following.get(t, 0) + doubt * s) / (total + doubt) for t, s in zip(tokens, shares, strict=True)]
        return shares


def romanised(item: Item) -> str | None:
    """The item's language, if it is written in Latin letters that are not that language's own."""
    known = known_languages().get(item.language or "")
    return item.language if known and item.script == "Latn" != known.script else None


def in_own_script(text: str, language: str | None) -> str:
    """With no language, or one that has no model, the Latin letters stay."""
    if not language or not (model := _transliterator(language)):
        return text
    shouted = text.isupper()
    return normalise(
        _TOKEN.sub(lambda found: found[1] or model.word(found[0].lower()), text.lower() if shouted else text)
    )


@cache
def _transliterator(language: str) -> Transliterator | None:
    if not (packed := transliteration_counts(language)):
        return None
    counts = json.loads(lzma.decompress(packed))
    return Transliterator({tuple(gram.split()): count for gram, count in counts.items()})
