"""Filling a workspace with labelled items, and reading its releases back."""

import pyarrow.parquet as pq

from parakh.corpus.folder import Corpus
from parakh.corpus.item import item_id
from parakh.corpus.releases import data_files
from tests.support.pages import drawing, encoded, prose

WITHOUT_MODELS = """
[augment]
training = ["lookalikes", "invisible", "misspellings"]
adversarial = ["lookalikes", "invisible", "misspellings"]
"""


def add(workspace, name, label, text=None, source="posts", picture=None, **fields):
    """`picture` is a seed for a drawing, or a file's bytes."""
    corpus = Corpus(workspace.root)
    record = {"kind": "post", "external_id": str(name), "text": text or prose(name, 20), "declared_language": "en"}
    if picture is not None:
        content = picture if isinstance(picture, bytes) else encoded(drawing(picture))
        record["picture_links"] = [{"sha256": corpus.pictures.add(content)}]
    corpus.store.add(source, {(id_ := item_id(source, str(name))): record | {"given_label": label} | fields})
    corpus.db.close()
    return id_


def add_many(workspace, names, pictures=False, **fields):
    return [add(workspace, n, ("fake", "real")[n % 2], picture=n if pictures else None, **fields) for n in names]


def read(folder, config="all"):
    files = data_files(folder).get(config, {})
    return [row for paths in files.values() for path in paths for row in pq.read_table(path).to_pylist()]


def everything_in(folder):
    """All that a reader of the release can get at, as one text."""
    rows = [row for config in data_files(folder) for row in read(folder, config)]
    return str(rows) + "".join(p.read_text() for p in folder.rglob("*") if p.is_file() and p.suffix != ".parquet")
