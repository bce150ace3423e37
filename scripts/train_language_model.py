"""Train the bundled language model and its word lists from NTREX, Dakshina and Tatoeba.

    python -m scripts.train_language_model EVAL_DATA

Two tenths of each source are left out. benchmarks/language.py scores one for choosing settings, and one for the record.
"""

import argparse
import gzip
import json
import random
import tempfile
import zlib
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Literal

from parakh.corpus.text import fold
from parakh.curation.language.scripts import words_by_script
from scripts.language_examples import COMMON_WORDS, ENGLISH, OTHER, SEED, Examples, Sentences, word_counts

Part = Literal["train", "validation", "test"]

NATIVE_SCRIPTS = {
    **dict.fromkeys(("hi", "mr", "ne"), "Deva"), **dict.fromkeys(("ur", "ar", "fa"), "Arab"),
    "gu": "Gujr", "te": "Telu", "bn": "Beng", "ta": "Taml", "ml": "Mlym", "kn": "Knda", "pa": "Guru",
}  # fmt: skip
NTREX_LABELS = {
    **{language: f"{language}_{script}" for language, script in NATIVE_SCRIPTS.items()},
    **dict.fromkeys(("de", "fr", "ro", "id", "es", "sw", "tr"), OTHER),
    "en": ENGLISH,
}
# The model need only tell apart the languages that share a script.
EXAMPLES = {"Latn": 80_000, "Deva": 80_000, "Arab": 20_000, "Knda": 500, "Guru": 500}
WITH_WORD_LIST = ("hi_Latn", "mr_Latn", "gu_Latn", "te_Latn")


def part_of(key: str) -> Part:
    tenth = zlib.crc32(key.encode()) % 10
    return "test" if tenth == 0 else "validation" if tenth == 1 else "train"


def json_lines(path: Path) -> list[Any]:
    with gzip.open(path, "rt", encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def labelled_text(data: Path) -> Iterator[tuple[Part, str, str]]:
    """Part, label and text. Translations and the sentences of one document fall in the same part."""
    first, more = (json_lines(data / f"parallel/{name}.jsonl.gz") for name in ("ntrex128", "ntrex128_more"))
    for row in map(dict.__or__, first, more, strict=True):
        yield from ((part_of(row["doc_id"]), label, row[column]) for column, label in NTREX_LABELS.items())
    for name in ("dakshina_sentences", "dakshina_sentences_more"):
        for row in json_lines(data / f"romanised/{name}.jsonl.gz"):
            language, part = row["language"], part_of(row["native"])
            yield part, f"{language}_Latn", row["roman"]
            if language in ("hi", "mr", "ur"):
                yield part, NTREX_LABELS[language], row["native"]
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


def write_word_lists(sentences: Sentences, folder: Path) -> None:
    """Words that are English, and everyday words of the romanised languages, leaving out those that could be both."""
    english = word_counts(sentences[ENGLISH])
    romanised = [word_counts(sentences[label]) for label in WITH_WORD_LIST]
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

    examples = Examples(sentences)
    lines = [
        f"__label__{label} {text}\n"
        for label in sorted(sentences)
        for text in examples.of(label, EXAMPLES.get(label[-4:], 0) * (2 if label in (ENGLISH, OTHER) else 1))
    ]
    random.Random(SEED).shuffle(lines)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "train.txt")
        path.write_text("".join(lines), encoding="utf-8")
        model = fasttext.train_supervised(
            str(path), dim=20, minn=2, maxn=5, bucket=1_000_000, minCount=20, epoch=2, lr=0.3,
            thread=1, seed=SEED, verbose=0,
        )  # fmt: skip
    model.quantize(cutoff=200_000, dsub=4, qnorm=True, thread=1, verbose=0)
    return model


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path, help="the folder that holds parallel/ and romanised/")
    parser.add_argument("--out", type=Path, default=Path(__file__).parent.parent / "curation/language/data")
    options = parser.parse_args()
    sentences = read_sentences(options.data, "train")
    write_word_lists(sentences, options.out)
    model = train(sentences)
    model.save_model(str(options.out / "languages.ftz"))


if __name__ == "__main__":
    main()
