"""Train the bundled language model and its word lists from NTREX, Dakshina and Tatoeba.

    python scripts/train_language_model.py EVAL_DATA

A tenth of each source is for choosing settings and is scored here. Another tenth is left for benchmarks/language.py.
"""

import argparse
import gzip
import json
import random
import tempfile
import unicodedata
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterator
from math import isqrt
from pathlib import Path
from typing import Any, Literal

from parakh.corpus.text import fold
from parakh.curation.language.scripts import words_by_script

Part = Literal["train", "validation", "test"]
Sentences = dict[str, list[list[str]]]
"""The words of each sentence, by label."""

SEED = 1
EXAMPLES_PER_LABEL = 90_000
ENGLISH, OTHER = "en_Latn", "other_Latn"
DEVANAGARI = ("hi_Deva", "mr_Deva")
ROMANISED = ("hi_Latn", "mr_Latn", "gu_Latn", "te_Latn")
COMMON_WORDS = 300


def part_of(key: str) -> Part:
    tenth = zlib.crc32(key.encode()) % 10
    return "test" if tenth == 0 else "validation" if tenth == 1 else "train"


def labelled_text(data: Path) -> Iterator[tuple[Part, str, str]]:
    """Part, label and text. Translations and the sentences of one document fall in the same part."""
    with gzip.open(data / "parallel/ntrex128.jsonl.gz", "rt", encoding="utf-8") as lines:
        columns = {"en": ENGLISH, "hi": "hi_Deva", "mr": "mr_Deva", "de": OTHER, "fr": OTHER, "ro": OTHER}
        for row in map(json.loads, lines):
            yield from ((part_of(row["doc_id"]), label, row[column]) for column, label in columns.items())
    with gzip.open(data / "romanised/dakshina_sentences.jsonl.gz", "rt", encoding="utf-8") as lines:
        for row in map(json.loads, lines):
            yield part_of(row["native"]), f"{row['language']}_Latn", row["roman"]
            if row["language"] in ("hi", "mr"):
                yield part_of(row["native"]), f"{row['language']}_Deva", row["native"]
    with gzip.open(data / "parallel/tatoeba_en_mr.tsv.gz", "rt", encoding="utf-8") as lines:
        for english, marathi, _credit in (line.split("\t") for line in lines):
            yield part_of(english), ENGLISH, english
            yield part_of(english), "mr_Deva", marathi


def read_sentences(data: Path, wanted: Part) -> Sentences:
    sentences = defaultdict(list)
    for part, label, text in dict.fromkeys(labelled_text(data)):
        if part == wanted and (found := words_by_script(text).get(label[-4:])):
            sentences[label].append([fold(word) for word in found])
    return sentences


class Headlines:
    """Makes sentences look like headlines and posts: short, full of names, and loosely spelt.

    Names and loanwords are lent across languages, so that the model learns to go by the words around them.
    """

    def __init__(self, sentences: Sentences) -> None:
        self.random = random.Random(SEED)
        self.sentences = sentences
        self.rare = {label: rare_words(found) for label, found in sentences.items()}
        # A word that two of the languages share is a name or a loanword.
        spread = Counter(word for label in ROMANISED for word in word_counts(sentences[label]))
        shared = [word for word, languages in spread.items() if languages > 1 and len(word) > 4]
        self.indian_names = shared * 8 + [word for label in ROMANISED for word in self.rare[label]]
        # Hindi writes its case endings apart, so its longer words are much like the bare nouns of any headline.
        hindi = word_counts(sentences["hi_Deva"]).most_common()[60:]
        self.bare_nouns = [word for word, count in hindi if len(word) > 3 for _ in range(isqrt(count))]

    def examples(self, label: str, count: int) -> Iterator[str]:
        pool = self.sentences[label]
        # By squared length, or Tatoeba's many tiny sentences would drown the news.
        for sentence in self.random.choices(pool, [min(len(words), 20) ** 2 for words in pool], k=count):
            length = self.random.randint(2, 12)
            start = self.random.randint(0, max(0, len(sentence) - length))
            yield " ".join(self._disguise(sentence[start : start + length], label))

    def _disguise(self, words: list[str], label: str) -> list[str]:
        chance = self.random.random()
        if label in DEVANAGARI:
            return self._lend(words, self.bare_nouns, 1.5) if chance < 0.7 else words
        if label == OTHER:
            words = self._invent_language(words) if chance < 0.4 else words
            return self._lend([unaccented(word) for word in words], self.rare[ENGLISH], 0.3) if chance < 0.7 else words
        if label == ENGLISH:
            if chance < 0.5:  # headlines leave out the small words
                words = [word for word in words if len(word) > 3 or self.random.random() < 0.4] or words
            words = self._lend(words, self.rare[OTHER], 0.15)
            return self._lend(words, self.indian_names, 1.0) if self.random.random() < 0.7 else words
        if chance < 0.5:  # people type long vowels short
            words = [word.replace("aa", "a").replace("ee", "i").replace("oo", "u") for word in words]
        if self.random.random() < 0.4:
            return self._lend(words, self.random.choice([self.rare[ENGLISH], self.indian_names]), 0.6)
        return words

    def _lend(self, words: list[str], lender: list[str], most: float) -> list[str]:
        return words + self.random.choices(lender, k=round(len(words) * self.random.uniform(0, most)))

    def _invent_language(self, words: list[str]) -> list[str]:
        """Other vowels, so that "other" covers more than the three languages at hand."""
        vowels = str.maketrans("aeiou", "".join(self.random.choices("aeeioou", k=5)))
        return [unaccented(word).translate(vowels) for word in words]


def unaccented(word: str) -> str:
    return unicodedata.normalize("NFD", word).encode("ascii", "ignore").decode()


def word_counts(sentences: list[list[str]]) -> Counter[str]:
    return Counter(word for sentence in sentences for word in sentence)


def rare_words(sentences: list[list[str]]) -> list[str]:
    return [word for word, _ in word_counts(sentences).most_common()[COMMON_WORDS:]]


def write_word_lists(sentences: Sentences, folder: Path) -> None:
    """Words that are English, and everyday words of the romanised languages, leaving out those that could be both."""
    english = word_counts(sentences[ENGLISH])
    romanised = [word_counts(sentences[label]) for label in ROMANISED]
    scales = [english.total() / counts.total() for counts in romanised]

    def is_english(word: str) -> bool:
        counts = [(counts[word], scale) for counts, scale in zip(romanised, scales, strict=True)]
        # Dakshina spells loanwords as English does, so a longer word may well occur there too.
        return len(word) > 4 or (len(word) > 1 and all(count * scale < english[word] for count, scale in counts))

    def is_name(word: str) -> bool:
        return len(word) > 4 and sum(word in counts for counts in romanised) > 2

    common = {word for counts in romanised for word, _ in counts.most_common(COMMON_WORDS)}
    everyday = {word for word in common if word not in english and not is_name(word) and len(word) > 1}
    for name, listed in (("english", filter(is_english, english)), ("romanised", everyday)):
        (folder / f"{name}.txt").write_text("".join(f"{word}\n" for word in sorted(listed)), encoding="utf-8")


def train(sentences: Sentences) -> Any:
    import fasttext

    headlines = Headlines(sentences)
    lines = [
        f"__label__{label} {text}\n"
        for label in sorted(sentences)
        for text in headlines.examples(label, EXAMPLES_PER_LABEL)
    ]
    random.Random(SEED).shuffle(lines)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "train.txt")
        path.write_text("".join(lines), encoding="utf-8")
        model = fasttext.train_supervised(
            str(path), dim=16, minn=2, maxn=5, bucket=500_000, minCount=20, epoch=2, lr=0.3,
            thread=1, seed=SEED, verbose=0,
        )  # fmt: skip
    model.quantize(cutoff=110_000, dsub=4, qnorm=True, thread=1, verbose=0)
    return model


def validate(model: Any, sentences: Sentences) -> None:
    headlines = Headlines(sentences)
    for label, found in sorted(sentences.items()):
        plain = [" ".join(words[:8]) for words in found if len(words) > 5]
        for name, texts in (("first 8 words", plain), ("disguised", list(headlines.examples(label, 2000)))):
            right = sum(guess == [f"__label__{label}"] for guess in map(list, model.predict(texts)[0]))
            print(f"{label:11}{name:14}{right / len(texts):.3f} of {len(texts)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path, help="the folder that holds parallel/ and romanised/")
    parser.add_argument("--out", type=Path, default=Path(__file__).parent.parent / "curation/language/data")
    options = parser.parse_args()
    sentences = read_sentences(options.data, "train")
    write_word_lists(sentences, options.out)
    model = train(sentences)
    model.save_model(str(options.out / "languages.ftz"))
    validate(model, read_sentences(options.data, "validation"))


if __name__ == "__main__":
    main()
