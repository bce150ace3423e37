"""Every link that the sketches imply. They depend on what the corpus holds, never on how many runs built it."""

from parakh.corpus.links import Link
from parakh.corpus.runner import Runner
from parakh.curation.duplicates.copies import family_links
from parakh.curation.duplicates.families import Texts
from parakh.curation.duplicates.photos import Photos
from parakh.curation.duplicates.reader import Reader
from parakh.curation.duplicates.sketches import load_pictures, load_sketches


def find_links(runner: Runner) -> set[Link]:
    db, settings = runner.corpus.db, runner.corpus.settings.dedup
    sketches = load_sketches(db)
    reader = Reader(runner, sketches)
    texts, photos = Texts(sketches, reader, settings), Photos(load_pictures(db), sketches, settings)
    families = texts.families()
    between_rows = (
        *families.similar,
        *family_links(sketches, families.original, texts, photos),
        *photos.links(families.original, reader),
    )
    reader.forget_unused()
    number = sketches["number"].item
    return {Link(number(earlier), number(later), kind, score) for earlier, later, kind, score in between_rows}
