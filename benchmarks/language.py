"""Accuracy and speed of language identification, on text that the bundled model was not trained or tuned on.

python -m benchmarks.language EVAL_DATA [--model lid.176.ftz] [--part validation]

Settings are chosen on `validation`. It is half of each outside set, and a tenth of the training sources.
"""

import argparse
import csv
import gzip
import time
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from parakh.corpus.languages import DEFAULT_LANGUAGES
from parakh.corpus.text import normalise, words
from parakh.curation.language.identify import identify
from parakh.curation.language.model import BUNDLED_MODEL
from parakh.curation.language.scripts import LATIN, words_by_script
from scripts.train_language_model import json_lines, labelled_text

HEADLINES = {
    "hi": "Hindi_SHC_Valid",
    "mr": "Marathi_SHC_Valid",
    "gu": "Gujarati_SHC_Valid",
    "te": "Telugu_SHC_Valid",
    "en": "English_valid_shc",
}
CODE_MIXED = {"hi": "hinglid_hi_en", "mr": "melid_mr_en", "te": "cmtet_te_en"}


def texts_in(path: Path) -> list[str]:
    with gzip.open(path, "rt", encoding="utf-8") as lines:
        return [row["text"] for row in csv.DictReader(lines) if row["text"].strip()]


def urdu_openings(data: Path) -> list[str]:
    """The first twelve words of each article, which is about a headline's length."""
    with zipfile.ZipFile(data / "labelled/urdu-bend-the-truth/dataset.zip") as files:
        texts = [files.read(name).decode(errors="replace") for name in files.namelist() if name.endswith(".txt")]
    return [" ".join(text.split()[:12]) for text in texts if "Arab" in words_by_script(text)]


def latin_malayalam(data: Path) -> list[str]:
    """Comments on Malayalam videos with five words or more, all in Latin letters. Some of them are English."""
    posts = texts_in(data / "labelled/malayalam-dravidianlangtech/Task-1_trainset.csv.gz")
    return [post for post in posts if set(found := words_by_script(post)) == {LATIN} and len(found[LATIN]) >= 5]


def headlines(data: Path, language: str) -> list[str]:
    with gzip.open(data / f"labelled/l3cube-indicnews/{HEADLINES[language]}.csv.gz", "rt", encoding="utf-8") as lines:
        return [row[0] for row in csv.reader(lines) if row and row[0].strip().lower() not in ("", "text")]


def captions(data: Path) -> list[str]:
    with gzip.open(next(data.glob("labelled/fakeddit-sample/*test*.gz")), "rt", encoding="utf-8") as lines:
        return [row["clean_title"] for row in csv.DictReader(lines, delimiter="\t") if row["clean_title"].strip()]


def held_out(data: Path, wanted: str) -> dict[str, list[str]]:
    """A tenth of the training sources, with five words or more, by label."""
    texts = defaultdict(list)
    for part, label, text in dict.fromkeys(labelled_text(data)):
        if part == wanted and label[-4:] in ("Latn", "Deva", "Arab") and len(words(text)) >= 5:
            texts[label].append(text)
    return texts


def tagged_posts(data: Path, language: str) -> tuple[list[str], list[str]]:
    """Mostly Indic posts: those in which people tagged two words and a fifth as English, and those with none."""
    mixed, pure = [], []
    for row in json_lines(data / f"romanised/{CODE_MIXED[language]}.jsonl.gz"):
        tags = [tag.lower()[:2] for tag in row["tags"]]
        english, indic = tags.count("en"), sum(tag in ("hi", "ma", "te") for tag in tags)
        if indic >= 2 and english == 0:
            pure.append(" ".join(row["tokens"]))
        elif indic >= english >= max(2, 0.2 * (english + indic)):
            mixed.append(" ".join(row["tokens"]))
    return mixed, pure


def test_sets(data: Path, part: str) -> Iterator[tuple[str, str, list[str]]]:
    half = int(part == "test")
    for name, language, texts in outside_sets(data):
        yield name, language, [text for text in texts if zlib.crc32(text.encode()) % 2 == half]
    for label, texts in held_out(data, part).items():
        yield f"held-out sentences in {label[-4:]}", label[:-5], texts


def outside_sets(data: Path) -> Iterator[tuple[str, str, list[str]]]:
    for language in HEADLINES:
        yield "L3Cube headlines", language, headlines(data, language)
    for path in sorted(data.glob("labelled/l3cube-more-languages/*_headlines.csv.gz")):
        yield "L3Cube headlines", path.name[:2], texts_in(path)
    yield "Openings of articles", "ur", urdu_openings(data)
    yield "Comments in Latin letters", "ml", latin_malayalam(data)
    bbc = json_lines(data / "article_text/bbc_headlines.jsonl.gz")
    for language in ("hi", "mr", "gu", "te"):
        yield "BBC headlines", language, [row["title"] for row in bbc if row["language"] == language]
    yield "Fakeddit captions", "en", captions(data)
    for language in CODE_MIXED:
        mixed, pure = tagged_posts(data, language)
        yield "romanised posts, mixed", language, mixed
        if pure:
            yield "romanised posts, unmixed", language, pure


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--model", type=Path, default=BUNDLED_MODEL)
    parser.add_argument("--part", choices=("validation", "test"), default="test")
    options = parser.parse_args()
    print("| Set | Language | Texts | Accuracy | Taken for hi, mr, gu or te | For en | Mixed | Texts/s |")
    print("|---|---|---|---|---|---|---|---|")
    for name, language, raw in test_sets(options.data, options.part):
        texts = [normalise(text) for text in raw]  # as the `clean` step does
        start = time.process_time()
        found = [identify(text, model_path=options.model) for text in texts]
        rate = len(texts) / (time.process_time() - start)
        right = sum(one.language == language for one in found) / len(texts)
        mixed = sum(one.code_mixed for one in found) / len(texts)
        wrong = [one.language for one in found if one.language != language and one.language in DEFAULT_LANGUAGES]
        shares = (right, (len(wrong) - wrong.count("en")) / len(texts), wrong.count("en") / len(texts), mixed)
        cells = " | ".join(f"{share:.3f}" for share in shares)
        print(f"| {name} | {language} | {len(texts):,} | {cells} | {rate:,.0f} |")


if __name__ == "__main__":
    main()
