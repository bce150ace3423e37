"""Every link that the sketches imply. They depend on what the corpus holds, never on how many runs built it."""

from parakh.corpus.links import Link
from parakh.corpus.runner import Runner
from parakh.curation.duplicates.copies import Outcome, settle_families
from parakh.curation.duplicates.families import Texts
from parakh.curation.duplicates.photos import Photos
from parakh.curation.duplicates.reader import Reader
from parakh.curation.duplicates.sketches import load_pictures, load_sketches


def find_links(runner: Runner) -> Outcome:
    """In items' numbers."""
    db, settings = runner.corpus.db, runner.corpus.settings.dedup
    sketches = load_sketches(db, runner.corpus.store.turns())
    reader = Reader(runner, sketches)
    texts, photos = Texts(sketches, reader, settings), Photos(load_pictures(db), sketches, settings)
    families = texts.families()
    settled = settle_families(sketches, families.original, texts, photos)
    between_rows = (*families.similar, *settled.links, *photos.links(families.original, reader))
    reader.forget_unused()
    number = sketches["number"].item
    return Outcome(
        [Link(number(earlier), number(later), kind, score) for earlier, later, kind, score in between_rows],
        {number(row): findings for row, findings in settled.inherited.items()},
    )
