"""Rough phonetic keys, under which a word is the same in Latin and in every Indic script."""

import unicodedata
from functools import cache, lru_cache

import regex

_NAMED_SIGNS = {"ANUSVARA": "n", "CANDRABINDU": "n"}
_SPELLINGS = [
    (regex.compile(pattern), replacement)
    for pattern, replacement in (
        ("[ts]sion|tion", "shan"),
        ("c(?=[eiy])", "s"),
        ("c(?!h)|q", "k"),
        ("x", "ks"),
        ("ee", "i"),
        ("oo", "u"),
        ("(?<=[^aeiou])y$", "i"),
        ("(?<=..[^aeiou])e$", ""),
    )
]
_ALIKE = str.maketrans("fwz", "pvj")
_UNHEARD = regex.compile(r"(?<=[^aeiou])h|a")
_NASAL = regex.compile("m(?=[pb])")
_REPEAT = regex.compile(r"(\D)\1+")
_VOWELS = str.maketrans("", "", "aeiouyh")
_TO_DEVANAGARI = {code: 0x900 + code % 0x80 for code in range(0x980, 0xD80)}
_SOUTHERN_VOWELS = str.maketrans("ऎऒॆॊ", "एओेो", "\u200c")


@lru_cache(maxsize=200_000)
def sound(word: str) -> str:
    """A folded word in plain letters, without length, aspiration or the vowel that Indic scripts leave unwritten."""
    if word.isascii():
        for pattern, replacement in _SPELLINGS:
            word = pattern.sub(replacement, word)
    else:
        word = "".join(map(_letters, word))
    return _REPEAT.sub(r"\1", _UNHEARD.sub("", _NASAL.sub("n", word.translate(_ALIKE))))


def consonants(word: str) -> str:
    """What survives of a name or a loan word in another script."""
    return _REPEAT.sub(r"\1", sound(word).translate(_VOWELS))


def as_devanagari(text: str) -> str:
    """Unicode lays the Indic scripts out alike, so a letter's place in its block is its place in Devanagari's."""
    return text.translate(_TO_DEVANAGARI).translate(_SOUTHERN_VOWELS)


@cache
def _letters(character: str) -> str:
    """Unicode names Indic letters by their sound, as in TELUGU LETTER KHA, so no table is needed."""
    if not "\u0900" <= character <= "\u0d7f":
        return character
    *kind, name = unicodedata.name(character, "?").split()
    if "VOCALIC" in kind:
        return "ri"
    if "LETTER" in kind or "VOWEL" in kind:
        return {"NYA": "na", "NGA": "na", "EE": "e", "OO": "o", "AI": "e", "AU": "o"}.get(name, name.lower())
    return _NAMED_SIGNS.get(name, "")
