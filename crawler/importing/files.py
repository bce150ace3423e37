"""Opens what is imported: gzipped or not, and never past the limit on unpacked size."""

import gzip
import io
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from json import detect_encoding
from pathlib import Path
from typing import IO, Any, NamedTuple
from zipfile import BadZipFile, ZipFile

from parakh.corpus.errors import ParakhError
from parakh.corpus.settings.intake import ImportSettings

GIGABYTE = 1_000_000_000
LONGEST_ROW = 10_000_000  # characters
BROKEN_TEXT = "it is not valid UTF-8; name the file's encoding, as in --encoding cp1252 for a CSV from Excel on Windows"
_CHUNK = 1 << 20  # bytes


class Fault(NamedTuple):
    """A row that cannot be read."""

    line: int
    message: str


@dataclass(frozen=True)
class File:
    path: Path
    encoding: str | None = None
    max_unpacked_gb: float = ImportSettings().max_unpacked_gb

    @property
    def suffix(self) -> str:
        return suffix_of(self.path)

    def allow(self, unpacked_bytes: int) -> None:
        if unpacked_bytes > self.max_unpacked_gb * GIGABYTE:
            raise ParakhError(
                f"{self.path} unpacks to more than {self.max_unpacked_gb:g} GB. "
                "If that is expected, raise `max_unpacked_gb` under [imports] in parakh.toml."
            )

    @contextmanager
    def binary(self) -> Iterator[IO[bytes]]:
        try:
            with self.path.open("rb") as raw:
                packed = raw.peek(2).startswith(b"\x1f\x8b")
                yield io.BufferedReader(_Unpacking(gzip.GzipFile(fileobj=raw), self)) if packed else raw
        except (EOFError, zlib.error, gzip.BadGzipFile, BadZipFile) as error:
            raise ParakhError(f"{self.path} is damaged or cut short: {error}.") from None
        except (FileNotFoundError, IsADirectoryError, PermissionError) as error:
            raise ParakhError(f"Cannot read {self.path}: {error.strerror}.") from None

    @contextmanager
    def text(self) -> Iterator[IO[str]]:
        """Bytes that do not decode become lone surrogates, so that only their row fails."""
        with self.binary() as stream:
            encoding = self.encoding or detect_encoding(stream.read(4))
            stream.seek(0)
            try:
                yield io.TextIOWrapper(stream, encoding, "surrogateescape")
            except UnicodeError:
                raise ParakhError(f"{self.path} is not {encoding} text throughout. Save it as UTF-8.") from None

    @contextmanager
    def archive(self) -> Iterator[ZipFile]:
        """Members are read in place. Nothing is ever extracted, so their names cannot lead anywhere."""
        with self.binary() as stream, ZipFile(stream) as archive:
            self.allow(sum(member.file_size for member in archive.infolist()))
            yield archive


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
        and not any(part.startswith((".", "__MACOSX", "~$")) for part in path.relative_to(folder).parts)
        # The Hugging Face cache keeps every file as a link into `blobs`.
        and (path.resolve().is_relative_to(inside) or path.resolve().parent == inside.parent.parent / "blobs")
    ]


class _Unpacking(io.RawIOBase):
    def __init__(self, stream: gzip.GzipFile, file: File) -> None:
        self._stream = stream
        self._file = file

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        size = self._stream.readinto(buffer)
        self._file.allow(self._stream.tell())
        return size

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        if whence == io.SEEK_END:
            # gzip would get there without counting.
            while self.read(_CHUNK):
                pass
            whence = io.SEEK_CUR
        return self._stream.seek(offset, whence)
