"""The papers' datasets that are not tables: HEMT-Fake, Weibo, and FakeNewsNet as its downloader leaves it."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import chain
from pathlib import Path, PurePosixPath

from parakh.corpus.errors import ParakhError
from parakh.crawler.arrivals import Arrival, present
from parakh.crawler.importing import cells
from parakh.crawler.importing.documents import read_documents
from parakh.crawler.importing.files import Fault, File, bounded_lines
from parakh.crawler.importing.inputs import InputFile, Readings, Skip
from parakh.crawler.importing.pictures import references
from parakh.crawler.social.posts import MISSHAPEN, Json, describe
from parakh.crawler.social.x import read_v1

_HEMT_NAME = re.compile(r"([a-z]+)[_ ](fake|real)[_ ]news", re.IGNORECASE)
NEWS_CONTENT = "news content.json"
_WEIBO_FIELDS = (
    *("id", "account", "url", "account_url", "time", "original", "shares", "replies", "likes", "account_id"),
    *("verified", "followers", "friends", "posts", "platform"),
)
_WEIBO_HEAD = re.compile(r"\d+(?:\|[^|]*){14}")


def is_hemt(files: Sequence[File]) -> bool:
    named = {(found[1].lower(), found[2].lower()) for file in files if (found := _hemt_name(file))}
    return len(named) > 1 or any(cells.language(language) for language, _ in named)


def _hemt_name(file: File) -> re.Match[str] | None:
    return (
        (_HEMT_NAME.match(file.path.name) or _HEMT_NAME.match(file.path.parent.name)) if file.suffix == ".txt" else None
    )


def read_hemt(given: InputFile) -> Readings:
    """One article in each text file, with its headline on the first line. A file's place counts as its line."""
    for place, file in enumerate(given.members, 1):
        if not (named := _hemt_name(file)):
            yield place, Skip("not an article")
            continue
        try:
            whole, path = file.whole_text().strip(), file.path
        except ParakhError as error:
            yield Fault(place, str(error))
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


def read_weibo(given: InputFile) -> Readings:
    """Three lines for each post: its figures, its pictures, and its text. The file's name holds the label."""
    name = given.file.path.name.lower()
    label = "real" if "nonrumor" in name else "fake" if "rumor" in name else None
    block: list[str] = []
    start = 1
    with given.file.text() as stream:
        for line, text in enumerate(chain(bounded_lines(stream, given.file.path), [None]), 1):
            if text is None or _WEIBO_HEAD.fullmatch(text):
                if len(block) > 1 and _WEIBO_HEAD.fullmatch(block[0]):
                    yield start, _weibo_post(given, start, block, label)
                elif any(map(str.strip, block)):
                    yield Fault(start, "it is not the three lines of a Weibo post")
                start, block = line, []
            elif len(block) >= 3 and text.strip():
                yield Fault(line, "it does not start a Weibo post, which takes 15 fields")
                continue
            block.append(text or "")


def _weibo_post(given: InputFile, line: int, block: list[str], label: str | None) -> Arrival:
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
        given.attach(line, arrival, given.pictures.named(PurePosixPath(address).stem) or address)
    return arrival


def read_fakenewsnet(given: InputFile) -> Readings:
    """A folder for each story, under `fake` or `real`: its article, and the tweets and retweets that spread it."""
    stories = {file.path.parent for file in given.members if file.path.name == NEWS_CONTENT}
    within = (
        (next(filter(stories.__contains__, f.path.parents), None), f) for f in given.members if f.suffix == ".json"
    )
    for place, (story, file) in enumerate(((story, file) for story, file in within if story), 1):
        try:
            arrivals = [a for record in _records(file) for a in _story_items(story, file.path, record)]
        except MISSHAPEN as error:
            yield Fault(place, f"{file.path}: {describe(error)}")
            continue
        for arrival in arrivals:
            arrival.stories += (story.name,)
            yield place, arrival
        if not arrivals:
            yield place, Skip("no post")


def _records(file: File) -> Iterator[Json]:
    try:
        yield from (d.value for d in read_documents(file) if not isinstance(d, Fault))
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
