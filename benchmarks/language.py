"""Accuracy and speed of language identification, on text that the bundled model was not trained or tuned on.

python -m benchmarks.language EVAL_DATA [--model lid.176.ftz]
"""

import argparse
import csv
import gzip
import json
import time
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from parakh.corpus.text import normalise, words
from parakh.curation.language.identify import identify
from parakh.curation.language.model import BUNDLED_MODEL
from scripts.train_language_model import labelled_text

HEADLINES = {
    "hi": "Hindi_SHC_Valid",
    "mr": "Marathi_SHC_Valid",
    "gu": "Gujarati_SHC_Valid",
    "te": "Telugu_SHC_Valid",
    "en": "English_valid_shc",
}
CODE_MIXED = {"hi": "hinglid_hi_en", "mr": "melid_mr_en", "te": "cmtet_te_en"}


def json_lines(path: Path) -> list[Any]:
    with gzip.open(path, "rt", encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def headlines(data: Path, language: str) -> list[str]:
    with gzip.open(data / f"labelled/l3cube-indicnews/{HEADLINES[language]}.csv.gz", "rt", encoding="utf-8") as lines:
        return [row[0] for row in csv.reader(lines) if row and row[0].strip().lower() not in ("", "text")]


def captions(data: Path) -> list[str]:
    with gzip.open(next(data.glob("labelled/fakeddit-sample/*test*.gz")), "rt", encoding="utf-8") as lines:
        return [row["clean_title"] for row in csv.DictReader(lines, delimiter="\t") if row["clean_title"].strip()]


def held_out(data: Path) -> dict[str, list[str]]:
    """The test tenth of the Latin-script training sources, by language."""
    texts = defaultdict(list)
    for part, label, text in dict.fromkeys(labelled_text(data)):
        if part == "test" and label.endswith("_Latn"):
            texts[label.removesuffix("_Latn")].append(text)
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


def test_sets(data: Path) -> Iterator[tuple[str, str, list[str]]]:
    for language in HEADLINES:
        yield "L3Cube headlines", language, headlines(data, language)
    bbc = json_lines(data / "article_text/bbc_headlines.jsonl.gz")
    for language in ("hi", "mr", "gu", "te"):
        yield "BBC headlines", language, [row["title"] for row in bbc if row["language"] == language]
    yield "Fakeddit captions", "en", captions(data)
    for language, texts in held_out(data).items():
        yield "held-out Latin script, all lines", language, texts
        yield "held-out Latin script, 5+ words", language, [text for text in texts if len(words(text)) >= 5]
    for language in CODE_MIXED:
        mixed, pure = tagged_posts(data, language)
        yield "romanised posts, mixed", language, mixed
        if pure:
            yield "romanised posts, unmixed", language, pure


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--model", type=Path, default=BUNDLED_MODEL)
    options = parser.parse_args()
    print("| Set | Language | Texts | Accuracy | Flagged as mixed | Texts/s |\n|---|---|---|---|---|---|")
    for name, language, raw in test_sets(options.data):
        texts = [normalise(text) for text in raw]  # as the `clean` step does
        start = time.process_time()
        found = [identify(text, model_path=options.model) for text in texts]
        rate = len(texts) / (time.process_time() - start)
        right = sum(one.language == language for one in found) / len(texts)
        mixed = sum(one.code_mixed for one in found) / len(texts)
        print(f"| {name} | {language} | {len(texts):,} | {right:.3f} | {mixed:.3f} | {rate:,.0f} |")


if __name__ == "__main__":
    main()
