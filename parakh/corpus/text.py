r"""Normalisation, words and sentences.

Nothing else may split text: `\w`, `\b` and most libraries' tokenisers cut Indic words at their vowel signs.
"""

import unicodedata
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from typing import TYPE_CHECKING

import regex

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

_JOINERS = "\u200c\u200d"
_SEPARATOR, _IGNORED = 0, 1
# Chinese is written without spaces, so each of its characters counts as a word.
_LETTER = r"[\p{L}\p{N}]--[\u3400-\u9fff]"
_WORD = regex.compile(rf"[{_LETTER}][[{_LETTER}]\p{{M}}{_JOINERS}]*|[\u3400-\u9fff]", regex.VERSION1)
# Controls, the soft hyphen, zero-width spaces, direction marks and halves of surrogate pairs. Joiners are spelling.
_INVISIBLE = regex.compile(
    "[\x00-\x08\x0e-\x1b\x7f-\x84\x86-\x9f\xad\u200b\u200e\u200f\u202a-\u202e\u2060\u2066-\u2069\ufeff\ud800-\udfff]"
)
# Browsers read the five bytes that cp1252 leaves undefined as Latin-1 does, and one of them is in the virama.
_CP1252_TO_LATIN_1 = {ord(bytes([byte]).decode("cp1252", "ignore") or chr(byte)): byte for byte in range(0x80, 0xA0)}
_MISREAD = regex.compile("à[¤-·]|â€|р[д-п│-▓]")
_RESTORED = regex.compile("[\u0900-\u0dff]{2}|[\u2010-\u2026]")
_NATIVE_DIGIT = regex.compile(r"[^\D0-9]")
_LINK = regex.compile(r"(?i)(?:https?://|www\.|\b(?:pic\.twitter\.com|t\.co|bit\.ly|youtu\.be)/)[!-~]*")
_FIGURE = regex.compile(r"[0-9]+(?:,[0-9]{2,3}(?![0-9]))*(?:\.[0-9]+)?")
_SENTENCE_END = regex.compile(r"""(?<=[।॥?!]["'”’)]*)(?![।॥?!"'”’)])\s*|(?<=\.["'”’)]*)\s+(?!\p{Ll})""")
# Initials and titles: "A.", "Dr.", "डॉ."
_ABBREVIATION = regex.compile(r"(?:^|[\s.(])(?:\p{Lu}|Mrs?|Ms|Dr|Prof|Rs|St|No|Lt|Gen|डॉ|श्री|रु|ડૉ|રૂ|డా|రూ)\.$")


def normalise(text: str) -> str:
    """NFC with mojibake undone, invisible characters out, single spaces, and one line break between paragraphs."""
    if ("à" in text or "â" in text or "р" in text) and _MISREAD.search(text):
        text = _decoded_again(text)
    lines = (" ".join(line.split()) for line in _INVISIBLE.sub("", text).splitlines())
    return unicodedata.normalize("NFC", "\n".join(filter(None, lines)))


def _decoded_again(text: str) -> str:
    """UTF-8 that a spreadsheet took for a Western or DOS code page. All of it must decode, or none is changed."""
    for misread, encoding in ((text.translate(_CP1252_TO_LATIN_1), "latin-1"), (text, "cp866")):
        with suppress(UnicodeError):
            if _RESTORED.search(restored := misread.encode(encoding).decode()):
                return restored
    return text


def words(text: str) -> list[str]:
    """Whole words, with their vowel signs and joiners."""
    return _WORD.findall(text)


def sentences(text: str) -> list[str]:
    """Sentences, split at dandas, full stops and line breaks."""
    found: list[str] = []
    for line in text.splitlines():
        unfinished = False
        for piece in filter(None, map(str.strip, _SENTENCE_END.split(line))):
            if unfinished:
                found[-1] += f" {piece}"
            else:
                found.append(piece)
            unfinished = bool(_ABBREVIATION.search(piece[-8:]))
    return found


def ascii_digits(text: str) -> str:
    """The text with digits of every script written 0-9."""
    return _NATIVE_DIGIT.sub(lambda digit: str(unicodedata.digit(digit[0], digit[0])), text)


def fold(text: str) -> str:
    """The form in which texts are compared: one case, one kind of digit, no joiners. Vowel signs stay."""
    for joiner in _JOINERS:
        text = text.replace(joiner, "")
    return ascii_digits(unicodedata.normalize("NFC", text.casefold()))


def without_links(text: str) -> str:
    """The text with a space in place of each web address."""
    return _LINK.sub(" ", text) if "/" in text or "www." in text else text


def figures(text: str) -> list[str]:
    """The numbers in a text, in order, whatever their digits and grouping."""
    return [figure.replace(",", "") for figure in _FIGURE.findall(ascii_digits(text))]


def word_hashes(texts: Sequence[str]) -> tuple["NDArray[np.uint32]", "NDArray[np.intp]"]:
    """A hash for each folded word of many normalised texts, end to end, and the number of words in each text.

    Several times faster than `words(fold(text))`. A figure is one word, with its decimal point, its currency or
    per cent sign, and no grouping commas. The hashes of words that hold a digit are odd, and all others even.
    """
    import numpy as np

    joined = "".join(f"\n{text}" for text in texts) + "\n"
    raw = np.frombuffer(joined.encode("utf-32-le", "surrogatepass"), np.uint32)
    codes = _folded_codes().take(raw)
    marks = np.flatnonzero((raw | 2) == ord("."))  # commas and full stops
    marks = marks[(codes[marks - 1] - ord("0") < 10) & (codes[marks + 1] - ord("0") < 10)]
    codes[marks] = np.where(raw[marks] == ord("."), ord("."), _IGNORED)
    ignored = codes == _IGNORED
    text_starts = np.cumsum([0, *(len(text) + 1 for text in texts)])
    text_starts -= np.searchsorted(np.flatnonzero(ignored), text_starts)
    codes = codes[~ignored]

    in_word = codes != _SEPARATOR
    starts = np.flatnonzero(in_word[1:] > in_word[:-1]) + 1
    # A polynomial in each word's letters: weigh all letters by position, then divide by the weight of the first.
    weights, inverses = _powers(len(codes).bit_length())
    hashes = np.add.reduceat(codes * weights[: len(codes)], starts, dtype=np.uint32) * inverses[starts]
    hashes = (hashes ^ (hashes >> 15)) * np.uint32(0x85EBCA6B) & np.uint32(0xFFFFFFFE)
    hashes[np.searchsorted(starts, np.flatnonzero(codes - ord("0") < 10), "right") - 1] |= 1
    return hashes, np.diff(np.searchsorted(starts, text_starts))


@cache
def _folded_codes() -> "NDArray[np.uint32]":
    """For each code point, what it folds to inside a word."""
    import numpy as np

    planes = np.arange(0x40000, dtype=np.uint32).tobytes().decode("utf-32-le", "surrogatepass")  # all that have letters
    table = np.full(0x110000, _SEPARATOR, np.uint32)
    for run in regex.finditer(r"[\p{L}\p{M}\p{N}\p{Sc}%]+", planes):
        table[run.start() : run.end()] = np.arange(*run.span())
    for character in regex.findall(r"[\p{Lu}\p{Lt}\p{Nd}]", planes):
        table[ord(character)] = ord(fold(character)[0])
    table[[*map(ord, _JOINERS), *range(0xFE00, 0xFE10), 0x20E3]] = _IGNORED  # with the marks that style emoji
    return table


@cache
def _powers(bits: int) -> tuple["NDArray[np.uint32]", "NDArray[np.uint32]"]:
    import numpy as np

    def powers_of(base: int) -> "NDArray[np.uint32]":
        return np.cumprod(np.full(1 << bits, base, np.uint32), dtype=np.uint32)

    return powers_of(0x9E3779B1), powers_of(pow(0x9E3779B1, -1, 1 << 32))
