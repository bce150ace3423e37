"""A model's own attention, traced back to the text as it was given."""

from collections.abc import Sequence
from difflib import SequenceMatcher

import numpy as np

from parakh.corpus.errors import ParakhError
from parakh.modeling.base.model import Attention, Scores
from parakh.modeling.inputs.examples import Example
from parakh.modeling.inputs.spans import Span, part_spans
from parakh.modeling.runs.run import Run


def attention_of(run: Run, example: Example) -> Attention:
    if not (found := run.model.attention(run.view.shown(example))):
        raise ParakhError(f"{run.plan.model} has no attention over words. Explain it by another method.")
    return found


def part_attention(run: Run, example: Example, spans: Sequence[Span]) -> Scores:
    """The model reads a prepared text, whose parts are matched back to those that were given."""
    text = run.view.prepared(example.text)
    read, letters = part_spans(text), np.zeros(len(text))
    for (start, end), weight in attention_of(run, example).tokens:
        letters[start:end] += weight / max(1, end - start)
    given = [run.view.prepared(example.text[slice(*span)]) for span in spans]
    prepared = [text[slice(*span)] for span in read]
    weights = np.zeros(len(spans))
    for kind, first, last, start, end in SequenceMatcher(None, given, prepared, autojunk=False).get_opcodes():
        found = [letters[slice(*span)].sum() for span in read[start:end]]
        weights[first:last] = found if kind == "equal" else sum(found) / max(1, last - first)
    return weights
