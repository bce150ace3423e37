"""Character attacks: a reader still understands the word, and a tokeniser no longer does."""

import unicodedata
from collections.abc import Callable
from functools import cache, lru_cache
from math import ceil
from random import Random

import regex

from parakh.corpus.languages import known_languages
from parakh.corpus.text import words
from parakh.curation.amounts import amounts
from parakh.curation.variants.romanisation import romanised
from parakh.curation.wording import phrases

Spellings = Callable[[str], list[str]]
"""The ways in which an attack can write a word."""

_TOKEN = regex.compile(r"(\s+)")
# Links, handles, figures and the marks that stand for personal details.
_NOT_PROSE = regex.compile(r"[\d@/]|\[[A-Z]+\]|www\.")
_CLUSTER = regex.compile(r"\X")
_INVISIBLE = "\u200b\u200c\u200d\u2060\xad"
_SLIPS = (("I", "II"), ("U", "UU"), ("E", "AI"), ("O", "AU"), ("E", "EE"), ("O", "OO"))
_TAKE_NUKTA = ("KA", "KHA", "GA", "JA", "DDA", "DDHA", "PHA")
_LONGEST_WORD = 40


def attack(name: str, text: str, seed: int, share: float = 0.2) -> str:
    """The text with a share of its words respelt. Figures and negations carry the claim, so they stay."""
    random = Random(f"{name} {seed}")
    tokens = _TOKEN.split(text)
    places = [place for place in range(0, len(tokens), 2) if _target(tokens[place])]
    wanted = ceil(share * len(places))
    random.shuffle(places)
    for place in places:
        word = _target(tokens[place])
        if wanted and (spellings := [one for one in ATTACKS[name](word) if one != word]):
            tokens[place] = tokens[place].replace(word, random.choice(spellings), 1)
            wanted -= 1
    return "".join(tokens)


@lru_cache(maxsize=100_000)
def _target(token: str) -> str:
    """The word of a token that may be attacked, if any."""
    word = max(words(token), key=len, default="")
    if not 3 <= len(word) <= _LONGEST_WORD or _NOT_PROSE.search(token):
        return ""
    return "" if phrases("negations").found_in(token) or amounts(token).values else word


def _replaced(word: str, others: Callable[[str], list[str]]) -> list[str]:
    return [word[:at] + other + word[at + 1 :] for at, letter in enumerate(word) for other in others(letter)]


@cache
def _lookalikes(letter: str) -> list[str]:
    groups = (group for language in known_languages().values() for group in language.lookalikes)
    return [other for group in groups if letter in group for other in group]


@cache
def _slips(letter: str) -> list[str]:
    """Unicode names the signs alike in every Indic script, so no table is needed."""
    script, _, name = unicodedata.name(letter, "").partition(" ")
    if name in ("SIGN NUKTA", "SIGN ANUSVARA"):
        return [""]
    if name == "SIGN CANDRABINDU":
        return _named(script, "SIGN ANUSVARA")
    if name.removeprefix("LETTER ") in _TAKE_NUKTA and script in ("DEVANAGARI", "GUJARATI"):
        return [letter + nukta for nukta in _named(script, "SIGN NUKTA")]
    vowel = name.removeprefix("VOWEL SIGN ")
    others = [pair[1 - pair.index(vowel)] for pair in _SLIPS if vowel in pair]
    return [sign for other in others for sign in _named(script, f"VOWEL SIGN {other}")]


def _named(script: str, name: str) -> list[str]:
    try:
        return [unicodedata.lookup(f"{script} {name}")]
    except KeyError:
        return []


def _with_invisible(word: str) -> list[str]:
    """Between clusters only: inside one, the vowel sign would come loose on the page."""
    return [
        word[: one.start()] + mark + word[one.start() :]
        for one in _CLUSTER.finditer(word, 1)
        for mark in _INVISIBLE
        if not unicodedata.category(one[0][0]).startswith("M")
    ]


def _misspelt(word: str) -> list[str]:
    """A cluster after the first is dropped, doubled or swapped with the next."""
    parts = _CLUSTER.findall(word)
    return [
        "".join([*parts[:at], *middle, *parts[at + 2 :]])
        for at in range(1, len(parts) - 1)
        for middle in ([parts[at + 1]], [parts[at], parts[at], parts[at + 1]], [parts[at + 1], parts[at]])
    ]


ATTACKS: dict[str, Spellings] = {
    "lookalikes": lambda word: _replaced(word, _lookalikes),
    "vowel_signs": lambda word: _replaced(word, _slips),
    "invisible": _with_invisible,
    "misspellings": _misspelt,
    "romanisation": lambda word: [romanised(word)],
}
