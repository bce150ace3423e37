"""What training does about the shortcuts that a release's audit found."""

from typing import Literal

from parakh.modeling.base.settings import Settings
from parakh.modeling.inputs.dataset import Dataset
from parakh.modeling.inputs.view import Coverage, View

_KEPT_OUT = {
    "source": "The source gives the label away, so it is kept out.",
    "social": "The social figures, or their absence, give the label away, so they and the accounts are kept out.",
    "images": "Having a picture gives the label away, so the pictures are kept out.",
}


def choose_view(dataset: Dataset, settings: Settings) -> tuple[View, list[str]]:
    """The view that keeps the audit's shortcuts out, and a sentence for each thing that it does about them."""
    found = dataset.audit.leaking_fields
    leaks = set() if settings.keep_leaks else set(found)
    field, notes = _choose_field(dataset, settings, leaks)
    formatting, links = settings.formatting, settings.links
    if formatting == "auto":
        formatting = "keep" if settings.keep_leaks else "remove"
    if links == "auto":
        links = "host" if formatting == "keep" and "urls" not in _serious_checks(dataset, settings) else "remove"
    notes += [note for leak, note in _KEPT_OUT.items() if leak in leaks]
    if "text" in leaks and formatting == "keep":
        notes.append("The audit found a shortcut in the text, whose formatting is kept. Judge the score against it.")
    if settings.keep_leaks and found:
        notes.append(f"`keep_leaks` overrides the audit's serious findings about {', '.join(found)}.")
    view = View(
        field=field,
        links=links,
        formatting=formatting,
        undisguise=settings.undisguise,
        pictures="images" not in leaks,
        source="source" not in leaks,
        social="social" not in leaks,
    )
    return view, notes + Coverage(len(view.readable(dataset.rows)), len(dataset.rows)).remarks(field)


def _choose_field(
    dataset: Dataset, settings: Settings, leaks: set[str]
) -> tuple[Literal["text", "statement"], list[str]]:
    if settings.field != "auto":
        return settings.field, []
    texts, statements = (len(View(field=field).readable(dataset.rows)) for field in ("text", "statement"))
    if "kind" in leaks and statements:
        return "statement", ["The kind of item predicts the label, so the model reads `statement` and not `text`."]
    if statements > 2 * texts:
        remedy = "`parakh hydrate` fetches the texts"
        return "statement", [f"Most rows have no text, so the model reads `statement`. {remedy}."]
    return "text", []


def _serious_checks(dataset: Dataset, settings: Settings) -> set[str]:
    return {one.check for one in dataset.audit.findings if one.severity == "serious" and not settings.keep_leaks}
