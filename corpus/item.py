"""The item, and how it is put together.

Nothing edits an item. Its source and each step add a layer of findings, and the item is those layers laid over one
another in order, with the curator's override on top.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from hashlib import blake2b
from typing import Any, Literal, NotRequired, TypedDict

Kind = Literal["article", "post", "claim", "factcheck"]
Label = Literal["fake", "real"]
Split = Literal["train", "validation", "test"]

Findings = dict[str, Any]
"""Fields of `Item`, and three keys that are not: `drop` (a reason), `error` (why the step failed on this item) and
`details` (measurements that only the step itself reads)."""

LAYERS = (
    "record",
    "extract",
    "pictures",
    "clean",
    "language",
    "images",
    "dedup",
    "links",
    "label",
    "split",
    "override",
)
"""`record` is what came in, `pictures` what the crawler fetched for it, and `links` only marks a change of links."""


class Capture(TypedDict):
    """Where a raw response lies in the workspace's WARC files."""

    file: str
    offset: int
    length: int


class PictureLink(TypedDict):
    """A picture that an item names. One that came from a file has its `sha256` from the start."""

    url: NotRequired[str]
    caption: NotRequired[str | None]
    sha256: NotRequired[str]


class Picture(TypedDict):
    """A sound picture. `sha256` names the upright file without metadata, and `original` the file as it came."""

    sha256: str
    original: str
    url: str | None
    caption: str | None
    format: str
    width: int
    height: int
    phash: str | None
    """In hex. None for a flat picture, whose hash would match every other flat one."""


@dataclass(slots=True)
class Item:
    number: int
    """Its place in the order of ingestion."""
    id: str
    source: str
    kind: Kind
    external_id: str | None = None
    url: str | None = None
    canonical_url: str | None = None
    licence: str | None = None
    capture: Capture | None = None
    reviewed_in: str | None = None
    """For a claim, the id of its fact-check."""

    title: str | None = None
    text: str = ""
    statement: str | None = None
    author: str | None = None
    published_at: str | None = None

    declared_language: str | None = None
    """What an imported row said. A page's `lang` is never read."""
    language: str | None = None
    script: str | None = None
    code_mixed: bool | None = None

    picture_links: list[PictureLink] = field(default_factory=list)
    fetched: dict[str, str | None] = field(default_factory=dict)
    """The `sha256` of each picture address that the crawler is done with, or None where it gave nothing."""
    images: list[Picture] = field(default_factory=list)

    rating: str | None = None
    claimant: str | None = None
    appearances: list[str] = field(default_factory=list)
    given_label: Label | None = None
    verdict: str | None = None
    label: Label | None = None
    label_basis: str | None = None

    reason: str | None = None
    """Why it was dropped; None while it is kept."""
    keep: bool = False
    """The curator's word that no step may drop it, as a duplicate or otherwise."""
    duplicate_of: str | None = None
    given_split: Split | None = None
    group: str | None = None
    split: Split | None = None

    @property
    def status(self) -> Literal["kept", "dropped"]:
        return "dropped" if self.reason else "kept"


def item_id(source: str, *identity: str) -> str:
    """An id that depends only on where the item came from."""
    return blake2b("\0".join((source, *identity)).encode(errors="surrogatepass"), digest_size=10).hexdigest()


def overlay(layers: Mapping[str, Findings]) -> dict[str, Any]:
    """The fields that these layers add up to. The first reason to drop stands, unless the curator gave one."""
    fields: dict[str, Any] = {}
    reason = None
    for name in LAYERS:
        if findings := layers.get(name):
            fields.update(findings)
            reason = reason or findings.get("drop")
    for key in ("drop", "error", "details"):
        fields.pop(key, None)
    if fields.get("keep"):
        reason = fields["duplicate_of"] = None
    fields["reason"] = layers.get("override", {}).get("drop") or reason
    return fields
