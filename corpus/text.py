r"""Normalisation, words and sentences.

Nothing else may split text: `\w`, `\b` and most libraries' tokenisers cut Indic words at their vowel signs.
"""

import unicodedata

import regex

_JOINERS = "\u200c\u200d"
_WORD = regex.compile(rf"[\p{{L}}\p{{N}}][\p{{L}}\p{{M}}\p{{N}}{_JOINERS}]*")
# Controls, the soft hyphen, zero-width spaces, direction marks and halves of surrogate pairs. Joiners are spelling.
_INVISIBLE = regex.compile(
    "[\x00-\x08\x0e-\x1b\x7f-\x84\x86-\x9f\xad\u200b\u200e\u200f\u202a-\u202e\u2060\u2066-\u2069\ufeff\ud800-\udfff]"
)
_NATIVE_DIGIT = regex.compile(r"[^\D0-9]")
_FIGURE = regex.compile(r"[0-9]+(?:,[0-9]{2,3}(?![0-9]))*(?:\.[0-9]+)?")
_SENTENCE_END = regex.compile(r"""(?<=[।॥?!]["'”’)]*)(?![।॥?!"'”’)])\s*|(?<=\.["'”’)]*)\s+(?!\p{Ll})|\n+""")
# Initials and titles: "A.", "Dr.", "डॉ."
_ABBREVIATION = regex.compile(r"(?:^|[\s.(])(?:\p{Lu}|Mrs?|Ms|Dr|Prof|Rs|St|No|Lt|Gen|डॉ|श्री|रु|ડૉ|રૂ|డా|రూ)\.$")


def normalise(text: str) -> str:
    """NFC with invisible characters out, single spaces, and one line break between paragraphs."""
    lines = (" ".join(line.split()) for line in _INVISIBLE.sub("", text).splitlines())
    return unicodedata.normalize("NFC", "\n".join(filter(None, lines)))


def words(text: str) -> list[str]:
    """Whole words, with their vowel signs and joiners."""
    return _WORD.findall(text)


def sentences(text: str) -> list[str]:
    """Sentences, split at dandas, full stops and line breaks."""
    found: list[str] = []
    for piece in filter(None, map(str.strip, _SENTENCE_END.split(text))):
        if found and _ABBREVIATION.search(found[-1][-8:]):
            found[-1] += f" {piece}"
        else:
            found.append(piece)
    return found


def ascii_digits(text: str) -> str:
    """The text with digits of every script written 0-9."""
    return _NATIVE_DIGIT.sub(lambda digit: str(unicodedata.digit(digit[0])), text)


def fold(text: str) -> str:
    """The form in which texts are compared: one case, one kind of digit, no joiners. Vowel signs stay."""
    for joiner in _JOINERS:
        text = text.replace(joiner, "")
    return ascii_digits(unicodedata.normalize("NFC", text.casefold()))


def figures(text: str) -> list[str]:
    """The numbers in a text, in order, whatever their digits and grouping."""
    return [figure.replace(",", "") for figure in _FIGURE.findall(ascii_digits(text))]
