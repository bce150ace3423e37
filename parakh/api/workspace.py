"""The Python API. Each command is one method; heavy packages load only when a method needs them."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from parakh.api.annotating import Annotating
from parakh.api.importing import Importing
from parakh.api.releasing import Releasing
from parakh.corpus.datafiles import validated
from parakh.corpus.errors import ParakhError
from parakh.corpus.folder import SOURCES_FILE, Corpus
from parakh.corpus.rows import Row, rows, rows_with_variants
from parakh.corpus.sources import Source
from parakh.corpus.steps import StepReport
from parakh.crawler.report import SourceReport
from parakh.curation.override import Correction, override
from parakh.datasets_card.release import Release, release_folder
from parakh.status import History, Status, history, status

if TYPE_CHECKING:
    from parakh.crawler.survey import SourceCheck
    from parakh.purge import Purged


class Workspace(Importing, Annotating, Releasing):
    """A folder in which a dataset is built. Its settings are read afresh by every call."""

    @classmethod
    def init(cls, root: str | PathLike[str], **options: Any) -> Self:
        """Make a workspace, with default settings and a starter list of sources that are all switched off."""
        from parakh.folders import create

        create(Path(root).expanduser())
        return cls(root, **options)

    def sources(self) -> list[Source]:
        with self._reading() as corpus:
            return list(corpus.sources.values())

    def add_source(
        self,
        url: str,
        *,
        name: str | None = None,
        kind: str = "news",
        languages: Sequence[str] = (),
        trusted: bool = False,
    ) -> Source:
        """Find a site's feeds and sitemaps, and register it."""
        from parakh.crawler.registration import register

        with self._writing() as runner:
            return register(runner.corpus, url, name, kind, languages, trusted)

    def check_sources(self, *names: str) -> list["SourceCheck"]:
        """Try the named sources, or all that are switched on."""
        from parakh.crawler.survey import check_sources

        with self._reading() as corpus:
            return check_sources(corpus, _chosen(corpus, names))

    def crawl(self, *names: str, retry_failed: bool = False) -> dict[str, SourceReport]:
        """Fetch what is new from the named sources, or all that are switched on, then appearances and pictures."""
        from parakh.crawler.appearances import crawl_appearances
        from parakh.crawler.frontier import forget_failures
        from parakh.crawler.pages import crawl_pages
        from parakh.crawler.pictures import crawl_pictures
        from parakh.pipeline import curate

        with self._writing() as runner:
            corpus = runner.corpus
            sources = _chosen(corpus, names)
            for source in sources:
                if not source.enabled:
                    raise ParakhError(f"'{source.name}' is switched off. Set `enabled = true` in {SOURCES_FILE}.")
            if retry_failed:
                forget_failures(corpus.db)
            reports = crawl_pages(corpus, sources, runner.progress)
            curate(runner, only=["extract"])
            if crawl_appearances(corpus, sources, runner.progress, reports):
                curate(runner, only=["extract"])
            crawl_pictures(corpus, runner.progress, reports, everything=retry_failed)
            return reports

    def curate(self, *, only: Collection[str] = (), skip: Collection[str] = ()) -> list[StepReport]:
        """Bring the steps up to date. `only` also runs what those steps need."""
        from parakh.pipeline import curate

        with self._writing() as runner:
            return curate(runner, only, skip)

    def run(self, version: str, *, public: bool = False) -> "Run":
        """Crawl, curate and release."""
        with self._reading() as corpus:
            release_folder(corpus, version)
        return Run(self.crawl(), self.curate(), self.release(version, public=public))

    def status(self) -> Status:
        with self._reading() as corpus:
            return status(corpus)

    def show(self, item_id: str) -> History:
        with self._reading() as corpus:
            return history(corpus, item_id)

    def export(self, *, variants: bool = False) -> Iterator[Row]:
        """Every item, dropped ones too, in the order in which they came. `variants` puts its own after each."""
        with self._reading() as corpus:
            yield from (rows_with_variants if variants else rows)(corpus, corpus.store.items())

    def override(self, item_id: str, *, reason: str, **correction: str | bool | None) -> Row:
        """Correct an item: `label`, `language`, `drop`, `keep`, `duplicate_of`; or `clear` earlier corrections."""
        with self._writing() as runner:
            override(runner.corpus, item_id, validated(Correction, {"reason": reason, **correction}, "The override"))
        return self.show(item_id).item

    def purge(self, item_id: str) -> "Purged":
        """Erase an item for good. No later crawl or import brings it back."""
        from parakh.purge import purge

        with self._writing() as runner:
            return purge(runner.corpus, item_id)

    def backup(self, destination: str | PathLike[str]) -> Path:
        """Copy the workspace, even while a command is running in it."""
        from parakh.folders import back_up

        with self._reading() as corpus:
            back_up(corpus, path := Path(destination).expanduser().resolve())
        return path


@dataclass
class Run:
    crawl: dict[str, SourceReport]
    curate: list[StepReport]
    release: Release


def _chosen(corpus: Corpus, names: Sequence[str]) -> list[Source]:
    for name in names:
        if name not in corpus.sources:
            raise ParakhError(f"{SOURCES_FILE} has no source named '{name}'.")
    return [source for source in corpus.sources.values() if (source.name in names if names else source.enabled)]
