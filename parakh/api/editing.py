"""Correcting, taking down and erasing items."""

from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from parakh.api.access import listed_ids
from parakh.api.searching import Searching
from parakh.corpus.folder import Corpus, WorkspaceBusyError
from parakh.corpus.rows import Row

if TYPE_CHECKING:
    from parakh.curation.batches import Batch
    from parakh.curation.override import Correction
    from parakh.purge import Purged
    from parakh.workbench.editing.edits import Edit


class Editing(Searching):
    def override(
        self,
        item_id: str,
        *,
        reason: str,
        label: str | None = None,
        language: str | None = None,
        statement: str | None = None,
        topic: str | None = None,
        story: str | None = None,
        picture: str | None = None,
        drop: bool = False,
        keep: bool = False,
        duplicate_of: str | None = None,
        clear: bool = False,
        by: str | None = None,
    ) -> Row:
        """Correct an item and its copies. Gives the item, with the `batch` for `undo`, and `copies_reached`.

        Args:
            item_id: As `export` gives it. The other parameters are those of `override_many`.
        """
        given = {name: value for name, value in locals().items() if name not in ("self", "item_id")}
        edit = self.override_many([item_id], **given)
        return edit.with_row(*self.export([item_id]))

    def override_many(
        self,
        ids: Iterable[str],
        *,
        reason: str,
        label: str | None = None,
        language: str | None = None,
        statement: str | None = None,
        topic: str | None = None,
        story: str | None = None,
        picture: str | None = None,
        drop: bool = False,
        keep: bool = False,
        duplicate_of: str | None = None,
        clear: bool = False,
        by: str | None = None,
        dry_run: bool = False,
    ) -> "Edit":
        """Correct items and their copies, in a way that survives reruns, as one batch that can be undone.

        Args:
            ids: Such as `find(...).ids`.
            reason: Why. It is kept in each item's history.
            label: `fake`, `real` or `none`.
            language: A language's code.
            statement: The claim or the headline, on one line.
            topic: A topic's name, or `none`.
            story: Move them to the story of the item with this id. With `own`, each becomes a story by itself.
            picture: Give a claim one of its candidate pictures, by its address or its place from 1. With `none`, an
                item has no picture.
            drop: Drop them.
            keep: Keep them, whatever a step found. They then count as nobody's copies.
            duplicate_of: Drop them as copies of the item with this id.
            clear: Withdraw earlier overrides.
            by: Who decided it. By default, your login name.
            dry_run: Only say what would change.
        """
        given = dict(locals())
        from parakh.curation.override import Correction
        from parakh.workbench.editing.corrections import correction_of

        correction = correction_of({name: given[name] for name in Correction.model_fields}, "The override")
        named = listed_ids(ids)
        return self._override(lambda corpus: dict.fromkeys(corpus.store.required(named), correction), by, dry_run)

    def apply_sheet(
        self, file: str | PathLike[str], *, reason: str, by: str | None = None, dry_run: bool = False
    ) -> "Edit":
        """Make an override of each changed cell in a table from `export`, as one batch that can be undone.

        Args:
            file: The table, as CSV, a workbook or any other format that `import` reads. The columns that count are
                `label`, `status`, `language`, `topic`, `statement`, `group` and `duplicate_of`.
            reason: Why. It is kept in each item's history.
            by: Who decided it. By default, your login name.
            dry_run: Only say what would change.
        """
        from parakh.workbench.spreadsheet import Sheet

        sheet = Sheet(Path(file).expanduser())
        edit = self._override(lambda corpus: sheet.corrections(corpus, reason), by, dry_run)
        edit.notes += sheet.notes
        return edit

    def take_down(self, id_or_url: str, *, reason: str = "", by: str | None = None) -> list[str]:
        """Keep an item and its copies out of every later release. Gives the ids that it reaches today.

        Args:
            id_or_url: An item's id, or the address of a page, which need not have been fetched yet.
            reason: Why. It is kept beside the entry in takedowns.txt.
            by: Who decided it. By default, your login name.
        """
        return self.take_down_many([id_or_url], reason=reason, by=by).ids

    def take_down_many(
        self, ids_or_urls: Iterable[str], *, reason: str = "", by: str | None = None, dry_run: bool = False
    ) -> "Edit":
        """Keep items and their copies out of every later release, as one batch that can be undone.

        Args:
            ids_or_urls: Ids, such as `find(...).ids`, and addresses of pages.
            reason: Why. It is kept beside each entry in takedowns.txt.
            by: Who decided it. By default, your login name.
            dry_run: Only say what would change.
        """
        from parakh.pipeline import Pipeline
        from parakh.workbench.editing import edits

        given = [ids_or_urls] if isinstance(ids_or_urls, str) else list(ids_or_urls)
        with self._reading() as corpus:
            edit = edits.take_down(corpus, given, reason, by, dry_run)
        if not edit.batch:
            return edit
        # The list is written even while a crawl holds the workspace. Whatever runs next applies it.
        with suppress(WorkspaceBusyError), self._writing() as runner:
            Pipeline(runner).apply_decisions()
            return edits.with_new_copies(runner.corpus, edit, given)
        edit.notes.append("Another command is changing the workspace, so the next `curate` or `release` applies this.")
        return edit

    def batches(self) -> list["Batch"]:
        """The overrides and takedowns, the newest first, with who made each and when."""
        from parakh.workbench.editing.batches import all_batches

        with self._reading() as corpus:
            return all_batches(corpus)

    def undo(self, batch: str | None = None, *, by: str | None = None) -> "Edit":
        """Take back a batch of overrides or takedowns. What later batches did stands.

        Args:
            batch: Its id. By default, the newest that has not been undone.
            by: Who decided it. By default, your login name.
        """
        from parakh.workbench.editing import edits

        with self._writing() as runner:
            return edits.undo(runner, batch, by)

    def purge(self, item_id: str) -> "Purged":
        """Erase an item and its copies for good. No later crawl or import brings their text back.

        Args:
            item_id: As `export` gives it.
        """
        from parakh.pipeline import Pipeline

        with self._writing() as runner:
            return Pipeline(runner).purge(runner.corpus.store.required(listed_ids(item_id)))

    def _override(
        self, corrected: Callable[[Corpus], Mapping[int, "Correction"]], by: str | None, dry_run: bool
    ) -> "Edit":
        from parakh.workbench.editing import edits

        if dry_run:
            with self._reading() as corpus:
                return edits.preview(corpus, corrected(corpus))
        with self._writing() as runner:
            return edits.override(runner, corrected(runner.corpus), by)
