"""A first release, another after 1% more items, and the writing of its rows beside `datasets`.

    python -m benchmarks.releasing CORPUS.jsonl

The corpus is as for benchmarks.scale. To compare the writing, both start from the same rows in memory.
"""

import sys
import time
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

import datasets
from datasets.table import embed_table_storage

from benchmarks.processes import cost, parakh
from benchmarks.scale import write_tables
from parakh import Workspace
from parakh.corpus.folder import Corpus
from parakh.corpus.rows import Row
from parakh.corpus.runner import Runner
from parakh.datasets_card.columns import schema
from parakh.datasets_card.contents import Contents, Placed
from parakh.datasets_card.shards import DataFiles, stored


def cpu_seconds(work: Callable[[], object]) -> float:
    started = time.process_time()
    work()
    return time.process_time() - started


def with_parakh(corpus: Corpus, placed: list[Placed], folder: Path) -> None:
    with DataFiles(folder, schema()) as data:
        for one in placed:
            data.add(one.config, stored(one.row, corpus))


def with_datasets(corpus: Corpus, placed: list[Placed], folder: Path) -> None:
    """As `push_to_hub` does it: build the dataset, embed its pictures, and write it."""
    features = datasets.Features.from_arrow_schema(schema())

    def plain(row: Row) -> Row:
        paths = [str(corpus.pictures.path(picture["sha256"])) for picture in row["images"]]
        return {name: row.get(name) for name in features} | {"images": paths, "image_details": row["images"]}

    for config in {one.config for one in placed}:
        rows = datasets.Dataset.from_list([plain(one.row) for one in placed if one.config == config], features)
        embedded = rows.with_format("arrow").map(embed_table_storage, batched=True, keep_in_memory=True)
        embedded.with_format(None).to_parquet(folder / f"{config}.parquet")


def main(path: Path) -> None:
    datasets.disable_progress_bars()
    with TemporaryDirectory() as scratch:
        workspace, releases = Workspace.init(Path(scratch, "news")), []
        for version, table in enumerate(write_tables(path, Path(scratch))):
            workspace.import_files(table, source="news", kind="article")
            workspace.curate(only=["split"])
            releases.append(cost(parakh(workspace.root, "release", version)))
        with Runner(corpus := Corpus(workspace.root)) as runner:
            placed = list(Contents(runner).rows())
        ours = cpu_seconds(lambda: with_parakh(corpus, placed, Path(scratch)))
        theirs = cpu_seconds(lambda: with_datasets(corpus, placed, Path(scratch)))
    print(f"{len(placed):,} rows, with {sum(len(one.row['images']) for one in placed):,} pictures")
    print(f"first release  {releases[0]}\nafter 1% more  {releases[1]}")
    print(f"Writing takes {ours:.1f} CPU seconds, and {theirs:.1f} in datasets: {theirs / ours:.1f}x")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
