"""The Python API. Each command is one method; heavy packages load only when a method needs them."""

from collections.abc import Collection, Iterator, Sequence
from concurrent.futures import Executor
from contextlib import contextmanager
from copy import copy
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Self

from parakh.api.annotating import Annotating
from parakh.api.editing import Editing
from parakh.api.importing import Importing
from parakh.api.releasing import Releasing
from parakh.corpus.errors import ParakhError
from parakh.corpus.folder import SOURCES_FILE, Corpus
from parakh.corpus.runner import Progress, silent
from parakh.corpus.sources import Source
from parakh.corpus.steps import StepReport
from parakh.crawler.report import SourceReport
from parakh.datasets_card.release import Release, release_folder

if TYPE_CHECKING:
    from parakh.browse.server import Browsing
    from parakh.crawler.survey import SourceCheck
    from parakh.user_steps import UserStep


class Workspace(Importing, Editing, Annotating, Releasing):
    """A folder in which a dataset is built. Its settings are read afresh by every call."""

    @classmethod
    def init(
        cls,
        root: str | PathLike[str],
        *,
        progress: Progress = silent,
        executor: Executor | None = None,
        cluster: str | None = None,
        steps: Sequence["UserStep"] = (),
    ) -> Self:
        """Make a workspace, with default settings and a starter list of sources that are all switched off.

        Args:
            root: A new folder. The other parameters are those of `Workspace`.
        """
        from parakh.folders import create

        create(Path(root).expanduser())
        return cls(root, progress=progress, executor=executor, cluster=cluster, steps=steps)

    def sources(self) -> list[Source]:
        """What sources.toml lists."""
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
        """Find a site's feeds and sitemaps, and register it.

        Args:
            url: The site's home page, or one of its feeds.
            name: By default, one made from the address.
            kind: `news`, `factcheck` or `social`.
            languages: The codes of the languages that it publishes in.
            trusted: Whether its articles are assumed real.
        """
        from parakh.crawler.registration import register

        with self._writing() as runner:
            return register(runner.corpus, url, name, kind, languages, trusted)

    def check_sources(self, *names: str) -> list["SourceCheck"]:
        """Try sources: their reachability, robots rules, opt-outs and licence.

        Args:
            names: By default, all that are switched on.
        """
        from parakh.crawler.survey import check_sources

        with self._reading() as corpus:
            return check_sources(corpus, _chosen(corpus, names))

    def crawl(self, *names: str, retry_failed: bool = False) -> dict[str, SourceReport]:
        """Fetch what is new, then claims' appearances and pictures. Each report says whether its source was `read`.

        Args:
            names: The sources. By default, all that are switched on.
            retry_failed: Try again the addresses that gave nothing before.
        """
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
            with corpus.store.side_by_side():
                reports = crawl_pages(corpus, sources, runner.progress, runner)
                curate(runner, only=["extract"])
                if crawl_appearances(corpus, sources, runner.progress, reports):
                    curate(runner, only=["extract"])
            crawl_pictures(corpus, runner.progress, reports, everything=retry_failed)
            return reports

    def curate(
        self,
        *,
        only: Collection[str] = (),
        skip: Collection[str] = (),
        retry_failed: bool = False,
        forget: Collection[str] = (),
    ) -> list[StepReport]:
        """Bring the steps up to date.

        Args:
            only: Run these steps, and what they need.
            skip: Leave these steps out.
            retry_failed: Try again the items on which a step failed.
            forget: First take out all that these steps, which a program added, have stored.
        """
        from parakh import user_steps
        from parakh.pipeline import curate

        with self._writing() as runner:
            for name in forget:
                user_steps.forget(runner.corpus, name)
            runner.retry_failed = retry_failed
            return curate(runner, only, skip)

    def run(self, version: str, *, public: bool = False) -> "Run":
        """Crawl, curate and release. If no source could be read, it raises and releases nothing.

        Args:
            version: A new version, such as "1.0".
            public: Hold only what each source's `share` allows.
        """
        with self._reading() as corpus:
            release_folder(corpus, version)
        require_a_source(self.sources(), reports := self.crawl())
        return Run(reports, self.curate(), self.release(version, public=public))

    @contextmanager
    def browse(self, port: int = 0) -> Iterator["Browsing"]:
        """Serve the curator's pages on this machine for the length of the block. Its `url` opens them.

        Args:
            port: By default, any that is free.
        """
        from parakh.browse.context import Context
        from parakh.browse.jobs import Jobs
        from parakh.browse.server import serving
        from parakh.workbench.search.index import opened_index

        with self._reading() as corpus, opened_index(corpus, self._progress):
            name = corpus.settings.name
        jobs, own = Jobs(), copy(self)
        own._progress = jobs.report_progress
        with serving(Context(name, own, self._reading, jobs), port) as browsing:
            yield browsing

    def backup(self, destination: str | PathLike[str]) -> Path:
        """Copy the workspace, even while a command is running in it.

        Args:
            destination: A new or empty folder outside the workspace.
        """
        from parakh.folders import back_up

        with self._reading() as corpus:
            back_up(corpus, path := Path(destination).expanduser().resolve())
        return path


@dataclass
class Run:
    crawl: dict[str, SourceReport]
    curate: list[StepReport]
    release: Release


def require_a_source(sources: Sequence[Source], reports: dict[str, SourceReport]) -> None:
    """Raises if a crawl had sources to read and read none, so that an unattended job can tell."""
    tried = [source.name for source in sources if source.addresses and source.name in reports]
    if tried and not any(reports[name].read for name in tried):
        raise ParakhError(f"No source could be read ({', '.join(tried)}). `parakh status` says why.")


def _chosen(corpus: Corpus, names: Sequence[str]) -> list[Source]:
    for name in names:
        if name not in corpus.sources:
            raise ParakhError(f"{SOURCES_FILE} has no source named '{name}'.")
    return [source for source in corpus.sources.values() if (source.name in names if names else source.enabled)]
