"""The rate at which the one process that owns the store holds a cluster up.

    python -m benchmarks.cluster CORPUS.jsonl

The corpus is as for benchmarks.scale. The rate is the items for each CPU second of that process, with two real workers.
"""

import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.scale import STEPS, write_tables
from parakh import Workspace
from tests.support.cluster import dask_cluster


def main(corpus: Path) -> None:
    with TemporaryDirectory() as scratch, dask_cluster(Path(scratch)) as (address, *_):
        workspace = Workspace.init(Path(scratch, "news"), cluster=address)
        workspace.import_files(*write_tables(corpus, Path(scratch)), source="news", kind="article")
        items, total = workspace.status().total.items, 0.0
        for step in STEPS:
            started = time.process_time()
            workspace.curate(only=[step])
            total += (spent := time.process_time() - started)
            print(f"{step:10}{items / spent:8,.0f} items/s")
    print(f"{'together':10}{items / total:8,.0f} items/s")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
