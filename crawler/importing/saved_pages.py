"""WARC files and saved HTML. Pages are kept raw, and the `extract` step reads them as it does a crawl's."""

import re
from dataclasses import replace
from hashlib import sha256

from selectolax.lexbor import LexborHTMLParser
from warcio.archiveiterator import ArchiveIterator
from warcio.exceptions import ArchiveLoadFailed
from warcio.recordloader import ArcWarcRecord

from parakh.corpus.errors import ParakhError
from parakh.crawler.arrivals import Arrival, present
from parakh.crawler.importing.files import Fault, files_under, suffix_of
from parakh.crawler.importing.job import Job, Readings, Skip
from parakh.crawler.opt_outs import opt_outs
from parakh.crawler.warc import RawPage
from parakh.crawler.web.addresses import followable

HTML_SUFFIXES = (".html", ".htm", ".xhtml")
_SAVED_FROM = re.compile(r"<!--\s*(?:saved from url=\(\d+\)|Page saved with SingleFile\s+url:\s*)(\S+)")
_NO_ADDRESS = "file:///saved/a-page-without-an-address.html"


def read_warc(job: Job) -> Readings:
    """A record's place in the file counts as its line."""
    place = 0
    with job.file.binary() as stream:
        try:
            for place, record in enumerate(ArchiveIterator(stream), 1):
                yield _warc_page(job, place, record)
        except ArchiveLoadFailed:
            if place:
                yield Fault(place + 1, "it is not a WARC record, so the rest of the file cannot be read")
    if not place:
        raise ParakhError(f"{job.file.path} is not a WARC file.")


def _warc_page(job: Job, place: int, record: ArcWarcRecord) -> tuple[int, Arrival | Skip] | Fault:
    if record.rec_type not in ("response", "resource"):
        return place, Skip(f"{record.rec_type} record")
    http = record.http_headers
    if http and http.get_statuscode() != "200":
        return place, Skip(f"HTTP {http.get_statuscode()}")
    headers = http.headers if http else [("Content-Type", record.content_type or "")]
    url = followable(record.rec_headers.get_header("WARC-Target-URI"), "")
    if not url or "html" not in (RawPage(url, headers, b"").content_type or "html").lower():
        return place, Skip("not a web page")
    page = RawPage(url, headers, record.content_stream().read(_most_bytes(job) + 1))
    if not record.raw_stream.read(1) and record.raw_stream.tell() < (record.length or 0):
        return Fault(place, "the file ends in the middle of this page")
    return _arrival(job, place, page)


def read_html(job: Job) -> Readings:
    """A file, or those of a folder. A browser's `_files` folders hold frames and adverts, not pages."""
    root = job.file.path
    found = [path for path in files_under(root) if suffix_of(path) in HTML_SUFFIXES] if root.is_dir() else [root]
    for place, path in enumerate(found, 1):
        if path.parent != root and path.parent.name.endswith("_files"):
            yield place, Skip("part of another page")
            continue
        try:
            with replace(job.file, path=path).binary() as stream:
                body = stream.read(_most_bytes(job) + 1)
        except ParakhError as error:
            yield Fault(place, str(error))
            continue
        charset = f"; charset={job.file.encoding.removesuffix('-sig')}" if job.file.encoding else ""
        page = RawPage(_NO_ADDRESS, [("Content-Type", f"text/html{charset}")], body)
        reading = _arrival(job, place, page._replace(url=_own_address(page.html()) or _NO_ADDRESS))
        yield Fault(place, f"{path.name}: {reading.message}") if isinstance(reading, Fault) else reading


def _own_address(html: str) -> str | None:
    tags = LexborHTMLParser(html).css("link[rel=canonical], meta[property='og:url']")
    stated = (tag.attributes.get("href") or tag.attributes.get("content") for tag in tags)
    return next(filter(None, (followable(link, "") for link in (*_SAVED_FROM.findall(html[:2000]), *stated))), None)


def _most_bytes(job: Job) -> int:
    return int(job.settings.crawl.max_page_mb * 1e6)


def _arrival(job: Job, place: int, page: RawPage) -> tuple[int, Arrival | Skip] | Fault:
    if len(page.body) > _most_bytes(job):
        return Fault(place, f"it is larger than the limit of {job.settings.crawl.max_page_mb:g} MB")
    html = page.html()
    if opt_outs(page.headers, html) - {"noimageai"}:
        return place, Skip("opted out")
    record = present(kind="article", url=None if page.url == _NO_ADDRESS else page.url)
    # Each capture of an address is an item, and `dedup` keeps one.
    content = sha256("\n".join(html.splitlines()).encode(errors="replace")).hexdigest()
    return place, Arrival(record, (page.url, content), unique=True, page=page)
