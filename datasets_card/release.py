"""A version of the dataset: a folder that `datasets.load_dataset` reads."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import get_args

from corpus.errors import ParakhError
from corpus.folder import Corpus
from corpus.item import Split
from corpus.rows import rows
from corpus.runner import Runner
from corpus.staging import staged

RELEASED = "reason IS NULL AND label IS NOT NULL AND split IS NOT NULL AND kind != 'factcheck'"
"""The items that a release holds, as a condition on the store's columns."""


@dataclass
class Release:
    path: Path
    rows: int
    configs: dict[str, dict[str, int]]
    """The rows of each config, by split."""


def release_folder(corpus: Corpus, version: str) -> Path:
    """Where a new version will go. The version is in the name because `datasets` caches a folder by its name."""
    if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9._+-]{0,39}", version):
        raise ParakhError(f"'{version}' cannot be a version. Use up to 40 letters, digits, dots and dashes, as in 1.0.")
    folder = corpus.releases / f"{corpus.settings.name}-{version}"
    if folder.exists():
        raise ParakhError(f"{folder} already exists, and a release is never overwritten. Choose another version.")
    return folder


def write_release(runner: Runner, version: str) -> Release:
    from datasets_card.card import write_card
    from datasets_card.shards import write_shards

    corpus = runner.corpus
    destination = release_folder(corpus, version)
    parts: dict[tuple[str, str], list[int]] = {}
    # In the order of their ids, which is as good as shuffled: imports often come with one class after the other.
    sql = f"SELECT coalesce(language, 'und'), split, number FROM items WHERE {RELEASED} ORDER BY id"
    for language, split, number in corpus.db.execute(sql):
        parts.setdefault((language, split), []).append(number)
    if not parts:
        raise ParakhError(
            "There is nothing to release: no kept item has a label. Labels come from fact-checks, imports and "
            "trusted sources; `parakh status` shows what was dropped."
        )
    counts: dict[str, dict[str, int]] = {"all": {}}
    files: dict[str, dict[str, list[str]]] = {"all": {}}
    with staged(destination) as folder:
        for language, split in sorted(parts, key=lambda part: (get_args(Split).index(part[1]), part[0])):
            numbers = parts[language, split]
            batches = runner.batches(f"release {language} {split}", numbers, 500)
            items = (item for batch in batches for item in corpus.store.items(batch))
            shards = write_shards(rows(corpus, items), corpus.pictures, folder / "data" / language / split)
            for config in ("all", language):
                counts.setdefault(config, {})[split] = counts.get(config, {}).get(split, 0) + len(numbers)
                paths = files.setdefault(config, {}).setdefault(split, [])
                paths += (shard.relative_to(folder).as_posix() for shard in shards)
        write_card(corpus, version, files, counts, folder)
    return Release(destination, sum(counts["all"].values()), counts)
