"""Looking at items and correcting them: status, show, export, override, purge, backup."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from parakh.api.workspace import Workspace
from parakh.cli.annotate import render_stuck
from parakh.cli.output import AsJson, counted, opened, report, say, table, write_json
from parakh.corpus.rows import Row
from parakh.status import History, Status

if TYPE_CHECKING:
    from parakh.purge import Purged

app = typer.Typer()
ItemId = Annotated[str, typer.Argument(metavar="ID")]
_SHOWN = 10


@app.command()
def status(context: typer.Context, as_json: AsJson = False) -> None:
    """What came in, what was dropped and why."""
    report(Workspace(context.obj).status(), as_json, render_status)


@app.command()
def show(context: typer.Context, item_id: ItemId, as_json: AsJson = False) -> None:
    """An item and its whole history."""
    report(Workspace(context.obj).show(item_id), as_json, _render_history)


@app.command()
def export(
    context: typer.Context,
    variants: Annotated[bool, typer.Option("--variants", help="Each followed by its variants.")] = False,
    _: Annotated[bool, typer.Option("--json", hidden=True)] = False,
) -> None:
    """Print every item, dropped ones too, as JSON Lines."""
    for row in Workspace(context.obj).export(variants=variants):
        write_json(row)


@app.command()
def override(
    context: typer.Context,
    item_id: ItemId,
    reason: Annotated[str, typer.Option(help="Why. It is kept in the item's history.")],
    label: Annotated[str | None, typer.Option(metavar="fake|real|none")] = None,
    language: Annotated[str | None, typer.Option(metavar="CODE")] = None,
    drop: Annotated[bool, typer.Option("--drop", help="Drop it.")] = False,
    keep: Annotated[bool, typer.Option("--keep", "--not-duplicate", help="Keep it, whatever a step found.")] = False,
    duplicate_of: Annotated[str | None, typer.Option(metavar="ID", help="Drop it as a copy of that item.")] = None,
    clear: Annotated[bool, typer.Option("--clear", help="Withdraw earlier overrides.")] = False,
    as_json: AsJson = False,
) -> None:
    """Correct an item and its copies, in a way that survives reruns."""
    with opened(context) as workspace:
        row = workspace.override(
            item_id,
            reason=reason,
            label=label and label.lower(),
            language=language and language.lower(),
            drop=drop,
            keep=keep,
            duplicate_of=duplicate_of,
            clear=clear,
        )
    report(row, as_json, _render_outcome)


@app.command()
def purge(context: typer.Context, item_id: ItemId, as_json: AsJson = False) -> None:
    """Erase an item and its copies for good, with their raw pages and pictures."""
    report(Workspace(context.obj).purge(item_id), as_json, _render_purge)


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


def _render_history(history: History) -> None:
    table(("Field", "Value"), _flattened({name: value for name, value in history.item.items() if name != "evidence"}))
    evidence = [
        (found["id"], found["score"], "firm" if found["firm"] else "", found["verdict"], found["claim"], found["url"])
        for found in history.item["evidence"]
    ]
    _section(("Evidence", "Score", "Match", "Verdict", "Claim", "Link"), evidence, len(evidence))
    events = [(event.at, event.event, _brief(event.detail)) for event in history.events]
    _section(("When", "What", "Findings"), events, len(events))
    links = [(link["id"], link["kind"], float(link["score"])) for link in history.links]
    _section(("Linked to", "As", "Score"), links, len(links))
    votes = [
        (vote["made_at"], vote["queue"], vote["author"], vote["summary"], vote["status"]) for vote in history.votes
    ]
    _section(("Voted", "Queue", "By", "Answer", ""), votes, len(votes))


def _flattened(value: object, name: str = "") -> Iterator[tuple[str, object]]:
    """A line for each plain value, named as in `images.1.findings.notes`."""
    if isinstance(value, list) and len(value) == 1:
        yield from _flattened(value[0], name)
    elif isinstance(value, dict | list):
        for key, part in value.items() if isinstance(value, dict) else enumerate(value, 1):
            yield from _flattened(part, f"{name}.{key}".lstrip("."))
    elif value not in (None, ""):
        yield name, str(value)


def _brief(detail: Row) -> str:
    values = ((name, str(value)) for name, value in detail.items() if value not in (None, [], {}, ""))
    return "; ".join(f"{n} = {v if len(v) <= 80 or n in ('reason', 'error') else v[:79] + '…'}" for n, v in values)


def _render_outcome(row: Row) -> None:
    state = f"dropped ({row['reason']})" if row["reason"] else "kept"
    say(f"{row['id']} is {state}, with label {row['label'] or 'none'} and language {row['language'] or 'unknown'}.")
    if copies := row["copies_reached"]:
        say(f"It reached {copies + 1:,} items: this one and its {copies:,} {'copy' if copies == 1 else 'copies'}.")


def _render_purge(purged: "Purged") -> None:
    say(f"Erased {', '.join(purged.ids)} and {purged.pictures} picture files.")
    if purged.still_in:
        say(f"These items may hold the same words: {', '.join(purged.still_in)}.")
    if purged.awaiting:
        say(purged.awaiting)
    if purged.releases:
        say(f"Releases are never changed, so these may still hold it: {', '.join(purged.releases)}.")
