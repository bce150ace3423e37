"""The pages that change items: a preview, then the change, and its undoing."""

import secrets
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any
from urllib.parse import parse_qsl

from flask import Blueprint, abort, redirect, request, url_for
from werkzeug import Response
from werkzeug.datastructures import MultiDict

from parakh.browse.context import PAGE_SIZE, context, render, start
from parakh.browse.jobs import Job
from parakh.browse.looking import search
from parakh.corpus.errors import ParakhError
from parakh.workbench.editing.edits import Edit

pages = Blueprint("change", __name__)

_OVERRIDES: dict[str, tuple[str, dict[str, Any]]] = {
    "fake": ("Label as fake", {"label": "fake"}),
    "real": ("Label as real", {"label": "real"}),
    "unlabel": ("Take the label away", {"label": "none"}),
    "drop": ("Drop", {"drop": True}),
    "keep": ("Keep", {"keep": True}),
    "clear": ("Withdraw earlier overrides", {"clear": True}),
}
_SETTABLE = ("topic", "language", "statement", "story", "picture")
_ROWS_PREVIEWED, _PREVIEWS_KEPT = 5, 20
_PATIENCE = 3  # seconds that a request waits for its job
_OF_A_REVIEW = "Reviewed among the suspect labels"


@dataclass
class Proposal:
    """A change to the very items that its preview showed, whatever a crawl adds meanwhile."""

    action: str
    title: str
    ids: list[str]
    make: Callable[..., Any]
    back: str


_proposals: dict[str, Proposal] = {}


@pages.post("/preview")
def propose() -> Response:
    form, workspace = request.form, context().workspace
    ids = search(MultiDict(parse_qsl(form.get("query", "")))).ids if form.get("all") else form.getlist("id")
    if not ids:
        raise ParakhError("No item is selected.")
    if (action := form.get("action", "")) == "take_down":
        title, make = "Take down", partial[Any](workspace.take_down_many, ids)
    elif action == "annotate":
        title, make = "Send to annotators", lambda reason: workspace.push(ids=ids)  # type: ignore[assignment]
    elif action in _SETTABLE:
        title, make = f"Set the {action}", partial(workspace.override_many, ids, **{action: form[action].strip()})  # type: ignore[arg-type]
    else:
        title, changes = _OVERRIDES.get(action) or abort(400)
        make = partial(workspace.override_many, ids, **changes)
    back = form.get("back", "")
    _proposals[id_ := secrets.token_hex(8)] = Proposal(action, title, ids, make, back if back[:1] == "/" else "/")
    for old in list(_proposals)[:-_PREVIEWS_KEPT]:
        _proposals.pop(old, None)
    return redirect(url_for(".preview", id_=id_), 303)


@pages.get("/preview/<id_>")
def preview(id_: str) -> str | Response:
    if context().jobs.get(id_):
        return redirect(url_for(".job", id_=id_))
    proposal = _proposal(id_)
    edit = Edit(None, proposal.ids) if proposal.action == "annotate" else proposal.make(reason="-", dry_run=True)
    shown = list(context().workspace.export(edit.ids[:_ROWS_PREVIEWED]))
    return render("preview", proposal=proposal, edit=edit, rows=shown)


@pages.post("/preview/<id_>")
def confirm(id_: str) -> Response:
    proposal = _proposal(id_)
    work = partial(proposal.make, reason=request.form.get("reason", ""))
    return _begun(Job(proposal.title, work, proposal.ids, needs_lock=proposal.action != "take_down", id=id_))


@pages.post("/review")
def review() -> dict[str, str]:
    """One decision on the page of suspects."""
    title, changes = _OVERRIDES.get(request.form["action"]) or abort(400)
    work = partial(context().workspace.override_many, ids := [request.form["id"]], reason=_OF_A_REVIEW, **changes)
    return {"undo": url_for(".take_back", id_=context().jobs.add(Job(f"{title}: {ids[0]}", work, ids)).id)}


@pages.post("/audit")
def audit() -> Response:
    return _begun(Job("Audit", context().workspace.audit))


@pages.get("/jobs/<id_>")
def job(id_: str) -> str | Response:
    found = context().jobs.get(id_) or abort(404)
    if found.title == "Audit" and found.state == "done":
        return redirect(url_for("look.home", _anchor="audit"))
    edit = found.result if isinstance(found.result, Edit) else None
    back = _proposals[id_].back if id_ in _proposals else None
    return render("job", job=found, edit=edit, back=back, is_held_up=context().jobs.is_held_up)


@pages.post("/jobs/<id_>/take-back")
def take_back(id_: str) -> Response:
    """A job that has not begun is cancelled. Any other is undone when it has ended."""
    found, workspace = context().jobs.get(id_) or abort(404), context().workspace
    if context().jobs.cancel(found):
        return redirect(url_for(".job", id_=id_), 303)

    def undo_it() -> Edit:
        if not (isinstance(found.result, Edit) and found.result.batch):
            raise ParakhError("It made no change that can be undone.")
        return workspace.undo(found.result.batch.id)

    return _begun(Job("Undo", undo_it, id=f"undo-{id_}"))


@pages.post("/changes/<batch>/undo")
def undo(batch: str) -> Response:
    return _begun(Job("Undo", partial(context().workspace.undo, batch)))


@pages.get("/changes")
def changes() -> str:
    batches, jobs = context().workspace.batches(), context().jobs
    shown = batches[start() : start() + PAGE_SIZE]
    return render("changes", batches=shown, total=len(batches), start=start(), jobs=jobs.unfinished() + jobs.failed())


@pages.get("/activity")
def activity() -> dict[str, Any]:
    jobs = context().jobs
    failures = {url_for(".take_back", id_=job.id): job.error for job in jobs.failed()}
    return {"sentence": jobs.activity().replace("`", ""), "unfinished": len(jobs.unfinished()), "failures": failures}


def _proposal(id_: str) -> Proposal:
    return _proposals.get(id_) or abort(404, "This preview is out of date. Select the items again.")


def _begun(job: Job) -> Response:
    jobs = context().jobs
    (job := jobs.add(job)).ended.wait(0 if jobs.is_held_up and job.needs_lock else _PATIENCE)
    return redirect(url_for(".job", id_=job.id), 303)
