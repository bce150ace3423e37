"""`parakh sources`: list, check and add."""

from typing import TYPE_CHECKING, Annotated

import typer

from parakh.api.workspace import Workspace
from parakh.cli.output import AsJson, report, say, table
from parakh.corpus.sources import Source

if TYPE_CHECKING:
    from parakh.crawler.survey import SourceCheck

app = typer.Typer(help="List, check and add sources.", no_args_is_help=True)


@app.command("list")
def list_(context: typer.Context, as_json: AsJson = False) -> None:
    """The sources in sources.toml."""
    report(Workspace(context.obj).sources(), as_json, _render_list)


@app.command()
def check(
    context: typer.Context,
    names: Annotated[list[str] | None, typer.Argument(help="By default, all that are switched on.")] = None,
    as_json: AsJson = False,
) -> None:
    """Reachability, robots rules, opt-outs and licence."""
    report(Workspace(context.obj).check_sources(*names or ()), as_json, _render_checks)


@app.command()
def add(
    context: typer.Context,
    url: Annotated[str, typer.Argument(help="A site's home page, a feed or sitemap, or a social account.")],
    name: Annotated[str | None, typer.Option(help="By default, the host's name.")] = None,
    kind: Annotated[str, typer.Option(metavar="news|factcheck|social")] = "news",
    language: Annotated[list[str] | None, typer.Option(metavar="CODE", help="May be repeated.")] = None,
    trusted: Annotated[bool, typer.Option("--trusted", help="Label its articles real.")] = False,
    as_json: AsJson = False,
) -> None:
    """Find a site's feeds and sitemaps, and register it."""
    source = Workspace(context.obj).add_source(url, name=name, kind=kind, languages=language or (), trusted=trusted)
    report(source, as_json, _render_added)


def _render_list(sources: list[Source]) -> None:
    table(
        ("Source", "On", "Kind", "Languages", "Trusted", "Licence"),
        ((s.name, _yes(s.enabled), s.kind, " ".join(s.languages), _yes(s.trusted), s.licence) for s in sources),
    )


def _yes(flag: bool) -> str:
    return "yes" if flag else "no"


def _render_checks(checks: list[SourceCheck]) -> None:
    if not checks:
        say("No source is switched on. Name one to check it all the same: `parakh sources check NAME`.")
    for source in checks:
        say(f"{source.name}: {'reachable' if source.reachable else 'not reachable'}")
        for address in filter(None, (*source.addresses, source.sample)):
            found = "a sample page" if address is source.sample else f"{address.entries:,} entries"
            delay = f", Crawl-delay {address.crawl_delay:g} s" if address.crawl_delay else ""
            say(f"  {address.url}: {address.detail or found} (robots.txt: {address.robots}{delay})")
        say(f"  opt-outs: {'; '.join(source.opt_outs) or 'none found'}")
        on_site = f"; the site links to {source.site_licence}" if source.site_licence else ""
        say(f"  licence: {source.licence or 'not stated in sources.toml'}{on_site}")


def _render_added(source: Source) -> None:
    say(f"Added '{source.name}' to sources.toml, switched on, with:")
    for address in source.addresses:
        say(f"  {address}")
