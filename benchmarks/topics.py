"""How often an item gets the topic under which its outlet filed it, on the L3Cube headlines.

python -m benchmarks.topics EVAL_DATA [--preset small] [--development]

Headlines alternate between a development part and a held-out part. L3Cube has no section for the environment, and
sections that mix our topics, such as "World" and "State", are left out.
"""

import argparse
import csv
import gzip
from collections import Counter
from pathlib import Path

from parakh.corpus.models import presets
from parakh.corpus.text import normalise
from parakh.curation.embedding import vectors_of
from parakh.curation.enrichment.topics import built_in_topics, topics_of

FILES = {
    "en": "English_valid_shc",
    "gu": "Gujarati_SHC_Valid",
    "hi": "Hindi_SHC_Valid",
    "mr": "Marathi_SHC_Valid",
    "te": "Telugu_SHC_Valid",
}
SECTIONS = {
    "politics": "politics elections",
    "health": "health health-news-hindi",
    "entertainment": "entertainment manoranjan",
    "other": "sports khel business technology technology-news tech auto automobile education jobs astro bhakti",
}
_A_TOPIC = 80


def headlines(data: Path, language: str, held_out: bool) -> dict[str, list[str]]:
    """As many for each topic that the language has."""
    with gzip.open(data / f"labelled/l3cube-indicnews/{FILES[language]}.csv.gz", "rt", encoding="utf-8") as lines:
        rows = [row for row in csv.reader(lines) if len(row) == 2 and row[0]][held_out::2]
    found = {
        topic: [normalise(text) for text, section in rows if section.lower() in sections.split()]
        for topic, sections in SECTIONS.items()
    }
    return {topic: texts[:: len(texts) // _A_TOPIC][:_A_TOPIC] for topic, texts in found.items() if texts}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--preset", default="default")
    parser.add_argument("--development", action="store_true")
    arguments = parser.parse_args()
    checkpoint = presets()[arguments.preset].embedder
    for language in FILES:
        given = {
            topic: Counter(
                topics_of(
                    texts, vectors_of([(text, None) for text in texts], checkpoint, 1), built_in_topics(), checkpoint, 1
                )
            )
            for topic, texts in headlines(arguments.data, language, not arguments.development).items()
        }
        shares = {topic: round(found[topic] / found.total(), 3) for topic, found in given.items()}
        print(f"{language}: {sum(shares.values()) / len(shares):.1%} right; {shares}", flush=True)


if __name__ == "__main__":
    main()
