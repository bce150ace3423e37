"""Extraction quality and speed, beside trafilatura alone.

PARAKH_EVAL_DATA=FOLDER python -m benchmarks.extraction [PYTHON]

PYTHON has datatrove.
"""

import gzip
import json
import os
import re
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from statistics import mean

import trafilatura

from benchmarks.processes import PEERS
from parakh.crawler.extraction.page import extract_page

ROUNDS = 3
EXTRACTORS: dict[str, Callable[[str, str], str | None]] = {
    "Parakh": lambda html, url: extract_page(html, url).text,
    "trafilatura with metadata": lambda html, url: getattr(
        trafilatura.bare_extraction(html, url=url, with_metadata=True, include_comments=False), "text", None
    ),
    "trafilatura, text only": lambda html, _: trafilatura.extract(html, favor_precision=True, include_comments=False),
}


@dataclass(frozen=True)
class SavedPage:
    url: str
    html: str
    body: str | None


def load_pages(folder: Path) -> list[SavedPage]:
    truth_file = folder / "ground-truth.json"
    truth = json.loads(truth_file.read_bytes()) if truth_file.exists() else {}
    rows = map(json.loads, (folder / "manifest.jsonl").read_bytes().splitlines())
    return [
        SavedPage(
            url=row["url"],
            html=gzip.decompress((folder / row["file"]).read_bytes()).decode(errors="replace"),
            body=truth[row["id"]]["articleBody"] if truth else row.get("expected", {}).get("body"),
        )
        for row in sorted(rows, key=lambda row: row["file"])
    ]


def load_all_pages() -> list[SavedPage]:
    folders = ("extraction_benchmark", "news_pages", "factcheck_pages")
    return [page for name in folders for page in load_pages(Path(os.environ["PARAKH_EVAL_DATA"], name))]


def shingles(text: str) -> Counter[tuple[str, ...]]:
    tokens = re.findall(r"\w+", text)  # the benchmark's own definition, kept so that scores compare
    return Counter(tuple(tokens[start : start + 4]) for start in range(max(1, len(tokens) - 3)) if tokens)


def f1(texts: list[str], bodies: list[str]) -> float:
    """Precision and recall of word 4-grams, each averaged over pages."""
    pairs = [(shingles(text), shingles(body)) for text, body in zip(texts, bodies, strict=True)]
    precision = mean((found & true).total() / found.total() for found, true in pairs if found)
    recall = mean((found & true).total() / true.total() for found, true in pairs if true)
    return 2 * precision * recall / (precision + recall)


def report_quality(name: str, pages: list[SavedPage]) -> None:
    print(f"\nF1, {name} ({len(pages)} pages)")
    for extractor, extract in EXTRACTORS.items():
        texts = [extract(page.html, page.url) or "" for page in pages]
        print(f"  {extractor:30}{f1(texts, [page.body or '' for page in pages]):.3f}")


def report_speed(name: str, pages: list[SavedPage]) -> None:
    seconds: dict[str, list[float]] = {extractor: [] for extractor in EXTRACTORS}
    for _ in range(ROUNDS):
        for extractor, extract in EXTRACTORS.items():
            start = time.process_time()
            for page in pages:
                extract(page.html, page.url)
            seconds[extractor].append(time.process_time() - start)
        for python in sys.argv[1:]:
            given = json.dumps([page.html for page in pages]).encode()
            took = subprocess.check_output([python, PEERS / "datatrove_extraction.py"], input=given)
            seconds.setdefault("datatrove's step", []).append(float(took))
    print(f"\nPages per CPU second, {name} ({len(pages)} pages, best of {ROUNDS})")
    for extractor, rounds in seconds.items():
        print(
            f"  {extractor:30}{len(pages) / min(rounds):5.0f}   Parakh is {min(rounds) / min(seconds['Parakh']):.1f}x"
        )


def main() -> None:
    data = Path(os.environ["PARAKH_EVAL_DATA"])
    benchmark = load_pages(data / "extraction_benchmark")
    indian = load_pages(data / "news_pages")
    print(f"trafilatura {trafilatura.__version__}")
    report_quality("first half", benchmark[::2])
    report_quality("second half", benchmark[1::2])
    report_quality("whole benchmark", benchmark)
    report_speed("benchmark", benchmark)
    report_speed("Indian news", indian)
    report_speed("fact-checks", load_pages(data / "factcheck_pages"))


if __name__ == "__main__":
    main()
