"""The order of the steps."""

from collections.abc import Collection

from parakh.annotation.step import Votes
from parakh.corpus.errors import ParakhError
from parakh.corpus.runner import Runner
from parakh.corpus.steps import Step, StepReport
from parakh.crawler.extract import Extract
from parakh.curation.clean import Clean
from parakh.curation.duplicates.step import Deduplicate
from parakh.curation.enrichment.step import Enrich
from parakh.curation.evidence.step import FindEvidence
from parakh.curation.images import Images
from parakh.curation.label import Labelling
from parakh.curation.language.step import Identify
from parakh.curation.split import Splitting
from parakh.curation.translation.step import Translate
from parakh.curation.variants.step import Augment
from parakh.datasets_card.balance import Balance

STEPS: dict[str, type[Step]] = {
    step.name: step
    for steps in (
        (Extract, Clean, Identify, Images, Deduplicate),
        (Enrich, Translate, FindEvidence),
        (Votes, Labelling, Splitting, Balance, Augment),
    )
    for step in steps
}


def curate(runner: Runner, only: Collection[str] = (), skip: Collection[str] = ()) -> list[StepReport]:
    skip = {*skip, *runner.corpus.settings.skip}.difference(only)
    return [STEPS[name](runner.corpus).run(runner) for name in plan(only, skip)]


def plan(only: Collection[str], skip: Collection[str]) -> list[str]:
    """The steps to run, in order: those in `only` with all that they need, less those in `skip`."""
    for name in (*only, *skip):
        if name not in STEPS:
            raise ParakhError(f"There is no step '{name}'. The steps are {', '.join(STEPS)}.")
    wanted = {Extract.name, *(only or STEPS)}
    if FindEvidence.name in wanted:
        wanted.add(Splitting.name)  # a firm match is a label and a link, which these steps apply
    for name, step in reversed(STEPS.items()):
        if name in wanted:
            wanted.update(step.needs)
    if Splitting.name in wanted:
        wanted.add(Balance.name)
    return [name for name in STEPS if name in wanted and name not in skip]
