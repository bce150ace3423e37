"""All that is known of one item: what `show` and its page tell."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from parakh.annotation.ledger import vote_history
from parakh.corpus.folder import Corpus
from parakh.corpus.item import Findings, Item
from parakh.corpus.rows import Row, rows, rows_with_variants
from parakh.workbench.reasons import Reasons

_MOST_OF_A_STORY = 20
_LONGEST_VALUE = 60  # characters
_LINKS = {
    "conflict": "a copy with another label",
    "dispute": "a fact-check and a label that disagree",
    "duplicate": "a copy",
    "copy": "a copy",
    "override": "a copy, by a curator's word",
    "placed": "one story, by a curator's word",
    "similar": "nearly the same words",
    "retold": "a retelling",
    "photo": "the same photo",
    "traced": "a changed copy of the same photo",
    "reviewed": "a fact-check and its claim",
    "appearance": "a claim and a post that made it",
    "evidence": "a matching fact-check",
    "story": "one story, by its source's word",
}
"""The most telling first."""
_SHOWN_ABOVE = ("text", "title", "url", "canonical_url", "author", "extra", "capture", "social")


@dataclass
class Event:
    at: str
    event: str
    detail: dict[str, Any]
    summary: str


@dataclass
class History:
    item: Row
    why_labelled: list[str]
    """What decided its label, or why it has none, and then what else is asserted of it."""
    why_dropped: str | None
    story_size: int
    story: list[Row]
    """Up to 20 of the others in its story. `relation` says how one is linked to it, if it is directly."""
    variants: list[Row]
    picture_candidates: list[dict[str, Any]]
    """Pictures on a claim's fact-check that may be the one that circulated, with `url`, `sha256` and `chosen`."""
    events: list[Event]
    links: list[dict[str, Any]]
    votes: list[dict[str, Any]]


def history(corpus: Corpus, id_: str) -> History:
    store, reasons = corpus.store, Reasons(corpus)
    with corpus.db.transaction():
        item = store.item(id_)
        events = store.history(item.number)
        others = {link: link.earlier + link.later - item.number for link in sorted(corpus.links.of([item.number]))}
        ids = store.ids(others.values())
        kinds = {other: kind for kind in reversed(_LINKS) for link, other in others.items() if link.kind == kind}
        story = sorted(
            set(corpus.links.group_of(item)) - {item.number}, key=lambda number: (number not in kinds, number)
        )
        shown = list(store.items(story[:_MOST_OF_A_STORY]))
        row, *variants = rows_with_variants(corpus, [item])
        return History(
            row,
            reasons.of_the_label(item, events),
            reasons.of_the_drop(item, events),
            len(story) + 1,
            [next(rows(corpus, [one])) | {"relation": _LINKS.get(kinds.get(one.number, ""))} for one in shown],
            variants,
            list(_candidates(item)),
            [Event(e.time, e.name, e.detail, summary) for e in events if (summary := _summary(e.name, e.detail))],
            [{"id": ids[other], "kind": link.kind, "score": link.score} for link, other in others.items()],
            vote_history(corpus.db, item.number),
        )


def _candidates(item: Item) -> Iterator[dict[str, Any]]:
    chosen = {link.get("url") for link in item.picture_links}
    for link in item.picture_candidates:
        yield {**link, "sha256": item.fetched.get(link["url"]), "chosen": link["url"] in chosen}


def _summary(name: str, detail: Findings) -> str:
    """One line on what a step found or a person did. It is empty if there is nothing to tell."""
    if name == "undo":
        return f"{detail['by']} undid the batch {detail['batch']}."
    if name == "override":
        done = {key: value for key, value in detail.items() if key not in ("reason", "by", "batch", "through")}
        through = f", through its copy {detail['through']}" if "through" in detail else ""
        batch = f" (batch {detail['batch']})" if "batch" in detail else ""
        return f"{detail.get('by', 'A curator')}{through}: {_listed(done)}. “{detail['reason']}”{batch}"
    if name == "record":
        return _listed({key: value for key, value in detail.items() if key not in _SHOWN_ABOVE})
    if name == "replaced":
        return f"A new record replaced this one: {_listed(detail)}"
    return _listed({"dropped as" if key == "drop" else key: value for key, value in detail.items()})


def _listed(findings: Findings) -> str:
    return "; ".join(filter(None, (_phrase(key.replace("_", " "), value) for key, value in findings.items())))


def _phrase(name: str, value: object) -> str:
    if name == "details" or value in (None, False, "", [], {}):
        return ""
    if isinstance(value, list) and all(isinstance(one, str) for one in value):
        value = ", ".join(value)
    if value is True or isinstance(value, list | dict):
        return f"{name} ({len(value)})" if isinstance(value, list) else name
    text = " ".join(str(value).split())
    if name != "error" and len(text) > _LONGEST_VALUE:
        text = text[:_LONGEST_VALUE].rsplit(" ", 1)[0] + "…"
    return f"{name} “{text}”" if " " in text else f"{name} {text}"
