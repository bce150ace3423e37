"""An import from start to end: look at every file first, then store their rows in batches."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path

from parakh.corpus.errors import ParakhError
from parakh.corpus.folder import SETTINGS_FILE, Corpus
from parakh.corpus.plugins import load_named
from parakh.corpus.runner import Progress
from parakh.corpus.steps import digest
from parakh.crawler.arrivals import Arrival, admit
from parakh.crawler.garbage import collecting_seldom
from parakh.crawler.importing.formats import format_names
from parakh.crawler.importing.identity import Identities
from parakh.crawler.importing.inputs import InputFile
from parakh.crawler.importing.kinds import default_kind, turn_into_posts
from parakh.crawler.importing.options import ImportOptions, UserFormat
from parakh.crawler.importing.reading import Reading
from parakh.crawler.importing.report import ImportReport

PREVIEW_ROWS = 5
_BATCH_ROWS = 50_000  # each commit rewrites much of the index of ids
_BATCH_BYTES = 20_000_000
_OPENING_ROWS = 100


def import_files(corpus: Corpus, paths: Sequence[Path], options: ImportOptions, progress: Progress) -> ImportReport:
    reading = Reading(paths, _with_user_format(corpus, options), corpus.settings)
    if not options.kind and (source := corpus.source(options.source)) and source.kind == "factcheck":
        reading.page_kind = "factcheck"
    undecided = [table for table in reading.tables if not table.kind]
    kind = default_kind(corpus.store, options.source, undecided)
    for table in undecided:
        table.default_kind = kind
    storing = _Storing(corpus, options.source, progress)
    with collecting_seldom():
        for given in reading.files:
            if options.dry_run:
                given.report.preview += (arrival.record for arrival, _ in islice(reading.arrivals(given), PREVIEW_ROWS))
            else:
                storing.store(given, reading.arrivals(given))
    report = ImportReport(options.source, options.dry_run, [given.report for given in reading.files])
    report.notes += reading.notes()
    if undecided and kind == "post" and not options.dry_run and (count := turn_into_posts(corpus.store, report.source)):
        report.notes.append(
            f"{count:,} earlier rows of this source are now posts too, so that kind does not tell length."
        )
    return report


def _with_user_format(corpus: Corpus, options: ImportOptions) -> ImportOptions:
    """A format that the settings name is loaded only by an import that asks for it, since loading runs its code."""
    if not isinstance(name := options.format, str) or not (code := corpus.settings.imports.formats.get(name)):
        return options
    if name in format_names():
        raise ParakhError(f"'{name}' is one of Parakh's own formats. Give yours another name in {SETTINGS_FILE}.")
    return options.model_copy(update={"format": UserFormat(name, load_named(code, corpus.root))})


class _Storing:
    def __init__(self, corpus: Corpus, source: str, progress: Progress) -> None:
        self._corpus = corpus
        self._source = source
        self._progress = progress
        self._identities = Identities(corpus.store, source)
        self._openings: set[bytes] = set()
        self._done = 0

    def store(self, given: InputFile, sized: Iterable[tuple[Arrival, int]]) -> None:
        report, identities = given.report, None
        # 0.1.0 took every devset for a training set, so such a file's rows may be stored under another split.
        split_may_differ = "devset" in given.file.path.absolute().as_posix().lower()
        for batch in _batches(sized):
            identities = identities or self._identities_for(batch)
            arrivals = identities.assign(batch, split_may_differ)
            intake = admit(self._corpus, self._source, arrivals)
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
            return Identities(self._corpus.store, self._source)
        self._openings.add(opening)
        return self._identities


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
