"""How often an item gets the topic under which its outlet filed it, on the L3Cube headlines.

python -m benchmarks.topics EVAL_DATA [--preset small] [--development]

Headlines alternate between a development part and a held-out part. L3Cube has no section for the environment, and
sections that mix our topics, such as "World" and "State", are left out. The set files some headlines under several
sections, or several times, since they stood in the margins of other stories. So those filed once are also scored alone.
"""

import argparse
import csv
import gzip
from collections import Counter
from pathlib import Path
from statistics import fmean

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


def filed(data: Path, language: str) -> list[list[str]]:
    with gzip.open(data / f"labelled/l3cube-indicnews/{FILES[language]}.csv.gz", "rt", encoding="utf-8") as lines:
        return [[normalise(row[0]), row[1]] for row in csv.reader(lines) if len(row) == 2 and row[0]]


def headlines(data: Path, language: str, held_out: bool) -> dict[str, list[str]]:
    """As many for each topic that the language has."""
    rows = filed(data, language)[held_out::2]
    found = {
        topic: [text for text, section in rows if section.lower() in sections.split()]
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
        times, shares, filed_once = Counter(text for text, _ in filed(arguments.data, language)), {}, []
        for topic, texts in headlines(arguments.data, language, not arguments.development).items():
            vectors = vectors_of([(text, None) for text in texts], checkpoint, 1)
            right = [found == topic for found in topics_of(texts, vectors, built_in_topics(), checkpoint)]
            shares[topic] = round(fmean(right), 3)
            filed_once += [one for one, text in zip(right, texts, strict=True) if times[text] == 1]
        once = f"{fmean(filed_once):.1%} of the {len(filed_once)} filed once"
        print(f"{language}: {fmean(shares.values()):.1%} right, {once}; {shares}", flush=True)


if __name__ == "__main__":
    main()
