"""The texts that are most like each of some others, at a cost for each that hardly grows with the corpus."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any
from zlib import crc32

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_matrix
from sparse_dot_topn import sp_matmul_topn

from parakh.corpus.staging import STAGING_SUFFIX
from parakh.curation.search.scoring import Likeness, Rows, Scorer, Texts, unit

# A text is looked up by its rarest terms, as many as lead to this many others. Common ones only confirm a match.
_MOST_POSTINGS = 4_000
# Up to this many pairs of vectors, comparing them all is quicker than building a graph.
_MOST_EXACT_PAIRS = 200_000_000
_PAIRS_A_BATCH = 40_000
_COSINES_AT_ONCE = 8_000_000


@dataclass
class Neighbours:
    """Pairs of a query and a text of the index, by query, and the best first."""

    queries: Rows
    rows: Rows
    likeness: Likeness

    @property
    def ranks(self) -> Rows:
        return np.arange(len(self.queries)) - np.searchsorted(self.queries, self.queries)


class Index:
    def __init__(self, texts: Texts, scorer: Scorer, graph_file: Path | None = None) -> None:
        """`graph_file` keeps the graph of the vectors between runs."""
        self.texts, self._scorer, self._graph_file = texts, scorer, graph_file

    def search(self, queries: Texts, count: int, total: int | None = None) -> Iterator[tuple[range, Neighbours]]:
        """For each batch of queries, up to `count` texts by their words and as many by their meaning.

        `total` counts the queries of this and later calls.
        """
        exact = (total or len(queries)) * len(self.texts) <= _MOST_EXACT_PAIRS
        size = max(_PAIRS_A_BATCH // count, 1)
        for start in range(0, len(queries), size):
            batch = queries[start : start + size]
            found = np.concatenate([self._by_words(batch, count), self._by_meaning(batch, count, exact)], axis=1)
            ours, theirs = np.divmod(np.unique(found[0] * len(self.texts) + found[1]), max(len(self.texts), 1))
            is_other = batch.numbers[ours] != self.texts.numbers[theirs]
            ours, theirs = ours[is_other], theirs[is_other]
            alike = self._scorer.compare(batch, ours, self.texts, theirs)
            order = np.lexsort((-alike.score, ours))
            ordered = Likeness(alike.score[order], alike.contained[order], alike.by_meaning[order])
            yield range(start, start + len(batch)), Neighbours(ours[order] + start, theirs[order], ordered)

    @cached_property
    def _postings(self) -> Any:
        return self._scorer.weighted(self.texts.terms).T.tocsr()

    @cached_property
    def _posting_counts(self) -> NDArray[Any]:
        return np.asarray(np.diff(self._postings.indptr))

    def _by_words(self, batch: Texts, count: int) -> NDArray[np.int64]:
        if not len(self.texts):
            return np.empty((2, 0), np.int64)
        terms = self._scorer.weighted(batch.terms).tocoo()
        postings = self._posting_counts[terms.col].astype(np.int64)
        order = np.argsort(terms.row.astype(np.int64) << 32 | postings, kind="stable")
        before = np.cumsum(postings[order]) - postings[order]
        spent = before - before[np.searchsorted(terms.row, terms.row)]
        used = order[(spent + postings[order] <= _MOST_POSTINGS) | (spent == 0)]
        rare = csr_matrix((terms.data[used], (terms.row[used], terms.col[used])), shape=terms.shape)
        found = sp_matmul_topn(rare, self._postings, top_n=count + 1).tocoo()
        return np.array([found.row, found.col], np.int64)

    @cached_property
    def _embedded(self) -> Rows:
        return np.flatnonzero(self.texts.vectors.any(axis=1))

    def _by_meaning(self, batch: Texts, count: int, exact: bool) -> NDArray[np.int64]:
        asking, count = np.flatnonzero(batch.vectors.any(axis=1)), min(count + 1, len(self._embedded))
        if not (len(asking) and count and batch.vectors.shape[1] == self.texts.vectors.shape[1]):
            return np.empty((2, 0), np.int64)
        nearest = (self._scan if exact else self._walk)(batch.vectors[asking], count)
        return np.array([np.repeat(asking, count), self._embedded[nearest].ravel()], np.int64)

    def _scan(self, vectors: NDArray[np.int8], count: int) -> Rows:
        queries, size = vectors.astype(np.float32), max(_COSINES_AT_ONCE // max(len(vectors), 1000), count)
        places, cosines = [], []
        for start in range(0, len(self._embedded), size):
            block = queries @ unit(self.texts.vectors[self._embedded[start : start + size]]).T
            best = np.argpartition(block, -min(count, block.shape[1]), axis=1)[:, -count:]
            places.append(best + start)
            cosines.append(np.take_along_axis(block, best, axis=1))
        return np.take_along_axis(np.hstack(places), np.argsort(-np.hstack(cosines), axis=1)[:, :count], axis=1)

    def _walk(self, vectors: NDArray[np.int8], count: int) -> Rows:
        graph, keys = self._graph
        found = np.asarray(graph.search(vectors, count).keys).reshape(len(vectors), -1)
        # Where the graph finds too few, the rest are arbitrary texts, which then score as what they are.
        return np.resize(np.searchsorted(keys, found).clip(max=len(keys) - 1).T, (count, len(vectors))).T

    @cached_property
    def _graph(self) -> tuple[Any, NDArray[np.uint64]]:
        from usearch.index import Index as Graph

        vectors, file = self.texts.vectors[self._embedded], self._graph_file
        # A key changes with its vector, so the file can always be brought into step with the store.
        checksums = np.array([crc32(vector.tobytes()) for vector in vectors], np.uint64)
        keys = self.texts.numbers[self._embedded].astype(np.uint64) << np.uint64(32) | checksums
        graph = Graph.restore(file) if file and file.exists() else None
        if graph is None or graph.ndim != vectors.shape[1]:
            graph = Graph(ndim=vectors.shape[1], metric="cos", dtype="i8")
        known = np.asarray(graph.keys, np.uint64) if len(graph) else np.empty(0, np.uint64)
        stale, new = np.setdiff1d(known, keys), ~np.isin(keys, known)
        if len(stale):
            graph.remove(stale)
        if new.any():
            graph.add(keys[new], vectors[new], threads=1)  # more threads would give another graph each time
        if file and (len(stale) or new.any()):
            file.parent.mkdir(exist_ok=True)
            graph.save(partial := file.with_suffix(STAGING_SUFFIX))
            partial.replace(file)
        return graph, keys
