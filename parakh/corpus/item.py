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
    *("record", "extract", "pictures", "clean", "language", "images", "dedup"),
    *("enrich", "translate", "evidence", "augment", "misalign", "ballots", "votes", "links", "label", "split"),
    "override",
)
"""`record` is what came in, `pictures` what the crawler fetched for it, and `ballots` and `links` only mark changes."""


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


class PictureFindings(TypedDict):
    notes: list[str]
    """What deserves an annotator's eye, as sentences."""
    software: str | None
    captured_at: str | None
    earlier_uses: list[str]
    """The ids of items that used the photo before."""
    search_links: list[str]
    text: str | None


class Social(TypedDict, total=False):
    """A post's reach and its account's figures. What the source did not give is absent, never zero."""

    account: str
    followers: int
    friends: int
    posts: int
    verified: bool
    account_age_days: int
    shares: int
    likes: int
    replies: int
    upvote_ratio: float
    shared_from: str
    """The account whose post this one shares or quotes."""
    shared_post: str
    """That post's `external_id`."""


class Evidence(TypedDict):
    """A fact-checked claim that matches an item. `firm` says that the item all but certainly makes it."""

    id: str
    claim: str
    verdict: str | None
    source: str
    url: str | None
    score: float
    firm: bool


class Span(TypedDict):
    """Code points of `text`, that an annotator marked as `misleading` or `supporting`."""

    start: int
    end: int
    kind: str
    annotator: str


class Variant(TypedDict):
    """A changed copy. It lives in its parent, whose label, group and split it therefore always shares."""

    id: str
    config: Literal["augmented", "adversarial", "misaligned"]
    augmentation: str
    seed: int
    spot_check: bool
    title: NotRequired[str | None]
    text: NotRequired[str]
    statement: NotRequired[str]
    similarity: NotRequired[float]
    images: NotRequired[list[Picture]]
    donor: NotRequired[str]
    """For a misaligned pair, the id of the item whose picture it shows. So a purged picture leaves no copy."""
    donor_picture: NotRequired[str]
    synthetic: NotRequired[bool]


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
    share: Literal["none"] | None = None
    """What a public release may hold of it, unless its source says otherwise."""
    capture: Capture | None = None
    reviewed_in: str | None = None
    """For a claim, the id of its fact-check."""
    appearance_of: str | None = None
    """For a post that a fact-checker named, the id of the claim."""

    title: str | None = None
    text: str = ""
    statement: str | None = None
    author: str | None = None
    published_at: str | None = None
    extra: dict[str, str] = field(default_factory=dict)
    """The columns of an imported row that have no field of their own."""

    declared_language: str | None = None
    """What an imported row said. A page's `lang` is never read."""
    language: str | None = None
    script: str | None = None
    code_mixed: bool | None = None

    picture_links: list[PictureLink] = field(default_factory=list)
    picture_candidates: list[PictureLink] = field(default_factory=list)
    """Pictures on a claim's fact-check that may be the one that circulated."""
    fetched: dict[str, str | None] = field(default_factory=dict)
    """The `sha256` of each picture address that the crawler is done with, or None where it gave nothing."""
    images: list[Picture] = field(default_factory=list)
    picture_findings: dict[str, PictureFindings] = field(default_factory=dict)
    """By `sha256`."""
    picture_fit: float | None = None
    social: Social | None = None

    topic: str | None = None
    places: list[str] = field(default_factory=list)
    normalised_text: str | None = None

    given_text_en: str | None = None
    given_back_translation: str | None = None
    text_en: str | None = None
    back_translation: str | None = None
    translation_status: Literal["accepted", "review", "pending", "not_needed"] | None = None
    translation: dict[str, Any] | None = None
    """Its `engine`, `licence`, `scores`, and the `reasons` for a review."""
    translation_review: Literal["accepted", "corrected", "rejected"] | None = None

    rating: str | None = None
    claimant: str | None = None
    appearances: list[str] = field(default_factory=list)
    given_label: Label | None = None
    evidence: list[Evidence] = field(default_factory=list)
    annotated: Label | Literal["cannot_tell"] | None = None
    adjudicated: bool = False
    rationales: list[Span] = field(default_factory=list)
    aligned: bool | None = None
    """Whether annotators found that the picture fits the text."""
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

    variants: list[Variant] = field(default_factory=list)
    variants_revision: str | None = None
    misaligned: list[Variant] = field(default_factory=list)
    rejected_variants: list[str] = field(default_factory=list)

    @property
    def status(self) -> Literal["kept", "dropped"]:
        return "dropped" if self.reason else "kept"

    @property
    def revision(self) -> str:
        """Stands for all that its variants are made from."""
        pictures = (picture["sha256"] for picture in self.images)
        return item_id(self.title or "", self.text, self.split or "", self.label or "", *pictures)

    @property
    def current_variants(self) -> list[Variant]:
        return [*(self.variants if self.variants and self.variants_revision == self.revision else ()), *self.misaligned]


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
