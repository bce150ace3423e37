"""Reads the paths that a curator names into arrivals. It needs no store, and every file is looked at first."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path

import orjson

from parakh.corpus.errors import ParakhError
from parakh.corpus.settings import Settings
from parakh.corpus.verdicts import label_of, read_verdict
from parakh.crawler.arrivals import Arrival
from parakh.crawler.importing.files import BROKEN_TEXT, Fault, File
from parakh.crawler.importing.folders import Found, locate, take_inventory
from parakh.crawler.importing.formats import READERS, TEXTS, format_names, recognise
from parakh.crawler.importing.inputs import InputFile, Skip
from parakh.crawler.importing.labels import meaning_of_words
from parakh.crawler.importing.layouts import PLAIN, layouts, require_fields
from parakh.crawler.importing.options import ImportOptions
from parakh.crawler.importing.readers.table import NoTextError, Table, rows_of_file
from parakh.crawler.importing.readers.text_files import read_text_files
from parakh.crawler.importing.readers.user_formats import read_with
from parakh.crawler.importing.report import FileReport

_MOST_NAMED = 5


class Reading:
    def __init__(self, paths: Sequence[Path], options: ImportOptions, settings: Settings) -> None:
        self._options = options
        self._settings = settings
        self._readings: dict[int, Iterable[tuple[int, Arrival | Skip] | Fault]] = {}
        self._passed_over: list[Path] = []
        self._languages: Counter[str | None] = Counter()
        self.files: list[InputFile] = []
        self.page_kind = options.kind
        _check(options, settings.imports.formats)
        for path in paths:
            self._add_path(File(path, options.encoding, settings.imports))

    @property
    def tables(self) -> list[Table]:
        return [each for each in self._readings.values() if isinstance(each, Table)]

    def arrivals(self, given: InputFile) -> Iterator[tuple[Arrival, int]]:
        """A file's valid rows with their sizes in bytes. The others are counted in its report."""
        report = given.report
        for line, reading in self._readings[id(given)]:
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
                self._complete(given, reading)
                if contradiction := self._contradiction(reading):
                    report.refuse(line, contradiction)
                    continue
                self._count(report, line, reading)
                if reading.pictures or reading.page:
                    size += sum(len(p) for p in reading.pictures if isinstance(p, bytes))
                    size += len(reading.page.body) if reading.page else 0
                yield reading, size

    def notes(self) -> Iterator[str]:
        """What the curator should know, once the files have been read."""
        reports = [given.report for given in self.files]
        if count := len(self._passed_over):
            more = f" and {count - _MOST_NAMED:,} more" if count > _MOST_NAMED else ""
            names = ", ".join(map(str, self._passed_over[:_MOST_NAMED]))
            yield f"These files were not read: {names}{more}. If one of them holds items, import it by its own name."
        for report in reports:
            named = meaning_of_words(Path(report.path).name.partition(".")[0].lower().removesuffix("news"))
            if named in ("fake", "real") and report.labels.keys() == {"none"}:
                yield f"{report.path} has no labels. If all of it is {named}, import it alone with --label-all {named}."
        if unwanted := sorted(code for code in self._languages if code and code not in self._settings.languages):
            yield (
                f"Rows in {', '.join(unwanted)} will be dropped by `curate`. "
                "To keep them, add those codes to `languages` in parakh.toml."
            )
        if unsplit := sum(report.splits["none"] for report in reports):
            yield f"{unsplit:,} rows have no split in a column or a file's name, so Parakh will give them one."
        if held := sum(report.picture_addresses for report in reports if report.holds_pictures):
            yield f"{held:,} pictures are only addresses. To fetch them, import again with --fetch-pictures."
        if any(report.format == "whatsapp" for report in reports):
            yield "Chats are private, and stay out of public releases unless their source sets `share` in sources.toml."

    def _add_path(self, named: File) -> None:
        chosen = self._options.format
        if callable(chosen) and named.path.exists():
            return self._add(Found(named, self._options.format_name), named.path if named.is_folder() else None)
        named = locate(named)
        if not named.is_folder():
            return self._add(Found(named, self._options.format_name, [named]), None)
        inventory = take_inventory(named, self._options, self._options.format_name)
        self._passed_over += (file.path for file in inventory.passed_over)
        before, refusals = len(self.files), []
        for found in inventory.found:
            try:
                self._add(found, named.path)
            except NoTextError as error:  # such as a list of ids, or of accounts, beside the data
                refusals.append(error)
                if all(found.file.path.name != layout.beside for layout in layouts().values()):
                    self._passed_over.append(found.file.path)
        if len(self.files) == before:
            raise refusals[0] if refusals else ParakhError(f"{named.path} holds no {chosen or 'importable'} files.")
        return None

    def _add(self, found: Found, folder: Path | None) -> None:
        report, folder = FileReport(str(found.file.path), found.format or ""), folder or found.file.path.parent
        given = InputFile(found.file, self._options, self._settings, report, folder, found.members, found.split)
        name = report.format = found.format or recognise(given)
        # The addresses in datasets, exports and saved pages can run to millions, so they wait to be asked for.
        report.holds_pictures = not (name == PLAIN or callable(self._options.format) or self._options.fetch_pictures)
        if callable(function := self._options.format):
            rows = read_with(function, name, found.file.path)
            self._readings[id(given)] = Table(given, layouts()[PLAIN], rows.__iter__)
        elif name == TEXTS:
            self._readings[id(given)] = Table(given, layouts()[PLAIN], partial(read_text_files, given))
        elif given.layout and not found.file.is_folder():
            self._readings[id(given)] = Table(given, given.layout, partial(rows_of_file, given, given.layout))
        else:
            self._readings[id(given)] = READERS[name](given)
        self.files.append(given)

    def _complete(self, given: InputFile, arrival: Arrival) -> None:
        """Add what the curator said of all rows."""
        options, record = self._options, arrival.record
        if kind := self.page_kind if arrival.page else options.kind:
            record["kind"] = kind
        if options.label_all:
            record["given_label"] = options.label_all
        if language := options.language or (given.layout and given.layout.language):
            record.setdefault("declared_language", language)
        if options.keep_splits and given.named_split:
            record.setdefault("given_split", given.named_split)
        if "picture_links" in record or arrival.page:
            addresses = sum("sha256" not in link for link in record.get("picture_links", ()))
            given.report.picture_addresses += addresses
            if (addresses or arrival.page) and given.report.holds_pictures:
                record.setdefault("details", {})["hold_pictures"] = True

    def _contradiction(self, arrival: Arrival) -> str | None:
        """One of the two columns is then about something else, and there is no telling which."""
        label, rating = arrival.record.get("given_label"), arrival.record.get("rating")
        if label and rating and label_of(read_verdict(rating, self._settings.ratings)) not in (None, label):
            return (
                f"it is labelled {label}, but rated '{rating[:40]}'; "
                "leave one of them unread with --column label= or --column rating="
            )
        return None

    def _count(self, report: FileReport, line: int, arrival: Arrival) -> None:
        record = arrival.record
        label = record.get("given_label")
        if rating := record.get("rating"):
            if not (verdict := read_verdict(rating, self._settings.ratings)):
                message = f"the rating '{rating[:40]}' is not understood; see [ratings] in parakh.toml"
                report.warn("rating", line, message)
            label = label_of(verdict) if verdict else label
        report.labels[label or "none"] += 1
        report.kinds[record["kind"]] += 1
        self._languages[record.get("declared_language")] += 1
        if self._options.keep_splits:
            report.splits[record.get("given_split", "none")] += 1


def _check(options: ImportOptions, own_formats: Mapping[str, str]) -> None:
    if isinstance(options.format, str) and options.format not in format_names():
        known = ", ".join((*format_names(), *own_formats))
        raise ParakhError(f"There is no format '{options.format}'. The formats are {known}.")
    if options.picture_folder and not options.picture_folder.is_dir():
        raise ParakhError(f"There is no folder {options.picture_folder}.")
    require_fields(options.columns)
