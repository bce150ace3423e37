"""The fact-checks that match any texts. It writes nothing to a workspace, and so needs no lock."""

import logging
import os
from collections.abc import Mapping, Sequence
from typing import Any

from parakh.corpus.errors import ModelUnavailableError
from parakh.corpus.folder import Corpus
from parakh.corpus.models import chosen_models, presets
from parakh.corpus.nested import Evidence
from parakh.corpus.text import normalise
from parakh.corpus.vectors import load_vectors
from parakh.curation.embedding import cached_vectors, vectors_of
from parakh.curation.evidence.citations import Citation, citation
from parakh.curation.evidence.matches import is_close, matches
from parakh.curation.evidence.stance import Wording
from parakh.curation.label import Resolver
from parakh.curation.language.identify import identify
from parakh.curation.language.model import BUNDLED_MODEL
from parakh.curation.neural.calibration import calibration
from parakh.curation.search.index import Index
from parakh.curation.search.opening import CITABLE
from parakh.curation.search.scoring import Scorer, Texts
from parakh.curation.search.terms import Indexed, terms_of
from parakh.curation.wording import prose

_log = logging.getLogger(__name__)


def lookup(
    texts: Sequence[str], fact_checks: Corpus | Sequence[Mapping[str, Any]], keep: int = 5, least: float = 0.35
) -> list[list[Evidence]]:
    """For each text, up to `keep` fact-checks that score at least `least`, the best first.

    `fact_checks` is a workspace, or has each one's id, claim, verdict, source and url. Meaning is compared if the
    embedder can be had and, in a workspace, if `curate` has embedded the claims.
    """
    if isinstance(fact_checks, Corpus):
        embedder, (numbers, cited) = chosen_models(fact_checks).embedder, _stored(fact_checks)
        vectors = load_vectors(fact_checks, numbers)
    else:
        embedder = presets().get(os.environ.get("PARAKH_MODELS", ""), presets()["default"]).embedder
        cited = [Citation(*map(one.get, Citation._fields)) for one in fact_checks if one.get("claim")]  # type: ignore[arg-type]
        vectors = [None] * len(cited)
    if not (texts and cited):
        return [[] for _ in texts]
    claims, to_embed = _described([one.claim for one in cited], 0)
    queries, asked = _described(texts, len(cited))
    own: Sequence[bytes | None] = [None] * len(texts)
    try:
        if not isinstance(fact_checks, Corpus):
            vectors = list(cached_vectors(to_embed, embedder))
        if any(vectors):
            own = vectors_of(asked, embedder, None)
    except ModelUnavailableError as error:
        _log.warning("Fact-checks are matched by their words alone, since %s.", error)
    targets = Texts.of(claims, vectors)
    index = Index(targets, Scorer(targets, calibration(embedder)))
    found = []
    for text, (_, some) in zip(texts, matches(Texts.of(queries, own), index, keep + 10, least), strict=True):
        wording, best = Wording(normalise(text)), some[:keep]
        firm = [wording.says_only(Wording(cited[match.number].claim)) for match in best]
        found.append(
            [cited[m.number].as_evidence(m.score, f, f or is_close(m)) for m, f in zip(best, firm, strict=True)]
        )
    return found


def _stored(corpus: Corpus) -> tuple[list[int], list[Citation]]:
    """A page that names its claims is represented by them."""
    pages, resolve = {link.earlier for link in corpus.links.of_kinds(["reviewed"])}, Resolver(corpus)
    checks = corpus.store.values(("number", "reason"), where="kind IN ('claim', 'factcheck')")
    numbers = [number for number, reason in checks if reason in CITABLE and number not in pages]
    return numbers, [citation(item, resolve.passed_on(item)) for item in corpus.store.items(numbers)]


def _described(texts: Sequence[str], first: int) -> tuple[list[Indexed], list[tuple[str, str | None]]]:
    """Each text as the index takes it, numbered from `first`, and as the embedder does."""
    indexed, embedded = [], []
    for number, text in enumerate(texts, first):
        opening = prose(normalise(text[:3000]))[:1500]
        found = identify(opening, None, BUNDLED_MODEL, 0)
        indexed.append(Indexed(number, "claim", True, found.language or "", terms_of(opening)))
        embedded.append((opening, found.language if found.script == "Latn" and found.language != "en" else None))
    return indexed, embedded
