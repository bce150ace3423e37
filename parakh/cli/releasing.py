"""Checking and sharing a dataset: audit, report, release, diff, publish, hydrate."""

from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from parakh.api import releasing
from parakh.api.workspace import Workspace
from parakh.cli.output import AsJson, counted, heading, located, opened, progress_display, report, say, table
from parakh.corpus.folder import SETTINGS_FILE
from parakh.corpus.releases import Audit, ConfigAudit
from parakh.corpus.sources import DEFAULT_DELAY
from parakh.datasets_card.release import Release
from parakh.workbench.wording import shortened

if TYPE_CHECKING:
    from parakh.datasets_card.publishing import Published
    from parakh.hydration import Hydrated
    from parakh.workbench.differences import Difference, Differences

app = typer.Typer()
Version = Annotated[str, typer.Argument(metavar="VERSION", help="A new version, such as 1.0.")]
Public = Annotated[bool, typer.Option("--public", help="Hold only what each source's `share` allows.")]
_SHOWN = 10


@app.command()
def audit(context: typer.Context, as_json: AsJson = False) -> None:
    """Look for leaks between splits, and for shortcuts to the label."""
    with opened(context) as workspace:
        found = workspace.audit()
    report(found, as_json, _render_audit)


@app.command("report")
def write_report(
    context: typer.Context,
    out: Annotated[Path | None, typer.Option(metavar="FILE", help="By default, report.html in the workspace.")] = None,
    as_json: AsJson = False,
) -> None:
    """Write one HTML page: the funnel, balance, duplicates, the audit, agreement and samples."""
    with opened(context) as workspace:
        path = workspace.report(out)
    report({"path": path}, as_json, lambda _: say(f"Wrote {path}"))


@app.command()
def release(context: typer.Context, version: Version, public: Public = False, as_json: AsJson = False) -> None:
    """Write a Hugging Face dataset to releases/NAME-VERSION."""
    with opened(context) as workspace:
        written = workspace.release(version, public=public)
    report(written, as_json, render_release)


@app.command()
def diff(
    context: typer.Context,
    before: Annotated[
        str, typer.Argument(metavar="A", help="A version, a folder, or OWNER/NAME[@VERSION] on the Hub.")
    ],
    after: Annotated[str, typer.Argument(metavar="B")],
    limit: Annotated[int, typer.Option(min=0, help="The most rows of each kind to list. --json has all.")] = 50,
    as_json: AsJson = False,
) -> None:
    """The rows that were added, removed, relabelled or moved between two releases, and why."""
    from parakh.workbench.differences import differences

    if (context.obj / SETTINGS_FILE).is_file():
        found = Workspace(context.obj).diff(located(context, before), located(context, after))
    else:
        found = differences(located(context, before), located(context, after), None)
    report(found, as_json, lambda _: _render_differences(found, limit))


@app.command()
def publish(
    context: typer.Context,
    version: Annotated[str, typer.Argument(metavar="VERSION", help="A release that was made with --public.")],
    repository: Annotated[str, typer.Argument(metavar="REPO", help="OWNER/NAME on the Hub.")],
    public: Annotated[bool, typer.Option("--public", help="Open the repository to everyone.")] = False,
    as_json: AsJson = False,
) -> None:
    """Upload a release to the Hugging Face Hub, and tag it."""
    with opened(context) as workspace:
        published = workspace.publish(version, repository, private=not public)
    report(published, as_json, _render_published)


@app.command()
def hydrate(
    context: typer.Context,
    dataset: Annotated[str, typer.Argument(metavar="DATASET", help="A folder, or OWNER/NAME[@VERSION] on the Hub.")],
    out: Annotated[Path | None, typer.Option(metavar="DIR", help="By default, NAME-VERSION-hydrated.")] = None,
    allow: Annotated[list[str] | None, typer.Option(metavar="URL", help="A private site that may be fetched.")] = None,
    delay: Annotated[float, typer.Option(min=0, help="Seconds between requests to one site.")] = DEFAULT_DELAY,
    as_json: AsJson = False,
) -> None:
    """Fetch the texts and pictures that a public release withholds."""
    with progress_display() as progress:
        result = releasing.hydrate(
            located(context, dataset),
            out=out and context.obj / out,
            allow=allow or (),
            delay=delay,
            progress=progress,
        )
    report(result, as_json, _render_hydrated)


def render_release(written: Release) -> None:
    splits = ("train", "validation", "test")
    rows = ((name, *(counts.get(split, 0) for split in splits)) for name, counts in written.configs.items())
    table(("Config", *map(str.title, splits)), rows)
    say(f"Released {written.rows:,} rows to {written.path}")
    if written.public:
        usable = f"{written.with_statement:,} of them can be trained on as they stand"
        ways = f": {written.with_text:,} on their text, and the others on `statement`"
        say(f"{usable}{ways * (written.with_text < written.with_statement)}.")
    if textless := written.rows - written.with_statement:
        say(f"{textless:,} have no text. `parakh hydrate` fetches those that have a `url`.")
    if left_out := +Counter({"taken down": written.taken_down, "not to be shared": written.unshared}):
        say(f"Left out: {counted(left_out)}")
    if written.personal_details:
        say(f"Personal details removed: {counted(written.personal_details)}")
    for note in written.notes:
        say(note)
    if serious := [finding.check for finding in written.audit.findings if finding.severity == "serious"]:
        say(f"Serious audit findings head the card: {', '.join(serious)}. `parakh audit` says what to do.")


def _render_audit(found: Audit) -> None:
    def figure(of: ConfigAudit, check: str) -> str:
        shortcuts = [one for one in of.shortcuts if one.check == check]
        return "".join(f"{s.balanced_accuracy:.0%} ({s.interval[0]:.0%} to {s.interval[1]:.0%})" for s in shortcuts)

    audits = {config: of for config in ("all", "balanced", "fair") if (of := found.of(config))}
    if found.shortcuts:
        say("The balanced accuracy of each trait, with its 95% interval. Chance is 50%.")
        rows = ((one.check, *(figure(of, one.check) for of in audits.values())) for one in found.shortcuts)
        table(("Trait", *(f"{config} ({of.rows:,} rows)" for config, of in audits.items())), rows)
    if found.misaligned:
        text, picture = (f"{one.balanced_accuracy:.0%}" for one in found.misaligned.shortcuts)
        say(f"In misaligned, the text alone can score {text} at most, and the picture alone {picture}.")
        audits["misaligned"] = found.misaligned
    for config, of in audits.items():
        for finding in of.findings:
            say()
            say(f"{finding.severity.title()}, in {config}: {finding.message}")
    if all(finding.check == "meaning" for finding in found.findings):
        say("No story crosses a split, and no shortcut beats chance.")


def _render_differences(found: Differences, limit: int) -> None:
    kinds = {name: rows for name, rows in vars(found).items() if isinstance(rows, list)}
    counts = (f"{len(rows):,} {name}" for name, rows in kinds.items())
    say(f"From {found.before} to {found.after}: {', '.join(counts)} and {found.unchanged:,} unchanged.")
    for name, rows in kinds.items():
        by_reason: dict[str, list[Difference]] = {}
        for row in rows:
            by_reason.setdefault(row.reason, []).append(row)
        if rows:
            heading(name.title())
        # Every reason gets its share of the lines, or a thousand new rows would hide the one that matters.
        for reason, some in sorted(by_reason.items(), key=lambda pair: -len(pair[1]))[:limit]:
            say(f"  {reason}" + f" ({len(some):,} rows)" * (len(some) > 1))
            for row in some[: max(limit // len(by_reason), 1)]:
                change = " to ".join(dict.fromkeys(filter(None, (row.before, row.after))))
                say(f"    {row.id}  {change}  {shortened(row.statement or '', 80)}".rstrip())
        if len(rows) > limit:
            say("  --limit lists more, and --json all of them.")


def _render_published(published: Published) -> None:
    deed = "Published" if published.uploaded else "The Hub already has"
    say(f"{deed} version {published.tag} at {published.url}, {'private' if published.private else 'open to everyone'}.")


def _render_hydrated(result: Hydrated) -> None:
    say(
        f"{result.complete:,} rows had their text. {result.unchanged:,} came back as they were released, "
        f"{len(result.changed):,} have changed, and {len(result.vanished):,} have vanished or could not be fetched."
    )
    rows = [*((id_, "changed") for id_ in result.changed[:_SHOWN]), *list(result.vanished.items())[:_SHOWN]]
    if rows:
        table(("Row", "What became of it"), rows)
    say(f"Wrote {result.path}. Its hydration.json lists every such row.")
