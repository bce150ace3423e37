"""Why an item has its label or was dropped, in sentences."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property

from parakh.corpus.addresses import page_key
from parakh.corpus.errors import ParakhError
from parakh.corpus.folder import Corpus
from parakh.corpus.item import Item
from parakh.corpus.links import COPIES
from parakh.corpus.store import Event, Store
from parakh.curation.batches import Batch
from parakh.curation.label import Resolver
from parakh.curation.takedowns import takedown_batches
from parakh.workbench.wording import close_matches

_DROPS = {
    "duplicate": "A copy of an earlier item, which stays in its place.",
    "too_short": "It has fewer words than [clean] asks for.",
    "no_text": "No text was found in it.",
    "language": "Its language is not among the workspace's `languages`, or could not be told.",
    "debunk": "It reads like the debunk of a rumour, and not like the rumour.",
    "not_a_claim": "It is a fact-checker's note, and not a claim.",
    "index_page": "The page lists articles, and is not one itself.",
    "outside_dates": "It is dated outside its source's `since` and `until`.",
    "opted_out": "Its publisher has opted out of AI training, or of text and data mining.",
    "withdrawn": "Its fact-check no longer lists this claim.",
    "withheld": "Its story turned out to reach into another split, so using it would leak.",
    "curator": "A curator dropped it, or a copy of it.",
    "taken_down": "takedowns.txt names it, or a copy of it.",
    "purged": "It has the text of an item that was purged.",
}
UNLABELLED = {
    "evidence": "A fact-checker's article is evidence, and never has a label.",
    "uncurated": "Labels have not been given yet. Run `parakh curate`.",
    "unknown_rating": "The fact-checker's rating is not understood. Map it under [ratings] in parakh.toml.",
    "undecided": "The verdict is neither true nor false, as with mixed, satire and unproven.",
    "override": "A curator took the label away.",
    "unchecked": "Its source is not trusted, it came with no label, and no fact-check or vote has settled it.",
}
"""Why a kept item has no label."""
_KEPT_WITHOUT_LABEL, _OF_NO_LABEL = "coalesce(reason, label) IS NULL", ("kind", "rating", "verdict", "label_basis")


def drop_meaning(reason: str) -> str:
    if reason.endswith("_failed"):
        return f"The step `{reason.removesuffix('_failed')}` failed on it. `parakh curate --retry-failed` tries again."
    return _DROPS.get(reason, "One of your own steps dropped it.")


def unlabelled_counts(store: Store) -> dict[str, int]:
    """The kept items without a label, by their key in UNLABELLED."""
    counts, is_curated = dict.fromkeys(UNLABELLED, 0), store.has_run("label")
    for *facts, count in store.counts(*_OF_NO_LABEL, where=_KEPT_WITHOUT_LABEL):
        counts[_why_unlabelled(is_curated, *facts)] += count
    return {why: count for why, count in counts.items() if count}


def unlabelled_numbers(store: Store, why: str) -> list[int]:
    if why not in UNLABELLED:
        raise ParakhError(f"'{why}' is no reason to lack a label. Choose one of {', '.join(UNLABELLED)}.")
    is_curated, unlabelled = store.has_run("label"), store.values(("number", *_OF_NO_LABEL), where=_KEPT_WITHOUT_LABEL)
    return [number for number, *facts in unlabelled if _why_unlabelled(is_curated, *facts) == why]


def _why_unlabelled(is_curated: bool, kind: str, rating: str | None, verdict: str | None, basis: str | None) -> str:
    if kind == "factcheck":
        return "evidence"
    if basis == "override" or not is_curated:
        return "override" if basis == "override" else "uncurated"
    return "undecided" if verdict else "unknown_rating" if rating else "unchecked"


class Reasons:
    def __init__(self, corpus: Corpus) -> None:
        self._corpus, self._resolver = corpus, Resolver(corpus)

    def of_the_label(self, item: Item, events: Sequence[Event]) -> list[str]:
        """What decided it comes first, and then what else is asserted of the item."""
        said = dict(_assertions(item, events, self._resolver.own_label(item)))
        if item.label_basis in said:
            return [said.pop(item.label_basis), *said.values()]
        if item.label:
            return ["It has the label that a dropped copy of it was given.", *said.values()]
        is_curated = bool(self._corpus.store.layer("label", [item.number]))
        why = _why_unlabelled(is_curated, item.kind, item.rating, item.verdict, item.label_basis)
        return [*said.values(), *[UNLABELLED[why]] * (why != "unchecked" or not said)]

    def of_the_drop(self, item: Item, events: Sequence[Event]) -> str | None:
        if not item.reason:
            return None
        if item.reason in ("curator", "duplicate") and (event := last_override(events, "drop", "duplicate_of")):
            return signed(event, f"dropped it as a copy of {item.duplicate_of}" if item.duplicate_of else "dropped it")
        if item.reason == "duplicate":
            return f"It is a copy of {item.duplicate_of}, which stays in its place."
        if item.reason == "taken_down" and (batch := self._takedown(item)):
            return _sentence(batch.author, "took it down", batch.at[:10], batch.reason)
        return drop_meaning(item.reason)

    def _takedown(self, item: Item) -> Batch | None:
        def named(items: Iterable[Item]) -> Batch | None:
            names = (name for one in items for name in (one.id, one.url, one.canonical_url) if name)
            return next(filter(None, (self._takedowns.get(page_key(name) or name) for name in names)), None)

        links, store = self._corpus.links, self._corpus.store
        return named([item]) or named(store.items(sorted(links.reached([item.number], (*COPIES, "override"))[0])))

    @cached_property
    def _takedowns(self) -> dict[str, Batch]:
        standing = (pair for pair in takedown_batches(self._corpus) if not pair[0].undone_at)
        return {page_key(entry) or entry: batch for batch, entries in standing for entry in entries}


def last_override(events: Sequence[Event], *names: str) -> Event | None:
    """The latest that set one of these, and has been neither undone nor cleared."""
    undone = {event.detail["batch"] for event in events if event.name == "undo"}
    for event in reversed(events):
        if event.name == "override" and event.detail.get("batch") not in undone:
            if event.detail.keys() & names:
                return event
            if event.detail.get("clear"):
                break
    return None


def signed(event: Event, deed: str) -> str:
    through = f", through its copy {event.detail['through']}," if "through" in event.detail else ""
    return _sentence(event.detail.get("by", "A curator"), deed + through, event.time[:10], event.detail["reason"])


def _sentence(who: str, deed: str, day: str, reason: str) -> str:
    return f"{who} {deed} on {day}" + (f": “{reason}”" if reason else ".")


def _assertions(item: Item, events: Sequence[Event], own: tuple[str, str] | None) -> Iterator[tuple[str, str]]:
    """Each with the `label_basis` that it would give."""
    if item.label_basis == "override":
        deed, event = (
            f"labelled it {item.label}" if item.label else "took its label away",
            last_override(events, "label"),
        )
        yield "override", signed(event, deed) if event else f"A curator {deed}, through a copy of it."
    if item.annotated:
        who = "An adjudicator" if item.adjudicated else "Annotators"
        yield (
            "annotators",
            f"{who} could not tell." if item.annotated == "cannot_tell" else f"{who} found it {item.annotated}.",
        )
    if item.rating:
        meaning = f", which is read as {item.verdict.replace('_', ' ')}" if item.verdict else ""
        yield "factcheck", f"{item.source} rated this claim “{item.rating}”{meaning}."
    if not item.rating and (found := next((one for one in close_matches(item.evidence) if one["verdict"]), None)):
        rated = f"{found['source']} rated {str(found['verdict']).replace('_', ' ')}: “{found['claim']}”"
        if found["firm"]:
            yield "factcheck", f"It makes a claim that {rated}"
        else:
            yield "close", f"It is close to, but may well deny or alter, a claim that {rated}"
    if own:
        imported = f"It was imported as {own[0]}, from {item.source}."
        yield own[1], imported if own[1] == "imported" else f"{item.source} is a trusted outlet, so it is assumed real."
