"""Picture files, each stored once under the hash of its bytes."""

from hashlib import sha256
from pathlib import Path

from parakh.corpus.staging import STAGING_SUFFIX


class PictureFiles:
    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def path(self, digest: str) -> Path:
        return self.folder / digest[:2] / digest

    def read(self, digest: str) -> bytes:
        return self.path(digest).read_bytes()

    def add(self, content: bytes) -> str:
        digest = sha256(content).hexdigest()
        path = self.path(digest)
        if not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            # Renamed into place, so that a kill never leaves half a picture under a good name.
            partial = self.folder / STAGING_SUFFIX
            partial.write_bytes(content)
            partial.replace(path)
        return digest
