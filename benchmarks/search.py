"""Searching a large corpus in `parakh browse`, beside Datasette, and what the index and `status` cost.

    python -m benchmarks.search CORPUS.jsonl FOLDER [--datasette PROGRAM]

Each row has `text`, `story` and `language`. What is built in FOLDER is used again by the next run. To save most of the
time, the large workspace takes each row's language as given, and skips cleaning and the search for copies and stories.
The index's share of `curate` is measured on the first rows alone, with every step.
"""

import argparse
import json
import socket
import sqlite3
import subprocess
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import date, timedelta
from itertools import islice
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from typing import Any
from urllib.parse import urlencode
from urllib.request import urlopen

import numpy as np
import psutil
import regex

from benchmarks.processes import cost, parakh
from parakh import Workspace
from parakh.browse.context import PAGE_SIZE
from parakh.corpus.folder import Corpus
from parakh.corpus.item import item_id
from parakh.corpus.text import words
from parakh.curation.clean import statement

SOURCES, SEARCHES, CURATED = 40, 120, 20_000
FACETS = ("label", "language", "source", "kind", "label_basis", "split", "topic")
TOPICS = ("health", "politics", "religion", "crime", "sport", "economy", "local", "other")
_ONE_TOKEN = regex.compile(r"\p{L}[\p{L}\p{M}]*")  # Datasette's table would take any other word for a phrase
Search = tuple[str, dict[str, str]]


def rows(corpus: Path) -> Iterator[dict[str, Any]]:
    with corpus.open("rb") as lines:
        yield from map(json.loads, lines)


def build_workspace(corpus: Path, root: Path) -> None:
    Workspace.init(root)
    (root / "parakh.toml").write_text("workers = 1\n")
    store, numbered, random = Corpus(root).store, enumerate(rows(corpus)), Random(0)
    while batch := list(islice(numbered, 1000)):
        source = f"outlet-{random.randrange(SOURCES)}"
        records = {
            item_id(source, str(number)): {
                "kind": "article",
                "text": row["text"],
                "statement": statement("article", None, row["text"][:400]),
                "language": row["language"],
                "topic": random.choice(TOPICS),
                "given_label": ("fake", "real")[row["story"] % 2],
                "published_at": str(date(2020, 1, 1) + timedelta(random.randrange(1500))),
            }
            for number, row in batch
        }
        store.add(source, records)
    store.db.close()
    skipped = "clean,language,claims,images,dedup,embed,stories,index"
    print("label, split and pairs:", cost(parakh(root, "curate", "--only", "split", "--skip", skipped)))
    print("index:", cost(parakh(root, "curate", "--only", "index", "--skip", skipped.removesuffix(",index"))))


def build_table(root: Path, path: Path) -> None:
    """At its best: the text comes last, each facet has an index, and words keep their vowel signs."""
    columns = ("id", *FACETS, "published_at", "text")
    with closing(sqlite3.connect(path)) as db, db:
        items = Corpus(root).store.items(layers=("record", "label", "split"))
        db.execute(f"CREATE TABLE items ({', '.join(columns)})")
        values = ([getattr(item, name) for name in columns] for item in items)
        db.executemany(f"INSERT INTO items VALUES ({', '.join('?' * len(columns))})", values)
        for facet in FACETS:
            db.execute(f"CREATE INDEX by_{facet} ON items ({facet})")
        tokens = "unicode61 remove_diacritics 0 categories 'L* N* M*'"
        db.execute(
            f'CREATE VIRTUAL TABLE items_fts USING fts5(text, content="items", tokenize="{tokens}", detail=none)'
        )
        db.execute(f"INSERT INTO items_fts (items_fts, rank) VALUES ('hashsize', {32 << 20})")
        db.execute("INSERT INTO items_fts (items_fts) VALUES ('rebuild')")
        db.execute("ANALYZE")


def searches(corpus: Path) -> Iterator[Search]:
    """One or two words from anywhere in a text, so the commonest words come up often. Half have a filter too."""
    random = Random(1)
    for number, row in enumerate(islice(rows(corpus), SEARCHES)):
        filters = ({}, {"label": "fake"}, {}, {"language": row["language"]})[number % 4]
        typed = random.sample(list(filter(_ONE_TOKEN.fullmatch, words(row["text"]))), 1 + (number % 3 == 0))
        yield " ".join(typed), filters


@contextmanager
def served(command: list[str]) -> Iterator[subprocess.Popen[str]]:
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        try:
            yield server
        finally:
            server.terminate()


def time_pages(name: str, server: subprocess.Popen[str], addresses: list[str]) -> None:
    """Whole pages over HTTP. The first is asked for once beforehand."""
    process, spent = psutil.Process(server.pid), []
    for address in (addresses[0], *addresses):
        before = np.array([time.perf_counter(), sum(process.cpu_times()[:2])])
        with urlopen(address) as page:
            page.read()
        spent.append(1000 * ([time.perf_counter(), sum(process.cpu_times()[:2])] - before))
    for clock, times in zip(("elapsed", "CPU"), np.transpose(spent[1:]), strict=True):
        median, high = np.percentile(times, (50, 95))
        print(f"{name}, {clock}: median {median:,.0f} ms, 95th percentile {high:,.0f} ms", flush=True)


def time_parakh(root: Path, asked: list[Search]) -> None:
    with served(parakh(root, "browse")) as server:
        url = next(word for word in next(iter(server.stdout or ())).split() if word.startswith("http"))
        time_pages("Parakh", server, [f"{url}items?{urlencode({'q': typed, **filters})}" for typed, filters in asked])


def time_datasette(program: str, table: Path, asked: list[Search]) -> None:
    """Its time limits are lifted, since it otherwise leaves out the facets that take long."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    limits = [word for name in ("sql", "facet") for word in ("--setting", f"{name}_time_limit_ms", "600000")]
    with served([program, str(table), "--port", str(port), "--setting", "suggest_facets", "off", *limits]) as server:
        while server.poll() is None and not psutil.Process(server.pid).net_connections():
            time.sleep(0.2)
        page = f"http://127.0.0.1:{port}/{table.stem}/items?{urlencode({'_facet': FACETS, '_size': PAGE_SIZE}, True)}"
        time_pages("Datasette", server, [f"{page}&{urlencode({'_search': q, **filters})}" for q, filters in asked])


def time_indexing(corpus: Path) -> None:
    with TemporaryDirectory() as scratch:
        labelled = ({"text": row["text"], "label": ("fake", "real")[row["story"] % 2]} for row in rows(corpus))
        (table := Path(scratch, "rows.jsonl")).write_text("\n".join(map(json.dumps, islice(labelled, CURATED))))
        workspace = Workspace.init(Path(scratch, "curated"))
        (workspace.root / "parakh.toml").write_text("workers = 1\n")
        workspace.import_files(table, source="news", kind="article")
        spent = []
        for skip in (["index"], []):
            before = time.process_time()
            workspace.curate(only=["split"], skip=skip)
            spent.append(time.process_time() - before)
    print(f"On {CURATED:,} rows, indexing adds {spent[1]:.1f} s of CPU to {spent[0]:.1f} s: {spent[1] / spent[0]:.1%}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--datasette", metavar="PROGRAM")
    given = parser.parse_args()
    root, table, asked = given.folder / "large", given.folder / "rows.db", list(searches(given.corpus))
    if not root.exists():
        build_workspace(given.corpus, root)
    print("status, best of five:", min(cost(parakh(root, "status")) for _ in range(5)))
    time_parakh(root, asked)
    if given.datasette:
        if not table.exists():
            build_table(root, table)
        time_datasette(given.datasette, table, asked)
    time_indexing(given.corpus)


if __name__ == "__main__":
    main()
