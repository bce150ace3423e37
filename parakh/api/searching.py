"""Looking at a workspace. Nothing here waits for its lock or runs a user's steps."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

from parakh.api.access import Access, listed_ids
from parakh.corpus.errors import ParakhError
from parakh.corpus.rows import Row, all_fields, rows, rows_with_variants
from parakh.corpus.staging import STAGING_SUFFIX
from parakh.status import Status, status

if TYPE_CHECKING:
    from parakh.workbench.history import History
    from parakh.workbench.search.found import Found

Values = str | Sequence[str]


class Searching(Access):
    def status(self) -> Status:
        """What came in, what was dropped and why, and what needs attention."""
        with self._reading() as corpus:
            return status(corpus)

    def show(self, item_id: str) -> "History":
        """An item with the reasons for its label, and its story, variants, votes and history.

        Args:
            item_id: As `export` gives it.
        """
        from parakh.workbench.history import history

        with self._reading() as corpus:
            return history(corpus, *listed_ids(item_id))

    def find(
        self,
        *words: str,
        status: Values = (),
        label: Values = (),
        language: Values = (),
        source: Values = (),
        kind: Values = (),
        label_basis: Values = (),
        split: Values = (),
        reason: Values = (),
        topic: Values = (),
        verdict: Values = (),
        script: Values = (),
        picture: Values = (),
        translation: Values = (),
        since: str | None = None,
        until: str | None = None,
        story: str | None = None,
        config: str | None = None,
        finding: str | None = None,
        unlabelled: str | None = None,
        batch: str | None = None,
        where: Values = (),
        conflict: bool = False,
        failed: bool = False,
        uncurated: bool = False,
        stuck: bool = False,
        suspect: bool = False,
        like: str | None = None,
        sample: int | None = None,
        seed: int | None = None,
        limit: int | None = None,
    ) -> "Found":
        """The items that meet all of this, dropped ones too, the best first.

        From `status` to `translation`, each parameter takes one value or several, and "none" stands for no value.

        Args:
            words: In any script or spelling. `word*` takes any ending, and words in double quotes must be just so.
            status: `kept` or `dropped`.
            label: `fake` or `real`.
            language: A language's code.
            source: A source's name.
            kind: `article`, `post`, `claim` or `factcheck`.
            label_basis: `override`, `annotators`, `factcheck`, `imported` or `source`.
            split: `train`, `validation` or `test`.
            reason: Why it was dropped.
            topic: Such as `health`.
            verdict: Such as `misleading`.
            script: Such as `Latn`.
            picture: `yes` or `no`.
            translation: `accepted`, `review`, `pending` or `not_needed`.
            since: Published in or after this year, month or day, as in "2024-03".
            until: Published in or before it.
            story: In the story of the item with this id.
            config: A row of `all`, `balanced` or `fair`.
            finding: Among the rows that show this finding of the last audit, such as "words" or "fair:style".
            unlabelled: Kept without a label for this reason: `evidence`, `uncurated`, `unknown_rating`, `undecided`,
                `override` or `unchecked`.
            batch: Reached by this batch of overrides or takedowns.
            where: Conditions on any column, such as "social.likes>100". These read each item, and so are slower.
            conflict: A copy or a fact-check contradicts its label, or it is that copy or fact-check.
            failed: A step failed on it.
            uncurated: It is new or changed since the last `curate`.
            stuck: It was sent to annotators, and is neither settled nor with anyone.
            suspect: Its label may be wrong. Each row gains `suspicion`, with a `score` and `reasons`.
            like: Among the 50 that are most like the item with this id, or `limit` if that is more. Each row gains
                `similarity`.
            sample: So many of them, at random.
            seed: For the sample. By default, the workspace's.
            limit: At most so many.
        """
        given = dict(locals())
        from parakh.workbench.search.found import Found
        from parakh.workbench.search.query import Query
        from parakh.workbench.search.search import Search

        with self._reading() as corpus:
            return Found(self._reading, Search(corpus, Query.of(given), self._progress).run())

    def export(self, ids: Iterable[str] | None = None, *, variants: bool = False) -> Iterator[Row]:
        """Every item, dropped ones too, in the order in which they came.

        Args:
            ids: Only these items, in this order, such as `find(...).ids`.
            variants: Follow each item with its variants.
        """
        with self._reading() as corpus:
            items = corpus.store.items(None if ids is None else corpus.store.required(listed_ids(ids)))
            yield from (rows_with_variants if variants else rows)(corpus, items)

    def export_to(
        self,
        out: str | PathLike[str] | BinaryIO,
        ids: "Iterable[str] | Found | None" = None,
        *,
        variants: bool = False,
        format: str | None = None,
    ) -> int:
        """Write what `export` gives, and return the number of rows.

        Args:
            out: A new file, or an open one.
            ids: Only these items, in this order. Given the result of `find`, JSON Lines and CSV also hold its
                `suspicion` and `similarity`, unless you ask for variants.
            variants: Follow each item with its variants.
            format: `jsonl`, `csv` or `parquet`. By default, the ending of the file's name.
        """
        from parakh.workbench.exporting import format_of, write_rows
        from parakh.workbench.search.found import Found

        with self._reading() as corpus:
            fields = all_fields(corpus)
        if isinstance(ids, Found):
            exported = self.export(ids.ids, variants=True) if variants else iter(ids)
        else:
            exported = self.export(ids, variants=variants)
        if not isinstance(out, str | PathLike):
            return write_rows(exported, fields, out, format_of(None, format))
        chosen = format_of(path := Path(out).expanduser(), format)
        with _new_file(path) as file:
            return write_rows(exported, fields, file, chosen)


@contextmanager
def _new_file(path: Path) -> Iterator[BinaryIO]:
    """It appears whole or not at all."""
    if path.exists():
        raise ParakhError(f"{path} exists, and may hold your changes. Name another file.")
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}{STAGING_SUFFIX}")
    try:
        with partial.open("wb") as file:
            yield file
        partial.rename(path)
    finally:
        partial.unlink(missing_ok=True)
