"""The order of the steps."""

from collections.abc import Collection

from annotation.step import Votes
from corpus.errors import ParakhError
from corpus.runner import Runner
from corpus.steps import Step, StepReport
from crawler.extract import Extract
from curation.clean import Clean
from curation.duplicates.step import Deduplicate
from curation.enrichment.step import Enrich
from curation.evidence.step import FindEvidence
from curation.images import Images
from curation.label import Labelling
from curation.language.step import Identify
from curation.split import Splitting
from curation.translation.step import Translate
from curation.variants.step import Augment
from datasets_card.balance import Balance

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
