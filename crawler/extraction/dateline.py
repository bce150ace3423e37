"""When an article was published. A date elsewhere on the page, or that of an update, is never taken for it."""

import re
from collections.abc import Iterator
from functools import cache

from parakh.corpus.dates import parse_time
from parakh.corpus.languages import known_languages
from parakh.corpus.text import fold, words
from parakh.crawler.extraction.schema_org import Node, strings, types_of
from parakh.crawler.markup import Element, following, is_small, text_of

_META_TAGS = (
    *("article:published_time", "og:article:published_time", "og:published_time", "datepublished", "publishdate"),
    *("publish-date", "publish_date", "published_time", "pubdate", "dc.date.issued", "dcterms.issued"),
)
_LONGEST_DATELINE = 80  # characters
_DATE_CLASS = re.compile("publish|posted|(?<!up)date", re.IGNORECASE)
_UPDATE_CLASS = re.compile("update|modif", re.IGNORECASE)


def declared_date(article: Node, nodes: list[Node], tags: dict[str, str]) -> str | None:
    """The first date in the page's metadata, in the fullest form in which the metadata repeats it."""
    times = list(filter(None, map(parse_time, _declarations(article, nodes, tags))))
    return max((time for time in times if time.startswith(times[0])), key=len, default=None)


def shown_date(root: Element, headline: Element | None) -> str | None:
    """The date shown under the headline, if its markup or its wording says that it is one."""
    published, updated = _dateline_words()
    for element in following(root, headline):
        if element.tag in ("aside", "h1", "h3"):  # other stories begin
            break
        if not is_small(element, 5) or len(text := text_of(element)) > _LONGEST_DATELINE:
            continue
        names = element.get("class", "")
        said = set(words(fold(text)))
        around = words(fold(next(element.iterancestors()).text or ""))[-3:]
        if (_UPDATE_CLASS.search(names) and "publish" not in names) or updated & {*said, *around}:
            continue
        is_dateline = element.tag == "time" or _DATE_CLASS.search(names) or said & published
        if is_dateline and (time := parse_time(element.get("datetime", "")) or parse_time(text)):
            return time
    return None


def _declarations(article: Node, nodes: list[Node], tags: dict[str, str]) -> Iterator[str]:
    yield from strings(article.get("datePublished"))
    yield from (tags[tag] for tag in _META_TAGS if tag in tags)
    for node in nodes:
        if types_of(node) & {"webpage", "claimreview"}:
            yield from strings(node.get("datePublished"))


@cache
def _dateline_words() -> tuple[set[str], set[str]]:
    calendars = [language.calendar for language in known_languages().values()]
    return (
        {fold(word) for calendar in calendars for word in calendar.published},
        {fold(word) for calendar in calendars for word in calendar.updated},
    )
