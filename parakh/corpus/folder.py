"""A workspace folder, opened."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from parakh.corpus.added_steps import AddedSteps
from parakh.corpus.database import Database
from parakh.corpus.datafiles import read_toml
from parakh.corpus.errors import ParakhError
from parakh.corpus.languages import read_languages, use_languages
from parakh.corpus.links import Links
from parakh.corpus.pictures import PictureFiles
from parakh.corpus.settings import Settings
from parakh.corpus.sources import Registry, Source
from parakh.corpus.store import Store
from parakh.corpus.text import fold

SETTINGS_FILE = "parakh.toml"
SOURCES_FILE = "sources.toml"
LANGUAGES_FOLDER = "languages"
STORE_FILE = "store.sqlite"
LOCK_FILE = ".lock"
LOG_FILE = "parakh.log"
REPORT_FILE = "report.html"


class WorkspaceBusyError(ParakhError):
    """Another command holds the lock."""


def require_workspace(root: Path) -> None:
    if not (root / SETTINGS_FILE).is_file():
        raise ParakhError(f"{root} is not a workspace: it has no {SETTINGS_FILE}. Make one with `parakh init DIR`.")


class Corpus:
    """The settings, store and files of one workspace. Nothing in them names the folder, so it can be moved."""

    def __init__(self, root: Path, only_reading: bool = False) -> None:
        self.root = root
        self.settings = read_toml(root / SETTINGS_FILE, Settings)
        self.own_languages = read_languages(root / LANGUAGES_FOLDER)
        use_languages(self.own_languages)
        # An import's source need not be among these.
        self.sources = {source.name: source for source in read_toml(root / SOURCES_FILE, Registry).source}
        self._by_folded_name = {fold(name): source for name, source in self.sources.items()}
        self.db = Database(root / STORE_FILE, only_reading)
        self.store = Store(self.db)
        self.links = Links(self.store)
        self.added = AddedSteps(self.db)
        self.pictures = PictureFiles(root / "images", self.db)
        self.raw = root / "raw"
        self.releases = root / "releases"

    def source(self, name: str) -> Source | None:
        """What sources.toml says of the source with this name, in any letter case."""
        return self.sources.get(name) or self._by_folded_name.get(fold(name))

    @property
    def salt(self) -> bytes:
        """The secret that makes pseudonyms."""
        return bytes(self.db.value("SELECT salt FROM workspace"))

    @property
    def marker(self) -> str:
        """Tells this workspace's projects from others on a server."""
        return str(self.db.value("SELECT marker FROM workspace"))

    @contextmanager
    def writing(self) -> Iterator[None]:
        """Be the only writer. Readers never wait, and the lock dies with its process."""
        from filelock import FileLock, Timeout

        try:
            lock = FileLock(self.root / LOCK_FILE, timeout=1).acquire()
        except Timeout:
            raise WorkspaceBusyError(
                f"Another command is changing {self.root}. Try again when it has finished."
            ) from None
        with lock:
            use_languages(self.own_languages)  # a program may have opened another workspace since
            yield
