"""WARC files and saved HTML. Pages are kept raw, and the `extract` step reads them as it does a crawl's."""

import re
from collections.abc import Iterator
from hashlib import sha256
from itertools import chain

from warcio.archiveiterator import ArchiveIterator
from warcio.exceptions import ArchiveLoadFailed
from warcio.recordloader import ArcWarcRecord

from parakh.corpus.errors import ParakhError
from parakh.crawler.arrivals import Arrival, present
from parakh.crawler.importing.files import Fault
from parakh.crawler.importing.inputs import InputFile, Readings, Skip
from parakh.crawler.markup import parse_html, select
from parakh.crawler.opt_outs import opt_outs
from parakh.crawler.warc import RawPage
from parakh.crawler.web.addresses import followable

HTML_SUFFIXES = (".html", ".htm", ".xhtml")
_SAVED_FROM = re.compile(r"<!--\s*(?:saved from url=\(\d+\)|Page saved with SingleFile\s+url:\s*)(\S+)")
_MAY_STATE_ADDRESS = re.compile(r"<(?i:link|meta)\s(?=[^<>]*?(?:anonical|og:url))[^<>]*>")
_STATED_ADDRESSES = "//link[translate(@rel, 'C', 'c')='canonical'] | //meta[@property='og:url']"
_LINE_ENDINGS = ("\r\n", *"\r\v\f\x1c\x1d\x1e\x85\u2028\u2029")
_NO_ADDRESS = "file:///saved/a-page-without-an-address.html"


def read_warc(given: InputFile) -> Readings:
    """A record's place in the file counts as its line."""
    place = 0
    with given.file.binary() as stream:
        try:
            for place, record in enumerate(ArchiveIterator(stream), 1):
                yield _warc_page(given, place, record)
        except ArchiveLoadFailed:
            if place:
                yield Fault(place + 1, "it is not a WARC record, so the rest of the file cannot be read")
    if not place:
        raise ParakhError(f"{given.file.path} is not a WARC file.")


def _warc_page(given: InputFile, place: int, record: ArcWarcRecord) -> tuple[int, Arrival | Skip] | Fault:
    if record.rec_type not in ("response", "resource"):
        return place, Skip(f"{record.rec_type} record")
    http = record.http_headers
    if http and http.get_statuscode() != "200":
        return place, Skip(f"HTTP {http.get_statuscode()}")
    headers = http.headers if http else [("Content-Type", record.content_type or "")]
    url = followable(record.rec_headers.get_header("WARC-Target-URI"), "")
    if not url or "html" not in (RawPage(url, headers, b"").content_type or "html").lower():
        return place, Skip("not a web page")
    page = RawPage(url, headers, record.content_stream().read(_most_bytes(given) + 1))
    if not record.raw_stream.read(1) and record.raw_stream.tell() < (record.length or 0):
        return Fault(place, "the file ends in the middle of this page")
    return _arrival(given, place, page, page.html())


def read_html(given: InputFile) -> Readings:
    """A file, or those of a folder. A browser's `_files` folders hold frames and adverts, not pages."""
    for place, file in enumerate(given.members, 1):
        if (path := file.path).parent != given.folder and path.parent.name.endswith("_files"):
            yield place, Skip("part of another page")
            continue
        try:
            with file.binary() as stream:
                body = stream.read(_most_bytes(given) + 1)
        except ParakhError as error:
            yield Fault(place, str(error))
            continue
        charset = f"; charset={given.file.encoding.removesuffix('-sig')}" if given.file.encoding else ""
        page = RawPage(_NO_ADDRESS, [("Content-Type", f"text/html{charset}")], body)
        html = page.html()
        reading = _arrival(given, place, page._replace(url=_own_address(html) or _NO_ADDRESS), html)
        yield Fault(place, f"{path.name}: {reading.message}") if isinstance(reading, Fault) else reading


def _own_address(html: str) -> str | None:
    """The page is parsed only as far as the first tag that may state it, if that one does."""

    def stated(part: str) -> Iterator[str | None]:
        yield from (tag.get("href") or tag.get("content") for tag in select(parse_html(part), _STATED_ADDRESSES))

    first = _MAY_STATE_ADDRESS.search(html)
    parts = (html[: first.end()], html) if first else ()
    links = chain(_SAVED_FROM.findall(html[:2000]), chain.from_iterable(map(stated, parts)))
    return next(filter(None, (followable(link, "") for link in links)), None)


def _most_bytes(given: InputFile) -> int:
    return int(given.settings.crawl.max_page_mb * 1e6)


def _arrival(given: InputFile, place: int, page: RawPage, html: str) -> tuple[int, Arrival | Skip] | Fault:
    if len(page.body) > _most_bytes(given):
        return Fault(place, f"it is larger than the limit of {given.settings.crawl.max_page_mb:g} MB")
    if opt_outs(page.headers, html) - {"noimageai"}:
        return place, Skip("opted out")
    record = present(kind="article", url=None if page.url == _NO_ADDRESS else page.url)
    # Each capture of an address is an item, and `dedup` keeps one.
    return place, Arrival(record, (page.url, _content_hash(html)), unique=True, page=page)


def _content_hash(html: str) -> str:
    """The same whichever line endings it was saved with. Replacing them takes a fraction of the time of splitting."""
    for ending in _LINE_ENDINGS:
        if ending[0] in html:
            html = html.replace(ending, "\n")
    return sha256(html.removesuffix("\n").encode(errors="replace")).hexdigest()
