"""One file of an import, with all that its reader needs."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from parakh.corpus.item import Split
from parakh.corpus.settings import Settings
from parakh.crawler.arrivals import Arrival
from parakh.crawler.importing import cells
from parakh.crawler.importing.files import Fault, File
from parakh.crawler.importing.options import ImportOptions
from parakh.crawler.importing.pictures import PictureFinder
from parakh.crawler.importing.report import FileReport


class Skip(NamedTuple):
    """Something sound that is no item."""

    reason: str


Readings = Iterator[tuple[int, Arrival | Skip] | Fault]


@dataclass
class Job:
    file: File
    options: ImportOptions
    settings: Settings
    report: FileReport
    folder: Path
    """The folder that the curator named, or else the file's own."""
    split: Split | None = None
    """What a dataset's card says that the file holds."""

    @cached_property
    def pictures(self) -> PictureFinder:
        folders = dict.fromkeys(filter(None, (self.file.path.parent, self.folder, self.options.picture_folder)))
        return PictureFinder(list(folders), self.settings.crawl.max_picture_mb)

    @cached_property
    def named_split(self) -> Split | None:
        path = self.file.path.absolute()
        # A folder's name counts only if it is nothing else: "test_runs" is no split.
        return self.split or cells.split(path.name) or (cells.split(n) if (n := path.parent.name).isalpha() else None)

    def attach(self, line: int, arrival: Arrival, picture: str | bytes | Path) -> None:
        try:
            self.pictures.attach(arrival, picture)
        except ValueError as error:
            self.report.warn("images", line, str(error))
