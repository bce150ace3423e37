"""What changed between two releases, row by row, and why."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from parakh.corpus.errors import ParakhError
from parakh.corpus.folder import Corpus
from parakh.corpus.item import Item
from parakh.corpus.releases import dataset_folder, read_manifest
from parakh.corpus.store import Event
from parakh.datasets_card.columns import CLASSES
from parakh.datasets_card.history import columns, earlier_releases, originals
from parakh.workbench.reasons import Reasons, last_override, signed


@dataclass
class Difference:
    id: str
    before: str | None
    after: str | None
    """These two are labels, or splits for a row that moved."""
    reason: str
    statement: str | None = None


@dataclass
class Differences:
    before: str
    after: str
    added: list[Difference] = field(default_factory=list)
    removed: list[Difference] = field(default_factory=list)
    relabelled: list[Difference] = field(default_factory=list)
    moved: list[Difference] = field(default_factory=list)
    """To another split."""
    reworded: list[Difference] = field(default_factory=list)
    unchanged: int = 0


class _Released(NamedTuple):
    label: str
    label_basis: str
    split: str
    source: str
    fingerprint: str


class _Release:
    def __init__(self, name: str, corpus: Corpus | None) -> None:
        folder = _folder(name, corpus)
        if not (manifest := read_manifest(folder)):
            raise ParakhError(f"{folder} is not a release that Parakh made: it has no manifest.")
        self.manifest, self._files = manifest, originals(folder)
        self.name = f"{manifest.name} {manifest.version}"
        released = columns(self._files, ["id", *_Released._fields])
        self.rows = {id_: _Released(CLASSES[label], *rest) for id_, label, *rest in released}

    def describe(self, found: list[Difference]) -> None:
        wanted: dict[str, list[Difference]] = {}
        for one in found:
            wanted.setdefault(one.id, []).append(one)
        for id_, statement in columns(self._files, ["id", "statement"]) if found else ():
            for one in wanted.get(id_, ()):
                one.statement = statement


def differences(before: str, after: str, corpus: Corpus | None) -> Differences:
    """The releases give what they can of the reasons, and their workspace, if it is at hand, the rest."""
    old, new = _Release(before, corpus), _Release(after, corpus)
    found = Differences(old.name, new.name)
    differing = sorted(id_ for id_ in {*old.rows, *new.rows} if _compared(old, id_) != _compared(new, id_))
    found.unchanged = len(old.rows.keys() & new.rows.keys() - set(differing))
    explainer = _Explainer(old, new, corpus)
    for id_ in differing:
        for kind, difference in explainer.differences(id_):
            getattr(found, kind).append(difference)
    old.describe(found.removed)
    new.describe([*found.added, *found.relabelled, *found.moved, *found.reworded])
    return found


def _folder(name: str, corpus: Corpus | None) -> Path:
    own = earlier_releases(corpus) if corpus else []
    for folder, manifest in own:
        if name in (manifest.version, folder.name):
            return folder
    if corpus and "/" not in name and not Path(name).exists():
        versions = ", ".join(manifest.version for _, manifest in own) or "none"
        raise ParakhError(f"'{name}' is neither a folder nor a version of this workspace, which has {versions}.")
    return dataset_folder(name)


def _compared(release: _Release, id_: str) -> tuple[str, ...] | None:
    row = release.rows.get(id_)
    return row and (row.label, row.split, row.fingerprint)


class _Explainer:
    """The workspace knows an item as it is now, so it is believed only where that agrees with the release."""

    def __init__(self, old: _Release, new: _Release, corpus: Corpus | None) -> None:
        self._old, self._new = old, new
        self._store = corpus.store if corpus else None
        self._reasons = Reasons(corpus) if corpus else None
        self._is_backwards = old.manifest.sequence > new.manifest.sequence
        self._sources = {row.source for row in new.rows.values()}
        self._item: Item | None = None
        self._events: list[Event] = []

    def differences(self, id_: str) -> Iterator[tuple[str, Difference]]:
        before, after, store = self._old.rows.get(id_), self._new.rows.get(id_), self._store
        self._item = store.item(id_) if store and store.numbers([id_]) else None
        self._events = store.history(self._item.number) if store and self._item else []
        if after and not before:
            yield "added", Difference(id_, None, after.label, self._why_added(id_, after))
        elif before and not after:
            yield "removed", Difference(id_, before.label, None, self._why_removed(id_, before))
        elif before and after:
            if before.label != after.label:
                yield "relabelled", Difference(id_, before.label, after.label, self._why_relabelled(before, after))
            if before.split != after.split:
                yield "moved", Difference(id_, before.split, after.split, self._why_moved())
            if before.fingerprint != after.fingerprint:
                replaced = any(event.name == "replaced" for event in self._events)
                why = (
                    "Its source gave another text." if replaced else "Its text was read, cleaned or scrubbed otherwise."
                )
                yield "reworded", Difference(id_, before.label, after.label, why)

    def _why_added(self, id_: str, row: _Released) -> str:
        if self._is_backwards and (why := self._why_absent(id_)):
            return why
        if event := last_override(self._events, "keep"):
            return signed(event, "kept it")
        if row.label_basis in ("override", "annotators") and (why := self._why_labelled(row)):
            return why
        if any(event.name == "undo" for event in self._events):
            return "An override of it was undone."
        return f"A new row from {row.source}, whose label has the basis `{row.label_basis}`."

    def _why_removed(self, id_: str, row: _Released) -> str:
        if why := self._why_absent(id_):
            return why
        if self._is_backwards:
            return f"It was not yet a row when {self._new.manifest.version} was released."
        if self._new.manifest.public and row.source not in self._sources:
            return f"The public release holds nothing of {row.source}, whose `share` may be none."
        if not self._item:
            return "Only the workspace that made the releases can say why."
        drops = (event for event in self._events if event.name == "override" and event.detail.get("drop"))
        return next((signed(event, "dropped it") for event in drops), "It was left out then, and is kept again now.")

    def _why_absent(self, id_: str) -> str | None:
        if not (self._item and self._reasons):
            return "It was purged." if self._store and self._store.purged([id_]) else None
        if self._item.reason or self._item.label:
            return self._reasons.of_the_drop(self._item, self._events)
        return f"It has no label any more. {self._reasons.of_the_label(self._item, self._events)[0]}"

    def _why_labelled(self, row: _Released) -> str | None:
        if self._reasons and self._item and (self._item.label, self._item.label_basis) == row[:2]:
            return self._reasons.of_the_label(self._item, self._events)[0]
        return None

    def _why_relabelled(self, before: _Released, after: _Released) -> str:
        return (
            self._why_labelled(after) or f"Its label's basis was `{before.label_basis}`, and is `{after.label_basis}`."
        )

    def _why_moved(self) -> str:
        if self._old.manifest.settings.get("split") != self._new.manifest.settings.get("split"):
            return "[split] in parakh.toml was changed."
        if self._item and self._item.given_split:
            return "Its import gave it another split."
        return "The splits were dealt afresh, as they are in another workspace."
