"""The steps of a workspace, in the order that follows from what each reads."""

from collections.abc import Collection, Iterable, Sequence
from graphlib import CycleError, TopologicalSorter

from parakh.annotation.step import Votes
from parakh.corpus.errors import ParakhError
from parakh.corpus.runner import Runner
from parakh.corpus.steps import Step, StepReport
from parakh.crawler.extract import Extract
from parakh.curation.claims.step import Claims
from parakh.curation.clean import Clean
from parakh.curation.duplicates.step import Deduplicate
from parakh.curation.embedding import Embed
from parakh.curation.enrichment.step import Enrich
from parakh.curation.evidence.step import FindEvidence
from parakh.curation.images import Images
from parakh.curation.label import Labelling
from parakh.curation.language.step import Identify
from parakh.curation.picture_fit import PictureFit
from parakh.curation.splitting.step import Splitting
from parakh.curation.stories.step import Stories
from parakh.curation.takedowns import Takedowns
from parakh.curation.translation.step import Translate
from parakh.curation.variants.step import Augment
from parakh.datasets_card.pairs.balance import Balance
from parakh.datasets_card.pairs.fair import Fair
from parakh.purge import Purged, purge
from parakh.user_steps import added_steps
from parakh.workbench.search.step import Indexing

BUILT_IN: tuple[type[Step], ...] = (
    *(Extract, Clean, Takedowns, Identify, Claims, Images, Deduplicate, Embed, Stories),
    *(Enrich, Translate, FindEvidence, Votes, Labelling, Splitting, Balance, Fair, PictureFit, Augment, Indexing),
)
# Once one of these has run, a release without it would differ in its groups, labels or pairs.
_CAUGHT_UP_BY_A_RELEASE = (Enrich.name, FindEvidence.name)
_AFTER_SPLITTING = (Balance.name, Fair.name, Indexing.name)


class Pipeline:
    def __init__(self, runner: Runner) -> None:
        self._runner, self._corpus = runner, runner.corpus
        built_in = [kind(self._corpus) for kind in BUILT_IN]
        self._added = added_steps(self._corpus, runner.given_steps, built_in)
        self.steps = {step.name: step for step in _in_order(built_in, self._added)}
        filters: list[str] = []
        for step in self.steps.values():
            step.filters = tuple(sorted(filters)) if step.name != Takedowns.name else ()
            filters += [step.name] * (step in self._added)

    def curate(self, only: Collection[str] = (), skip: Collection[str] = ()) -> list[StepReport]:
        reports = []
        for name in self.plan(only, {*skip, *self._corpus.settings.skip}.difference(only)):
            report = self.steps[name].run(self._runner)
            reports += [report] * (name not in (Takedowns.name, Indexing.name) or bool(report.processed))
            if name == Takedowns.name and (returned := self._corpus.store.with_layer(name, holding="purged")):
                self._purge(returned)
        return reports

    def plan(self, only: Collection[str], skip: Collection[str]) -> list[str]:
        """The steps to run, in order: those in `only` with all that they need, less those in `skip`."""
        for name in (*only, *skip):
            if name not in self.steps:
                raise ParakhError(f"There is no step '{name}'. The steps are {', '.join(self.steps)}.")
        # `embed` is only for the sake of other steps, so leaving them out leaves out its model too.
        wanted = set(only or self.steps.keys() - {Embed.name}).difference(skip)
        if FindEvidence.name in wanted:
            wanted.add(Splitting.name)  # a match is a label and a link, which these steps apply
        for name, step in reversed(self.steps.items()):
            if name in wanted:
                wanted.update(step.needs, step.filters)
        wanted.update([Extract.name, Takedowns.name], _AFTER_SPLITTING * (Splitting.name in wanted))
        return [name for name in self.steps if name in wanted and name not in skip]

    def prepare_release(self) -> list[StepReport]:
        """Bring up to date all that decides which rows a release holds."""
        skipped = self._corpus.settings.skip
        ran = [name for name in _CAUGHT_UP_BY_A_RELEASE if self.steps[name].has_run(self._corpus)]
        added = [step.name for step in self._added]
        self._corpus.pictures.verify(every_byte=True)
        reports = self.curate(
            [Balance.name, Fair.name, Takedowns.name, *(name for name in (*ran, *added) if name not in skipped)]
        )
        for report in reports:
            if report.pending and self.steps[report.step].essential:
                raise ParakhError(f"The step `{report.step}` is not finished. {' '.join(report.notes)}")
        return reports

    def apply_decisions(self) -> None:
        """Carry what people have decided to every copy, and to the labels and splits if those have been given."""
        self.curate([Splitting.name if self._corpus.store.has_run(Splitting.name) else Deduplicate.name])

    def unfinished(self) -> list[str]:
        return [name for name, step in self.steps.items() if not step.is_current(self._corpus)]

    def purge(self, numbers: Sequence[int]) -> Purged:
        self.curate([Deduplicate.name])
        return self._purge(numbers)

    def _purge(self, numbers: Sequence[int]) -> Purged:
        purged = purge(self._corpus, numbers, self.steps.values())
        # A search takes no lock, so one may have indexed the items again before they were gone.
        self.steps[Indexing.name].erase(self._corpus, numbers)
        return purged


def curate(runner: Runner, only: Collection[str] = (), skip: Collection[str] = ()) -> list[StepReport]:
    return Pipeline(runner).curate(only, skip)


def _in_order(built_in: Sequence[Step], added: Sequence[Step]) -> Iterable[Step]:
    """An added step runs as early as it can, so that no work is spent on what it drops."""
    steps = {step.name: step for step in (*added, *built_in)}
    sorter = TopologicalSorter(
        {name: {Extract.name, *step.needs, *step.uses}.intersection(steps) - {name} for name, step in steps.items()}
    )
    try:
        sorter.prepare()
    except CycleError as error:
        raise ParakhError(f"These steps need one another: {', '.join(error.args[1][1:])}.") from None
    ready: list[str] = []
    while sorter.is_active():
        ready = sorted([*ready, *sorter.get_ready()], key=list(steps).index)
        yield steps[name := ready.pop(0)]
        sorter.done(name)
