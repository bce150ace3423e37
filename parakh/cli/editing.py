"""Changing items: override, takedown, batches, undo, purge."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from parakh.api.workspace import Workspace
from parakh.cli.output import AsJson, opened, report, say, table
from parakh.cli.selection import Find, IdsFile, chosen
from parakh.corpus.errors import ParakhError
from parakh.corpus.rows import Row

if TYPE_CHECKING:
    from parakh.curation.batches import Batch
    from parakh.purge import Purged
    from parakh.workbench.editing.edits import Edit

app = typer.Typer()
By = Annotated[str | None, typer.Option(metavar="NAME", help="Who decided it. By default, your login name.")]
DryRun = Annotated[bool, typer.Option("--dry-run", help="Only say what would change.")]
_IDS_LISTED = 10


@app.command()
def override(
    context: typer.Context,
    reason: Annotated[str, typer.Option(help="Why. It is kept in each item's history.")],
    ids: Annotated[list[str] | None, typer.Argument(metavar="[ID]...")] = None,
    file: IdsFile = None,
    find: Find = None,
    sheet: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Apply the cells that were changed in a table from `export`.")
    ] = None,
    label: Annotated[str | None, typer.Option(metavar="fake|real|none")] = None,
    language: Annotated[str | None, typer.Option(metavar="CODE")] = None,
    statement: Annotated[str | None, typer.Option(help="The claim or the headline.")] = None,
    topic: Annotated[str | None, typer.Option(metavar="TOPIC|none")] = None,
    story: Annotated[
        str | None, typer.Option(metavar="ID|own", help="Move it to that item's story, or its own.")
    ] = None,
    picture: Annotated[str | None, typer.Option(metavar="N|none", help="Choose one of a claim's candidates.")] = None,
    drop: Annotated[bool, typer.Option("--drop", help="Drop it.")] = False,
    keep: Annotated[bool, typer.Option("--keep", "--not-duplicate", help="Keep it, whatever a step found.")] = False,
    duplicate_of: Annotated[str | None, typer.Option(metavar="ID", help="Drop it as a copy of that item.")] = None,
    clear: Annotated[bool, typer.Option("--clear", help="Withdraw earlier overrides.")] = False,
    by: By = None,
    dry_run: DryRun = False,
    as_json: AsJson = False,
) -> None:
    """Correct items and their copies, in a way that survives reruns and can be undone."""
    changes = (label, language, statement, topic, story, picture, drop, keep, duplicate_of, clear)
    with opened(context) as workspace:
        named = chosen(workspace, ids, file, find)
        if sheet and (named is not None or any(changes)):
            raise ParakhError("With --sheet, the table says which items change, and how. Give only --reason beside it.")
        if sheet:
            edit = workspace.apply_sheet(sheet, reason=reason, by=by, dry_run=dry_run)
        elif named is None:
            raise ParakhError("Say which items: by their ids, or with --file, --find or --sheet.")
        else:
            edit = workspace.override_many(
                named,
                reason=reason,
                label=label and label.lower(),
                language=language,
                statement=statement,
                topic=topic,
                story=story and story.lower(),
                picture=picture,
                drop=drop,
                keep=keep,
                duplicate_of=duplicate_of and duplicate_of.lower(),
                clear=clear,
                by=by,
                dry_run=dry_run,
            )
    if ids and len(ids) == 1 and not (file or find or dry_run):
        report(edit.with_row(*workspace.export(ids)), as_json, lambda row: _render_one(row, edit))
    else:
        report(edit, as_json, _render_edit)


@app.command()
def takedown(
    context: typer.Context,
    entries: Annotated[list[str] | None, typer.Argument(metavar="[ID|URL]...")] = None,
    file: IdsFile = None,
    find: Find = None,
    reason: Annotated[str, typer.Option(help="Why. It is kept beside each entry.")] = "",
    by: By = None,
    dry_run: DryRun = False,
    as_json: AsJson = False,
) -> None:
    """Keep items and their copies out of every later release."""
    with opened(context) as workspace:
        if (named := chosen(workspace, entries, file, find)) is None:
            raise ParakhError("Say which items: by their ids or addresses, or with --file or --find.")
        edit = workspace.take_down_many(named, reason=reason, by=by, dry_run=dry_run)
    report(edit, as_json, _render_takedown)


@app.command()
def batches(context: typer.Context, as_json: AsJson = False) -> None:
    """The overrides and takedowns, the newest first, with who made each and when."""
    report(Workspace(context.obj).batches(), as_json, _render_batches)


@app.command()
def undo(
    context: typer.Context,
    batch: Annotated[str | None, typer.Argument(metavar="[BATCH]", help="By default, the newest.")] = None,
    by: By = None,
    as_json: AsJson = False,
) -> None:
    """Take back a batch of overrides or takedowns."""
    with opened(context) as workspace:
        edit = workspace.undo(batch, by=by)
    report(edit, as_json, _render_undoing)


@app.command()
def purge(
    context: typer.Context, item_id: Annotated[str, typer.Argument(metavar="ID")], as_json: AsJson = False
) -> None:
    """Erase an item and its copies for good, with their raw pages and pictures."""
    report(Workspace(context.obj).purge(item_id), as_json, _render_purge)


def _render_one(row: Row, edit: Edit) -> None:
    state = f"dropped ({row['reason']})" if row["reason"] else "kept"
    say(f"{row['id']} is {state}, with label {row['label'] or 'none'} and language {row['language'] or 'unknown'}.")
    if others := [change.column for change in edit.changes if change.column not in ("status", "label", "language")]:
        say(f"The override changed its {' and '.join(dict.fromkeys(others))}.")
    if copies := edit.copies:
        say(f"It reached {copies + 1:,} items: this one and its {copies:,} {'copy' if copies == 1 else 'copies'}.")
    _render_ending(edit)


def _render_edit(edit: Edit) -> None:
    if edit.ids:
        say(f"It {'reached' if edit.batch else 'would reach'} {edit.reach}.")
    else:
        say("There is nothing to change.")
    _render_changes(edit)
    _render_ending(edit)


def _render_takedown(edit: Edit) -> None:
    if not edit.batch:
        _render_edit(edit)
        return
    named = edit.reach if len(edit.ids) > _IDS_LISTED else ", ".join(sorted(edit.ids))
    named = named or "anything that comes from that address, though no item has it today"
    say(f"Later releases will leave out {named}.")
    _render_ending(edit)


def _render_undoing(edit: Edit) -> None:
    if batch := edit.batch:
        say(f"Undid the batch {batch.id} ({batch.summary}), which had reached {edit.reach}.")
    _render_changes(edit)


def _render_changes(edit: Edit) -> None:
    if edit.changes:
        table(("Column", "From", "To", "Items"), (tuple(vars(change).values()) for change in edit.changes))


def _render_ending(edit: Edit) -> None:
    for note in edit.notes:
        say(note)
    if edit.batch:
        say(f"`parakh undo {edit.batch.id}` takes it back.")


def _render_batches(listed: list[Batch]) -> None:
    def row(batch: Batch) -> tuple[object, ...]:
        undone = batch.undone_at and f"by {batch.undone_by} on {batch.undone_at[:10]}"
        return batch.id, batch.at[:16].replace("T", " "), batch.author, batch.summary, batch.size, undone, batch.reason

    if listed:
        table(("Batch", "When (UTC)", "By", "Change", "Items", "Undone", "Reason"), map(row, listed))
    else:
        say("Nothing has been overridden or taken down.")


def _render_purge(purged: Purged) -> None:
    say(f"Erased {', '.join(purged.ids)} and {purged.pictures} picture files.")
    if purged.still_in:
        say(f"These items may hold the same words: {', '.join(purged.still_in)}.")
    if purged.awaiting:
        say(purged.awaiting)
    if purged.releases:
        say(f"Releases are never changed, so these may still hold it: {', '.join(purged.releases)}.")
