"""The `picture_fit` step: how well an item's first picture fits its English text.

It keeps the vectors behind that score, for the misaligned pairs and the audit.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from parakh.corpus.database import EACH, each
from parakh.corpus.folder import Corpus
from parakh.corpus.item import Findings, Item
from parakh.corpus.models import chosen_models
from parakh.corpus.steps import ItemStep
from parakh.corpus.store import Stored
from parakh.corpus.vectors import PICTURE_VECTORS, packed, unpacked
from parakh.curation.neural.runtime import identity
from parakh.curation.search.opening import opening
from parakh.curation.wording import prose

# In characters, which is more than the model's 64 tokens.
_READ = 500


class Loaded(NamedTuple):
    sha256: str
    english: str | None
    vector: bytes | None
    """If the picture has been embedded before, for any item. Otherwise `file` holds it."""
    file: bytes


class PictureFit(ItemStep[tuple[str, str | None]]):
    name = "picture_fit"
    needs = ("clean", "language", "images", "dedup")
    uses = ("claims", "translate", "votes")
    outputs = ("picture_fit",)
    tables = (PICTURE_VECTORS,)
    essential = False
    reads_languages = False
    batch_size = 64
    threaded = True

    def __init__(self, corpus: Corpus) -> None:
        super().__init__(corpus)
        self._checkpoint = chosen_models(corpus).picture_model
        self._model = identity(self._checkpoint)

    def measured_with(self) -> object:
        return self._model

    def changed(self, corpus: Corpus, since: int) -> list[int]:
        changed = super().changed(corpus, since)
        return sorted(set(changed).intersection(corpus.store.with_layer("images"))) if changed else []

    def select(self, item: Item) -> tuple[str, str | None] | None:
        if item.reason or item.kind == "factcheck" or not item.images:
            return None
        translation = item.text_en if item.translation_status else item.given_text_en
        english = opening(item) if item.language == "en" else prose((translation or "")[: 2 * _READ])
        return item.images[0]["sha256"], (english or "").strip()[:_READ] or None

    def attach(self, corpus: Corpus, selected: tuple[str, str | None]) -> Loaded:
        sql = "SELECT picture FROM picture_vectors WHERE sha256 = ? AND model = ? LIMIT 1"
        known = corpus.db.value(sql, selected[0], self._model)
        return Loaded(*selected, known, b"" if known else corpus.pictures.read(selected[0]))

    def measure(self, inputs: list[Loaded]) -> list[Findings]:
        from parakh.curation.neural.picture_model import fit, load_picture_model

        model = load_picture_model(self._checkpoint)
        files = {one.sha256: one.file for one in inputs if not one.vector}
        pictures = dict(zip(files, map(packed, model.pictures(list(files.values()))), strict=True))
        english = list(dict.fromkeys(one.english for one in inputs if one.english))
        texts = dict(zip(english, model.texts(english).astype("float16"), strict=True))
        found = []
        for one in inputs:
            picture, text = one.vector or pictures[one.sha256], texts.get(one.english or "")
            score = None if text is None else fit(unpacked([picture]), text[None]).item()
            row = one.sha256, self._model, picture, None if text is None else text.tobytes()
            found.append({"picture_fit": score, "vectors": row})
        return found

    def commit(self, corpus: Corpus, items: Sequence[Item], results: Mapping[int, Stored]) -> None:
        new = [(number, *findings.pop("vectors")) for number, (findings, _) in results.items() if "vectors" in findings]
        gone = [number for number, (findings, key) in results.items() if not key or "error" in findings]
        corpus.db.execute(f"DELETE FROM picture_vectors WHERE item IN {EACH}", each([*gone, *(row[0] for row in new)]))
        corpus.db.execute_many("INSERT INTO picture_vectors VALUES (?, ?, ?, ?, ?)", new)
        super().commit(corpus, items, results)
