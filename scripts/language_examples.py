"""Training examples for the language model: sentences made to look like headlines and posts."""

import random
import string
import tomllib
import unicodedata
from collections import Counter
from collections.abc import Iterator
from functools import cache
from itertools import cycle
from math import isqrt
from pathlib import Path

from parakh.corpus.text import words as words_in
from parakh.curation.variants.romanisation import romanised

Sentences = dict[str, list[list[str]]]
"""The words of each sentence, by label."""

SEED = 1
ENGLISH, OTHER = "en_Latn", "other_Latn"
COMMON_WORDS = 300

_typed = cache(romanised)
_SHORT_VOWELS = (("aa", "a"), ("ee", "i"), ("oo", "u"))
# Where Kruti Dev, the commonest legacy font of Hindi, keeps each letter and sign on an English keyboard.
_KEYS = (
    "v vk b bZ m Å , ,s vks vkS d [k x ?k p N t > V B M < .k r Fk n /k u i Q c Hk e ; j y o 'k \"k l g k f h q w ` "
    "s S ks kS a ¡ + ~"
)
_KRUTI_DEV = dict(zip("अआइईउऊएऐओऔकखगघचछजझटठडढणतथदधनपफबभमयरलवशषसहािीुूृेैोौंँ़्", _KEYS.split(), strict=True))


class Examples:
    """Examples are short, full of names, and loosely spelt.

    Names and loanwords are lent across languages, so that the model learns to go by the words around them.
    """

    def __init__(self, sentences: Sentences) -> None:
        self.random = random.Random(SEED)
        self.sentences = sentences
        self.rare = {label: rare_words(found) for label, found in sentences.items()}
        chat = tomllib.loads((Path(__file__).parent / "data/chat_words.toml").read_text(encoding="utf-8"))
        self.chat = {f"{language}_Latn": listed.split() for language, listed in chat.items()}
        # A word that two of the languages share is a name or a loanword.
        spread = Counter(word for label in self.chat for word in word_counts(sentences[label]))
        shared = [word for word, languages in spread.items() if languages > 2 and len(word) > 4]
        self.indian_names = shared * 30 + [word for label in self.chat for word in self.rare[label]]
        self.english = weighted_words(sentences[ENGLISH], 0)
        # Hindi writes its case endings apart, so its longer words are much like the bare nouns of any headline.
        self.bare_nouns = [word for word in weighted_words(sentences["hi_Deva"], 60) if len(word) > 3]
        self.native = {label[:2]: found for label, found in sentences.items() if label[-4:] not in ("Latn", "Arab")}
        self.fonts = cycle([self._invent_font() for _ in range(200)])

    def of(self, label: str, count: int) -> Iterator[str]:
        # Dakshina is an encyclopaedia. News and talk come from the native script, romanised by rule.
        native = self.native.get(label[:2]) if label in self.chat else None
        by_rule = count // 4 if native else 0
        for words in self._passages(self.sentences[label], count - by_rule):
            yield " ".join(self._disguise(words, label))
        for words in self._passages(native, by_rule) if native else ():
            yield " ".join(self._disguise(list(map(_typed, words)), label))

    def _passages(self, pool: list[list[str]], count: int) -> Iterator[list[str]]:
        # By squared length, or Tatoeba's many tiny sentences would drown the news.
        for sentence in self.random.choices(pool, [min(len(words), 20) ** 2 for words in pool], k=count):
            yield self._cut(sentence)

    def _cut(self, sentence: list[str]) -> list[str]:
        length = self.random.randint(2, 12)
        start = self.random.randint(0, max(0, len(sentence) - length))
        return sentence[start : start + length]

    def _disguise(self, words: list[str], label: str) -> list[str]:
        draw = self.random.random()
        if label.endswith("Deva"):
            return self._lend(words, self.bare_nouns, 1.5) if draw < 0.7 else words
        if label == OTHER:
            if draw > 0.8:
                return self._in_legacy_font()
            words = self._invent_language(words) if draw < 0.2 else words
            return self._lend([unaccented(word) for word in words], self.rare[ENGLISH], 0.3) if draw < 0.6 else words
        if label == ENGLISH:
            if draw < 0.5:  # headlines leave out the small words
                words = [word for word in words if len(word) > 3 or self.random.random() < 0.4] or words
            words = self._lend(words, self.rare[OTHER], 0.15)
            return self._lend(words, self.indian_names, 1.0) if self.random.random() < 0.7 else words
        return self._as_posted(words, label) if label.endswith("Latn") else words

    def _as_posted(self, words: list[str], label: str) -> list[str]:
        if label in self.chat and self.random.random() < 0.35:
            words = [self.random.choice(self.chat[label]) if self.random.random() < 0.5 else word for word in words]
        if self.random.random() < 0.5:
            for long, short in _SHORT_VOWELS:
                words = [word.replace(long, short) for word in words]
        if self.random.random() < 0.5:
            return self._lend(words, self.random.choice([self.english, self.indian_names]), 0.7)
        return words

    def _lend(self, words: list[str], lender: list[str], most: float) -> list[str]:
        return words + self.random.choices(lender, k=round(len(words) * self.random.uniform(0, most)))

    def _invent_language(self, words: list[str]) -> list[str]:
        """Other vowels, so that "other" covers more than the languages at hand."""
        vowels = str.maketrans("aeiou", "".join(self.random.choices("aeeioou", k=5)))
        return [unaccented(word).translate(vowels) for word in words]

    def _in_legacy_font(self) -> list[str]:
        """Such a font draws Indic letters over Latin ones, so its text is stored as Latin gibberish."""
        is_kruti_dev = self.random.random() < 0.4
        font = _KRUTI_DEV if is_kruti_dev else next(self.fonts)
        pool = self.native["hi" if is_kruti_dev else self.random.choice(sorted(self.native))]
        text = " ".join(self._cut(self.random.choice(pool)))
        return words_in("".join(font.get(letter, letter if letter == " " else "") for letter in text).lower())

    def _invent_font(self) -> dict[str, str]:
        keys = string.ascii_letters + ";,[]'/"
        return {chr(code): self.random.choice(keys) for code in range(0x900, 0xD80)}


def unaccented(word: str) -> str:
    return unicodedata.normalize("NFD", word).encode("ascii", "ignore").decode()


def word_counts(sentences: list[list[str]]) -> Counter[str]:
    return Counter(word for sentence in sentences for word in sentence)


def rare_words(sentences: list[list[str]]) -> list[str]:
    return [word for word, _ in word_counts(sentences).most_common()[COMMON_WORDS:]]


def weighted_words(sentences: list[list[str]], skipped: int) -> list[str]:
    """Each word but the commonest few, as often as the root of its count."""
    return [word for word, count in word_counts(sentences).most_common()[skipped:] for _ in range(isqrt(count))]
