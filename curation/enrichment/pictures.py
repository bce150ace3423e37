"""What each picture gives away by itself: its metadata and its text."""

from collections.abc import Iterator, Mapping, Sequence
from datetime import date
from typing import NamedTuple
from urllib.parse import quote

from parakh.corpus.folder import Corpus
from parakh.corpus.item import Findings, Item
from parakh.corpus.nested import Picture, PictureFindings
from parakh.corpus.runner import Runner
from parakh.corpus.steps import StepReport
from parakh.corpus.store import Stored
from parakh.curation.enrichment.exif import is_editor, read_exif
from parakh.curation.enrichment.ocr import languages_for, picture_texts, tesseract_code
from parakh.curation.enrichment.part import Part
from parakh.curation.enrichment.photo_uses import USES_CHANGED, earlier_uses

_ENGINES = (
    "https://lens.google.com/uploadbyurl?url={}",
    "https://www.bing.com/images/search?view=detailv2&iss=sbi&q=imgurl:{}",
    "https://yandex.com/images/search?rpt=imageview&url={}",
    "https://tineye.com/search?url={}",
)

Files = tuple[str, list[tuple[str, str]]]
"""Tesseract's languages, and each picture's `sha256` and `original`."""


class Loaded(NamedTuple):
    languages: str
    files: list[tuple[str, bytes, bytes]]


class Pictures(Part[Files]):
    name = "picture findings"
    outputs = ("picture_findings",)
    uses = (*Part.uses, USES_CHANGED)
    batch_size = 32
    reads_languages = False

    def __init__(self, corpus: Corpus) -> None:
        super().__init__(corpus)
        self._unread: set[str] = set()

    def depends_on(self) -> object:
        enrich = self.settings.enrich
        return enrich.capture_gap_days, enrich.picture_text and list(map(languages_for, self.settings.languages))

    def changed(self, corpus: Corpus, since: int) -> list[int]:
        changed = super().changed(corpus, since)
        return sorted(set(changed).intersection(corpus.store.with_layer("images"))) if changed else []

    def erase(self, corpus: Corpus, numbers: Sequence[int]) -> None:
        """Findings name a photo's earlier uses. The next run writes them again, without these items."""
        pictured = corpus.store.ids(corpus.store.layer("images", numbers)).values()
        naming = {number for id_ in pictured for number in corpus.store.with_layer(self.layer, holding=id_)}
        layers = {number: stored.findings for number, stored in corpus.store.layer(self.layer, naming).items()}
        corpus.store.save(self.layer, {number: layer | {"picture_findings": {}} for number, layer in layers.items()})
        corpus.store.touch(USES_CHANGED, naming)

    def update(self, runner: Runner, changed: Sequence[int]) -> StepReport:
        report = super().update(runner, changed)
        if self._unread:
            missing = ", ".join(sorted(self._unread))
            report.notes.append(f"Text in pictures was not read for {missing}: install Tesseract with those languages.")
        return report

    def select(self, item: Item) -> Files | None:
        if item.reason or not item.images:
            return None
        languages = languages_for(item.language) if self.settings.enrich.picture_text else ""
        if self.settings.enrich.picture_text and (own := tesseract_code(item.language)) not in languages:
            self._unread.add(own)
        return languages, [(picture["sha256"], picture["original"]) for picture in item.images]

    def attach(self, corpus: Corpus, selected: Files) -> Loaded:
        read = corpus.pictures.read
        return Loaded(selected[0], [(upright, read(upright), read(original)) for upright, original in selected[1]])

    def measure(self, inputs: list[Loaded]) -> list[Findings]:
        texts: dict[tuple[str, str], str | None] = {}
        for languages in {one.languages for one in inputs}:
            files = {
                digest: upright for one in inputs if one.languages == languages for digest, upright, _ in one.files
            }
            for digest, text in zip(files, picture_texts(list(files.values()), languages), strict=True):
                texts[languages, digest] = text
        return [
            {"read": {digest: [*read_exif(original), texts[languages, digest]] for digest, _, original in files}}
            for languages, files in inputs
        ]

    def commit(self, corpus: Corpus, items: Sequence[Item], results: Mapping[int, Stored]) -> None:
        """The findings are put together here, since earlier uses depend on the whole corpus."""
        for item in items:
            if item.number in results and (read := results[item.number].findings.get("read")):
                uses = earlier_uses(corpus, item)
                results[item.number].findings["picture_findings"] = {
                    digest: self._findings(item, picture, uses.get(digest, []), *read[digest])
                    for digest, picture in ((picture["sha256"], picture) for picture in item.images)
                }
        super().commit(corpus, items, results)

    def _findings(
        self, item: Item, picture: Picture, uses: list[Item], software: str | None, taken: str | None, text: str | None
    ) -> PictureFindings:
        address = picture["url"] or ""
        public = address.startswith(("http://", "https://"))
        return PictureFindings(
            notes=list(self._notes(item, uses, software, taken)),
            software=software,
            captured_at=taken,
            earlier_uses=[use.id for use in uses],
            search_links=[engine.format(quote(address, safe="")) for engine in _ENGINES if public],
            text=text,
        )

    def _notes(self, item: Item, uses: list[Item], software: str | None, taken: str | None) -> Iterator[str]:
        if software and is_editor(software):
            yield f"The file was saved with {software}."
        if taken and item.published_at:
            days = (date.fromisoformat(item.published_at[:10]) - date.fromisoformat(taken[:10])).days
            if abs(days) > self.settings.enrich.capture_gap_days:
                side = "before" if days > 0 else "after"
                yield f"The photo is dated {taken[:10]}, {abs(days):,} days {side} the story."
        if uses:
            first = uses[0]
            when = (
                f"on {first.published_at[:10]}"
                if first.published_at and item.published_at
                else "in an item stored earlier"
            )
            yield f"The photo was used before, first by {first.source} {when}."
