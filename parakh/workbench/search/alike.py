"""The items that are most like one item, by the measure that links stories."""

import numpy as np
from numpy.typing import NDArray

from parakh.corpus.folder import Corpus
from parakh.corpus.item import Item
from parakh.corpus.models import chosen_models
from parakh.corpus.vectors import load_vectors
from parakh.curation.neural.calibration import calibration
from parakh.curation.search.index import Index
from parakh.curation.search.opening import opening
from parakh.curation.search.scoring import Scorer, Texts
from parakh.curation.search.terms import Indexed, indexed, terms_of

_KINDS = ("article", "post", "claim", "factcheck")
_LEAST_SCORE = 0.1


def most_alike(corpus: Corpus, item: Item, among: NDArray[np.intp], count: int) -> tuple[dict[int, float], bool]:
    """Up to `count` scores by number, the best first, and whether meanings were compared as well as words."""
    texts = Texts.stored(corpus, indexed(corpus, _KINDS, only_kept=False))
    if not len(texts):
        return {}, False
    # A dropped item has no vector, but a copy can use its original's.
    stayer = corpus.store.numbers([item.duplicate_of or item.id]).values()
    item.reason = None
    own = Indexed(item.number, item.kind, True, item.language or "", terms_of(opening(item) or ""))
    query = Texts.of([own], load_vectors(corpus, [*stayer, item.number][:1]))
    scorer = Scorer(texts, calibration(chosen_models(corpus).embedder))
    wanted = texts[np.flatnonzero(np.isin(texts.numbers, among))]
    _, found = next(Index(wanted, scorer).search(query, count))
    scores = zip(wanted.numbers[found.rows].tolist(), found.likeness.score.tolist(), strict=True)
    best = [(number, round(score, 3)) for number, score in scores if score >= _LEAST_SCORE][:count]
    return dict(best), bool(query.vectors.any())
