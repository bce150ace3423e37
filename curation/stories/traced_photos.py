"""Joins the stories of a photo and of the cropped or mirrored copies that the reverse search has traced."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from typing import TYPE_CHECKING

from parakh.corpus.folder import Corpus
from parakh.corpus.links import COPIES, Link, components, link_between
from parakh.corpus.runner import Runner
from parakh.corpus.steps import Step, StepReport
from parakh.curation.enrichment.photo_uses import USES_CHANGED

if TYPE_CHECKING:
    from parakh.curation.duplicates.photos import SharedPhotos

TRACED = "traced"


class TracedPhotos(Step):
    name = "traced photos"
    needs = ("clean", "language", "images", "dedup")
    uses = ("claims", USES_CHANGED)
    reads_languages = False

    def depends_on(self) -> object:
        return self.settings.dedup

    def erase(self, corpus: Corpus, numbers: Sequence[int]) -> None:
        """The other copies may have been linked through these items."""
        ends = {end for link in corpus.links.of(numbers) if link.kind == TRACED for end in link[:2]}
        corpus.store.touch(USES_CHANGED, ends.difference(numbers))

    def update(self, runner: Runner, changed: Sequence[int]) -> StepReport:
        links = runner.corpus.links
        links.replace(links.of_kinds([TRACED]), list(self._links(runner)))
        return StepReport(self.name)

    def _links(self, runner: Runner) -> Iterator[Link]:
        corpus = runner.corpus

        @cache
        def shared_photos() -> SharedPhotos:
            from parakh.curation.duplicates.photos import SharedPhotos

            return SharedPhotos.stored(runner)

        for numbers in _shown_with_an_edit(corpus):
            reached, copies = corpus.links.reached(numbers, COPIES)
            family = components(reached, (link[:2] for link in copies))
            first, *others = shown = sorted({family[number]: number for number in reversed(numbers)}.values())
            if others and shared_photos().joins_items(shown):
                yield from (link_between(first, other, TRACED) for other in others)


def _shown_with_an_edit(corpus: Corpus) -> Iterator[list[int]]:
    """The items that show each photo of which there are several files, and that `dedup` has compared."""
    sql = "SELECT DISTINCT sha256, other_sha256 FROM photo_matches WHERE sha256 < other_sha256"
    if not (corpus.db.has_name("sketches") and (pairs := corpus.db.execute(sql).fetchall())):
        return
    files = {digest: place for place, digest in enumerate({digest for pair in pairs for digest in pair})}
    photos = components(files.values(), ((files[one], files[other]) for one, other in pairs))
    shown_by: dict[int, set[int]] = defaultdict(set)
    sql = "SELECT item, sha256 FROM photo_index WHERE item IN (SELECT item FROM sketches)"
    for number, digest in corpus.db.execute(sql):
        if digest in files:
            shown_by[photos[files[digest]]].add(number)
    yield from map(sorted, shown_by.values())
