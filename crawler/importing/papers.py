"""The papers' datasets that are not tables: HEMT-Fake, Weibo, and FakeNewsNet as its downloader leaves it."""

import re
import zlib
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, suppress
from dataclasses import replace
from functools import partial
from itertools import chain
from json import detect_encoding
from pathlib import Path, PurePosixPath
from typing import IO
from zipfile import BadZipFile, ZipFile

from parakh.corpus.errors import ParakhError
from parakh.crawler.arrivals import Arrival, present
from parakh.crawler.importing import cells
from parakh.crawler.importing.documents import read_documents
from parakh.crawler.importing.files import LONGEST_ROW, Fault, bounded_lines, files_under
from parakh.crawler.importing.job import Job, Readings, Skip
from parakh.crawler.importing.pictures import references
from parakh.crawler.social.posts import MISSHAPEN, Json, describe
from parakh.crawler.social.x import read_v1

HEMT_NAME = re.compile(r"([a-z]+)[_ ](fake|real)[_ ]news", re.IGNORECASE)
NEWS_CONTENT = "news content.json"
_WEIBO_FIELDS = (
    *("id", "account", "url", "account_url", "time", "original", "shares", "replies", "likes", "account_id"),
    *("verified", "followers", "friends", "posts", "platform"),
)
_WEIBO_HEAD = re.compile(r"\d+(?:\|[^|]*){14}")

Member = tuple[PurePosixPath, Callable[[], AbstractContextManager[IO[bytes]]]]


def read_hemt(job: Job) -> Readings:
    """One article in each text file, with its headline on the first line. A file's place counts as its line."""
    for place, (path, opened) in enumerate(_members(job), 1):
        named = HEMT_NAME.match(path.name) or HEMT_NAME.match(path.parent.name)
        if not named or path.suffix != ".txt" or path.name.startswith("._") or "__MACOSX" in path.parts:
            yield place, Skip("not an article")
            continue
        try:
            with opened() as stream:
                content = stream.read(LONGEST_ROW + 1)
            if len(content) > LONGEST_ROW:
                raise ValueError(f"larger than the limit of {LONGEST_ROW:,} bytes")
            whole = cells.text(content.decode(job.file.encoding or detect_encoding(content), "surrogateescape"))
        except (ValueError, RuntimeError, BadZipFile, zlib.error) as error:
            yield Fault(place, f"{path.name}: {error}")
            continue
        title, _, body = whole.partition("\n")
        record = present(
            kind="article",
            external_id=path.stem,
            title=title.strip() if body else None,
            text=body.strip() or title,
            given_label=named[2].lower(),
            declared_language=cells.language(named[1]),
        )
        yield place, Arrival(record, (named[0].lower(), path.stem, whole))


def _members(job: Job) -> Iterator[Member]:
    if job.file.path.is_dir():
        for path in files_under(job.file.path):
            yield PurePosixPath(path.as_posix()), replace(job.file, path=path).binary
        return
    with job.file.archive() as outer:
        # Zenodo's "Download all" is a zip of the four zips.
        inner = [name for name in outer.namelist() if name.endswith(".zip") and "__MACOSX" not in name]
        archives = [outer, *(ZipFile(outer.open(name)) for name in inner)]
        job.file.allow(sum(member.file_size for archive in archives for member in archive.infolist()))
        for archive in archives:
            for member in archive.infolist():
                if not member.is_dir() and member.filename not in inner:
                    yield PurePosixPath(member.filename.replace("\\", "/")), partial(archive.open, member)


def read_weibo(job: Job) -> Readings:
    """Three lines for each post: its figures, its pictures, and its text. The file's name holds the label."""
    name = job.file.path.name.lower()
    label = "real" if "nonrumor" in name else "fake" if "rumor" in name else None
    block: list[str] = []
    start = 1
    with job.file.text() as stream:
        for line, text in enumerate(chain(bounded_lines(stream, job.file.path), [None]), 1):
            if text is None or _WEIBO_HEAD.fullmatch(text):
                if len(block) > 1 and _WEIBO_HEAD.fullmatch(block[0]):
                    yield start, _weibo_post(job, start, block, label)
                elif any(map(str.strip, block)):
                    yield Fault(start, "it is not the three lines of a Weibo post")
                start, block = line, []
            elif len(block) >= 3 and text.strip():
                yield Fault(line, "it does not start a Weibo post, which takes 15 fields")
                continue
            block.append(text or "")


def _weibo_post(job: Job, line: int, block: list[str], label: str | None) -> Arrival:
    head = dict(zip(_WEIBO_FIELDS, map(cells.value, block[0].split("|")), strict=True))
    text = "".join(block[2:3]).strip()
    social = present(account=head["account"], verified=head["verified"] != "0" if head["verified"] else None)
    for figure in ("shares", "replies", "likes", "followers", "friends", "posts"):
        with suppress(ValueError):
            social[figure] = cells.count(head[figure])
    record = present(
        kind="post",
        external_id=head["id"],
        text=text,
        url=head["url"],
        published_at=cells.moment(head["time"]),
        given_label=label,
        declared_language="zh",
        social=social,
    )
    arrival = Arrival(record, (head["id"], text))
    for address in map(str, references(block[1])):
        job.attach(line, arrival, job.pictures.named(PurePosixPath(address).stem) or address)
    return arrival


def read_fakenewsnet(job: Job) -> Readings:
    """A folder for each story, under `fake` or `real`: its article, and the tweets and retweets that spread it."""
    stories = [path.parent for path in files_under(job.file.path) if path.name == NEWS_CONTENT]
    files = ((story, path) for story in stories for path in files_under(story) if path.suffix == ".json")
    for place, (story, path) in enumerate(files, 1):
        try:
            arrivals = [a for record in _records(job, path) for a in _story_items(story, path, record)]
        except MISSHAPEN as error:
            yield Fault(place, f"{path}: {describe(error)}")
            continue
        for arrival in arrivals:
            arrival.stories += (story.name,)
            yield place, arrival
        if not arrivals:
            yield place, Skip("no post")


def _records(job: Job, path: Path) -> Iterator[Json]:
    try:
        yield from (d.value for d in read_documents(replace(job.file, path=path)) if not isinstance(d, Fault))
    except ParakhError:
        raise ValueError("it is not valid JSON") from None


def _story_items(story: Path, path: Path, record: Json) -> list[Arrival]:
    """Only the article gets the label: a tweet that links to a false story may be debunking it."""
    if path.name != NEWS_CONTENT:
        tweets = {"tweets": [record], "retweets": record.get("retweets", [])}.get(path.parent.name, [])
        return list(map(read_v1, tweets))
    article = present(
        kind="article",
        external_id=story.name,
        **{field: cells.text(record.get(field)) for field in ("title", "text", "url")},
        author=", ".join(record.get("authors") or ()),
        published_at=cells.moment(cells.value(record.get("publish_date"))),
        picture_links=[{"url": address} for address in references(record.get("top_img"))],
        given_label=story.parent.name if story.parent.name in ("fake", "real") else None,
        declared_language="en",
    )
    return [Arrival(article, ("article", story.parent.name, story.name))]
