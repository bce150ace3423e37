r"""Normalisation, words and sentences.

Nothing else may split text: `\w`, `\b` and most libraries' tokenisers cut Indic words at their vowel signs.
"""

import re
import unicodedata
from contextlib import suppress
from functools import cache

import regex

from parakh.corpus.languages import known_languages

_JOINERS = "\u200c\u200d"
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
_SENTENCE_END = regex.compile(r"""(?<=[।॥۔؟?!]["'”’)]{0,8})(?![।॥۔؟?!"'”’)])\s*|(?<=\.["'”’)]{0,8})\s+(?!\p{Ll})""")
# Sorting a run of marks takes the square of its length. Unicode's stream-safe form allows 30, and no script needs more.
_PILE_OF_MARKS = regex.compile(r"(\p{M}{30})\p{M}+")
_LONG_TEXT = 5_000

HANDLE = regex.compile(r"(?<![A-Za-z0-9])(?:RT )?@[A-Za-z0-9_]+(?:\.[a-z0-9_]+)*")
# Weibo closes its hashtags, and its text follows with no space.
HASHTAG = regex.compile(rf"#\p{{Han}}[^#\s]*#|#[\p{{L}}\p{{M}}\p{{N}}_{_JOINERS}]+")
SIGNS = "<>≠≤≥±❌❎✖✗✘🚫⛔👎🤥"
"""Symbols that change what a text says, as a word would."""

# Unicode lays the Indic scripts out alike, so each rule is written once, by a letter's place in its block.
_INDIC_BLOCKS = range(0x900, 0xD80, 0x80)
_ANUSVARA, _NUKTA, _VIRAMA = 0x02, 0x3C, 0x4D
_RESPELT = {
    **{chr(block + 0x01): chr(block + _ANUSVARA) for block in _INDIC_BLOCKS},  # the chandrabindu
    **{chr(block + _NUKTA): "" for block in _INDIC_BLOCKS},
    **dict(zip("ऩऱऴॲ", "नरळऍ", strict=True)),  # with the nukta built in, as in the eyelash ra
    **{chillu: f"{letter}്" for chillu, letter in zip("ൺൻർൽൾൿ", "ണനരലളക", strict=True)},
    "ৎ": "ত্",
    **dict(zip("يىكه", "ییکہ", strict=True)),  # Arabic letters typed for Urdu's
}
_RESPELLABLE = re.compile(f"[{''.join(_RESPELT)}]")


def _indic(*places: int | range) -> str:
    offsets = [offset for place in places for offset in ([place] if isinstance(place, int) else place)]
    return "".join(chr(block + offset) for block in _INDIC_BLOCKS for offset in offsets)


# A half nasal before a stop is the anusvara, spelt out: बन्द and बंद, सम्पर्क and संपर्क.
_STOPS = _indic(range(0x15, 0x19), range(0x1A, 0x1E), range(0x1F, 0x23), range(0x24, 0x28), range(0x36, 0x39))
_HALF_NASAL = re.compile(
    f"[{_indic(0x19, 0x1E, 0x23, 0x28, 0x2E)}][{_indic(_VIRAMA)}]"
    f"(?:(?<=[{_indic(0x2E)}].)(?=[{_indic(range(0x2A, 0x2E))}])|(?<![{_indic(0x2E)}].)(?=[{_STOPS}]))"
)
_NOT = re.compile(r"[nN]['’][tT]\b")


def normalise(text: str) -> str:
    """NFC with mojibake undone, invisible characters out, single spaces, and one line break between paragraphs."""
    if ("à" in text or "â" in text or "р" in text) and _MISREAD.search(text):
        text = _decoded_again(text)
    lines = (" ".join(line.split()) for line in _INVISIBLE.sub("", text).splitlines())
    return _composed("\n".join(filter(None, lines)))


def _composed(text: str) -> str:
    return unicodedata.normalize("NFC", _PILE_OF_MARKS.sub(r"\1", text) if len(text) > _LONG_TEXT else text)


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
            unfinished = bool(_abbreviation().search(piece[-12:]))
    return found


@cache
def _abbreviation() -> regex.Pattern[str]:
    """Initials and titles: "A.", "Dr.", "डॉ."."""
    listed = [word for language in known_languages().values() for word in language.vocabulary.abbreviations]
    return regex.compile(r"(?:^|[\s.(])(?:\p{Lu}|\L<listed>)\.$", listed=listed)


def ascii_digits(text: str) -> str:
    """The text with digits of every script written 0-9."""
    return _NATIVE_DIGIT.sub(lambda digit: str(unicodedata.digit(digit[0], digit[0])), text)


def fold(text: str) -> str:
    """One case, one kind of digit, and no joiners. Pseudonyms and trained detectors rely on it never changing."""
    for joiner in _JOINERS:
        text = text.replace(joiner, "")
    return ascii_digits(_composed(text.casefold()))


def with_one_spelling(text: str) -> str:
    """One spelling where writers choose among several: the nukta, the nasals and the eyelash ra. Vowel signs stay."""
    if text.isascii():
        return text
    text = _RESPELLABLE.sub(lambda letter: _RESPELT[letter[0]], text)
    return _HALF_NASAL.sub(lambda nasal: chr(ord(nasal[0][0]) & ~0x7F | _ANUSVARA), text)


def spelt_out(text: str) -> str:
    """With "not" for each "n't"."""
    return _NOT.sub(" not", text) if "'" in text or "’" in text else text


def loose(text: str) -> str:
    """The form in which texts are compared and word lists are matched: folded, and with one spelling."""
    return with_one_spelling(spelt_out(fold(text)))


def loose_words(text: str) -> list[str]:
    return words(loose(text))


def titled(title: str | None, text: str) -> str:
    """The title on a line above its text, unless the text opens with it."""
    return f"{title}\n{text}" if title and not text.startswith(title) else text


def links(text: str) -> list[regex.Match[str]]:
    """The web addresses in a text."""
    return list(_LINK.finditer(text)) if "/" in text or "www." in text else []


def without_links(text: str) -> str:
    """The text with a space in place of each web address."""
    return _LINK.sub(" ", text) if "/" in text or "www." in text else text


def figures(text: str) -> list[str]:
    """The numbers in a text, in order, whatever their digits and grouping."""
    return [figure.replace(",", "") for figure in _FIGURE.findall(ascii_digits(text))]
