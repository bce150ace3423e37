"""Gathers, for the card, what the other packages know about how a dataset was made."""

from collections.abc import Iterator
from pathlib import Path

from parakh.annotation.ledger import Ledger
from parakh.corpus.folder import Corpus
from parakh.corpus.models import chosen_models, model_name
from parakh.corpus.steps import StepReport
from parakh.curation.neural.runtime import identity
from parakh.curation.variants.synonyms import Synonyms
from parakh.datasets_card.provenance import Provenance
from parakh.pipeline import Pipeline


def provenance(corpus: Corpus, unfinished: list[str]) -> Provenance:
    revisions = {model_name(one): _revision(one) for one in _checkpoints(corpus)}
    models: dict[str, str | None] = {name: found for name, found in revisions.items() if found}
    return Provenance(unfinished, models, _kappas(corpus), corpus.settings.annotation.adaptive_overlap)


def what_is_behind(
    corpus: Corpus, pipeline: Pipeline, reports: list[StepReport], unfinished: list[str]
) -> Iterator[str]:
    """What the curator should know of the steps, after a release."""
    yield from (f"{report.step}: {note}" for report in reports for note in report.notes)
    if lost := sum(layer == "images" for _, layer, _ in corpus.store.failures()):
        yield f"Items with a picture that cannot be read: {lost:,}. `parakh status` lists them."
    told = {report.step for report in reports}
    if behind := [name for name in unfinished if name not in told and pipeline.steps[name].has_run(corpus)]:
        yield f"New or changed rows lack the results of {', '.join(behind)}. Run `parakh curate` first."


def _checkpoints(corpus: Corpus) -> list[str]:
    """Those of the steps that have run."""
    models = chosen_models(corpus)
    languages = {*dict(corpus.store.counts("language", where="reason IS NULL")), "en", "de"}
    translators = [one.model for way, one in models.translators.items() if languages.issuperset(way.split("-"))]
    guesses = any(map(Synonyms(corpus).guesses_in, corpus.settings.languages))
    rewriters = [*[models.masked_lm] * guesses, models.paraphraser]
    by_layer = {
        "embed": [models.embedder],
        "picture_fit": [models.picture_model],
        "translate": [models.embedder, models.contradiction_model, *translators],
        "augment": [models.embedder, models.entailment_model, *rewriters, *translators],
    }
    ran = (layer for layer in by_layer if corpus.store.has_layer(layer))
    return sorted({checkpoint for layer in ran for checkpoint in by_layer[layer]})


def _revision(checkpoint: str) -> str | None:
    """A hash of a folder's files, or the Hub's commit. None for a checkpoint that was never downloaded."""
    if Path(checkpoint).is_absolute():
        return identity(checkpoint)
    from huggingface_hub import try_to_load_from_cache

    cached = try_to_load_from_cache(checkpoint, "config.json")
    return Path(cached).parent.name if isinstance(cached, str) else None


def _kappas(corpus: Corpus) -> list[tuple[str, int, float | None, float | None]]:
    if not Ledger(corpus.db).questions.exist():
        return []
    from parakh.annotation.statistics.agreement import workspace_agreement

    agreement = workspace_agreement(corpus)
    scores = {"all": agreement, **agreement.by_language}
    return [(name, one.items, one.fleiss_kappa, one.krippendorff_alpha) for name, one in scores.items() if one.items]
