"""Looking at items: status, find, show, browse, export, backup."""

import signal
import sys
import threading
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from parakh.api.workspace import Workspace
from parakh.cli.annotate import render_stuck
from parakh.cli.output import AsJson, counted, opened, plain, remark, report, say, table, write_json
from parakh.cli.selection import Filters, with_filters
from parakh.cli.showing import render_history
from parakh.corpus.errors import ParakhError
from parakh.status import Status
from parakh.workbench.wording import Piece, excerpts, headline, marked

if TYPE_CHECKING:
    from parakh.workbench.search.found import Found

app = typer.Typer()
_SHOWN, _FOUND_SHOWN = 10, 20
_EXCERPT = 200  # characters
_COUNTED = ("status", "label", "language", "source")


@app.command()
def status(context: typer.Context, as_json: AsJson = False) -> None:
    """What came in, what was dropped and why."""
    report(Workspace(context.obj).status(), as_json, render_status)


@app.command()
@with_filters
def find(context: typer.Context, filters: Filters, as_json: AsJson = False) -> None:
    """Search the items by their words and columns, and for labels that may be wrong."""
    with opened(context) as workspace:
        found = filters.found_in(workspace)
    if as_json:
        for row in found:
            write_json(row)
    else:
        is_cut = (filters.limit, filters.sample) == (None, None) and len(found) > _FOUND_SHOWN
        _render_found(found[:_FOUND_SHOWN] if is_cut else found)
        if is_cut:
            say("--limit shows more, and --json all of them.")


@app.command()
def show(
    context: typer.Context, item_id: Annotated[str, typer.Argument(metavar="ID")], as_json: AsJson = False
) -> None:
    """An item: why it has its label, its story and its whole history."""
    report(Workspace(context.obj).show(item_id), as_json, render_history)


@app.command()
def browse(
    context: typer.Context,
    port: Annotated[int, typer.Option(min=0, max=65535, help="By default, any that is free.", show_default=False)] = 0,
    opens: Annotated[bool, typer.Option("--open/--no-open", help="From a terminal, open it in the browser.")] = True,
    as_json: AsJson = False,
) -> None:
    """Search, read and correct the items in a web page on this machine."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with ExitStack() as stack:
        with opened(context) as workspace:
            browsing = stack.enter_context(workspace.browse(port))
        with suppress(KeyboardInterrupt):
            report({"url": browsing.url}, as_json, lambda _: say(f"The workbench is at {browsing.url} until Ctrl-C."))
            if opens and sys.stdout.isatty():
                typer.launch(browsing.url)
            threading.Event().wait()
        if browsing.jobs.unfinished():
            remark("Finishing the changes that are left.")
    if left := [job.title for job in browsing.jobs.unfinished()]:
        raise ParakhError(f"Another command is changing the workspace, so these were not made: {'; '.join(left)}.")


@app.command()
@with_filters
def export(
    context: typer.Context,
    filters: Filters,
    out: Annotated[Path | None, typer.Option(metavar="FILE", help="A new .jsonl, .csv or .parquet file.")] = None,
    format_: Annotated[str | None, typer.Option("--format", metavar="jsonl|csv|parquet")] = None,
    variants: Annotated[bool, typer.Option("--variants", help="Each followed by its variants.")] = False,
    as_json: Annotated[bool, typer.Option("--json", hidden=True)] = False,
) -> None:
    """Print every item, dropped ones too, or those that `find` would give, as JSON Lines, CSV or Parquet."""
    with opened(context) as workspace:
        found = filters.found_in(workspace) if filters else None
    count = workspace.export_to(out or sys.stdout.buffer, found, variants=variants, format=format_)
    if out:
        report({"path": out, "rows": count}, as_json, lambda _: say(f"Wrote {count:,} rows to {out}"))


@app.command()
def backup(
    context: typer.Context, destination: Annotated[Path, typer.Argument(metavar="DEST")], as_json: AsJson = False
) -> None:
    """Copy the workspace, even while it is in use."""
    path = Workspace(context.obj).backup(destination)
    report({"path": path}, as_json, lambda _: say(f"Copied the workspace to {path}"))


def render_status(found: Status) -> None:
    total = found.total
    say(f"{total.items:,} items came in, {total.kept:,} are kept, and {total.labels.total():,} of those have a label.")
    for heading, counts in (("Kinds", total.kinds), ("Label basis", total.label_bases), ("Splits", total.splits)):
        if counts:
            say(f"{heading}: {counted(counts)}")
    if found.awaiting_curation:
        say(f"{found.awaiting_curation:,} items are new or changed: run `parakh curate`.")
    for heading, tallies in (("Language", found.by_language), ("Source", found.by_source)):
        rows = [
            (k, t.items, t.kept, t.labels["fake"], t.labels["real"], counted(t.dropped)) for k, t in tallies.items()
        ]
        _section((heading, "In", "Kept", "Fake", "Real", "Dropped"), rows, len(rows))
    if total.labels:
        matched = {language: found.matched.get(language, 0) for language, t in found.by_language.items() if t.labels}
        say()
        say(f"Matched rows, for the balanced config: {counted(matched)}")
    fair = [(language, one.pairs, one.scarcer, one.advice) for language, one in found.fair.items()]
    _section(("Language", "Fair pairs", "Scarcer class", "To get more"), fair, len(fair))
    if fair and not any(one.pairs for one in found.fair.values()):
        say("There is no fair config: too few fake rows are written like real ones.")
    problems = [(f"{p.source} {p.role}s", p.outcome, p.count, f"{p.url}: {p.detail}") for p in found.not_fetched]
    _section(("Not fetched", "Why", "Count", "For example"), problems, len(problems))
    ratings = list(found.unknown_ratings.items())
    _section(("Unknown rating (map it under [ratings] in parakh.toml)", "Claims"), ratings[:_SHOWN], len(ratings))
    failures = [(failure.id, failure.step, failure.error) for failure in found.failures[:_SHOWN]]
    _section(("Failed", "Step", "Error"), failures, found.failure_count)
    _section(
        ("Label conflict: this item", "and its copy or fact-check"), found.conflicts[:_SHOWN], found.conflict_count
    )
    render_stuck(found.stuck)


def _section(headings: Sequence[str], rows: Sequence[Sequence[object]], count: int) -> None:
    if rows:
        say()
        table(headings, rows)
    if count > len(rows):
        say(f"and {count - len(rows):,} more")


def _render_found(found: Found) -> None:
    for row in found:
        typer.echo(f"{typer.style(row['id'], bold=True)}  {plain(headline(row))}")
        for pieces in (marked(row["title"] or "", found.spellings), *excerpts(row, found.spellings, _EXCERPT)):
            _render_pieces(pieces)
        if "similarity" in row:
            say(f"  Similarity {row['similarity']:.2f}")
        if suspicion := row.get("suspicion"):
            say(f"  Suspect, at {suspicion['score']:.2f}. {' '.join(suspicion['reasons'])}")
        say()
    shown = f", and {len(found):,} {'is' if len(found) == 1 else 'are'} shown"
    say(f"{found.total:,} {'item matches' if found.total == 1 else 'items match'}{shown * (len(found) < found.total)}.")
    for facet in _COUNTED if found.total > 1 else ():
        if len(counts := found.facets[facet]) > 1 and sum(counts.values()) == found.total:
            say(f"By {facet}: {counted(dict(list(counts.items())[:_SHOWN]))}" + ", and others" * (len(counts) > _SHOWN))


def _render_pieces(pieces: Sequence[Piece]) -> None:
    if any(piece.text for piece in pieces):
        typer.echo("  " + "".join(typer.style(plain(text), reverse=is_marked or None) for text, is_marked in pieces))
