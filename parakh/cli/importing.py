"""`parakh import`."""

from pathlib import Path
from typing import Annotated

import typer

from parakh.cli.output import AsJson, counted, opened, pairs, report, say, table
from parakh.crawler.importing.report import FileReport, ImportReport

app = typer.Typer()
_FORMATS = (
    "table, texts, hemt, fakeddit, weibo, ifnd, fakenewsnet, constraint, mediaeval, verite, x, crowdtangle, "
    "meta-content-library, whatsapp, telegram, mastodon, bluesky, google-factcheck, claimreview, warc, html, "
    "or one of your own from parakh.toml"
)
_PROBLEMS_SHOWN = 50
_COLUMNS_SHOWN = 40
_PREVIEW_WIDTH = 100


@app.command("import")
def import_(
    context: typer.Context,
    files: Annotated[list[Path], typer.Argument(metavar="FILE...", help="Files, folders or zips.")],
    source: Annotated[str, typer.Option(metavar="NAME", help="A name for where they came from.")],
    text: Annotated[str | None, typer.Option(metavar="COL", help="The column of texts.")] = None,
    label: Annotated[str | None, typer.Option(metavar="COL", help="The column of labels.")] = None,
    column: Annotated[list[str] | None, typer.Option(metavar="FIELD=COL", help="Any other; may be repeated.")] = None,
    no_header: Annotated[bool, typer.Option("--no-header", help="Name columns by number, from 1.")] = False,
    labels: Annotated[list[str] | None, typer.Option(metavar="0=fake,1=real", help="What the labels mean.")] = None,
    label_all: Annotated[str | None, typer.Option(metavar="fake|real", help="The label of every row.")] = None,
    kind: Annotated[str | None, typer.Option(metavar="article|post|claim|factcheck")] = None,
    format_: Annotated[str | None, typer.Option("--format", metavar="NAME", help=f"{_FORMATS}.")] = None,
    language: Annotated[str | None, typer.Option(metavar="CODE", help="For rows that state none.")] = None,
    keep_splits: Annotated[bool, typer.Option("--keep-splits", help="Keep the official splits.")] = False,
    day_first: Annotated[bool | None, typer.Option("--day-first/--month-first", help="How 01/02/2024 reads.")] = None,
    encoding: Annotated[str | None, typer.Option(metavar="NAME", help="Unless it is Unicode.")] = None,
    picture_folder: Annotated[Path | None, typer.Option(metavar="DIR", help="Also look for pictures here.")] = None,
    fetch_pictures: Annotated[
        bool | None, typer.Option(help="Fetch pictures that are addresses. By default, only for plain tables.")
    ] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Show how the first rows would be read.")] = False,
    as_json: AsJson = False,
) -> None:
    """Bring in tables, datasets, chats, social posts, fact-check archives and saved pages."""
    with opened(context) as workspace:
        result = workspace.import_files(
            *files,
            source=source,
            text=text,
            label=label,
            columns=pairs("--column", column or []),
            labels=pairs("--labels", [pair for some in labels or [] for pair in some.split(",")]),
            no_header=no_header,
            label_all=label_all,
            kind=kind,
            format=format_,
            language=language,
            keep_splits=keep_splits,
            day_first=day_first,
            encoding=encoding,
            picture_folder=picture_folder,
            fetch_pictures=fetch_pictures,
            dry_run=dry_run,
        )
    report(result, as_json, _render)


def _render(result: ImportReport) -> None:
    if not result.dry_run:
        table(
            ("File", "Rows", "Added", "Updated", "Unchanged", "Purged", "Skipped", "Bad"),
            (
                (f.path, f.rows, f.added, f.updated, f.unchanged, f.purged, f.skipped.total(), f.bad)
                for f in result.files
            ),
        )
    for file in result.files:
        say()
        _render_file(file)
    say()
    if result.pictures or result.not_fetched:
        say(f"Pictures: {counted({'fetched': result.pictures, **result.not_fetched})}")
    for note in result.notes:
        say(note)
    say("This was a dry run: nothing was stored." if result.dry_run else "Next: `parakh curate`.")


def _render_file(file: FileReport) -> None:
    say(f"{file.path}, read as {file.format}")
    columns = ", ".join(field if field == name else f"{field} from '{name}'" for field, name in file.columns.items())
    facts = {
        "columns": columns,
        "kept under extra": ", ".join(name[:30] for name in file.unread[:_COLUMNS_SHOWN]),
        "kinds": counted(file.kinds),
        "labels": counted(file.labels),
        "splits": counted(file.splits),
        "skipped": counted(file.skipped),
    }
    for name, fact in facts.items():
        if fact:
            say(f"  {name}: {fact}")
    for problem in file.problems[:_PROBLEMS_SHOWN]:
        say(f"  line {problem.line} was not imported: {problem.message}")
    if file.bad > _PROBLEMS_SHOWN:
        say(f"  and {file.bad - _PROBLEMS_SHOWN:,} more bad rows; --json lists more of them")
    for warning in file.warnings.values():
        others = f" and {warning.rows - 1:,} more" if warning.rows > 1 else ""
        say(f"  line {warning.line}{others}: {warning.message}")
    for record in file.preview:
        say()
        for field, value in record.items():
            if field != "details":
                say(f"  {field.removeprefix('given_')}: {str(value)[:_PREVIEW_WIDTH]}")
