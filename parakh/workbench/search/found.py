"""The result of a search."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager
from dataclasses import replace
from functools import cached_property
from itertools import tee
from typing import TYPE_CHECKING, overload

from parakh.corpus.folder import Corpus
from parakh.corpus.rows import Row, rows

if TYPE_CHECKING:
    from parakh.workbench.search.search import Matches


class Found(Sequence[Row]):
    """The matching items as `export` gives them, the best first. Each is read only when it is asked for.

    Attributes:
        total: How many items match, before `sample` and `limit`.
        facets: For each column such as `language`, how many items each of its values would select.
        spellings: The words of the corpus that the query's words were taken to stand for.
        notes: What you should know about the result, a sentence each.
    """

    def __init__(self, reading: Callable[[], AbstractContextManager[Corpus]], matches: Matches) -> None:
        self._reading, self._matches = reading, matches
        self.total, self.facets = matches.total, matches.facets
        self.spellings, self.notes = matches.spellings, matches.notes

    @cached_property
    def ids(self) -> list[str]:
        """For `export`, `override_many`, `take_down_many` and `push`."""
        with self._reading() as corpus:
            ids = corpus.store.ids(self._matches.numbers)
        return [ids[number] for number in self._matches.numbers if number in ids]

    def __len__(self) -> int:
        return len(self._matches.numbers)

    @overload
    def __getitem__(self, place: int) -> Row: ...
    @overload
    def __getitem__(self, place: slice) -> Found: ...
    def __getitem__(self, place: int | slice) -> Row | Found:
        numbers = self._matches.numbers
        part = numbers[place] if isinstance(place, slice) else [numbers[place]]
        found = Found(self._reading, replace(self._matches, numbers=part))
        return found if isinstance(place, slice) else list(found)[0]  # noqa: RUF015 (the store must be closed)

    def __iter__(self) -> Iterator[Row]:
        with self._reading() as corpus:
            items, again = tee(corpus.store.items(self._matches.numbers))
            for item, row in zip(items, rows(corpus, again), strict=True):
                yield row | {name: value(item.number) for name, value in self._matches.columns.items()}

    def __repr__(self) -> str:
        return f"<{len(self):,} items found>"
