"""The vectors of the items' meanings and pictures. `embed` and `picture_fit` write them for several packages."""

from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from parakh.corpus.database import EACH, Table, each
from parakh.corpus.folder import Corpus

if TYPE_CHECKING:
    from numpy.typing import NDArray

VECTORS = Table("vectors", "vector BLOB NOT NULL")
PICTURE_VECTORS = Table(
    "picture_vectors", "sha256 TEXT NOT NULL, model TEXT NOT NULL, picture BLOB NOT NULL, text BLOB", ("sha256",)
)


class PictureVectors(NamedTuple):
    """Of an item's first picture, and of its English text in the same space."""

    model: str
    picture: bytes
    """Packed."""
    text: bytes | None
    """In half precision."""


def packed(vector: NDArray[Any]) -> bytes:
    """A byte a dimension. Products of such small whole numbers are exact, in any order."""
    return bytes((vector * (127 / abs(vector).max())).round().astype("int8").tobytes())


def unpacked(vectors: Sequence[bytes | None]) -> NDArray[Any]:
    """A row of small whole numbers for each, and zeros where there is none."""
    import numpy as np

    size = max(map(len, filter(None, vectors)), default=0)
    # While a new embedder is taking over, vectors of two sizes lie side by side.
    joined = b"".join(vector if vector and len(vector) == size else bytes(size) for vector in vectors)
    return np.frombuffer(joined, np.int8).reshape(len(vectors), size)


def save_vectors(corpus: Corpus, vectors: Mapping[int, bytes | None]) -> None:
    corpus.db.execute(f"DELETE FROM vectors WHERE item IN {EACH}", each(vectors))
    corpus.db.execute_many("INSERT INTO vectors VALUES (?, ?)", (row for row in vectors.items() if row[1]))


def load_vectors(corpus: Corpus, numbers: Sequence[int]) -> list[bytes | None]:
    sql = f"SELECT item, vector FROM vectors WHERE item IN {EACH}"
    stored = dict(corpus.db.execute(sql, each(numbers))) if corpus.db.has(VECTORS) else {}
    return [stored.get(number) for number in numbers]


def embedded(corpus: Corpus, numbers: Iterable[int]) -> set[int]:
    """Those of the items that have a vector."""
    sql = f"SELECT item FROM vectors WHERE item IN {EACH}"
    return set(corpus.db.column(sql, each(numbers))) if corpus.db.has(VECTORS) else set()


def load_picture_vectors(corpus: Corpus, numbers: Iterable[int]) -> dict[tuple[int, str], PictureVectors]:
    """By the item's number and the picture's `sha256`, since an item may have been given another picture since."""
    sql = f"SELECT * FROM picture_vectors WHERE item IN {EACH}"
    rows = corpus.db.execute(sql, each(numbers)) if corpus.db.has(PICTURE_VECTORS) else ()
    return {(number, sha256): PictureVectors(*vectors) for number, sha256, *vectors in rows}


def vectors_of_pictures(corpus: Corpus, digests: Iterable[str]) -> dict[str, bytes]:
    sql = f"SELECT sha256, picture FROM picture_vectors WHERE sha256 IN {EACH} GROUP BY sha256"
    return dict(corpus.db.execute(sql, each(digests))) if corpus.db.has(PICTURE_VECTORS) else {}
