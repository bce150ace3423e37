"""Which items show the same photo. New pictures are compared with all, so an older story may arrive later."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from io import BytesIO

from parakh.corpus.database import EACH, Table, each
from parakh.corpus.folder import Corpus
from parakh.corpus.item import Item
from parakh.corpus.runner import Failure, Runner
from parakh.corpus.steps import Step, StepReport

_MOST_USES = 20
USES_CHANGED = "photo uses"
"""The layer that marks the items whose earlier uses have to be listed again."""

Shown = tuple[int, str]
"""An item's number, and the `sha256` of one of its pictures."""


class PhotoUses(Step):
    """Dropped items are searched too: an earlier use counts, though its text is foreign or short."""

    name = "reverse search"
    needs = ("images",)
    tables = (
        Table("photo_index", "sha256 TEXT NOT NULL, fresh INTEGER NOT NULL, keypoints BLOB, thumbnail BLOB"),
        Table(
            "photo_matches",
            "sha256 TEXT, other INTEGER REFERENCES items ON DELETE CASCADE, other_sha256 TEXT,"
            " UNIQUE (item, sha256, other, other_sha256)",
            indexes=("other",),
        ),
    )
    reads_languages = False

    def update(self, runner: Runner, changed: Sequence[int]) -> StepReport:
        db, report = runner.corpus.db, StepReport(self.name)
        for shown, outputs in runner.map(_describe, self._new_pictures(runner, changed)):
            rows = [(*one, *output) for one, output in zip(shown, outputs, strict=True) if isinstance(output, tuple)]
            failures = [output for output in outputs if isinstance(output, Failure)]
            for failure in failures:
                failure.log(self.name)
            report.failed += sum(not failure.passing for failure in failures)
            report.leave_pending(Counter(failure.cause for failure in failures if failure.passing))
            with db.transaction():
                db.execute_many("INSERT INTO photo_index VALUES (?, ?, true, ?, ?)", rows)
        if fresh := db.column("SELECT rowid FROM photo_index WHERE fresh"):
            self._match(runner, fresh)
        return report

    def _new_pictures(self, runner: Runner, changed: Sequence[int]) -> Iterator[tuple[list[Shown], list[bytes]]]:
        corpus, db = runner.corpus, runner.corpus.db
        for numbers in runner.batches(self.name, changed, 2000):
            layers = corpus.store.layer("images", numbers).items()
            shown = {(number, one["sha256"]) for number, layer in layers for one in layer.findings["images"]}
            known = set(db.execute(f"SELECT item, sha256 FROM photo_index WHERE item IN {EACH}", each(numbers)))
            with db.transaction():
                # A date may have changed.
                matched = db.column(f"SELECT DISTINCT item FROM photo_matches WHERE other IN {EACH}", each(numbers))
                corpus.store.touch(USES_CHANGED, matched)
                for ends in ("item, sha256", "other, other_sha256"):
                    db.execute_many(f"DELETE FROM photo_matches WHERE ({ends}) = (?, ?)", known - shown)
                db.execute_many("DELETE FROM photo_index WHERE item = ? AND sha256 = ?", known - shown)
            new = sorted(shown - known)
            for start in range(0, len(new), 32):
                yield new[start : start + 32], [corpus.pictures.read(digest) for _, digest in new[start : start + 32]]

    def _match(self, runner: Runner, fresh: list[int]) -> None:
        from parakh.curation.enrichment.keypoints import Description
        from parakh.curation.enrichment.reverse_search import PhotoIndex, same_photo

        db = runner.corpus.db
        rows, keypoints = zip(*db.execute("SELECT rowid, keypoints FROM photo_index ORDER BY rowid"), strict=True)
        index = PhotoIndex(keypoints)

        def read(row: int) -> tuple[int, str, Description]:
            sql = "SELECT item, sha256, keypoints, thumbnail FROM photo_index WHERE rowid = ?"
            number, digest, *description = db.execute(sql, row).fetchone()
            return number, digest, Description.from_bytes(*description)

        for batch in runner.batches(self.name, fresh, 256):
            matches = []
            for row in batch:
                number, digest, photo = read(row)
                # Each pair is tried once, when its later picture comes, however many runs there were.
                for place in index.candidates(photo.keypoints, before=bisect_left(rows, row)):
                    other, other_digest, candidate = read(rows[place])
                    if other != number and (digest == other_digest or same_photo(photo, candidate)):
                        matches += [(number, digest, other, other_digest), (other, other_digest, number, digest)]
            with db.transaction():
                db.execute_many("INSERT OR IGNORE INTO photo_matches VALUES (?, ?, ?, ?)", matches)
                runner.corpus.store.touch(USES_CHANGED, sorted({match[0] for match in matches}))
                db.execute(f"UPDATE photo_index SET fresh = false WHERE rowid IN {EACH}", each(batch))


def earlier_uses(corpus: Corpus, item: Item) -> dict[str, list[Item]]:
    """By `sha256`, the first items to show each of this one's photos. Without dates, the order of ingestion decides."""
    matches = corpus.db.execute("SELECT sha256, other FROM photo_matches WHERE item = ?", item.number).fetchall()
    others = corpus.store.items(sorted({other for _, other in matches}), ("record", "extract"))
    earlier = sorted((other for other in others if _is_before(other, item)), key=lambda one: (_time(one), one.number))
    matched = set(matches)
    return {
        digest: [other for other in earlier if (digest, other.number) in matched][:_MOST_USES] for digest, _ in matches
    }


def _is_before(one: Item, other: Item) -> bool:
    if one.published_at and other.published_at:
        return (_time(one), one.number) < (_time(other), other.number)
    return one.number < other.number


def _time(item: Item) -> datetime:
    time = datetime.fromisoformat(item.published_at or "9999-01-01")
    return time if time.tzinfo else time.replace(tzinfo=UTC)


def _describe(files: list[bytes]) -> list[tuple[bytes, bytes]]:
    from PIL import Image

    from parakh.curation.enrichment.keypoints import describe

    return [describe(Image.open(BytesIO(content))).to_bytes() for content in files]
