"""Fills in a public release from its publishers' pages, by way of a workspace of its own."""

import json
import shutil
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

import tomli_w

from parakh.corpus.errors import ParakhError
from parakh.corpus.folder import SETTINGS_FILE, SOURCES_FILE, Corpus
from parakh.corpus.item import Item, item_id
from parakh.corpus.personal.scrubber import Scrubber
from parakh.corpus.releases import Manifest, read_manifest
from parakh.corpus.rows import Row
from parakh.corpus.runner import Progress, Runner
from parakh.corpus.sources import web_address
from parakh.corpus.text import fold, words
from parakh.corpus.verdicts import read_verdict
from parakh.crawler.frontier import Frontier
from parakh.crawler.pictures import crawl_pictures
from parakh.crawler.refetching import refetch
from parakh.crawler.web.addresses import followable, origin
from parakh.curation.clean import plain_text
from parakh.datasets_card.history import columns, originals
from parakh.datasets_card.refilling import refill
from parakh.datasets_card.released_rows import RowMaker, fingerprint
from parakh.pipeline import curate

_SOURCE_KINDS = {"claim": "factcheck", "post": "social"}
_LEAST_OF_THE_STATEMENT = 0.7
_MOST_FORMS = 512
_READ = ["id", "kind", "url", "share", "statement", "verdict", "fingerprint"]


@dataclass
class Hydrated:
    path: Path
    complete: int = 0
    """Rows that had their text already."""
    unchanged: int = 0
    changed: list[str] = field(default_factory=list)
    """The ids of rows whose text or verdict is no longer the released one."""
    vanished: dict[str, str] = field(default_factory=dict)
    """Why each row that still has no text could not be filled."""


def hydrate(folder: Path, out: Path | None, allow: Sequence[str], delay: float, progress: Progress) -> Hydrated:
    if not (manifest := read_manifest(folder)):
        raise ParakhError(f"{folder} has no manifest.json, so it is not a Parakh release.")
    out = (out or Path(Path(f"{manifest.name}-{manifest.version}-hydrated").name)).expanduser().resolve()
    if out.exists():
        raise ParakhError(f"{out} already exists. Name another folder with --out.")
    result = Hydrated(out)
    wanted = []
    for row in (dict(zip(_READ, values, strict=True)) for values in columns(originals(folder), _READ)):
        if row["share"] == "text":
            result.complete += 1
        elif followable(row["url"], ""):
            wanted.append(row)
        else:
            result.vanished[row["id"]] = "it has no address"

    # It stays if the command is cut short, so that the next one goes on from there.
    work = _workspace(out.with_name(f".{out.name}.fetching"), manifest, wanted, allow, delay)
    corpus = Corpus(work)
    with closing(corpus.db), corpus.writing(), Runner(corpus, progress) as runner:
        addresses = defaultdict(list)
        for row in wanted:
            addresses[_source(row)].append(row["url"])
        refetch(corpus, addresses, progress)
        curate(runner, only=["extract"])
        crawl_pictures(corpus, progress, {}, everything=False)
        curate(runner, only=["clean", "images"])
        maker = RowMaker(corpus, Scrubber.of(corpus))
        found = dict(_matches(corpus, maker, wanted, result))
        refill(
            folder,
            out,
            manifest,
            corpus,
            lambda id_: maker.original(corpus.store.item(found[id_])) if id_ in found else None,
        )
    listed = {"changed": result.changed, "vanished": result.vanished}
    (out / "hydration.json").write_text(json.dumps(listed, indent=2, ensure_ascii=False) + "\n", encoding="utf-8")
    shutil.rmtree(work)
    return result


def _source(row: Row) -> str:
    """One for each site, so that sites are fetched side by side."""
    return f"{_SOURCE_KINDS.get(row['kind'], 'news')}-{item_id(origin(row['url']))}"


def _workspace(root: Path, manifest: Manifest, rows: list[Row], allow: Sequence[str], delay: float) -> Path:
    """A dataset is a stranger's file: only the sites in `allow` are registered, so no other private one is fetched."""
    try:
        sites = list(map(web_address, allow))
    except ValueError as error:
        raise ParakhError(f"--allow: {error}.") from None
    root.mkdir(parents=True, exist_ok=True)
    sources = [
        {"name": name, "kind": name.partition("-")[0], "delay": delay, "sites": sites}
        for name in sorted(set(map(_source, rows)))
    ]
    (root / SOURCES_FILE).write_text(tomli_w.dumps({"source": sources}), encoding="utf-8")
    release = {
        name: value
        for name, value in manifest.settings.get("release", {}).items()
        if name in ("public_handles", "equalised_pictures")
    }
    clean = {"min_article_words": 0, "min_short_words": 0}
    settings = {"release": release, "clean": clean, "crawl": {"revisit_days": 0}}
    (root / SETTINGS_FILE).write_text(tomli_w.dumps(settings), encoding="utf-8")
    return root


def _matches(corpus: Corpus, maker: RowMaker, wanted: list[Row], result: Hydrated) -> Iterator[tuple[str, str]]:
    """The id of each row that can be filled, with the id of the item that fills it."""
    claims_at: dict[str, int] = defaultdict(int)
    for row in wanted:
        claims_at[row["url"]] += row["kind"] == "claim"
    for row in wanted:
        offers = [(maker.original(item), item) for item in _offered(corpus, row)]
        same = [one for one in offers if one[0]["fingerprint"] == row["fingerprint"]]
        same = same or [one for one in offers if row["fingerprint"] in _other_fingerprints(corpus, maker, one[1])]
        # Of several claims on a page, there is no telling which a reworded one was.
        reworded = offers if len(offers) == 1 and claims_at[row["url"]] <= 1 else []
        if not (same or reworded):
            result.vanished[row["id"]] = _why_not(corpus, row)
            continue
        fetched, item = (same or reworded)[0]
        if same and (row["kind"] != "claim" or read_verdict(item.rating or "") in (row["verdict"], None)):
            result.unchanged += 1
        else:
            result.changed.append(row["id"])
        if same or _still_tells(row["statement"], fetched):
            yield row["id"], item.id


def _other_fingerprints(corpus: Corpus, maker: RowMaker, item: Item) -> Iterator[str]:
    """The release may have been made with fewer rules: for scrubbing, and for cutting a claim out of its summary."""
    extracted = next(corpus.store.items([item.number], ("record", "extract")))
    texts = dict.fromkeys((item.text, *[plain_text(extracted.text)] * (item.kind == "claim")))
    return (fingerprint(form) for text in texts for form in islice(maker.scrub.partly(text), _MOST_FORMS))


def _still_tells(statement: str | None, fetched: Row) -> bool:
    """A login page or a notice of removal must not get the story's label."""
    released = set(words(fold(statement or "")))
    found = released.intersection(words(fold(f"{fetched['title'] or ''} {fetched['text']}")))
    return len(found) > _LEAST_OF_THE_STATEMENT * len(released)


def _offered(corpus: Corpus, row: Row) -> list[Item]:
    """A claim comes from its ClaimReview, and never from the debunk around it."""
    numbers = list(corpus.store.numbers([item_id(_source(row), row["url"])]).values())
    if row["kind"] == "claim":
        numbers = sorted(link.later for link in corpus.links.of(numbers) if link.kind == "reviewed")
    return [item for item in corpus.store.items(numbers) if item.text and not item.reason and item.kind != "factcheck"]


def _why_not(corpus: Corpus, row: Row) -> str:
    visit = Frontier(corpus.db, _source(row), "page").visit(row["url"])
    outcome, detail = (visit.outcome, visit.detail) if visit else ("pending", "it was not tried")
    if outcome == "private_address":
        return f"{origin(row['url'])} is a private address, which only --allow admits"
    if outcome != "ok":
        return f"{outcome}: {detail}"
    return (
        "its page no longer has this claim's ClaimReview"
        if row["kind"] == "claim"
        else "its page no longer has the text"
    )
