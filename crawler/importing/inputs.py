"""One input of an import, with all that its reader needs."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from parakh.corpus.item import Split
from parakh.corpus.settings import Settings
from parakh.crawler.arrivals import Arrival
from parakh.crawler.importing import cells
from parakh.crawler.importing.files import Fault, File
from parakh.crawler.importing.layouts import Layout, layouts
from parakh.crawler.importing.options import ImportOptions
from parakh.crawler.importing.pictures import PictureFinder
from parakh.crawler.importing.report import FileReport
from parakh.crawler.importing.tables import TableFile


class Skip(NamedTuple):
    """Something valid that is no item, such as a channel's service message."""

    reason: str


Readings = Iterator[tuple[int, Arrival | Skip] | Fault]


@dataclass
class InputFile:
    file: File
    options: ImportOptions
    settings: Settings
    report: FileReport
    folder: Path
    """The folder or zip that the curator named, or else the file's own folder."""
    members: Sequence[File] = ()
    """For a folder that is read as a whole, the files to read."""
    split: Split | None = None
    """What a dataset's card says that the file holds."""

    @property
    def layout(self) -> Layout | None:
        return layouts().get(self.report.format)

    @cached_property
    def table(self) -> TableFile:
        return TableFile(self.file)

    @cached_property
    def pictures(self) -> PictureFinder:
        folders = dict.fromkeys(filter(None, (self.file.path.parent, self.folder, self.options.picture_folder)))
        return PictureFinder(list(folders), self.settings.crawl.max_picture_mb, self.file.archive)

    @cached_property
    def named_split(self) -> Split | None:
        """What its card, its name or its folder's name says. A dataset's layout may have its own names for splits."""
        path, own_names = self.file.path.absolute(), self.layout.splits if self.layout else {}
        # A folder's name counts only if it is nothing else: "test_runs" is no split.
        names = (path.name, *filter(cells.is_only_split, (path.parent.name, path.parent.stem)))
        return self.split or next(filter(None, (cells.split(name, own_names) for name in names)), None)

    def attach(self, line: int, arrival: Arrival, picture: str | bytes | Path) -> None:
        try:
            self.pictures.attach(arrival, picture)
        except ValueError as error:
            self.report.warn("images", line, str(error))
