"""The pictures that were uploaded to the server."""

from collections.abc import Iterable
from typing import NamedTuple

from parakh.corpus.database import EACH, Database, each


class Upload(NamedTuple):
    project: int
    sha256: str
    id: int
    path: str
    """In the server's media folder."""
    withdrawn: bool = False


class UploadRecords:
    def __init__(self, db: Database) -> None:
        self._db = db

    def all(self) -> list[Upload]:
        return list(map(Upload._make, self._db.execute(f"SELECT {', '.join(Upload._fields)} FROM uploads")))

    def paths(self, project: int, digests: Iterable[str]) -> dict[str, str]:
        sql = f"SELECT sha256, path FROM uploads WHERE project = ? AND sha256 IN {EACH}"
        return dict(self._db.execute(sql, project, each(digests)))

    def add(self, uploads: Iterable[Upload]) -> None:
        self._db.execute_many(f"INSERT INTO uploads ({', '.join(Upload._fields)}) VALUES (?, ?, ?, ?, ?)", uploads)

    def withdraw(self, digests: Iterable[str]) -> None:
        self._db.execute(f"UPDATE uploads SET withdrawn = true WHERE sha256 IN {EACH}", each(digests))

    def withdrawn(self) -> list[Upload]:
        return [upload for upload in self.all() if upload.withdrawn]

    def forget(self, uploads: Iterable[Upload]) -> None:
        self._db.execute_many("DELETE FROM uploads WHERE (project, sha256) = (?, ?)", [one[:2] for one in uploads])
