"""What a file or an API yields, and how it enters the store."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from parakh.corpus.folder import Corpus
from parakh.corpus.item import Findings, item_id
from parakh.corpus.links import Link
from parakh.corpus.store import Intake

if TYPE_CHECKING:
    from parakh.crawler.warc import RawPage


@dataclass(slots=True)
class Arrival:
    record: Findings
    identity: tuple[str, ...]
    unique: bool = False
    """Whether two arrivals with one identity are one item, as saved pages are. A file's repeated rows are not."""
    stories: tuple[str, ...] = ()
    """Items of one source that name the same story are linked."""
    pictures: tuple[Path | bytes, ...] = ()
    page: RawPage | None = None
    """This and the pictures are written only once the item is known not to be purged."""
    former_identity: tuple[str, ...] | None = None
    """What an earlier version, by misreading it, took for its identity. An item stored so is corrected in place."""


def present(**fields: object) -> Findings:
    """The fields that have a value. Zero and false are values."""
    return {name: value for name, value in fields.items() if value or value in (0, False)}


def admit(corpus: Corpus, source: str, arrivals: Mapping[str, Arrival]) -> Intake:
    """Store arrivals by id, all or none, with their files and their links."""
    with corpus.db.transaction():
        if with_files := [id_ for id_, arrival in arrivals.items() if arrival.pictures or arrival.page]:
            purged = corpus.store.barred({id_: arrivals[id_].record for id_ in with_files})
            _keep_files(corpus, {id_: arrivals[id_] for id_ in with_files if id_ not in purged})
        intake = corpus.store.add(source, {id_: arrival.record for id_, arrival in arrivals.items()})
        _link_stories(corpus, source, {id_: arrival.stories for id_, arrival in arrivals.items() if arrival.stories})
    return intake


def _keep_files(corpus: Corpus, arrivals: Mapping[str, Arrival]) -> None:
    """Files that are stored already stay as they are, unless they have been lost."""
    for picture in dict.fromkeys(picture for arrival in arrivals.values() for picture in arrival.pictures):
        corpus.pictures.add(picture.read_bytes() if isinstance(picture, Path) else picture)
    if not (pages := {id_: arrival.page for id_, arrival in arrivals.items() if arrival.page}):
        return
    from parakh.crawler import warc

    known = corpus.store.items(list(corpus.store.numbers(pages).values()), ("record",))
    captures = {item.id: item.capture for item in known if item.capture and warc.is_there(corpus, item.capture)}
    if new := [id_ for id_ in pages if id_ not in captures]:
        captures.update(zip(new, warc.append(corpus, [warc.pack(pages[id_]) for id_ in new]), strict=True))
    for id_, capture in captures.items():
        arrivals[id_].record["capture"] = capture


def _link_stories(corpus: Corpus, source: str, stories: Mapping[str, tuple[str, ...]]) -> None:
    links = set()
    for id_, number in sorted(corpus.store.numbers(stories).items(), key=lambda pair: pair[1]):
        for story in stories[id_]:
            name = item_id(source, story)
            corpus.db.execute("INSERT OR IGNORE INTO stories VALUES (?, ?)", name, number)
            if (first := corpus.db.value("SELECT item FROM stories WHERE name = ?", name)) != number:
                links.add(Link(min(first, number), max(first, number), "story"))
    corpus.links.add(sorted(links - corpus.links.of({link.later for link in links})))
