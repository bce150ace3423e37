"""Overrides and takedowns of many items: what they would change, and making and undoing them."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace

from parakh.corpus.errors import ParakhError
from parakh.corpus.folder import Corpus
from parakh.corpus.item import Item
from parakh.corpus.links import COPIES
from parakh.corpus.rows import Row
from parakh.corpus.runner import Runner
from parakh.curation.batches import Batch, author, batch_named, now
from parakh.curation.override import NONE, OWN_STORY, Correction, Plan, undo_overrides
from parakh.curation.takedowns import TAKEN_DOWN, add_entries, checked_entries, named_by, withdraw_entries
from parakh.pipeline import Pipeline
from parakh.workbench.editing.batches import all_batches, numbers_of_batch

_LONGEST_VALUE = 20  # characters, in a summary


@dataclass
class Change:
    column: str
    before: str | None
    after: str | None
    """Both are None for a column whose values are each item's own, such as `statement`."""
    items: int


@dataclass
class Edit:
    batch: Batch | None
    """What `undo` takes. None after a dry run, or if there was nothing to do."""
    ids: list[str]
    """The items that it reaches, those that were named first."""
    copies: int = 0
    """How many of them were not named."""
    changes: list[Change] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    @property
    def reach(self) -> str:
        """As in "12 items, of which 2 are copies"."""
        copies = "1 is a copy of another" if self.copies == 1 else f"{self.copies:,} are copies of the others"
        return f"{len(self.ids):,} item{'s' * (len(self.ids) != 1)}" + f", of which {copies}" * bool(self.copies)

    def with_row(self, row: Row) -> Row:
        """What an override of one item gives."""
        return row | {"copies_reached": self.copies, "batch": self.batch and self.batch.id}


def preview(corpus: Corpus, corrections: Mapping[int, Correction]) -> Edit:
    return _described(corpus, Plan(corpus, corrections))


def override(runner: Runner, corrections: Mapping[int, Correction], by: str | None) -> Edit:
    corpus = runner.corpus
    if not corrections:
        return Edit(None, [])
    (pipeline := Pipeline(runner)).curate(only=["dedup"])
    edit = _described(corpus, plan := Plan(corpus, corrections))
    if plan.named:
        reason = next(iter(corrections.values())).reason
        edit.batch = replace(Batch.new(_summary(plan.named.values()), reason, by), size=len(edit.ids))
        withheld = _withheld(corpus)
        plan.apply(edit.batch)
        pipeline.apply_decisions()
        if (more := _withheld(corpus) - withheld) > 0:
            edit.notes.append(f"Withheld, so that no story crosses a split: {more:,} more.")
    return edit


def take_down(corpus: Corpus, given: Iterable[str], reason: str, by: str | None, dry_run: bool) -> Edit:
    """It only writes the list, and so needs no lock."""
    entries, batch = checked_entries(corpus, given), None
    if entries and not dry_run:
        add_entries(corpus, entries, batch := replace(Batch.new(TAKEN_DOWN, reason, by), size=len(entries)))
    named = named_by(corpus, entries)
    numbers = [*sorted(named), *sorted(corpus.links.reached(named, COPIES)[0] - named)]
    before = Counter(reason for (reason,) in corpus.store.values(["reason"], numbers) if reason != "taken_down")
    changes = [Change("status", _status(reason), TAKEN_DOWN, count) for reason, count in before.most_common()]
    return Edit(batch, _ids(corpus, numbers), len(numbers) - len(named), changes)


def with_new_copies(corpus: Corpus, edit: Edit, given: Iterable[str]) -> Edit:
    """Applying a takedown runs `dedup`, which may find copies that were not known when it was listed."""
    now_reached = take_down(corpus, given, "", None, dry_run=True)
    return replace(edit, ids=now_reached.ids, copies=now_reached.copies)


def undo(runner: Runner, id_: str | None, by: str | None) -> Edit:
    corpus = runner.corpus
    batches = all_batches(corpus)
    batch = batch_named(batches, id_) if id_ else next((one for one in batches if not one.undone_at), None)
    if not batch:
        raise ParakhError("There is nothing to undo.")
    if batch.undone_at:
        raise ParakhError(f"{batch.undone_by} has already undone the batch {batch.id}.")
    numbers = sorted(numbers_of_batch(corpus, batch.id))
    before = corpus.store.values(("reason", "label", "language"), numbers)
    batch.undone_at, batch.undone_by = now(), author(by)
    (withdraw_entries if batch.summary == TAKEN_DOWN else undo_overrides)(corpus, batch)
    Pipeline(runner).apply_decisions()  # made only now, since it reads takedowns.txt
    changes = Counter(
        change
        for old, new in zip(before, corpus.store.values(("reason", "label", "language"), numbers), strict=False)
        for change in zip(("status", "label", "language"), _worded(*old), _worded(*new), strict=True)
        if change[1] != change[2]
    )
    return Edit(batch, _ids(corpus, numbers), changes=[Change(*change, n) for change, n in changes.most_common()])


def _described(corpus: Corpus, plan: Plan) -> Edit:
    reached = plan.named | {n: correction for n, (_, correction) in plan.copies.items() if n not in plan.named}
    targets = {one.story for one in plan.named.values() if one.story and one.story != OWN_STORY}
    splits = {id_: corpus.store.item(id_).split for id_ in targets}
    changes, ids, crossing = Counter[tuple[str, str | None, str | None]](), [], 0
    for item in corpus.store.items(list(reached)):
        ids.append(item.id)
        correction = reached[item.number]
        changes.update(_changes(item, correction))
        crossing += len({item.split, splits.get(correction.story or "")} - {None}) > 1
    notes = [f"Left out: {len(plan.refused):,} of the items. {plan.refused[0]}"] if plan.refused else []
    if unwanted := sorted({one.language for one in reached.values() if one.language} - {*corpus.settings.languages}):
        notes.append(f"`languages` in parakh.toml lacks {', '.join(unwanted)}, so items of that language are dropped.")
    if crossing:
        notes.append(
            f"In another split than their new story: {crossing:,} of the items. No item changes its split, so the "
            "rows on the side that is nearer to training are withheld."
        )
    return Edit(None, ids, len(ids) - len(plan.named), [Change(*one, n) for one, n in changes.most_common()], notes)


def _changes(item: Item, correction: Correction) -> Iterator[tuple[str, str | None, str | None]]:
    for name, value in correction.changes.items():
        if name in ("label", "language", "topic"):
            yield name, getattr(item, name) or NONE, str(value)
        elif name in ("drop", "keep", "duplicate_of"):
            after = {"drop": "curator", "duplicate_of": "duplicate"}.get(name)
            yield "status", _status(item.reason), _status(after)
        else:
            yield "earlier overrides" if name == "clear" else name, None, None


def _summary(corrections: Iterable[Correction]) -> str:
    values: dict[str, set[str | bool]] = {}
    for name, value in (change for correction in set(corrections) for change in correction.changes.items()):
        values.setdefault(name, set()).add(value)
    # A statement is the item's own text, which a purge must be able to erase.
    shown = {name: value for name, (value, *others) in values.items() if not others and name != "statement"}
    return ", ".join(
        f"{name.replace('_', ' ')} {value}" if isinstance(value, str) and len(value) <= _LONGEST_VALUE else name
        for name, value in ((name, shown.get(name)) for name in Correction.model_fields if name in values)
    )


def _worded(reason: str | None, label: str | None, language: str | None) -> tuple[str, str, str]:
    return _status(reason), label or NONE, language or NONE


def _status(reason: str | None) -> str:
    return TAKEN_DOWN if reason == "taken_down" else f"dropped ({reason})" if reason else "kept"


def _withheld(corpus: Corpus) -> int:
    return int(dict(corpus.store.counts("reason")).get("withheld", 0))


def _ids(corpus: Corpus, numbers: Collection[int]) -> list[str]:
    ids = corpus.store.ids(numbers)
    return [ids[number] for number in numbers if number in ids]
