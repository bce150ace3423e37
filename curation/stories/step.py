"""The `stories` step: by words and sounds always, and by meaning too where `embed` has run."""

from collections.abc import Sequence

from parakh.corpus.folder import Corpus
from parakh.corpus.links import components, link_between
from parakh.corpus.models import chosen_models
from parakh.corpus.runner import Runner
from parakh.corpus.steps import CompositeStep, Step, StepReport
from parakh.curation.embedding import INDEX_FOLDER
from parakh.curation.neural.calibration import calibration
from parakh.curation.search.terms import IndexTerms, indexed
from parakh.curation.splitting.members import final_splits

RETOLD = "retold"
ITEMS_GRAPH = "items.usearch"
ROW_KINDS = ("article", "post", "claim")


class LinkStories(Step):
    name = "stories"
    needs = ("terms",)
    uses = ("embed",)

    def __init__(self, corpus: Corpus) -> None:
        super().__init__(corpus)
        self._calibrated = calibration(chosen_models(corpus).embedder)

    def depends_on(self) -> object:
        return self.settings.stories

    def changed(self, corpus: Corpus, since: int) -> list[int]:
        return corpus.store.changed((*self.needs, *self.uses), since)

    def update(self, runner: Runner, changed: Sequence[int]) -> StepReport:
        import numpy as np

        from parakh.curation.search.index import Index
        from parakh.curation.search.scoring import Scorer, Texts
        from parakh.curation.stories import linking

        corpus = runner.corpus
        texts = Texts.stored(corpus, indexed(corpus, ROW_KINDS, only_kept=True) if self.settings.stories.link else ())
        scorer, new = Scorer(texts, self._calibrated), np.flatnonzero(np.isin(texts.numbers, changed))
        index = Index(texts, scorer, corpus.root / INDEX_FOLDER / ITEMS_GRAPH)
        queries = texts if len(new) == len(texts) else texts[new]
        found = list(linking.candidates(queries, index, lambda done: runner.progress(self.name, done, len(new))))
        with corpus.db.transaction():
            corpus.links.remove([link for link in corpus.links.of(changed) if link.kind == RETOLD])
            numbers, links = corpus.links.reached({end for one in found for end in one[1:3]})
            groups = linking.Groups(
                texts, scorer, components(numbers, (link[:2] for link in links)), final_splits(corpus, numbers)
            )
            corpus.links.add(
                sorted({link_between(a, b, RETOLD, round(s, 3)) for _, a, b, s, _ in groups.accepted(found)})
            )
        return StepReport(self.name, len(new))


class Stories(CompositeStep):
    name = LinkStories.name
    needs = IndexTerms.needs
    uses = (*IndexTerms.uses, *LinkStories.uses)
    parts = (IndexTerms, LinkStories)
