"""The pages that only read."""

from collections.abc import Sequence
from tempfile import TemporaryFile
from typing import Any

from flask import Blueprint, abort, redirect, request, send_file, url_for
from werkzeug import Response
from werkzeug.datastructures import MultiDict

from parakh.browse.context import PAGE_SIZE, context, render, start
from parakh.corpus.errors import ParakhError
from parakh.corpus.folder import Corpus
from parakh.corpus.links import CONFLICTS
from parakh.corpus.rows import Row, rows
from parakh.crawler import frontier
from parakh.datasets_card.pairs.fair import fair_numbers
from parakh.workbench.giveaways import Giveaway
from parakh.workbench.overview import overview
from parakh.workbench.pages import thumbnail
from parakh.workbench.search.findings import finding_named, last_audit
from parakh.workbench.search.found import Found
from parakh.workbench.search.query import FACETS

pages = Blueprint("look", __name__)

_LISTS = (*FACETS, "where")
_TEXTS = ("since", "until", "story", "config", "finding", "unlabelled", "batch", "like")
_FLAGS = ("conflict", "failed", "uncurated", "stuck", "suspect")
_NUMBERS = ("sample", "seed")
_SIDES = {"small": 320, "large": 1200}


def search(arguments: MultiDict[str, str], **more: Any) -> Found:
    """A page's arguments have the names of `find`'s parameters, but for `q`, the words."""
    given: dict[str, Any] = {
        **{name: list(filter(None, arguments.getlist(name))) for name in _LISTS},
        **{name: arguments.get(name) or None for name in _TEXTS},
        **{name: bool(arguments.get(name)) for name in _FLAGS},
        **{name: arguments.get(name, type=int) for name in _NUMBERS},
    }
    return context().workspace.find(arguments.get("q", ""), **given | more)


@pages.get("/")
def home() -> str:
    with context().reading() as corpus:
        progress = context().jobs.report_progress
        return render("overview", overview=overview(corpus, progress), last=last_audit(corpus, progress))


@pages.get("/items")
def items() -> str | Response | tuple[str, int]:
    active = [(name, value) for name, value in request.args.items(multi=True) if value and name not in ("q", "start")]
    with context().reading() as corpus:
        if ids := corpus.store.numbers([request.args.get("q", "").strip().lower()]):
            return redirect(url_for(".item", item_id=next(iter(ids))))
        try:
            found = search(request.args)
        except ParakhError as error:
            return render("items", found=None, error=str(error), active=active), 400
        last = last_audit(corpus, context().jobs.report_progress) if request.args.get("finding") else None
        shown = list(found[start() : start() + PAGE_SIZE])
        errors = _errors(corpus, shown) if request.args.get("failed") else {}
    giveaway = Giveaway(*finding_named(last.audit, request.args["finding"])) if last else None
    return render("items", found=found, rows=shown, start=start(), active=active, giveaway=giveaway, errors=errors)


@pages.get("/items.<any(csv, jsonl, parquet):ending>")
def download(ending: str) -> Response:
    file = TemporaryFile()  # noqa: SIM115 (the response closes it)
    context().workspace.export_to(file, search(request.args), format=ending)
    file.seek(0)
    return send_file(file, "application/octet-stream", as_attachment=True, download_name=f"{context().name}.{ending}")


@pages.get("/items/<item_id>")
def item(item_id: str) -> str:
    return render("item", history=context().workspace.show(item_id))


@pages.get("/suspects")
def suspects() -> str:
    """Those that have been decided, and only wait for their turn, are not shown again."""
    found = search(request.args, suspect=True)
    decided = {id_ for job in context().jobs.unfinished() for id_ in job.ids}
    shown = [row for row in found[start() : start() + PAGE_SIZE + len(decided)] if row["id"] not in decided]
    return render("suspects", found=found, rows=shown[:PAGE_SIZE], start=start())


@pages.get("/pairs")
def pairs() -> str:
    with context().reading() as corpus:
        listed = fair_numbers(corpus)
        languages = dict(corpus.store.values(("number", "language"), (fake for fake, _ in listed)))
        chosen = [pair for pair in listed if request.args.get("language") in (None, languages.get(pair[0]))]
        known = sorted(set(filter(None, languages.values())))
        return render("pairs", pairs=_page_of(corpus, chosen), total=len(chosen), start=start(), languages=known)


@pages.get("/conflicts")
def conflicts() -> str:
    with context().reading() as corpus:
        listed = [link[:2] for link in sorted(corpus.links.of_kinds(CONFLICTS))]
        return render("conflicts", pairs=_page_of(corpus, listed), total=len(listed), start=start())


@pages.get("/not-fetched")
def not_fetched() -> str:
    key = tuple(request.args.get(name) for name in ("source", "role", "outcome"))
    with context().reading() as corpus:
        problem = next((one for one in frontier.problems(corpus.db) if one[:3] == key), None) or abort(404)
        addresses = frontier.not_fetched(corpus.db, *problem[:3], PAGE_SIZE, min(start(), problem.addresses))
    return render("not_fetched", problem=problem, addresses=addresses, start=start())


@pages.get("/pictures/<any(small, large):size>/<string(length=64):digest>")
def picture(size: str, digest: str) -> Response:
    try:
        with context().reading() as corpus:
            content = corpus.pictures.read(bytes.fromhex(digest).hex())
        return Response(thumbnail(content, _SIDES[size]), mimetype="image/jpeg")
    except ParakhError, OSError, ValueError:
        abort(404)


def _page_of(corpus: Corpus, pairs: Sequence[tuple[int, int]]) -> list[list[Row]]:
    return [list(rows(corpus, corpus.store.items(pair))) for pair in pairs[start() : start() + PAGE_SIZE]]


def _errors(corpus: Corpus, shown: Sequence[Row]) -> dict[str, str]:
    ids = {number: id_ for id_, number in corpus.store.numbers(row["id"] for row in shown).items()}
    return {ids[number]: f"{step}: {error}" for number, step, error in corpus.store.failures() if number in ids}
