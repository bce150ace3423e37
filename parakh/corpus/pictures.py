"""Picture files, each stored once under the hash of its bytes."""

from collections.abc import Iterable
from hashlib import sha256
from pathlib import Path

from parakh.corpus.database import EACH, Database, each
from parakh.corpus.errors import DamagedFileError
from parakh.corpus.staging import STAGING_SUFFIX


class PictureFiles:
    def __init__(self, folder: Path, db: Database) -> None:
        self.folder = folder
        self._db = db

    def path(self, digest: str) -> Path:
        return self.folder / digest[:2] / digest

    def read(self, digest: str) -> bytes:
        try:
            content = self.path(digest).read_bytes()
        except FileNotFoundError:
            content = b""
        if sha256(content).hexdigest() != digest:
            raise DamagedFileError(f"the picture {digest[:12]} is missing or damaged: import or crawl it again")
        return content

    def is_intact(self, digest: str) -> bool:
        try:
            return bool(self.read(digest))
        except DamagedFileError:
            return False

    def add(self, content: bytes) -> str:
        """Store a picture, or restore it if its file is damaged."""
        digest = sha256(content).hexdigest()
        if not self.is_intact(digest):
            self.path(digest).parent.mkdir(parents=True, exist_ok=True)
            # Renamed into place, so that a kill never leaves half a picture under a good name.
            partial = self.folder / STAGING_SUFFIX
            partial.write_bytes(content)
            partial.replace(self.path(digest))
        return digest

    def verify(self, every_byte: bool = False) -> set[str]:
        """Delete the files that do not match their hash, and give the hashes of those that are left.

        Unless `every_byte` is set, a file that has the size and the time that it had when it last matched is trusted.
        """
        known = set(self._db.execute("SELECT * FROM picture_files"))
        intact = set()
        for path in self.folder.glob("??/" + "[0-9a-f]" * 64):
            state = (path.name, (stat := path.stat()).st_size, stat.st_mtime_ns)
            if (state in known and not every_byte) or self.is_intact(path.name):
                intact.add(state)
            else:
                path.unlink()
        with self._db.transaction():
            self._db.execute_many("DELETE FROM picture_files WHERE sha256 = ?", (gone[:1] for gone in known - intact))
            self._db.execute_many("INSERT INTO picture_files VALUES (?, ?, ?)", intact - known)
        return {digest for digest, _, _ in intact}

    def erase(self, digests: Iterable[str]) -> None:
        for digest in (digests := list(digests)):
            self.path(digest).unlink(missing_ok=True)
        self._db.execute(f"DELETE FROM picture_files WHERE sha256 IN {EACH}", each(digests))
