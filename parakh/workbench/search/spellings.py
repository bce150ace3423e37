"""The other ways in which a word may be written: in Latin letters, or in an Indic script.

Each word has a key. Rules rewrite a key piece by piece, and give up on a beginning that no word of the corpus has.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from functools import cache
from heapq import heappop, heappush

from parakh.corpus.sounds import as_devanagari

# The pieces of an Indic key, each with the Latin letters that people type for it. `_` stands for none, and `$` for the
# end of the word. Each `?` makes a spelling less usual. Many of those are for English words, such as "bank".
_ROMANISED = """
अ a _ u??? e??? o???, आ a aa o?? u??, इ i e?? ee? ii? y?, ई i ee ii y ea? e?? ie?, उ u oo? o??, ऊ u oo uu ou? ew?,
ऋ ri ru r?, ए e ay? ey? ae? ee?? ea?? ye? a?? ai??, ऐ ai e? ae? ei? ay? ie? a?, ओ o oo? oa? oe? yo? ow?,
औ au ou o? ow? av?, ऑ o a?? au? aw?, ऍ a e ae, ं n m _??, ः h ha _, क k c? q ck, ख kh k??, ग g, घ gh g??, ङ n ng,
च ch c?? chch?, छ ch chh, ज j z g?? s??, झ jh j? z zh, ञ n ny nj, ट t, ठ th t??, ड d r??, ढ dh d?? rh, ण n nh,
त t th??, थ th t?? dh?, द d dh??, ध dh d??, न n, प p, फ ph f p??, ब b, भ bh b??, म m, य y, र r, ल l, ळ l d?? lh zh,
व v w, श sh s??, ष sh s??, स s sh??, ह h, अह eh, अरअ er, हअम hum, अंअ a, इय y i, ईय y i, इयओ eo, यए e, यई i, यइ i,
यऊ u ew, अय ai, आय ai i??, आइ i? y?, आए ay, आई ay y?, अव au ou ow, आव ao au, आंव aon, एं ein, उव u, कष x, कस x cc,
जञ gy gn dny gny, चछ ch chchh, तथ th, दध dh, कख kh, टठ th, शअन tion sion, सइ ci, सई ci cy, सए ce, सअ$ ce$, अ$ e$?,
ं$ $?
"""
# Latin letters that stand for one another in romanised text.
_INTERCHANGED = "a aa, i ee ii, u oo uu, e ay ey, ai ae, au ou, v w, j z, f ph, k q, t th, d dh, s sh, ks x"
_UNWRITTEN_VOWEL = re.compile("(?<=[क-ह])(?![ा-्ॢॣ])")
_WHOLE_VOWELS = str.maketrans("ािीुूृॄॅेैॉोौ", "आइईउऊऋऋऍएऐऑओऔ", "्")
_DOUBLED = re.compile(r"([क-ह])(?=\1)")
_DOUBLED_INDIC, _DOUBLED_LATIN = re.compile(r"([क-ह])्\1"), re.compile(r"([^aeiou])h?\1")
_SILENT_END = re.compile("(?<!्)[क-ह]$")
_CONSONANTS = "bcdfghjklmnpqrstvwxyz"
_LONGEST_WORD, _LONGEST_PIECE = 60, 5  # letters

_MARGIN = 1  # in `?`, by which a reading may be less usual than the best
_SOUTHERN = re.compile("[\u0b00-\u0d7f]")  # Odia and the Dravidian scripts, in which a word's last vowel is spoken

Rules = dict[str, dict[str, int]]
"""What each piece may become, and at what cost."""


def key_of(word: str) -> str:
    """A loose word. An Indic one is in Devanagari, with each of its vowels spelt out and no consonant doubled."""
    if word.isascii():
        return word
    return _DOUBLED.sub("", _UNWRITTEN_VOWEL.sub("अ", as_devanagari(word)).translate(_WHOLE_VOWELS))


def indic_keys(key: str, is_opening: bool, begins_a_key: Callable[[str], bool]) -> dict[str, int]:
    """What a key in Latin letters may be the romanisation of, each with how unusual that would be."""
    return _rewritten(key, is_opening, _rules()[1], begins_a_key)


def latin_keys(key: str, is_opening: bool, begins_a_key: Callable[[str], bool]) -> dict[str, int]:
    """How an Indic key may be romanised, or a romanised one spelt otherwise."""
    return _rewritten(key, is_opening, _rules()[2 if key.isascii() else 0], begins_a_key)


def likeliest(romanised: str, costs: Mapping[str, int], is_opening: bool) -> set[str]:
    """Of the Indic words that it may stand for, those that fit it about as well as the best."""

    def cost(word: str) -> int:
        """A key shows neither its script nor its doubled consonants."""
        plain = as_devanagari(word)
        speaks_silent_vowel = romanised.endswith("a") and _SILENT_END.search(plain) and not _SOUTHERN.match(word)
        doubles_otherwise = bool(_DOUBLED_INDIC.search(plain)) != bool(_DOUBLED_LATIN.search(romanised))
        return costs[word] + 2 * bool(speaks_silent_vowel) + doubles_otherwise

    found = costs if is_opening else {word: cost(word) for word in costs}
    most = min(found.values(), default=0) + _MARGIN
    return {word for word, one in found.items() if one <= most}


def _rewritten(key: str, is_opening: bool, rules: Rules, begins_a_key: Callable[[str], bool]) -> dict[str, int]:
    key += "" if is_opening else "$"
    costs: dict[tuple[int, str], int] = {}
    waiting = [(0, 0, "")] if len(key) <= _LONGEST_WORD else []
    while waiting:
        cost, read, written = heappop(waiting)
        if (read, written) in costs:
            continue
        costs[read, written] = cost
        for end in range(read, min(read + _LONGEST_PIECE, len(key)) + 1):
            for piece, more in rules.get(key[read:end], {}).items():
                # A word's first sound is never left out: "pani" is not अपनी.
                if end and (longer := written + piece) and begins_a_key(longer.removesuffix("$")):
                    heappush(waiting, (cost + more, end, longer))
    return {written.removesuffix("$"): cost for (read, written), cost in costs.items() if read == len(key)}


@cache
def _rules() -> tuple[Rules, Rules, Rules]:
    """From Indic to Latin, from Latin to Indic, and from Latin to Latin."""
    entries = (entry.split() for entry in _ROMANISED.split(","))
    romanised = [(indic, one.strip("_?"), one.count("?")) for indic, *spellings in entries for one in spellings]
    romanised += [(indic, one[0] + one, cost) for indic, one, cost in romanised if "क" <= indic[0] <= "ह"]
    alike = [*map(str.split, _INTERCHANGED.split(",")), *([letter, letter * 2] for letter in _CONSONANTS), ["o"]]
    return (
        _by_first(romanised),
        _by_first((latin, indic, cost) for indic, latin, cost in romanised),
        _by_first((one, other, 0) for group in alike for one in group for other in group),
    )


def _by_first(triples: Iterable[tuple[str, str, int]]) -> Rules:
    rules: Rules = defaultdict(dict, {"$": {"$": 0}})
    for one, other, cost in triples:
        rules[one][other] = min(cost, rules[one].get(other, cost))
    return rules
