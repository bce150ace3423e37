"""F1 and speed of the `dedup` step, beside the simhash package and datatrove's MinHash.

    python -m benchmarks.duplicates CORPUS.jsonl [--datatrove PYTHON] [--peer-rows N]

Each row has `text`, `language` and `story`; a right answer drops all but one row of each story. Times are CPU time
on one core. The step's time includes reading the store and writing its results.
"""

import argparse
import json
import resource
import subprocess
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from simhash import Simhash

from parakh.corpus.folder import SETTINGS_FILE, Corpus
from parakh.corpus.runner import Runner
from parakh.curation.duplicates.step import Deduplicate


class Result(NamedTuple):
    dropped: list[int]
    """Line numbers, from 0."""
    seconds: float


def rows(path: Path, count: int) -> Iterator[Any]:
    with path.open(encoding="utf-8") as lines:
        yield from map(json.loads, islice(lines, count))


def precision_recall_f1(stories: list[int], dropped: list[int]) -> tuple[float, float, float]:
    sizes = Counter(stories)
    right = sum(min(count, sizes[story] - 1) for story, count in Counter(stories[n] for n in dropped).items())
    wanted = len(stories) - len(sizes)
    return right / len(dropped), right / wanted, 2 * right / (len(dropped) + wanted)


def run_parakh(path: Path, count: int, method: str) -> Result:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, SETTINGS_FILE).write_text(f'workers = 1\n[dedup]\nmethod = "{method}"\n')
        Path(folder, "sources.toml").touch()
        corpus = Corpus(Path(folder))
        records = ((str(n), {"kind": "article", "text": row["text"]}) for n, row in enumerate(rows(path, count)))
        while batch := dict(islice(records, 2000)):
            corpus.store.add("benchmark", batch)
        start = time.process_time()
        with Runner(corpus) as runner:
            Deduplicate(corpus).run(runner)
        seconds = time.process_time() - start
        return Result([number - 1 for number in corpus.store.select("reason = 'duplicate'")], seconds)


def run_simhash_package(path: Path, count: int) -> Result:
    """Its own fingerprints at similarity 0.85. NumPy compares all pairs, which is far faster than its index."""
    start = time.process_time()
    hashes = np.array([Simhash(row["text"]).value for row in rows(path, count)], np.uint64)
    dropped = [n for n in range(1, count) if np.bitwise_count(hashes[:n] ^ hashes[n]).min() <= 9]
    return Result(dropped, time.process_time() - start)


def run_datatrove(path: Path, count: int, python: str) -> Result:
    command = [python, str(Path(__file__).parent / "peers/datatrove_minhash.py"), str(path), str(count)]
    return Result(*json.loads(subprocess.run(command, capture_output=True, check=True).stdout))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--datatrove", metavar="PYTHON", help="the Python of an environment that has datatrove")
    parser.add_argument("--peer-rows", type=int, help="give the slower methods only this many rows")
    options = parser.parse_args()
    stories = [row["story"] for row in rows(options.corpus, 10**9)]
    some = min(options.peer_rows or len(stories), len(stories))
    ours = run_parakh(options.corpus, len(stories), "minhash")
    print(f"Peak memory of the default method: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024:.0f} MB\n")

    def report(name: str, count: int, result: Result) -> None:
        scores = " | ".join(f"{score:.4f}" for score in precision_recall_f1(stories[:count], result.dropped))
        rate = count / result.seconds
        print(
            f"| {name} | {count:,} | {scores} | {rate:,.0f} | {len(stories) / ours.seconds / rate:.1f}x |", flush=True
        )

    print("| Method | Rows | Precision | Recall | F1 | Rows/s | Default's lead |\n|---|---|---|---|---|---|---|")
    report("Parakh, minhash", len(stories), ours)
    report("Parakh, simhash", some, run_parakh(options.corpus, some, "simhash"))
    report("simhash package", some, run_simhash_package(options.corpus, some))
    if options.datatrove:
        report("datatrove MinHash", some, run_datatrove(options.corpus, some, options.datatrove))


if __name__ == "__main__":
    main()
