"""An item, and each of its variants, as a row of a release: with no personal details.

`images` holds descriptions here. The bytes are added as the rows are written.
"""

from hashlib import blake2b

from parakh.corpus.folder import Corpus
from parakh.corpus.item import Item, Picture, Variant
from parakh.corpus.personal.finder import PSEUDONYM
from parakh.corpus.personal.scrubber import Scrubber, anonymous_address, safe_address
from parakh.corpus.rows import Row, rows, variant_row

_TEXTS = ("title", "statement", "author", "licence", "topic", "text_en", "back_translation")


def fingerprint(scrubbed_text: str) -> str:
    """Lets `hydrate` tell whether a text has changed. Of the scrubbed text, or a phone number could be guessed."""
    return blake2b(
        PSEUDONYM.sub("", scrubbed_text).replace("\n", " ").encode(errors="replace"), digest_size=8
    ).hexdigest()


class RowMaker:
    def __init__(self, corpus: Corpus, scrub: Scrubber) -> None:
        self._corpus = corpus
        self.scrub = scrub

    def original(self, item: Item) -> Row:
        scrub = self.scrub
        row = next(rows(self._corpus, [item])) | {"share": "text"}
        row["text"], row["rationales"] = scrub.with_spans(item.text, item.rationales)
        row["fingerprint"] = fingerprint(row["text"])
        row.update((name, scrub(row[name])) for name in _TEXTS if row[name])
        row.update((name, safe_address(row[name])) for name in ("url", "canonical_url") if row[name])
        row["external_id"] = item.external_id and scrub.identifier(item.external_id)
        row["images"] = [self.picture(picture, item) for picture in item.images]
        row["evidence"] = [{**found, "claim": scrub(found["claim"])} for found in item.evidence]
        if item.social:
            names = {
                key: scrub.account(str(name)) for key in ("account", "shared_from") if (name := item.social.get(key))
            }
            row["social"] = {**item.social, **names}
        if item.kind == "post" or item.social:
            row["author"] = item.author and scrub.account(item.author)
            row.update(
                (name, anonymous_address(row[name])) for name in ("url", "canonical_url", "external_id") if row[name]
            )
        return row

    def variant(self, parent: Row, item: Item, variant: Variant) -> Row:
        row = variant_row(parent, variant)
        if "text" in variant:
            row.update((name, self.scrub(row[name])) for name in ("title", "text", "statement") if row[name])
            row["fingerprint"] = fingerprint(row["text"])
        if "images" in variant:
            row["images"] = [self.picture(picture, item) for picture in variant["images"]]
        return row

    def picture(self, picture: Picture, item: Item) -> Row:
        findings = item.picture_findings.get(picture["sha256"])
        texts = {"caption": picture["caption"], "text": findings and findings["text"]}
        url = picture["url"] and safe_address(picture["url"])
        return {**picture, "url": url, **{name: self.scrub(text) if text else None for name, text in texts.items()}}
