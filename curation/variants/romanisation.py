"""An Indic word as people type it in Latin letters."""

import unicodedata
from functools import cache

import regex

_INHERENT = "ə"
_TYPED = {
    "AA": "a",
    "II": "i",
    "UU": "u",
    "EE": "e",
    "OO": "o",
    "CA": "cha",
    "CHA": "chha",
    "SSA": "sha",
    "NYA": "na",
    "NGA": "na",
    "NNA": "na",
    "LLA": "la",
    "RRA": "ra",
    "TTA": "ta",
    "TTHA": "tha",
    "DDA": "da",
    "DDHA": "dha",
}
_SIGNS = {"ANUSVARA": "n", "CANDRABINDU": "n", "VISARGA": "h", "VIRAMA": "\b"}
_REPLACED = regex.compile(f"{_INHERENT}?\b")
# Northern languages do not say the inherent vowel at the end of a word, nor between two open syllables.
_UNSAID = regex.compile(f"(?r)(?<=[aeiou{_INHERENT}][^aeiou{_INHERENT}]+){_INHERENT}$")
_UNSAID_INSIDE = regex.compile(
    f"(?r)(?<=[aeiou{_INHERENT}][^aeiou{_INHERENT}]h?){_INHERENT}([^aeiou{_INHERENT}]h?[aeiou{_INHERENT}])"
)
_FIRST_SOUTHERN = "\u0b80"


def romanised(word: str) -> str:
    typed = _REPLACED.sub("", "".join(map(_typed, word)))
    if word < _FIRST_SOUTHERN:
        typed = _UNSAID_INSIDE.sub(r"\1", _UNSAID.sub("", typed))
    else:
        typed = typed[:-1] + "m" if unicodedata.name(word[-1], "").endswith("ANUSVARA") else typed
    return typed.replace(_INHERENT, "a")


@cache
def _typed(character: str) -> str:
    """From its Unicode name. A backspace marks the signs that take the place of the inherent vowel."""
    if not "\u0900" <= character <= "\u0d7f":
        return character.strip("\u200c\u200d")
    *kind, name = unicodedata.name(character, "?").split()
    sound = "ri" if "VOCALIC" in kind else _TYPED.get(name, name.lower())
    if "VOWEL" in kind:
        return f"\b{sound}"
    if "LETTER" in kind:
        return sound[:-1] + _INHERENT if sound[0] not in "aeiou" and sound.endswith("a") else sound
    return _SIGNS.get(name, "")
