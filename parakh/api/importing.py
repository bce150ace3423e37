"""Importing what a curator already has."""

from os import PathLike
from pathlib import Path
from typing import Any

from parakh.api.access import Access
from parakh.corpus.datafiles import validated
from parakh.corpus.errors import ParakhError
from parakh.corpus.runner import Runner
from parakh.crawler.importing.options import ImportOptions
from parakh.crawler.importing.report import ImportReport
from parakh.crawler.report import SourceReport


class Importing(Access):
    def import_files(
        self,
        *paths: str | PathLike[str],
        source: str,
        text: str | None = None,
        label: str | None = None,
        **options: Any,
    ) -> ImportReport:
        """Bring in tables, datasets, posts, fact-check archives or saved pages.

        `text` and `label` name columns. The other options are the fields of `ImportOptions`.
        """
        from parakh.crawler.importing.run import import_files

        if not paths:
            raise ParakhError("Name at least one file or folder to import.")
        named = {field: column for field, column in (("text", text), ("label", label)) if column is not None}
        options |= {"source": source, "columns": {**options.get("columns", {}), **named}}
        chosen = validated(ImportOptions, options, "The import")
        files = [Path(path).expanduser() for path in paths]
        if chosen.dry_run:
            with self._reading() as corpus:
                return import_files(corpus, files, chosen, self._progress)
        with self._writing() as runner:
            report = import_files(runner.corpus, files, chosen, runner.progress)
            _finish(runner, report, chosen.fetch_pictures)
        return report


def _finish(runner: Runner, report: ImportReport, fetch_pictures: bool | None) -> None:
    """Extract imported pages, and then fetch the pictures that are wanted."""
    if any(file.format in ("warc", "html") for file in report.files):
        from parakh.pipeline import curate

        curate(runner, only=["extract"])
    if fetch_pictures is None:
        fetch_pictures = any(file.picture_addresses and file.format == "table" for file in report.files)
    if fetch_pictures:
        from parakh.crawler.pictures import crawl_pictures

        fetched = SourceReport()
        crawl_pictures(runner.corpus, runner.progress, {report.source: fetched}, everything=False, only=report.source)
        report.pictures, report.not_fetched = fetched.pictures, fetched.not_fetched
