"""The main job: init, crawl, curate, release, and all of them at once."""

from pathlib import Path
from typing import Annotated

import typer

from parakh.api.workspace import Run, Workspace, require_a_source
from parakh.cli.output import AsJson, Cluster, counted, listed, opened, progress_display, report, say, table
from parakh.cli.releasing import Public, Version, render_release
from parakh.corpus.errors import ParakhError
from parakh.corpus.folder import LOG_FILE
from parakh.corpus.steps import StepReport
from parakh.crawler.report import SourceReport

app = typer.Typer()


@app.command()
def demo(
    context: typer.Context, folder: Annotated[Path, typer.Argument(metavar="[DIR]")] = Path("parakh-demo")
) -> None:
    """Do the whole job on a bundled, fictional web."""
    from parakh.cli.demo import render_demo
    from parakh.demo import run_demo

    with progress_display() as progress:
        shown = run_demo(context.obj / folder, progress)
    render_demo(shown, context.obj / folder)


@app.command()
def doctor(
    context: typer.Context,
    no_models: Annotated[bool, typer.Option("--no-models", help="Download and load no model.")] = False,
    as_json: AsJson = False,
) -> None:
    """Say what is installed, and try each model on a few sentences."""
    from parakh.doctor import examine

    checks = []
    for check in examine(context.obj, models=not no_models):
        checks.append(check)
        if not as_json:
            say(f"{check.status:8} {check.name:19} {check.detail}")
    report(checks, as_json, lambda _: None)
    if failed := [check.name for check in checks if check.status == "failed"]:
        raise ParakhError(f"These checks failed: {', '.join(failed)}.")


@app.command()
def init(context: typer.Context, folder: Annotated[Path, typer.Argument(metavar="DIR")]) -> None:
    """Make a workspace."""
    root = Workspace.init(context.obj / folder).root
    say(f"Made {root}. Switch on a source in its sources.toml, or use `parakh sources add` or `parakh import`.")


@app.command()
def crawl(
    context: typer.Context,
    sources: Annotated[list[str] | None, typer.Argument(help="By default, all that are switched on.")] = None,
    retry_failed: Annotated[bool, typer.Option("--retry-failed", help="Try again what gave nothing before.")] = False,
    cluster: Cluster = None,
    as_json: AsJson = False,
) -> None:
    """Fetch new pages, recent fact-checks and pictures."""
    with opened(context, cluster) as workspace:
        reports = workspace.crawl(*sources or (), retry_failed=retry_failed)
    report(reports, as_json, render_crawl)
    require_a_source(workspace.sources(), reports)


@app.command()
def curate(
    context: typer.Context,
    only: Annotated[list[str] | None, typer.Option(metavar="STEP,...", help="These steps, and what they need.")] = None,
    skip: Annotated[list[str] | None, typer.Option(metavar="STEP,...", help="Not these steps.")] = None,
    retry_failed: Annotated[bool, typer.Option("--retry-failed", help="Try again the items that failed.")] = False,
    forget: Annotated[
        list[str] | None, typer.Option(metavar="STEP,...", help="Take out what a step added from Python has stored.")
    ] = None,
    cluster: Cluster = None,
    as_json: AsJson = False,
) -> None:
    """Bring the steps up to date."""
    with opened(context, cluster) as workspace:
        reports = workspace.curate(
            only=listed(only), skip=listed(skip), retry_failed=retry_failed, forget=listed(forget)
        )
    report(reports, as_json, render_curation)


@app.command()
def run(
    context: typer.Context, version: Version, public: Public = False, cluster: Cluster = None, as_json: AsJson = False
) -> None:
    """Crawl, curate and release."""
    with opened(context, cluster) as workspace:
        result = workspace.run(version, public=public)
    report(result, as_json, render_run)


def render_crawl(reports: dict[str, SourceReport]) -> None:
    if not reports:
        say("No source is switched on. Set `enabled = true` in sources.toml, or use `parakh sources add URL`.")
        return
    table(
        ("Source", "New", "Revisited", "Changed", "Pictures", "Not fetched"),
        ((name, r.new, r.revisited, r.changed, r.pictures, counted(r.not_fetched)) for name, r in reports.items()),
    )
    for name, source in reports.items():
        for warning in source.warnings:
            say(f"Warning, {name}: {warning}")


def render_curation(reports: list[StepReport]) -> None:
    table(("Step", "Processed", "Failed"), ((step.step, step.processed, step.failed) for step in reports))
    for step in reports:
        for note in step.notes:
            say(f"{step.step}: {note}")
    if any(step.failed for step in reports):
        say(
            f"`parakh status` lists the failures, {LOG_FILE} has their tracebacks, and --retry-failed tries them again."
        )


def render_run(result: Run) -> None:
    render_crawl(result.crawl)
    say()
    render_curation(result.curate)
    say()
    render_release(result.release)
