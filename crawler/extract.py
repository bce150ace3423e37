"""The `extract` step: from a raw page to an article, or to a fact-check and its claims."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

from parakh.corpus.folder import Corpus
from parakh.corpus.item import Findings, Item, item_id
from parakh.corpus.links import Link
from parakh.corpus.nested import Capture
from parakh.corpus.steps import ItemStep
from parakh.corpus.store import Stored
from parakh.crawler.arrivals import present
from parakh.crawler.frontier import forget_items, forget_pictures
from parakh.crawler.garbage import collecting_seldom

if TYPE_CHECKING:
    from parakh.crawler.extraction.claim_pictures import ClaimPictures


class Extract(ItemStep[Capture]):
    name = "extract"
    version = 2
    outputs = ("kind", "title", "text", "author", "canonical_url", "published_at", "picture_links")
    batch_size = 32

    def __init__(self, corpus: Corpus, ready: Mapping[tuple[str, int], Findings] | None = None) -> None:
        """`ready` holds what has been found already, by the place of the raw page."""
        super().__init__(corpus)
        self._ready = ready or {}
        self._dated = {name: source for name, source in corpus.sources.items() if source.since or source.until}

    def __getstate__(self) -> dict[str, Any]:
        """The step travels to a worker with every batch."""
        return {**vars(self), "_ready": {}}

    def erase(self, corpus: Corpus, numbers: Sequence[int]) -> None:
        from parakh.crawler import warc

        warc.erase(corpus, [record["capture"] for record in corpus.store.records(numbers) if record.get("capture")])
        fetched = (stored.findings.get("fetched", {}) for stored in corpus.store.layer("pictures", numbers).values())
        pictures = [digest for some in fetched for digest in some.values() if digest]
        forget_pictures(corpus.db, pictures)
        ids = dict(corpus.store.values(("id", "source"), numbers))
        for source in set(ids.values()):
            forget_items(corpus.db, source, ids)

    def select(self, item: Item) -> Capture | None:
        return item.capture

    def attach(self, corpus: Corpus, selected: Capture) -> bytes | Findings:
        from parakh.crawler import warc

        return self._ready.get(place_of(selected)) or warc.read(corpus, selected)

    def measure(self, inputs: list[bytes | Findings]) -> list[Findings]:
        return extract_all(inputs)

    def decided_with(self) -> object:
        return {name: (source.since, source.until) for name, source in self._dated.items()}

    def decide(self, item: Item, measured: Findings) -> Findings:
        published = _better_time(measured["details"]["published_at"], item.published_at)
        source = self._dated.get(item.source)
        outside = "outside_dates" if source and not source.covers(published) else None
        return {"published_at": published, "drop": "index_page" if measured["details"]["is_index"] else outside}

    def commit(self, corpus: Corpus, items: Sequence[Item], results: Mapping[int, Stored]) -> None:
        super().commit(corpus, items, results)
        for page in items:
            findings = results[page.number].findings if page.number in results else {}
            if "details" in findings:
                _store_claims(corpus, page, findings)


def place_of(capture: Capture) -> tuple[str, int]:
    return capture["file"], capture["offset"]


def extract_all(pages: Sequence[bytes | Findings]) -> list[Findings]:
    """Each is a raw page, or what was found in one."""
    with collecting_seldom():
        return [_extract(page) if isinstance(page, bytes) else page for page in pages]


def _extract(member: bytes) -> Findings:
    from parakh.crawler import warc
    from parakh.crawler.extraction.page import extract_page
    from parakh.crawler.opt_outs import opt_outs

    raw = warc.unpack(member)
    page = extract_page(raw.html(), raw.url)
    may_use_pictures = "noimageai" not in opt_outs([*raw.headers, *page.meta_headers])
    reviews = [
        {**asdict(review), **(_claim_pictures(found) if may_use_pictures else {})}
        for review, found in zip(page.reviews, page.claim_pictures, strict=True)
        if not page.is_index
    ]
    return {
        **({"kind": "factcheck"} if reviews else {}),
        "title": page.title,
        "text": page.text or "",
        "author": page.author,
        "canonical_url": page.canonical_url,
        "picture_links": list(map(asdict, page.pictures)) if may_use_pictures else [],
        "details": {"is_index": page.is_index, "published_at": page.published_at, "reviews": reviews},
    }


def _claim_pictures(found: ClaimPictures) -> Findings:
    return present(
        picture_links=[{"url": url} for url in found.certain], picture_candidates=list(map(asdict, found.candidates))
    )


def _better_time(on_page: str | None, listed: str | None) -> str | None:
    """The page's own time, unless the feed gives the same day more fully."""
    fuller = on_page and listed and listed[:10] == on_page[:10] and len(listed) > len(on_page)
    return listed if fuller else on_page or listed


def claim_id(page: Item, position: int) -> str:
    """By position, so that a correction of the claim's wording keeps its id."""
    return item_id(page.source, page.id, str(position))


def _store_claims(corpus: Corpus, page: Item, findings: Findings) -> None:
    store = corpus.store
    reviews: list[dict[str, Any]] = findings["details"]["reviews"]
    claims = {
        claim_id(page, position): {
            "kind": "claim",
            "text": review["claim"],
            **{name: review[name] for name in ("rating", "claimant", "appearances")},
            **{name: review[name] for name in ("picture_links", "picture_candidates") if name in review},
            "published_at": _better_time(review["published_at"], findings["published_at"]),
            "url": page.url,
            "canonical_url": findings["canonical_url"],
            "reviewed_in": page.id,
            "drop": "opted_out" if page.reason == "opted_out" else findings["drop"],
        }
        for position, review in enumerate(reviews)
    }
    former = [link.later for link in corpus.links.of([page.number]) if link.kind == "reviewed"]
    records = store.layer("record", former)
    withdrawn = {i.id: {**records[i.number].findings, "drop": "withdrawn"} for i in store.items(former, ("record",))}
    if claims or withdrawn:
        store.add(page.source, withdrawn | claims)
        new = set(store.numbers(claims).values()) - set(former)
        corpus.links.add([Link(page.number, number, "reviewed") for number in new])
