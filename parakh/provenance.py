"""Gathers, for the card, what the other packages know about how a dataset was made."""

from pathlib import Path

from parakh.corpus.folder import Corpus
from parakh.corpus.models import chosen_models, model_name
from parakh.curation.neural.runtime import identity
from parakh.datasets_card.release import Provenance
from parakh.pipeline import STEPS


def provenance(corpus: Corpus) -> Provenance:
    unfinished = [name for name, step in STEPS.items() if not step(corpus).is_current(corpus)]
    revisions = {model_name(one): _revision(one) for one in _checkpoints(corpus)}
    return Provenance(unfinished, {name: found for name, found in revisions.items() if found}, _kappas(corpus))


def _checkpoints(corpus: Corpus) -> list[str]:
    """Those of the steps that have run."""
    models = chosen_models(corpus)
    languages = {*corpus.db.column("SELECT DISTINCT language FROM items WHERE reason IS NULL"), "en", "de"}
    translators = [one.model for way, one in models.translators.items() if languages.issuperset(way.split("-"))]
    by_layer = {
        "enrich": [models.embedder],
        "evidence": [models.embedder],
        "translate": [models.embedder, *translators],
        "augment": [models.embedder, models.masked_lm, models.paraphraser, *translators],
    }
    ran = (layer for layer in by_layer if corpus.db.value("SELECT 1 FROM findings WHERE layer = ? LIMIT 1", layer))
    return sorted({checkpoint for layer in ran for checkpoint in by_layer[layer]})


def _revision(checkpoint: str) -> str | None:
    """A hash of a folder's files, or the Hub's commit. None for a checkpoint that was never downloaded."""
    if Path(checkpoint).is_absolute():
        return identity(checkpoint)
    from huggingface_hub import try_to_load_from_cache

    cached = try_to_load_from_cache(checkpoint, "config.json")
    return Path(cached).parent.name if isinstance(cached, str) else None


def _kappas(corpus: Corpus) -> list[tuple[str, int, float | None, float | None]]:
    if not corpus.db.value("SELECT 1 FROM questions LIMIT 1"):
        return []
    from parakh.annotation.statistics.agreement import workspace_agreement

    agreement = workspace_agreement(corpus)
    scores = {"all": agreement, **agreement.by_language}
    return [(name, one.items, one.fleiss_kappa, one.krippendorff_alpha) for name, one in scores.items() if one.items]
