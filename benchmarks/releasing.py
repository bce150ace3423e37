"""`release` beside `datasets` writing the same rows to Parquet, with the audit and privacy timed apart.

    python -m benchmarks.releasing CORPUS.jsonl

The corpus is as for benchmarks.scale. `datasets` starts from rows in memory, and Parakh from its store.
"""

import sys
import time
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

import datasets
from datasets.table import embed_table_storage

from benchmarks.scale import write_tables
from parakh import Workspace
from parakh.corpus.folder import Corpus
from parakh.corpus.rows import Row
from parakh.corpus.runner import Runner
from parakh.datasets_card.audit.auditor import Auditors
from parakh.datasets_card.columns import COLUMNS, schema
from parakh.datasets_card.contents import Contents, Placed


def cpu_seconds(work: Callable[[], object]) -> float:
    started = time.process_time()
    work()
    return time.process_time() - started


def with_datasets(corpus: Corpus, placed: list[Placed], folder: Path) -> None:
    """As `push_to_hub` does it: build the dataset, embed its pictures, and write it."""
    features = datasets.Features.from_arrow_schema(schema())

    def plain(row: Row) -> Row:
        paths = [str(corpus.pictures.path(picture["sha256"])) for picture in row["images"]]
        return {name: row.get(name) for name in COLUMNS} | {"images": paths, "image_details": row["images"]}

    for config in ("all", "balanced"):
        rows = datasets.Dataset.from_list([plain(one.row) for one in placed if one.config == config], features)
        embedded = rows.with_format("arrow").map(embed_table_storage, batched=True, keep_in_memory=True)
        embedded.with_format(None).to_parquet(folder / f"{config}.parquet")


def main(path: Path) -> None:
    datasets.disable_progress_bars()
    with TemporaryDirectory() as scratch:
        workspace = Workspace.init(Path(scratch, "news"))
        workspace.import_files(*write_tables(path, Path(scratch)), source="news", kind="article")
        workspace.release("warm")
        corpus = Corpus(workspace.root)
        contents = Contents(Runner(corpus))
        placed, auditors = list(contents.rows()), Auditors(corpus)
        whole = cpu_seconds(lambda: workspace.release("timed"))
        audit = cpu_seconds(lambda: ([auditors.add(one) for one in placed], auditors.result()))
        texts = [text for one in placed if one.config == "all" for text in (one.row["text"], one.row["statement"])]
        privacy = cpu_seconds(lambda: list(map(contents.scrubber, texts)))
        theirs = cpu_seconds(lambda: with_datasets(corpus, placed, Path(scratch)))
    own = whole - audit - privacy
    print(f"{len(placed):,} rows, {sum(len(one.row['images']) for one in placed):,} pictures, in CPU seconds")
    print(f"release {whole:.1f}: audit {audit:.1f}, privacy {privacy:.1f}, the rest {own:.1f}")
    print(f"datasets {theirs:.1f}: Parakh is {theirs / own:.1f}x")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
