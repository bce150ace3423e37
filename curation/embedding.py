"""The `embed` step: one vector for each text, which topics, stories, evidence and pairs all share."""

import os
import shutil
from collections.abc import Mapping, Sequence

from parakh.corpus.folder import Corpus
from parakh.corpus.item import Findings, Item
from parakh.corpus.models import cache_folder, chosen_models
from parakh.corpus.steps import ItemStep, digest
from parakh.corpus.store import Stored
from parakh.corpus.vectors import VECTORS, packed, save_vectors
from parakh.curation.neural.runtime import identity
from parakh.curation.search.opening import opening
from parakh.curation.search.terms import marked
from parakh.curation.transliteration.model import in_own_script, romanised

INDEX_FOLDER = "index"
# In characters. An embedder's time grows with the length.
_EMBEDDED = 500


class Embed(ItemStep[tuple[str, str | None]]):
    name = "embed"
    needs = ("clean", "language", "dedup")
    uses = ("claims",)
    tables = (VECTORS,)
    essential = False
    reads_languages = False
    batch_size = 512
    threaded = True

    def __init__(self, corpus: Corpus) -> None:
        super().__init__(corpus)
        self._embedder = chosen_models(corpus).embedder

    def measured_with(self) -> object:
        return identity(self._embedder)

    def select(self, item: Item) -> tuple[str, str | None] | None:
        text = opening(item)
        return (text[:_EMBEDDED], romanised(item)) if text else None

    def measure(self, inputs: list[tuple[str, str | None]]) -> list[Findings]:
        return [{"vector": vector} for vector in vectors_of(inputs, self._embedder, self.settings.workers)]

    def commit(self, corpus: Corpus, items: Sequence[Item], results: Mapping[int, Stored]) -> None:
        new = {number: findings.pop("vector") for number, (findings, _) in results.items() if "vector" in findings}
        gone = [number for number, (findings, key) in results.items() if not key or "error" in findings]
        save_vectors(corpus, dict.fromkeys(gone) | new)
        super().commit(corpus, items, marked(results))

    def erase(self, corpus: Corpus, numbers: Sequence[int]) -> None:
        """An index keeps the bytes of a vector that was removed from it, and a vector gives its text away."""
        shutil.rmtree(corpus.root / INDEX_FOLDER, ignore_errors=True)


def vectors_of(texts: Sequence[tuple[str, str | None]], embedder: str, workers: int | None) -> list[bytes]:
    """Each text comes with its language if it is romanised. Raises ModelUnavailableError."""
    from parakh.curation.neural.embedder import load_embedder

    written = [in_own_script(text[:_EMBEDDED], language) for text, language in texts]
    return list(map(packed, load_embedder(embedder, workers)(written)))


def cached_vectors(texts: Sequence[tuple[str, str | None]], embedder: str) -> list[bytes]:
    """For texts outside any workspace that are asked about again and again, as a release's claims are."""
    file = cache_folder() / "vectors" / digest(identity(embedder), texts).hex()
    if not file.exists():
        content = b"".join(vectors_of(texts, embedder, None))
        file.parent.mkdir(parents=True, exist_ok=True)
        (partial := file.with_suffix(f".{os.getpid()}")).write_bytes(content)
        partial.replace(file)
    content = file.read_bytes()
    size = len(content) // len(texts)
    return [content[start : start + size] for start in range(0, len(content), size)]
