"""The formats that `import` reads, and how a file shows which it has."""

from collections.abc import Callable
from fnmatch import fnmatch
from functools import cache
from itertools import islice

from parakh.corpus.errors import ParakhError
from parakh.crawler.importing.documents import JSON_SUFFIXES, read_documents
from parakh.crawler.importing.files import Fault, File, bounded_lines
from parakh.crawler.importing.inputs import InputFile, Readings
from parakh.crawler.importing.layouts import PLAIN, layouts
from parakh.crawler.importing.readers.exports import EXPORTS, read_export, recognise_export
from parakh.crawler.importing.readers.papers import read_fakenewsnet, read_hemt, read_weibo
from parakh.crawler.importing.readers.saved_pages import HTML_SUFFIXES, read_html, read_warc
from parakh.crawler.importing.readers.whatsapp import is_chat, read_chat
from parakh.crawler.importing.tables.delimited import is_table
from parakh.crawler.importing.tables.headers import HEADER_WITHIN

TEXTS = "texts"
WARC_SUFFIXES = (".warc", ".arc")
PAGE_FORMATS = ("warc", "html")
READERS: dict[str, Callable[[InputFile], Readings]] = {
    **dict.fromkeys(EXPORTS, read_export),
    "whatsapp": read_chat,
    "hemt": read_hemt,
    "weibo": read_weibo,
    "fakenewsnet": read_fakenewsnet,
    "warc": read_warc,
    "html": read_html,
}
"""For the formats that are not tables."""


def format_names() -> list[str]:
    return sorted({*layouts(), *READERS, TEXTS})


def recognise(given: InputFile) -> str:
    """The format of one file."""
    file, options = given.file, given.options
    if file.suffix in HTML_SUFFIXES:
        return "html"
    if file.suffix in WARC_SUFFIXES:
        return "warc"
    if options.columns or not options.header:
        return PLAIN  # the curator means to say what each column is
    if file.suffix in JSON_SUFFIXES:
        first = next((each for each in islice(read_documents(file), 20) if not isinstance(each, Fault)), None)
        return (first and recognise_export(first, file.suffix)) or PLAIN
    if file.suffix == ".txt" and (found := format_of_txt(file)) not in (PLAIN, TEXTS):
        return found
    try:
        rows = (row[1] for row in islice(given.table.rows(_column_names()), 20) if not isinstance(row, Fault))
        columns = next(rows, {})
    except ParakhError:
        return PLAIN  # reading it says why, with the remedy
    return next((name for name, layout in layouts().items() if layout.fits(columns)), PLAIN)


def format_of_txt(file: File) -> str:
    """A .txt file may be a chat, Weibo's posts, a table, or just a text."""
    if fnmatch(file.path.name, "*_*rumor.txt*"):
        return "weibo"
    with file.text() as stream:
        opening = list(islice(bounded_lines(stream, file.path), HEADER_WITHIN))
    return "whatsapp" if is_chat(opening) else PLAIN if is_table(opening, _column_names()) else TEXTS


@cache
def _column_names() -> set[str]:
    return {name for layout in layouts().values() for name in layout.names}
