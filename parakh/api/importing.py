"""Importing what a curator already has."""

from collections.abc import Mapping
from os import PathLike
from pathlib import Path
from typing import Any

from parakh.api.access import Access
from parakh.corpus.datafiles import validated
from parakh.corpus.errors import ParakhError
from parakh.corpus.runner import Runner
from parakh.crawler.importing.options import ImportOptions, ReadFunction
from parakh.crawler.importing.report import ImportReport
from parakh.crawler.report import SourceReport


class Importing(Access):
    def import_files(
        self,
        *paths: str | PathLike[str],
        source: str,
        text: str | int | None = None,
        label: str | int | None = None,
        columns: Mapping[str, str | int] | None = None,
        no_header: bool = False,
        labels: Mapping[Any, str] | None = None,
        label_all: str | None = None,
        kind: str | None = None,
        format: str | ReadFunction | None = None,
        language: str | None = None,
        keep_splits: bool = False,
        day_first: bool | None = None,
        encoding: str | None = None,
        picture_folder: str | PathLike[str] | None = None,
        fetch_pictures: bool | None = None,
        dry_run: bool = False,
    ) -> ImportReport:
        """Bring in tables, datasets, chats, posts, fact-check archives or saved pages.

        Args:
            paths: Files, folders or zips.
            source: A name for where they came from. It need not be in sources.toml.
            text: The column of texts, if its name does not show it.
            label: The column of labels, if its name does not show it.
            columns: The column for any other field. An empty name leaves the field unread.
            no_header: The first row is data, and columns are given by their numbers, from 1.
            labels: What each label means: "fake", "real" or "none".
            label_all: The label of every row, "fake" or "real".
            kind: "article", "post", "claim" or "factcheck". By default, the files decide.
            format: The name of a format, or a function from a path to dicts. Most files are recognised without it.
            language: The code of the language of rows that state none.
            keep_splits: Keep the splits that a column, a dataset's card, or the names of files and folders give.
            day_first: Whether 01/02/2024 is in February. By default, the file's other dates decide.
            encoding: For text that is not UTF-8, UTF-16 or UTF-32.
            picture_folder: Another folder in which to look for the pictures that rows name.
            fetch_pictures: Whether to fetch pictures that are addresses. By default, only a plain table's are.
            dry_run: Store nothing, and report how the first rows would be read.

        Returns:
            What became of the rows of each file.
        """
        from parakh.crawler.importing.run import import_files

        if not paths:
            raise ParakhError("Name at least one file or folder to import.")
        named = {field: column for field, column in (("text", text), ("label", label)) if column is not None}
        options = {
            "source": source,
            "columns": {**(columns or {}), **named},
            "header": not no_header,
            "labels": labels or {},
            "label_all": label_all,
            "kind": kind,
            "format": format,
            "language": language,
            "keep_splits": keep_splits,
            "day_first": day_first,
            "encoding": encoding,
            "picture_folder": picture_folder and Path(picture_folder).expanduser(),
            "fetch_pictures": fetch_pictures,
            "dry_run": dry_run,
        }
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
    from parakh.crawler.importing.formats import PAGE_FORMATS

    if any(file.format in PAGE_FORMATS for file in report.files):
        from parakh.pipeline import curate

        curate(runner, only=["extract"])
    has_addresses = any(file.picture_addresses and not file.holds_pictures for file in report.files)
    if fetch_pictures or (fetch_pictures is None and has_addresses):
        from parakh.crawler.pictures import crawl_pictures

        fetched = SourceReport()
        crawl_pictures(
            runner.corpus,
            runner.progress,
            {report.source: fetched},
            everything=bool(fetch_pictures),
            only=report.source,
        )
        report.pictures, report.not_fetched = fetched.pictures, fetched.not_fetched
