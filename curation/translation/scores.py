"""How close a translation and its back-translation are to their source, in meaning and in wording."""

from bisect import bisect
from collections.abc import Sequence
from functools import cache
from itertools import accumulate, pairwise
from typing import TYPE_CHECKING, Any

from parakh.corpus.text import loose_words
from parakh.curation.wording import prose

if TYPE_CHECKING:
    from parakh.curation.neural.embedder import Embedder

# In characters: an embedder reads a part of this size to its end.
_PART = 350


def cosines(embed: Embedder, pairs: Sequence[tuple[str, str]]) -> list[float]:
    """For each pair of texts, the mean cosine of their corresponding parts."""
    cut = [_in_parts(*pair) for pair in pairs]
    texts = list(dict.fromkeys(part for parts in cut for pair in parts for part in pair))
    vector = dict(zip(texts, embed(texts), strict=True))
    return [round(sum(float(vector[a] @ vector[b]) for a, b in parts) / len(parts), 3) for parts in cut]


def overlaps(source: str, back: str) -> dict[str, float]:
    """chrF, BLEU and TER of a back-translation, on whole Indic words. TER's cost grows steeply, hence the parts."""
    parts = [[" ".join(loose_words(part)) for part in pair] for pair in _in_parts(source, back)]
    references, hypotheses = map(list, zip(*parts, strict=True))
    return {name: round(metric.corpus_score(hypotheses, [references]).score, 1) for name, metric in _metrics().items()}


@cache
def _metrics() -> dict[str, Any]:
    from sacrebleu.metrics import BLEU, CHRF, TER

    return {"chrf": CHRF(), "bleu": BLEU(tokenize="none", effective_order=True, force=True), "ter": TER()}


def _in_parts(one: str, other: str) -> list[tuple[str, str]]:
    one, other = prose(one), prose(other)
    count = max(len(one), len(other)) // _PART + 1
    return list(zip(_cut(one, count), _cut(other, count), strict=True))


def _cut(text: str, count: int) -> list[str]:
    pieces = text.split()
    ends = list(accumulate(len(piece) + 1 for piece in pieces))
    cuts = [bisect(ends, (len(text) + 1) * part // count) for part in range(count + 1)]
    return [" ".join(pieces[start:end]) for start, end in pairwise(cuts)]
