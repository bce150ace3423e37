"""Every batch of a workspace, whether of overrides or of takedowns."""

from collections.abc import Collection

from parakh.corpus.folder import Corpus
from parakh.corpus.links import COPIES
from parakh.curation.batches import Batch, OverrideLog, batch_named
from parakh.curation.takedowns import named_by, takedown_batches


def all_batches(corpus: Corpus) -> list[Batch]:
    """The newest first."""
    batches = [*OverrideLog(corpus.db).batches(), *(batch for batch, _ in takedown_batches(corpus))]
    return sorted(batches, key=lambda batch: batch.at)[::-1]


def numbers_of_batch(corpus: Corpus, id_: str) -> Collection[int]:
    """The items that it reaches, or reached until it was undone."""
    batch = batch_named(all_batches(corpus), id_)
    for listed, entries in takedown_batches(corpus):
        if listed.id == batch.id:
            return corpus.links.reached(named_by(corpus, entries), COPIES)[0]
    return OverrideLog(corpus.db).numbers(batch.id)
