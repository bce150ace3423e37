"""What training does about the shortcuts that a release's audit found."""

from parakh.modeling.base.settings import Settings
from parakh.modeling.inputs.dataset import Dataset
from parakh.modeling.inputs.view import Coverage, View


def choose_view(dataset: Dataset, settings: Settings) -> tuple[View, list[str]]:
    """The view that keeps the audit's shortcuts out, and a sentence for each thing that it does about them."""
    leaks = set() if settings.keep_leaks else set(dataset.leaking_fields)
    texts, statements = (len(View(field=field).readable(dataset.rows)) for field in ("text", "statement"))
    field, notes = settings.field, []
    if field == "auto":
        field = "text"
        if "kind" in leaks and statements:
            field = "statement"
            notes.append("The kind of item predicts the label, so the model reads `statement` and not `text`.")
        elif statements > 2 * texts:
            field = "statement"
            notes.append("Most rows have no text, so the model reads `statement`. `parakh hydrate` fetches the texts.")
    remarks = {
        "source": "The source gives the label away, so it is kept out.",
        "social": "The social figures, or their absence, give the label away, so they and the accounts are kept out.",
        "images": "The audit found a shortcut in the pictures. Judge the score against it.",
        "text": "The audit found a shortcut in the text. Judge the score against it.",
    }
    notes += [remark for leak, remark in remarks.items() if leak in leaks]
    if settings.keep_leaks and dataset.leaking_fields:
        notes.append(f"`keep_leaks` overrides the audit's serious findings about {', '.join(dataset.leaking_fields)}.")
    notes += Coverage(texts if field == "text" else statements, len(dataset.rows)).remarks(field)
    kept = {name: name not in leaks for name in ("source", "social")}
    return View(field=field, links=settings.links, undisguise=settings.undisguise, **kept), notes
