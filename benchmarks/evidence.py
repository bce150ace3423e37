"""Whether posts find their claims, how often a match is firm and right, and whether debunks are taken for fakes.

python -m benchmarks.evidence EVAL_DATA [--preset small]

Posts alternate between a development part and a held-out part. They are searched for together.
"""

import argparse
import csv
import gzip
import json
from collections.abc import Iterable
from dataclasses import replace
from itertools import islice, pairwise
from math import inf
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from benchmarks.language import json_lines
from benchmarks.topics import FILES, headlines
from parakh import Workspace
from parakh.corpus.folder import Corpus
from parakh.corpus.item import Item
from parakh.corpus.runner import Runner
from parakh.corpus.text import loose_words
from parakh.curation.clean import plain_text
from parakh.pipeline import curate

_BANDS = (0.3, 0.4, 0.5, 0.7)


def curated(preset: str, claims: Iterable[str], others: list[dict[str, Any]]) -> list[Item]:
    """The other items, after they have been matched to false claims."""
    with TemporaryDirectory() as folder:
        Workspace.init(folder)
        Path(folder, "parakh.toml").write_text(f'models = "{preset}"\nworkers = 1\n[clean]\nmin_article_words = 0')
        corpus = Corpus(Path(folder))
        records = ({"kind": "claim", "text": text, "rating": "False"} for text in dict.fromkeys(claims))
        corpus.store.add("claims", {f"claim {place}": record for place, record in enumerate(records)})
        corpus.store.add("others", {f"other {place}": record for place, record in enumerate(others)})
        with Runner(corpus) as runner:
            curate(runner, only=["evidence"])
        items = {item.id: item for item in corpus.store.items()}
    return [_with_its_twin(item, items.get(item.duplicate_of)) for item in items.values() if item.source == "others"]


def _with_its_twin(item: Item, twin: Item | None) -> Item:
    """An item that is dropped as the copy of a claim is not searched for. It has found that claim, and its label."""
    if not twin or twin.kind != "claim":
        return item
    return replace(item, label=twin.label, evidence=[{"claim": twin.text, "score": 1}, *twin.evidence])


def checkthat(data: Path) -> list[dict[str, str]]:
    return [row for row in json_lines(data / "factcheck_tables/checkthat2025_posts.jsonl.gz") if row.get("claim")]


def reviews(data: Path) -> list[dict[str, str]]:
    path = data / "labelled/factcheck-claims-gu-mr-hi/filter_dataset_final.csv.gz"
    with gzip.open(path, "rt", encoding="utf-8-sig") as lines:
        return list(csv.DictReader(lines))


def vishvas(data: Path) -> list[dict[str, str]]:
    return list(map(json.loads, (data / "factcheck_tables/vishvasnews.jsonl").read_text(encoding="utf-8").splitlines()))


def search_quality(posts: list[Item], claims: list[str]) -> dict[str, float]:
    found = [[match["claim"] for match in post.evidence] for post in posts]
    pairs = list(zip(map(plain_text, claims), found, strict=True))
    firm = [claim == listed[0] for (claim, listed), post in zip(pairs, posts, strict=True) if post.label]
    # The other claims include some of these posts word for word, from a fact-checker's edition in their language.
    verbatim = [loose_words(post.text) == loose_words(post.evidence[0]["claim"]) for post in posts if post.label]
    return {
        "posts": len(posts),
        "first": round(sum(listed[:1] == [claim] for claim, listed in pairs) / len(posts), 3),
        "top ten": round(sum(claim in listed for claim, listed in pairs) / len(posts), 3),
        "labelled": round(len(firm) / len(posts), 3),
        "by the right claim": round(sum(firm) / max(len(firm), 1), 3),
        "or by their own words": round(sum(map(max, firm, verbatim, strict=True)) / max(len(firm), 1), 3),
    }


def score_scale(posts: list[Item], claims: list[str]) -> str:
    """How often the best match is the right claim, in each band of its score."""
    best = [(post.evidence[0], plain_text(claim)) for post, claim in zip(posts, claims, strict=True) if post.evidence]
    bands = {
        band: [match["claim"] == claim for match, claim in best if band[0] <= match["score"] < band[1]]
        for band in pairwise((0, *_BANDS, inf))
    }
    return "; ".join(f"{low} to {high}: {sum(right)} of {len(right)}" for (low, high), right in bands.items())


def ordinary_news(data: Path, preset: str, claims: list[str]) -> str:
    """Headlines that nobody checked: what they score is what resemblance alone is worth."""
    titles = [title for code in FILES for listed in headlines(data, code, held_out=True).values() for title in listed]
    news = curated(preset, claims, [{"kind": "article", "title": title, "text": title} for title in titles])
    best = [max((match["score"] for match in article.evidence), default=0) for article in news]
    shares = ", ".join(f"{sum(score >= least for score in best) / len(best):.1%} reach {least}" for least in _BANDS)
    return f"{len(news)} ordinary headlines: {sum(bool(article.label) for article in news)} labelled; {shares}"


def debunks(data: Path) -> dict[str, list[dict[str, Any]]]:
    def articles(rows: list[dict[str, str]], title: str, text: str) -> list[dict[str, Any]]:
        return [{"kind": "article", "title": row[title], "text": row[text] or row[title]} for row in rows]

    return {
        "Vishvas News": articles(vishvas(data), "title", "conclusion"),
        "Hindi": articles(json_lines(data / "factcheck_tables/hindi_factchecks.jsonl.gz")[::8], "title", "summary"),
        # The hardest case: the headline is the claim itself, word for word.
        "under the claim": articles([row for row in vishvas(data) if row["conclusion"]], "claim", "conclusion"),
        "headlines alone": articles(reviews(data)[::4], "review_title", "review_title"),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--preset", default="default")
    arguments = parser.parse_args()
    data = arguments.data
    rows, others = checkthat(data), [row["claim_text"] for row in reviews(data)]
    claims = [row["claim"] for row in rows]
    posts = curated(arguments.preset, [*others, *claims], [{"kind": "post", "text": row["post"]} for row in rows])
    for name, part in (("development", slice(0, None, 2)), ("held out", slice(1, None, 2)), ("all", slice(None))):
        print(name, search_quality(posts[part], claims[part]))
    print("right by score:", score_scale(posts, claims))
    print(ordinary_news(data, arguments.preset, [*others, *claims]), flush=True)

    sets = debunks(data)
    claims = [*others, *(row["claim"] for row in vishvas(data))]
    articles = iter(curated(arguments.preset, claims, [article for listed in sets.values() for article in listed]))
    for name, listed in sets.items():
        labels = [article.label for article in islice(articles, len(listed)) if article.reason != "language"]
        print(f"{name}: {labels.count('fake')} of {len(labels)} debunks in our languages are labelled fake")


if __name__ == "__main__":
    main()
