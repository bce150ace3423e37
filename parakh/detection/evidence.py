"""The fact-checks that match what a user wants scored. They stand beside a prediction, and never enter it."""

from collections.abc import Iterator, Sequence
from contextlib import closing
from os import PathLike
from pathlib import Path
from typing import Any

import pyarrow as pa
from pyarrow import parquet

from parakh.corpus.errors import ParakhError, storage_faults
from parakh.corpus.folder import SETTINGS_FILE, Corpus
from parakh.corpus.releases import data_files, dataset_folder
from parakh.curation.evidence.lookup import lookup
from parakh.modeling.runs.predict import FactCheck

_LISTED = 3
_COLUMNS = ["id", "text", "statement", "verdict", "source", "url", "evidence"]


def find_fact_checks(texts: Sequence[str], place: str | PathLike[str]) -> list[list[FactCheck]]:
    """For each text, its matches in a workspace or a release, the best first."""
    if ((root := Path(place).expanduser().resolve()) / SETTINGS_FILE).exists():
        with storage_faults(), closing((corpus := Corpus(root, only_reading=True)).db):
            found = lookup(texts, corpus, _LISTED)
    else:
        if not (checks := list({one["id"]: one for one in _released(dataset_folder(place))}.values())):
            raise ParakhError(f"{place} holds no fact-checks: none of its rows has a verdict or evidence.")
        found = lookup(texts, checks, _LISTED)
    return [
        [FactCheck(one["claim"], one["verdict"], one["url"], one["source"], one["score"], one["firm"]) for one in some]
        for some in found
    ]


def _released(folder: Path) -> Iterator[dict[str, Any]]:
    """The release's own rated claims, and those that its rows cite."""
    for path in (path for paths in data_files(folder).get("all", {}).values() for path in paths):
        try:
            table = parquet.read_table(path, columns=_COLUMNS)
        except pa.ArrowException as error:
            raise ParakhError(f"{path} is not a valid file of a release: {str(error).splitlines()[0]}") from None
        for row in (row for batch in table.to_batches(1000) for row in batch.to_pylist()):
            if row["verdict"]:
                yield row | {"claim": row["text"] or row["statement"]}
            yield from row["evidence"] or ()
