"""Undoes changes that leave a text the same to a reader and make it another to a tokeniser."""

import unicodedata
from collections import Counter

import regex

_INVISIBLE = regex.compile(r"\p{Default_Ignorable_Code_Point}")
# Full-width, mathematical and circled letters. NFKC on the whole text would turn 10² into 102.
_STYLED = regex.compile("[\uff01-\uff5e\u24b6-\u24e9\U0001d400-\U0001d7ff]+")
_CYRILLIC_OR_GREEK = regex.compile(r"[\p{Cyrillic}\p{Greek}]")
_LATIN = regex.compile("[A-Za-z]")
_AS_LATIN = str.maketrans(
    "аеорсухіјѕԁһӏԛԝАВЕКМНОРСТХУІЈЅ" + "αοινρυκΑΒΕΖΗΙΚΜΝΟΡΤΥΧ",
    "aeopcyxijsdhlqwABEKMHOPCTXYIJS" + "aoivpukABEZHIKMNOPTYX",
)
_CHUNK = regex.compile(r"\S+")
# Without the dandas, which all these scripts share.
_INDIC_RUN = regex.compile("[\u0900-\u0963\u0966-\u0d7f]{2,}")
_BLOCK = 0x80


def undisguised(text: str) -> str:
    """Without invisible characters, styled letters, or letters borrowed from a script that looks alike."""
    if text.isascii():
        return text
    text = _STYLED.sub(lambda run: unicodedata.normalize("NFKC", run[0]), _INVISIBLE.sub("", text))
    if _CYRILLIC_OR_GREEK.search(text):
        text = _CHUNK.sub(lambda chunk: _in_latin(chunk[0]), text)
    return _INDIC_RUN.sub(lambda run: _in_one_script(run[0]), text)


def _in_latin(word: str) -> str:
    """A word that is really Russian or Greek has letters with no Latin twin, and stays as it is."""
    twin = word.translate(_AS_LATIN)
    return twin if _LATIN.search(word) or not _CYRILLIC_OR_GREEK.search(twin) else word


def _in_one_script(word: str) -> str:
    """Unicode lays the Indic scripts out in parallel, so a stray letter has a counterpart in the word's script."""
    if ord(min(word)) // _BLOCK == ord(max(word)) // _BLOCK:
        return word
    block = Counter(ord(letter) // _BLOCK for letter in word).most_common(1)[0][0]
    return "".join(chr(block * _BLOCK + ord(letter) % _BLOCK) for letter in word)
