"""`parakh annotate`."""

import signal
from collections import Counter
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from dataclasses import astuple
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from parakh.api import annotating
from parakh.api.workspace import Workspace
from parakh.cli.agreement import render_agreement
from parakh.cli.output import AsJson, counted, listed, opened, progress_display, report, say, table
from parakh.cli.selection import Find, IdsFile, chosen
from parakh.corpus.errors import ParakhError

if TYPE_CHECKING:
    from parakh.annotation.progress import AnnotationStatus, Stuck
    from parakh.annotation.pull import PullReport
    from parakh.annotation.push import PushReport
    from parakh.annotation.studio.projects import ProjectTasks

app = typer.Typer(no_args_is_help=True, help="Have people vote in Label Studio.")

_LISTED = 20
_IDS_LISTED = 5


@app.command()
def serve(
    context: typer.Context,
    host: Annotated[str | None, typer.Option(help="The address to listen on.", show_default="127.0.0.1")] = None,
    port: Annotated[int | None, typer.Option(help="The port to listen on.", min=1, show_default="8080")] = None,
    public_url: Annotated[str | None, typer.Option(metavar="URL", help="The address that annotators open.")] = None,
    reset_password: Annotated[str | None, typer.Option(metavar="EMAIL", help="Only print a new password.")] = None,
    as_json: AsJson = False,
) -> None:
    """Start Label Studio, make the team's accounts, and print their links."""
    if reset_password:
        with opened(context) as workspace:
            password = workspace.reset_password(reset_password)
        report({"password": password}, as_json, lambda _: say(f"The new password of {reset_password} is {password}"))
        return
    # So that `kill` stops the server too.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with ExitStack() as stack, suppress(KeyboardInterrupt):
        with progress_display() as progress:
            serving = Workspace(context.obj, progress=progress).serve(host=host, port=port, public_url=public_url)
            served = stack.enter_context(serving)
        report({"url": served.url, "team": served.team}, as_json, lambda _: _render_served(served))
        if served.wait:
            served.wait()
        elif problem := next((member.problem for member in served.team if member.problem), None):
            raise ParakhError(problem)


@app.command()
def push(
    context: typer.Context,
    ids: Annotated[list[str] | None, typer.Argument(metavar="[ID]...", help="Only these items.")] = None,
    file: IdsFile = None,
    find: Find = None,
    queue: Annotated[
        str, typer.Option(metavar="NAME,...", help="labels (the default), translations or spot-checks.")
    ] = "",
    language: Annotated[str, typer.Option(metavar="CODE,...", help="Only these languages.")] = "",
    basis: Annotated[
        str, typer.Option(metavar="BASIS,...", help="Only items labelled by factcheck, imported, source or none.")
    ] = "",
    limit: Annotated[int | None, typer.Option(help="At most this many new items.")] = None,
    explanations: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Have the output of `parakh explain` rated.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Pass on skips and disagreements, and give out new tasks, the most urgent first."""
    with opened(context) as workspace:
        pushed = workspace.push(
            *listed(queue),
            ids=chosen(workspace, ids, file, find),
            languages=listed(language),
            basis=listed(basis),
            limit=limit,
            explanations=explanations,
        )
    report(pushed, as_json, _render_push)


@app.command()
def pull(
    context: typer.Context,
    everything: Annotated[bool, typer.Option("--all", help="Read every task again.")] = False,
    as_json: AsJson = False,
) -> None:
    """Fetch new votes, and bring the labels up to date."""
    with opened(context) as workspace:
        pulled = workspace.pull(everything=everything)
    report(pulled, as_json, _render_lone_pull)


@app.command()
def agreement(
    context: typer.Context,
    votes: Annotated[Path | None, typer.Option(metavar="FILE", help="A table of item, annotator and label.")] = None,
    dawid_skene: Annotated[bool, typer.Option("--dawid-skene", help="Also estimate labels and accuracy.")] = False,
    as_json: AsJson = False,
) -> None:
    """Cohen's κ, Fleiss' κ and Krippendorff's α, and each annotator's pace and accuracy."""
    if votes:
        found = annotating.agreement(votes, dawid_skene=dawid_skene)
    else:
        found = Workspace(context.obj).agreement(dawid_skene=dawid_skene)
    report(found, as_json, render_agreement)


@app.command()
def status(context: typer.Context, as_json: AsJson = False) -> None:
    """How far each queue had come at the last pull, who has open tasks, and what is stuck."""
    report(Workspace(context.obj).annotation_status(), as_json, _render_status)


def _render_served(served: annotating.Served) -> None:
    for member in served.team:
        say(f"{member.email} ({member.role})" + (f", password {member.password}" if member.password else ""))
        for language, link in member.links.items():
            say(f"  {language}: {link}")
        for queue, links in member.other_links.items():
            for language, link in links.items():
                say(f"  {language} {queue}: {link}")
        if member.problem:
            say(f"  {member.problem}")
    if not served.team:
        say("There is no team yet. List it under [[annotation.team]] in parakh.toml, and run this again.")
    if any(member.password for member in served.team):
        say("Passwords are shown only this once.")
    if served.url.startswith("http://") and not served.url.startswith(("http://127.", "http://localhost")):
        say("Without HTTPS, passwords cross the network in the clear. docs/annotation.md has a recipe.")
    say(f"Label Studio is at {served.url}" + (". Ctrl-C stops it." if served.wait else ""))


def _render_push(pushed: PushReport) -> None:
    pulled = pushed.pulled
    if pulled.votes or pulled.skips or pulled.set_aside or pulled.deleted_projects or pulled.notes:
        _render_pull(pulled)
    if pushed.sent:
        _render_tasks(pushed.sent, "Sent")
    else:
        say("Nothing new was sent.")
    for note in pushed.notes:
        say(note)
    render_stuck(pushed.stuck)


def _render_tasks(projects: Sequence[ProjectTasks], heading: str) -> None:
    table(("Annotator", "Queue", "Language", heading, "Link"), sorted(map(astuple, projects)))


def render_stuck(stuck: Sequence[Stuck]) -> None:
    for group in stuck:
        say()
        say(f"{len(group.ids):,} stuck in {group.queue} ({group.language}): {group.reason}. {group.remedy}")
        more = len(group.ids) - _IDS_LISTED
        say(f"  {' '.join(group.ids[:_IDS_LISTED])}" + (f" and {more:,} more, which --json lists" if more > 0 else ""))


def _render_pull(pulled: PullReport) -> None:
    say(f"New votes: {pulled.votes:,}. Skips: {pulled.skips:,}.")
    if pulled.set_aside:
        say(f"Set aside: {counted(Counter(vote.reason for vote in pulled.set_aside))}.")
        table(
            ("Item", "Queue", "Asked of", "Reason"), (tuple(vars(one).values()) for one in pulled.set_aside[:_LISTED])
        )
    for project in pulled.deleted_projects:
        say(
            f"A project is gone from the server ({project}). Its pulled votes are kept, and a push asks the rest again."
        )
    for note in pulled.notes:
        say(note)


def _render_lone_pull(pulled: PullReport) -> None:
    _render_pull(pulled)
    if pulled.votes or pulled.skips or pulled.set_aside:
        say("`parakh annotate push --limit 0` passes on skipped items and disagreements, and sends nothing new.")


def _render_status(found: AnnotationStatus) -> None:
    if found.queues:
        rows = ((name, one.asked, one.answered, counted(one.decisions)) for name, one in found.queues.items())
        table(("Queue", "Asked", "Answered", "Votes"), rows)
    else:
        say("Nothing is out for annotation.")
    if found.open_work:
        say()
        _render_tasks(found.open_work, "Open")
    if found.explanation_ratings:
        say()
        rated = ((model, *astuple(ratings)) for model, ratings in found.explanation_ratings.items())
        table(("Explanations of", "Ratings", "Plausible", "Meaningful", "Trustworthy"), rated)
    render_stuck(found.stuck)
    for note in found.notes:
        say(note)
