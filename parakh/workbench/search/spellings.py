"""The other ways in which a word may be written: in Latin letters, or in an Indic script.

Each word has a key. Rules rewrite a key piece by piece, and give up on a beginning that no word of the corpus has.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import cache

from parakh.corpus.sounds import as_devanagari

# The pieces of an Indic key, each with the Latin letters that people type for it. `_` stands for none.
_ROMANISED = """
अ a _, आ a aa, इ i e ee ii y, ई i ee ii y, उ u oo, ऊ u oo uu, ऋ ri ru r, ए e ay ey ae ee ea ye, ऐ ai e ae ei ay ie,
ओ o oo oa oe yo, औ au ou o ow av, ऑ o a au aw, ऍ a e ae, ं n m _, ः h ha _,
क k c q ck, ख kh k, ग g, घ gh g, ङ n ng, च ch c chch, छ ch chh, ज j z, झ jh j z zh, ञ n ny nj,
ट t, ठ th t, ड d r, ढ dh d rh, ण n nh, त t th, थ th t dh, द d dh, ध dh d, न n,
प p, फ ph f p, ब b, भ bh b, म m, य y, र r, ल l, ळ l d lh zh, व v w, श sh s, ष sh s, स s, ह h,
अह eh, अरअ er, हअम hum, अंअ a, इय y i, ईय y i, यए e, यई i, यइ i, अय ai, आय ai, आए ay, आई ay, अव au ou ow, आव ao au,
आंव aon, एं ein, उव u, कष x, कस x, जञ gy gn dny gny, चछ ch chchh, तथ th, दध dh, कख kh, टठ th, शअन tion sion, सइ ci, सए ce
"""
# Latin letters that stand for one another in romanised text.
_INTERCHANGED = "a aa, i ee ii, u oo uu, e ay ey, ai ae, au ou, v w, j z, f ph, k q, t th, d dh, s sh, ks x"
_UNWRITTEN_VOWEL = re.compile("(?<=[क-ह])(?![ा-्ॢॣ])")
_WHOLE_VOWELS = str.maketrans("ािीुूृॄॅेैॉोौ", "आइईउऊऋऋऍएऐऑओऔ", "्")
_DOUBLED = re.compile(r"([क-ह])(?=\1)")
_CONSONANTS = "bcdfghjklmnpqrstvwxyz"
_LONGEST_WORD, _LONGEST_PIECE = 60, 5  # letters

Rules = dict[str, set[str]]


def key_of(word: str) -> str:
    """A loose word. An Indic one is in Devanagari, with each of its vowels spelt out and no consonant doubled."""
    if word.isascii():
        return word
    return _DOUBLED.sub("", _UNWRITTEN_VOWEL.sub("अ", as_devanagari(word)).translate(_WHOLE_VOWELS))


def indic_keys(key: str, begins_a_key: Callable[[str], bool]) -> set[str]:
    """What a key in Latin letters may be the romanisation of."""
    return _rewritten(key, _rules()[1], begins_a_key)


def latin_keys(key: str, begins_a_key: Callable[[str], bool]) -> set[str]:
    """How an Indic key may be romanised, or a romanised one spelt otherwise."""
    return _rewritten(key, _rules()[2 if key.isascii() else 0], begins_a_key)


def _rewritten(key: str, rules: Rules, begins_a_key: Callable[[str], bool]) -> set[str]:
    seen = {(0, "")}
    waiting = [(0, "")] if len(key) <= _LONGEST_WORD else []
    while waiting:
        read, written = waiting.pop()
        for end in range(read, min(read + _LONGEST_PIECE, len(key)) + 1):
            for piece in rules.get(key[read:end], ()):
                if (state := (end, written + piece)) not in seen and begins_a_key(state[1]):
                    seen.add(state)
                    waiting.append(state)
    return {written for read, written in seen if read == len(key) and written}


@cache
def _rules() -> tuple[Rules, Rules, Rules]:
    """From Indic to Latin, from Latin to Indic, and from Latin to Latin."""
    entries = (entry.split() for entry in _ROMANISED.split(","))
    romanised = [(indic, latin.strip("_")) for indic, *spellings in entries for latin in spellings]
    romanised += [(indic, latin[0] + latin) for indic, latin in romanised if indic[0] >= "क" and latin]
    alike = [*map(str.split, _INTERCHANGED.split(",")), *([letter, letter * 2] for letter in _CONSONANTS), ["o"]]
    return (
        _by_first(romanised),
        _by_first((latin, indic) for indic, latin in romanised),
        _by_first((one, other) for group in alike for one in group for other in group),
    )


def _by_first(pairs: Iterable[tuple[str, str]]) -> Rules:
    rules: Rules = defaultdict(set)
    for one, other in pairs:
        rules[one].add(other)
    return rules
