"""What every page works with."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, cast
from urllib.parse import urlencode

from flask import current_app, request, url_for

from parakh.browse.jobs import Jobs
from parakh.corpus.folder import Corpus
from parakh.workbench.pages import templates

if TYPE_CHECKING:
    from parakh.api.workspace import Workspace

PAGE_SIZE = 30


@dataclass
class Context:
    name: str
    workspace: Workspace
    reading: Callable[[], AbstractContextManager[Corpus]]
    jobs: Jobs


def context() -> Context:
    return cast("Context", current_app.extensions["parakh"])


def render(page: str, **values: Any) -> str:
    jobs = context().jobs
    template = templates().get_template(f"browse/{page}.html.jinja")
    common = {
        "name": context().name,
        "activity": jobs.activity() if jobs.unfinished() else "",
        "request": request,
        "page_size": PAGE_SIZE,
    }
    return template.render(url_for=url_for, url_with=url_with, **common, **values)


def url_with(**changes: object) -> str:
    """This page's address with some arguments replaced, back on its first page. None takes one out."""
    arguments: dict[str, Any] = request.args.to_dict(flat=False) | {"start": None} | changes
    given = {name: value for name, value in arguments.items() if value not in (None, [""])}
    return f"{request.script_root}{request.path}?{urlencode(given, doseq=True)}".rstrip("?")


def start() -> int:
    return max(request.args.get("start", 0, type=int), 0)
