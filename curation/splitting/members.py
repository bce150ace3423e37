"""The items of a group, with the splits that they already have. This module owns the ledger of splits."""

from collections import Counter
from collections.abc import Collection, Iterable
from typing import NamedTuple

from parakh.corpus.database import EACH, each
from parakh.corpus.folder import Corpus
from parakh.corpus.item import Split
from parakh.corpus.vectors import embedded

PRECEDENCE: tuple[Split, ...] = ("test", "validation", "train")
"""When groups merge, the first of these that either had wins: a test item must never be trained on."""
_IS_EXAMPLE = "kind != 'factcheck' AND coalesce(reason, 'withheld') = 'withheld'"


class Member(NamedTuple):
    number: int
    id: str
    source: str
    language: str | None
    label: str | None
    is_example: bool
    official: Split | None
    assigned: Split | None
    provisional: Split | None
    """A split that it was given before its meaning was compared, and that no release has shown. It may yet move."""
    has_meaning: bool


Group = list[Member]


def groups_of(corpus: Corpus, changed: Collection[int]) -> list[Group]:
    """The groups that hold a changed item, each with its earliest member first."""
    numbers = group_of = corpus.links.stories(changed)
    sql = f"SELECT item, split, provisional FROM split_ledger WHERE item IN {EACH}"
    ledger = {number: (split, provisional) for number, split, provisional in corpus.db.execute(sql, each(numbers))}
    with_meaning, turns = embedded(corpus, numbers), corpus.store.turns()
    rows = corpus.store.values(("number", "id", "source", "language", "label", _IS_EXAMPLE, "given_split"), numbers)
    groups: dict[int, Group] = {}
    for row in sorted(rows, key=lambda row: turns.get(row[0], row[0])):
        split, provisional = ledger.get(row[0], (None, False))
        splits = (None, split) if provisional and row[0] in with_meaning else (split, None)
        groups.setdefault(group_of[row[0]], []).append(Member._make((*row, *splits, row[0] in with_meaning)))
    return list(groups.values())


def settled(group: Group) -> Split | None:
    """The split that the group's members already bind it to."""
    taken = {member.official or member.assigned for member in group}
    held = Counter(member.provisional for member in group if member.provisional and member.is_example)
    return next((split for split in PRECEDENCE if split in taken), None) or max(
        held, key=held.__getitem__, default=None
    )


def enter(corpus: Corpus, splits: Iterable[tuple[Member, Split]]) -> None:
    rows = ((member.number, split, not member.has_meaning) for member, split in splits)
    corpus.db.execute_many("REPLACE INTO split_ledger VALUES (?, ?, ?)", rows)


def final_splits(corpus: Corpus, numbers: Collection[int]) -> dict[int, str]:
    """The splits that these items can no longer leave."""
    sql = f"SELECT item, split, provisional FROM split_ledger WHERE item IN {EACH}"
    with_meaning, entries = embedded(corpus, numbers), corpus.db.execute(sql, each(numbers))
    return {number: split for number, split, provisional in entries if not (provisional and number in with_meaning)}


def make_final(corpus: Corpus) -> None:
    """Once a release has shown the splits, no item may move."""
    corpus.db.execute("UPDATE split_ledger SET provisional = false WHERE provisional")


def forget_all(corpus: Corpus) -> int:
    return corpus.db.execute("DELETE FROM split_ledger").rowcount
