"""How often a label flips under changes to a text that should not matter."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from random import Random

import regex
from scipy.special import expit

from parakh.corpus.runner import Progress
from parakh.corpus.text import without_links
from parakh.modeling.base.metrics import Outcomes
from parakh.modeling.inputs.dataset import Instance
from parakh.modeling.runs.run import Run

Change = Callable[[str], str]

_ROWS_TRIED = 400
_PREFIXES = ("Jaipur News: ", "Breaking: ", "LIVE Updates | ", "बड़ी खबर: ")
_CLOSING_MARKS = ".।॥۔。!?… "
_PUNCTUATION = regex.compile(r"\p{P}+")


@dataclass(frozen=True)
class Flips:
    rows: int
    """Those of a sample whose text the change alters."""
    abstained: int
    """Those of them that then get no label."""
    share: float | None
    """Of the others, the share whose label flips."""


def _toggle_closing_mark(text: str) -> str:
    if (bare := text.rstrip(_CLOSING_MARKS)) != text:
        return bare
    return text + ("।" if regex.search(r"[\p{Devanagari}\p{Bengali}]", text) else ".")


def _drop_punctuation(text: str) -> str:
    return regex.sub(
        r"\S+", lambda word: _PUNCTUATION.sub(" ", word[0]) if without_links(word[0]) == word[0] else word[0], text
    )


def _add_prefix(text: str) -> str:
    return _PREFIXES[len(text) % len(_PREFIXES)] + text


def _toggle_link(text: str) -> str:
    return bare if (bare := without_links(text)) != text else f"{text} https://t.co/Ab3dE9xYz"


CHANGES: dict[str, Change] = {
    "closing mark": _toggle_closing_mark,
    "no punctuation": _drop_punctuation,
    "prefix": _add_prefix,
    "link": _toggle_link,
    "lower case": str.lower,
}


def count_flips(
    run: Run,
    rows: Sequence[Instance],
    outcomes: Outcomes,
    changes: Mapping[str, Change],
    abstain: bool,
    progress: Progress,
) -> dict[str, Flips]:
    with_text = [at for at, row in enumerate(rows) if row.example.text]
    originals = {at: rows[at].example for at in Random(0).sample(with_text, min(_ROWS_TRIED, len(with_text)))}
    found = {}
    for name, change in changes.items():
        texts = {at: change(one.text) for at, one in originals.items()}
        changed = {at: replace(one, text=texts[at]) for at, one in originals.items() if texts[at] != one.text}
        if not changed:
            continue
        # What the model is shown in the same form needs no scoring.
        differing = [at for at, one in changed.items() if run.view.shown(one) != run.view.shown(originals[at])]
        scored = [at for at in differing if not (abstain and run.reason_to_abstain(changed[at]))]
        probabilities = expit(run.scorer.log_odds([changed[at] for at in scored], progress))
        flips = int(((probabilities >= run.record.calibration.threshold) != outcomes.called_fake[scored]).sum())
        abstained = len(differing) - len(scored)
        labelled = len(changed) - abstained
        found[name] = Flips(len(changed), abstained, flips / labelled if labelled else None)
    return found
