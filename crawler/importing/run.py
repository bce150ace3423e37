"""An import from start to end: look at every file first, then store their rows in batches."""

import gc
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import islice
from pathlib import Path

import orjson

from parakh.corpus.errors import ParakhError
from parakh.corpus.folder import Corpus
from parakh.corpus.runner import Progress
from parakh.corpus.steps import digest
from parakh.corpus.verdicts import label_of, read_verdict
from parakh.crawler.arrivals import Arrival, admit
from parakh.crawler.importing.exports import read_export
from parakh.crawler.importing.files import BROKEN_TEXT, Fault, File
from parakh.crawler.importing.formats import files_of, format_names, recognise
from parakh.crawler.importing.identity import Identities
from parakh.crawler.importing.job import Job, Readings, Skip
from parakh.crawler.importing.kinds import default_kind, turn_into_posts
from parakh.crawler.importing.layouts import PLAIN, layouts, require_fields
from parakh.crawler.importing.options import ImportOptions
from parakh.crawler.importing.papers import read_fakenewsnet, read_hemt, read_weibo
from parakh.crawler.importing.report import FileReport, ImportReport
from parakh.crawler.importing.rows import Table
from parakh.crawler.importing.saved_pages import read_html, read_warc

PREVIEW_ROWS = 5
_BATCH_ROWS = 50_000  # each commit rewrites much of the index of ids
_BATCH_BYTES = 20_000_000
_OPENING_ROWS = 100
_READERS: dict[str, Callable[[Job], Readings]] = {
    "hemt": read_hemt,
    "weibo": read_weibo,
    "fakenewsnet": read_fakenewsnet,
    "warc": read_warc,
    "html": read_html,
}


def import_files(corpus: Corpus, paths: Sequence[Path], options: ImportOptions, progress: Progress) -> ImportReport:
    jobs = list(_jobs(corpus, paths, options))
    readings = list(map(_readings, jobs))
    undecided = [table for table in readings if isinstance(table, Table) and not table.kind]
    kind = default_kind(corpus.store, options.source, undecided)
    for table in undecided:
        table.default_kind = kind
    run = _Run(corpus, options, progress)
    with _collecting_seldom():
        for job, reading in zip(jobs, readings, strict=True):
            run.take(job, reading)
    report = ImportReport(options.source, options.dry_run, [job.report for job in jobs])
    report.notes += run.notes(report)
    if (
        undecided
        and kind == "post"
        and not options.dry_run
        and (turned := turn_into_posts(corpus.store, options.source))
    ):
        report.notes.append(
            f"{turned:,} earlier rows of this source are now posts too, so that kind does not tell length."
        )
    return report


@contextmanager
def _collecting_seldom() -> Iterator[None]:
    """A batch is a great many small objects, which the garbage collector would search again and again."""
    usual = gc.get_threshold()
    gc.set_threshold(500_000)
    try:
        yield
    finally:
        gc.set_threshold(*usual)


def _jobs(corpus: Corpus, paths: Sequence[Path], options: ImportOptions) -> Iterator[Job]:
    if options.format and options.format not in format_names():
        raise ParakhError(f"There is no format '{options.format}'. The formats are {', '.join(format_names())}.")
    if options.picture_folder and not options.picture_folder.is_dir():
        raise ParakhError(f"There is no folder {options.picture_folder}.")
    require_fields(options.columns)
    for named in paths:
        for path, split in files_of(named, options.format):
            file = File(path, options.encoding, corpus.settings.imports.max_unpacked_gb)
            report = FileReport(str(path), options.format or recognise(file))
            if options.columns and not options.format and report.format not in ("warc", "html"):
                report.format = PLAIN  # the curator means to say what each column is
            if not file.encoding and report.format in layouts():
                file = replace(file, encoding=layouts()[report.format].encoding)
            yield Job(file, options, corpus.settings, report, named if named.is_dir() else named.parent, split)


def _readings(job: Job) -> Table | Readings:
    name = job.report.format
    if name in layouts() and not job.file.path.is_dir():
        return Table(job, layouts()[name])
    return _READERS.get(name, read_export)(job)


class _Run:
    def __init__(self, corpus: Corpus, options: ImportOptions, progress: Progress) -> None:
        self._corpus = corpus
        self._options = options
        self._progress = progress
        self._identities = Identities(corpus.store, options.source)
        self._openings: set[bytes] = set()
        self._languages: Counter[str | None] = Counter()
        self._split_rows = self._done = 0
        source = corpus.sources.get(options.source)
        self._page_kind = options.kind or ("factcheck" if source and source.kind == "factcheck" else None)

    def take(self, job: Job, readings: Iterable[tuple[int, Arrival | Skip] | Fault]) -> None:
        report, identities = job.report, None
        if self._options.dry_run:
            for arrival, _ in islice(self._accepted(job, readings), PREVIEW_ROWS):
                report.preview.append(arrival.record)
            return
        for batch in _batches(self._accepted(job, readings)):
            identities = identities or self._identities_for(batch)
            arrivals = identities.assign(batch)
            intake = admit(self._corpus, self._options.source, arrivals)
            report.added += intake.added
            report.updated += intake.updated
            report.unchanged += intake.unchanged + len(batch) - len(arrivals)
            report.purged += intake.purged
            self._done += len(batch)
            self._progress("import", self._done, None)
            del batch, arrivals  # before the next is read

    def _identities_for(self, batch: list[Arrival]) -> Identities:
        """Rows that recur in another file stay items of their own, unless that file is a copy."""
        rows = batch[:_OPENING_ROWS]
        opening = digest([(*row.identity, *map(row.record.get, ("given_label", "given_split", "url"))) for row in rows])
        if opening in self._openings:
            return Identities(self._corpus.store, self._options.source)
        self._openings.add(opening)
        return self._identities

    def _accepted(
        self, job: Job, readings: Iterable[tuple[int, Arrival | Skip] | Fault]
    ) -> Iterator[tuple[Arrival, int]]:
        """The sound rows with their sizes, and the others counted."""
        report = job.report
        for line, reading in readings:
            report.rows += 1
            if isinstance(reading, str):
                report.refuse(line, reading)
            elif isinstance(reading, Skip):
                report.skipped[reading.reason] += 1
            else:
                try:
                    size = len(orjson.dumps(reading.record))
                except TypeError as error:
                    report.refuse(line, BROKEN_TEXT if "UTF-8" in str(error) else f"it cannot be stored: {error}")
                    continue
                self._complete(job, line, reading)
                if reading.pictures or reading.page:
                    size += sum(len(p) for p in reading.pictures if isinstance(p, bytes))
                    size += len(reading.page.body) if reading.page else 0
                yield reading, size

    def _complete(self, job: Job, line: int, arrival: Arrival) -> None:
        """Add what the curator said of all rows, and count."""
        options, report, record = self._options, job.report, arrival.record
        layout = layouts().get(report.format)
        if kind := self._page_kind if arrival.page else options.kind:
            record["kind"] = kind
        if options.label_all:
            record["given_label"] = options.label_all
        if language := options.language or (layout and layout.language):
            record.setdefault("declared_language", language)
        if options.keep_splits and job.named_split:
            record.setdefault("given_split", job.named_split)
        if "picture_links" in record or arrival.page:
            addresses = sum("sha256" not in link for link in record.get("picture_links", ()))
            report.picture_addresses += addresses
            if (addresses or arrival.page) and report.format != PLAIN and not options.fetch_pictures:
                record.setdefault("details", {})["hold_pictures"] = True
        label = record.get("given_label")
        if rating := record.get("rating"):
            if not (verdict := self._corpus.settings.ratings.get(rating) or read_verdict(rating)):
                report.warn(
                    "rating", line, f"the rating '{rating[:40]}' is not understood; see [ratings] in parakh.toml"
                )
            label = label_of(verdict) if verdict else label
        report.labels[label or "none"] += 1
        report.kinds[record["kind"]] += 1
        self._languages[record.get("declared_language")] += 1
        self._split_rows += "given_split" in record

    def notes(self, report: ImportReport) -> Iterator[str]:
        if unwanted := sorted(code for code in self._languages if code and code not in self._corpus.settings.languages):
            yield (
                f"Rows in {', '.join(unwanted)} will be dropped by `curate`. "
                "To keep them, add those codes to `languages` in parakh.toml."
            )
        if self._options.keep_splits and (unsplit := self._languages.total() - self._split_rows):
            yield f"{unsplit:,} rows have no split in a column or a file's name, so Parakh will give them one."
        held = sum(file.picture_addresses for file in report.files if file.format != PLAIN)
        if held and not self._options.fetch_pictures:
            yield f"{held:,} pictures are only addresses. To fetch them, import again with --fetch-pictures."


def _batches(sized: Iterable[tuple[Arrival, int]]) -> Iterator[list[Arrival]]:
    batch, weight = [], 0
    for arrival, size in sized:
        batch.append(arrival)
        weight += size
        if len(batch) == _BATCH_ROWS or weight > _BATCH_BYTES:
            yield batch
            batch, weight = [], 0
    if batch:
        yield batch
