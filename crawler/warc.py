"""Raw responses in WARC files. Each record is a gzip member of its own, so it can be read or erased alone."""

import gzip
import os
from collections.abc import Iterable, Sequence
from http import HTTPStatus
from io import BytesIO
from itertools import accumulate, pairwise
from typing import Any, NamedTuple

from isal import igzip
from w3lib.encoding import html_to_unicode
from warcio.archiveiterator import ArchiveIterator
from warcio.statusandheaders import StatusAndHeaders, StatusAndHeadersParser
from warcio.warcwriter import WARCWriter

from parakh.corpus.errors import DamagedFileError
from parakh.corpus.folder import Corpus
from parakh.corpus.nested import Capture

_FILE_BYTES = 1_000_000_000
# The body is stored decoded, and cookies are not the curator's to keep.
_LEFT_OUT = frozenset({"content-encoding", "transfer-encoding", "content-length", "set-cookie"})


class RawPage(NamedTuple):
    url: str
    headers: list[tuple[str, str]]
    body: bytes

    @property
    def content_type(self) -> str:
        return next((value for name, value in self.headers if name.lower() == "content-type"), "")

    def html(self) -> str:
        return html_to_unicode(self.content_type, self.body)[1]


def pack(page: RawPage) -> bytes:
    headers = [(name, value) for name, value in page.headers if name.lower() not in _LEFT_OUT]
    headers.append(("Content-Length", str(len(page.body))))
    status = StatusAndHeaders(f"{HTTPStatus.OK} OK", headers, protocol="HTTP/1.1")
    return bytes(igzip.compress(_record(page.url, "response", page.body, http_headers=status)))


def unpack(member: bytes) -> RawPage:
    # Left to itself, warcio skips the HTTP headers of a saved page whose address is not a web address.
    record = next(ArchiveIterator(BytesIO(igzip.decompress(member)), no_record_parse=True))
    http = StatusAndHeadersParser([], verify=False).parse(record.raw_stream)
    return RawPage(record.rec_headers["WARC-Target-URI"], http.headers, record.raw_stream.read())


def append(corpus: Corpus, members: Sequence[bytes]) -> list[Capture]:
    """Write records after the last committed one. Call it in the transaction that stores the captures.

    It waits for the disk, which takes as long for many records as for one.
    """
    sql = "SELECT name, length FROM warc_files WHERE length < ? ORDER BY name DESC"
    name, offset = corpus.db.execute(sql, _FILE_BYTES).fetchone() or ("", 0)
    # A file that was deleted or cut short is not written to again, or its lost pages would read as zeros.
    if not name or not is_there(corpus, {"file": name, "offset": 0, "length": offset}):
        name, offset = f"pages-{corpus.db.value('SELECT count(*) FROM warc_files') + 1:05}.warc.gz", 0
    corpus.raw.mkdir(exist_ok=True)
    with (corpus.raw / name).open("ab") as file:
        file.truncate(offset)
        file.writelines(members)
        file.flush()
        os.fsync(file.fileno())
    offsets = list(accumulate(map(len, members), initial=offset))
    corpus.db.execute("REPLACE INTO warc_files VALUES (?, ?)", name, offsets[-1])
    return [{"file": name, "offset": start, "length": end - start} for start, end in pairwise(offsets)]


def read(corpus: Corpus, capture: Capture) -> bytes:
    if not is_there(corpus, capture):
        raise DamagedFileError(f"its raw page is no longer in raw/{capture['file']}")
    with (corpus.raw / capture["file"]).open("rb") as file:
        file.seek(capture["offset"])
        return file.read(capture["length"])


def is_there(corpus: Corpus, capture: Capture) -> bool:
    path = corpus.raw / capture["file"]
    return path.exists() and path.stat().st_size >= capture["offset"] + capture["length"]


def erase(corpus: Corpus, captures: Iterable[Capture]) -> None:
    """Overwrite records with empty ones of the same length, so that the others stay where they are."""

    def blank(padding: int) -> bytes:
        with gzip.GzipFile("-" * padding, "wb", fileobj=(member := BytesIO())) as file:
            file.write(note)
        return member.getvalue()

    note = _record("urn:parakh:purged", "metadata", b"")
    for capture in (one for one in captures if is_there(corpus, one)):
        with (corpus.raw / capture["file"]).open("r+b") as file:
            file.seek(capture["offset"])
            file.write(blank(capture["length"] - len(blank(1)) + 1))


class _Writer(WARCWriter):  # type: ignore[misc]
    def ensure_digest(self, record: Any, block: bool = True, payload: bool = True) -> None:
        """The payload's digest is the one that tools use. The block's is optional, and gzip has its own check."""
        super().ensure_digest(record, False, payload)


def _record(url: str, kind: str, body: bytes, **options: Any) -> bytes:
    writer = _Writer(record := BytesIO(), gzip=False)
    writer.write_record(writer.create_warc_record(url, kind, BytesIO(body), len(body), **options))
    return record.getvalue()
