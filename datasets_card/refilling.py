"""Copies a public release, with texts and pictures put back into the rows that lack them."""

import shutil
from collections.abc import Callable
from functools import partial
from pathlib import Path

import pyarrow.parquet as pq

from parakh.corpus.folder import Corpus
from parakh.corpus.releases import CARD_FILE, Manifest, data_files
from parakh.corpus.rows import Row
from parakh.corpus.staging import staged
from parakh.datasets_card.manifest import write_manifest
from parakh.datasets_card.pairs.rows import statement_fields
from parakh.datasets_card.shards import Shards, embedded

_NOTICE = "\n---\n\n**Hydrated copy.** It holds its publishers' texts and pictures, so do not redistribute it.\n"


def refill(folder: Path, out: Path, manifest: Manifest, corpus: Corpus, fetched: Callable[[str], Row | None]) -> None:
    """`fetched` gives the row for an id. Its pictures are in `corpus`."""
    configs = data_files(folder)
    with staged(out) as copy:
        for config in ("all", "balanced", "fair"):
            fill = partial(_whole, corpus) if config == "all" else partial(_statement, config)
            for path in (path for paths in configs.get(config, {}).values() for path in paths):
                shard = Shards(copy / path.relative_to(folder), pq.read_schema(path), single=True)
                for batch in pq.ParquetFile(path).iter_batches(100):
                    for row in batch.to_pylist():
                        found = fetched(row["variant_of"] or row["id"]) if row["text"] is None else None
                        shard.add(fill(row, found) if found else row)
                shard.close()
        listed = {
            path.relative_to(folder) for splits in configs.values() for paths in splits.values() for path in paths
        }
        for name in listed.union(
            path.relative_to(folder)
            for path in [*folder.glob("charts/*"), *folder.glob("*.json"), *folder.glob("LICENSE")]
        ):
            if not (copy / name).exists():
                (copy / name).parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(folder / name, copy / name)
        card = (folder / CARD_FILE).read_text(encoding="utf-8")
        (copy / CARD_FILE).write_text(card.replace("\n---\n", _NOTICE, 1), encoding="utf-8")
        write_manifest(manifest.model_copy(update={"public": False}), copy)


def _whole(corpus: Corpus, row: Row, found: Row) -> Row:
    texts = {name: found[name] for name in ("title", "text", "author")} | {
        "statement": row["statement"] or found["statement"]
    }
    return row | texts | embedded(found["images"], corpus) | {"share": "text"}


def _statement(config: str, row: Row, found: Row) -> Row:
    return row | statement_fields(config, row, found["statement"]) | {"share": "statement"}
