"""Opens what is imported: on disk or in a zip, gzipped or not, and never past the limit on unpacked size."""

import gzip
import io
import shutil
import weakref
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from functools import partial
from json import detect_encoding
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, Any, NamedTuple
from zipfile import BadZipFile, ZipFile

from parakh.corpus.errors import ParakhError
from parakh.corpus.settings.intake import ImportSettings

GIGABYTE = 1_000_000_000
LONGEST_ROW = 10_000_000  # characters
BROKEN_TEXT = "it is not valid UTF-8; name the file's encoding, as in --encoding cp1252 for a CSV from Excel on Windows"
_DEEPEST_ZIP = 3
_HIDDEN = (".", "__MACOSX", "~$")
_DAMAGE = (EOFError, zlib.error, gzip.BadGzipFile, BadZipFile)


class Fault(NamedTuple):
    """A row that cannot be read."""

    line: int
    message: str


@dataclass(frozen=True)
class File:
    """A file or a folder. A zip is a folder too, whose members have paths such as data.zip/train.csv."""

    path: Path
    encoding: str | None = None
    limits: ImportSettings = ImportSettings()  # noqa: RUF009 (it is frozen)
    archive: Archive | None = None

    @property
    def suffix(self) -> str:
        return suffix_of(self.path)

    def at(self, path: Path) -> File:
        """Another file on the same disk or in the same zip."""
        return replace(self, path=path)

    def is_file(self) -> bool:
        return self.path in self.archive.members if self.archive else self.path.is_file()

    def is_folder(self) -> bool:
        return self.path in self.archive.folders if self.archive else self.path.is_dir()

    def contents(self) -> list[File]:
        """The files in a folder and below it, in order."""
        if self.archive:
            return [self.at(path) for path in self.archive.members if path.is_relative_to(self.path)]
        return list(map(self.at, files_under(self.path)))

    def unzipped(self) -> File:
        """A zip as a folder, and anything else as it is."""
        return replace(self, archive=Archive(self)) if self.suffix == ".zip" and self.is_file() else self

    def allow(self, unpacked_bytes: int) -> None:
        if unpacked_bytes > self.limits.max_unpacked_gb * GIGABYTE:
            raise ParakhError(
                f"{self.path} unpacks to more than {self.limits.max_unpacked_gb:g} GB. "
                "If that is expected, raise `max_unpacked_gb` under [imports] in parakh.toml."
            )

    @contextmanager
    def binary(self) -> Iterator[io.BufferedReader]:
        try:
            with self.archive.open(self.path) if self.archive else self.path.open("rb") as raw:
                if raw.peek(2).startswith(b"\x1f\x8b"):
                    yield io.BufferedReader(_Unpacking(gzip.GzipFile(fileobj=raw), self))
                else:
                    yield raw
        except _DAMAGE as error:
            raise ParakhError(f"{self.path} is damaged or cut short: {error}.") from None
        except (FileNotFoundError, IsADirectoryError, PermissionError) as error:
            raise ParakhError(f"Cannot read {self.path}: {error.strerror}.") from None

    @contextmanager
    def seekable(self) -> Iterator[IO[bytes]]:
        """A real file. What is packed is copied to one that has no name, and so cannot outlive the process."""
        with self.binary() as stream:
            if isinstance(stream.raw, io.FileIO):
                yield stream
                return
            with TemporaryFile() as copy:
                shutil.copyfileobj(stream, copy)
                copy.seek(0)
                yield copy

    @contextmanager
    def text(self) -> Iterator[IO[str]]:
        """Bytes that do not decode become lone surrogates, so that only their row fails."""
        with self.binary() as stream:
            encoding = self.encoding or detect_encoding(stream.peek(4)[:4])
            try:
                yield io.TextIOWrapper(stream, encoding, "surrogateescape")
            except UnicodeError:
                raise ParakhError(f"{self.path} is not {encoding} text throughout. Save it as UTF-8.") from None

    def whole_text(self) -> str:
        """For a file that is one record."""
        with self.text() as stream:
            if len(text := stream.read(LONGEST_ROW + 1)) > LONGEST_ROW:
                raise ParakhError(f"{self.path} is longer than the limit of {LONGEST_ROW:,} characters.")
        return text


class Archive:
    """An open zip. Its members are read in place and never extracted, so their names cannot lead anywhere."""

    def __init__(self, file: File) -> None:
        self._outer: tuple[Archive, ...] = (*file.archive._outer, file.archive) if file.archive else ()
        if len(self._outer) == _DEEPEST_ZIP:
            raise ParakhError(f"{file.path} lies in more than {_DEEPEST_ZIP} zips, one inside another. Unpack them.")
        with ExitStack() as stack:
            try:
                self._zip = stack.enter_context(ZipFile(stack.enter_context(file.seekable())))
            except (NotImplementedError, ValueError) as error:
                raise BadZipFile(error) from None
            weakref.finalize(self, stack.pop_all().close)
        # Zips in a zip share one allowance.
        self._unpacked = 0
        outermost = (*self._outer, self)[0]
        outermost._unpacked += sum(member.file_size for member in self._zip.infolist())
        file.allow(outermost._unpacked)
        named = {Path(m.filename.replace("\\", "/").lstrip("/")): m for m in self._zip.infolist() if not m.is_dir()}
        self.members = {file.path / name: named[name] for name in sorted(named) if name.name and not _is_hidden(name)}
        self.folders = {
            file.path,
            *(up for folder in {p.parent for p in self.members} for up in (folder, *folder.parents)),
        }

    def open(self, path: Path) -> io.BufferedReader:
        if self.members[path].flag_bits & 1:
            raise ParakhError(f"{path} is locked with a password. Unpack the zip, and import its folder.")
        try:
            return io.BufferedReader(self._zip.open(self.members[path]))  # type: ignore[arg-type]
        except (NotImplementedError, OSError, ValueError) as error:
            raise ParakhError(f"{path} cannot be unpacked ({error}). Unpack the zip, and import its folder.") from None


def suffix_of(path: Path) -> str:
    return Path(path.name.lower().removesuffix(".gz")).suffix


def bounded_lines(stream: IO[str], path: Path) -> Iterator[str]:
    for number, line in enumerate(iter(partial(stream.readline, LONGEST_ROW + 1), ""), 1):
        if len(line) > LONGEST_ROW:
            raise ParakhError(f"{path}, line {number}: longer than the limit of {LONGEST_ROW:,} characters.")
        yield line


def files_under(folder: Path) -> list[Path]:
    """In order, without hidden files or links that lead out of the folder."""
    inside = folder.resolve()
    return [
        path
        for path in sorted(folder.rglob("*"))
        if path.is_file()
        and not _is_hidden(path.relative_to(folder))
        and (not path.is_symlink() or _stays_inside(path.resolve(), inside))
    ]


def _stays_inside(target: Path, folder: Path) -> bool:
    # The Hugging Face cache keeps every file as a link into `blobs`.
    return target.is_relative_to(folder) or target.parent == folder.parent.parent / "blobs"


def _is_hidden(relative: Path) -> bool:
    return any(part.startswith(_HIDDEN) for part in relative.parts)


class _Unpacking(io.RawIOBase):
    def __init__(self, stream: gzip.GzipFile, file: File) -> None:
        self._stream = stream
        self._file = file

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        size = self._stream.readinto(buffer)
        self._file.allow(self._stream.tell())
        return size
