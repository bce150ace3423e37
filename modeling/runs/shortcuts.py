"""What training does about the shortcuts that a release's audit found."""

from collections.abc import Sequence
from typing import Literal

import numpy as np
from scipy.special import expit

from parakh.corpus.style import style_log_odds
from parakh.modeling.base.model import Scores
from parakh.modeling.base.settings import Settings
from parakh.modeling.inputs.dataset import Dataset
from parakh.modeling.inputs.examples import FAKE, Sample
from parakh.modeling.inputs.view import Coverage, View

_FIELDS_OF_STYLE = {"text", "language", "script"}
_LEAST_WEIGHT = 0.01
_KEPT_OUT = {
    "source": "The source gives the label away, so it is kept out.",
    "social": "The social figures, or their absence, give the label away, so they and the accounts are kept out.",
    "images": "The pictures, or their absence, give the label away, so they are kept out.",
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
    if uses_style_weights(dataset, settings):
        notes.append("The rows are weighted so that their style and language do not predict the label.")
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


def uses_style_weights(dataset: Dataset, settings: Settings) -> bool:
    if settings.style_weights != "auto":
        return settings.style_weights
    return not settings.keep_leaks and not _FIELDS_OF_STYLE.isdisjoint(dataset.audit.leaking_fields)


def style_weights(samples: Sequence[Sample]) -> Scores:
    """Overlap weights: each sample's probability, going by style and language alone, of being of the other class.

    Under them both classes have the same styles, as in matched pairs, and no row has to be thrown away.
    """
    fake = np.array([sample.label == FAKE for sample in samples])
    languages = [sample.example.language for sample in samples]
    log_odds = style_log_odds(
        [sample.example.text for sample in samples], languages, fake.tolist(), [sample.group for sample in samples]
    )
    # The style model weighs both classes alike, so each language's own odds of fake are put back.
    for language in set(languages):
        own = np.array([one == language for one in languages])
        log_odds[own] += np.log((fake[own].sum() + 0.5) / ((~fake[own]).sum() + 0.5))
    return np.asarray(expit(np.where(fake, -log_odds, log_odds)).clip(_LEAST_WEIGHT))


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
