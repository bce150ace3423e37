"""Choosing items on the command line: by the filters of `find`, by their ids, or by a file of ids."""

import inspect
import shlex
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import orjson
import typer

from parakh.api.workspace import Workspace
from parakh.cli.output import remark
from parakh.corpus.errors import ParakhError
from parakh.workbench.wording import spelt

if TYPE_CHECKING:
    from parakh.workbench.search.found import Found

IdsFile = Annotated[
    Path | None,
    typer.Option(
        "--file", metavar="FILE", help="The items that this lists: one a line, or in a column `id`. - is stdin."
    ),
]
Find = Annotated[
    str | None, typer.Option("--find", metavar="'ARGUMENTS'", help="The items that `parakh find ARGUMENTS` gives.")
]
_Values = list[str] | None


def _option(metavar: str, meaning: str, *names: str) -> Any:
    return typer.Option(*names, metavar=metavar, help=meaning)


@dataclass
class Filters:
    words: Annotated[
        _Values, typer.Argument(metavar="[WORDS]...", help='In any script or spelling. word* and "a phrase" work too.')
    ] = None
    status: Annotated[_Values, _option("kept|dropped", "By default, both.")] = None
    label: Annotated[_Values, _option("fake|real|none", "Here and below, a list with commas means any of them.")] = None
    language: Annotated[_Values, _option("CODE", "Such as hi.")] = None
    source: Annotated[_Values, _option("NAME", "An outlet or an import.")] = None
    kind: Annotated[_Values, _option("KIND", "article, post, claim or factcheck.")] = None
    label_basis: Annotated[
        _Values, _option("BASIS", "override, annotators, factcheck, imported or source.", "--basis", "--label-basis")
    ] = None
    split: Annotated[_Values, _option("SPLIT", "train, validation or test.")] = None
    reason: Annotated[_Values, _option("REASON", "Dropped for this reason, such as duplicate.")] = None
    topic: Annotated[_Values, _option("TOPIC", "Such as health.")] = None
    verdict: Annotated[_Values, _option("VERDICT", "Such as misleading.")] = None
    script: Annotated[_Values, _option("CODE", "Such as Latn.")] = None
    picture: Annotated[_Values, _option("yes|no", "With a picture, or without.")] = None
    translation: Annotated[_Values, _option("STATUS", "accepted, review, pending or not_needed.")] = None
    since: Annotated[str | None, _option("DATE", "Published in or after this year, month or day.")] = None
    until: Annotated[str | None, _option("DATE", "Published in or before it.")] = None
    story: Annotated[str | None, _option("ID", "In that item's story.")] = None
    config: Annotated[str | None, _option("all|balanced|fair", "A row of this config.")] = None
    finding: Annotated[str | None, _option("CHECK", "Shows a finding of the audit, such as words or fair:style.")] = (
        None
    )
    unlabelled: Annotated[str | None, _option("WHY", "Kept with no label for this reason, such as undecided.")] = None
    batch: Annotated[str | None, _option("ID", "Reached by this batch of overrides or takedowns.")] = None
    where: Annotated[_Values, _option("CONDITION", "On any column, with = != < <= > >= or ~, as in title~flood.")] = (
        None
    )
    conflict: Annotated[bool, typer.Option("--conflict", help="A copy or a fact-check contradicts its label.")] = False
    failed: Annotated[bool, typer.Option("--failed", help="A step failed on it.")] = False
    uncurated: Annotated[bool, typer.Option("--uncurated", help="New or changed since the last curate.")] = False
    stuck: Annotated[bool, typer.Option("--stuck", help="Sent to annotators, and with nobody.")] = False
    suspect: Annotated[bool, typer.Option("--suspect", help="Labels that may be wrong, the likeliest first.")] = False
    like: Annotated[str | None, _option("ID", "Most like that item in meaning.")] = None
    sample: Annotated[int | None, _option("N", "So many of them, at random.")] = None
    seed: Annotated[int | None, _option("N", "For the sample. By default, the workspace's.")] = None
    limit: Annotated[int | None, _option("N", "At most so many.")] = None

    def __bool__(self) -> bool:
        return self != Filters()

    def found_in(self, workspace: Workspace) -> Found:
        given = {name: value for name, value in vars(self).items() if value is not None}
        found = workspace.find(*given.pop("words", ()), **given)
        for note in filter(None, (*found.notes, spelt(" ".join(self.words or ()), found.spellings))):
            remark(note)
        return found


def with_filters(command: Callable[..., Any]) -> Callable[..., Any]:
    """Gives a command each of the filters as an option, in place of its parameter `filters`."""

    @wraps(command)
    def gathering(**given: Any) -> Any:
        return command(filters=Filters(**{one.name: given.pop(one.name) for one in fields(Filters)}), **given)

    own, spliced = inspect.signature(command).parameters, inspect.signature(Filters).parameters.values()
    parameters = [one for name in own for one in (spliced if name == "filters" else [own[name]])]
    gathering.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    gathering.__annotations__ = {one.name: one.annotation for one in parameters}
    return gathering


def chosen(workspace: Workspace, named: Sequence[str] | None, file: Path | None, find: str | None) -> list[str] | None:
    """All that any of the three gives. None if none of them was used."""
    if not named and file is None and find is None:
        return None
    found = [] if find is None else _parsed(find).found_in(workspace).ids
    return list(dict.fromkeys([*(named or ()), *(_listed(file) if file else ()), *found]))


def _parsed(arguments: str) -> Filters:
    parser = typer.Typer(add_completion=False, rich_markup_mode=None)

    @parser.command()
    @with_filters
    def find(filters: Filters) -> Filters:
        return filters

    try:
        split = shlex.split(arguments)
    except ValueError as error:
        raise ParakhError(f"--find cannot be read: {str(error).lower()}.") from None
    if not isinstance(filters := parser(split, "parakh find", standalone_mode=False), Filters) or not filters:
        raise ParakhError("--find needs words or a filter. For every kept item, give it '--status kept'.")
    return filters


def _listed(path: Path) -> list[str]:
    from parakh.crawler.importing.tables import read_table
    from parakh.workbench.spreadsheet import id_in

    if path.suffix.lower() in ("", ".txt"):
        text = (sys.stdin.buffer.read() if str(path) == "-" else path.read_bytes()).decode("utf-8-sig", "replace")
        return [entry for line in text.split("\n") for entry in _on_a_line(line.strip(), path)]
    rows = [row for _, row in read_table(path, ["id", "url"])]
    column = "url" if rows and "id" not in rows[0] else "id"
    if any(column not in row for row in rows):
        raise ParakhError(f"{path} has no column `id`. Add that heading, or list the ids in a .txt file.")
    return list(filter(None, (id_in(row) if column == "id" else str(row["url"] or "").strip() for row in rows)))


def _on_a_line(line: str, path: Path) -> list[str]:
    """A row of `find --json`, an address, or ids. A remark follows a `#`."""
    if not line.startswith("{"):
        return line.split()[:1] if "://" in line.partition(" ")[0] else line.partition("#")[0].replace(",", " ").split()
    try:
        return [str(orjson.loads(line)["id"])]
    except orjson.JSONDecodeError, KeyError:
        raise ParakhError(f"{path} has a line of JSON without an `id`.") from None
