"""The item, its fields, and how it is put together.

Nothing edits an item. Its source and each step add a layer of findings, and the item is those layers laid over one
another in order, with the curator's decisions on top.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from datetime import date
from hashlib import blake2b
from typing import Annotated, Any, Literal

from parakh.corpus.fields import Field
from parakh.corpus.nested import (
    Capture,
    Evidence,
    Picture,
    PictureFindings,
    PictureLink,
    Placement,
    Social,
    Span,
    Variant,
)

Kind = Literal["article", "post", "claim", "factcheck"]
Label = Literal["fake", "real"]
Split = Literal["train", "validation", "test"]

Findings = dict[str, Any]
"""Fields of `Item`, and three keys that are not: `drop` (a reason), `error` (why the step failed on this item) and
`details` (measurements that only the step itself reads)."""

_OF_STEPS = (
    *("record", "extract", "pictures", "clean", "language", "claims", "images", "dedup"),
    *("enrich", "translate", "evidence", "augment", "misalign", "ballots", "votes", "links", "label", "split"),
)
DECISIONS = ("override", "takedown")
LAYERS = (*_OF_STEPS, *DECISIONS)
"""Where two layers give one field, the later wins. Any other layer lies just below the decisions.

`record` is what came in, `pictures` what the crawler fetched for it, and `ballots` and `links` only mark changes."""

BARRED = ("opted_out", "taken_down", "purged")
"""Reasons to drop an item that hold for every copy of its text."""
_NEVER_KEPT = (*BARRED, "withdrawn")


@dataclass(slots=True)
class Item:
    """The attributes that have a `Field` are columns. The others are for Parakh's own steps."""

    number: int
    """Its place in the order of ingestion."""
    id: Annotated[str, Field("Stable across runs and releases.", privacy="fixed", share="links")]
    source: Annotated[str, Field("The name of the outlet or import.", privacy="text", share="links")]
    kind: Annotated[
        Kind,
        Field(
            "`article`, `post`, or `claim`: the statement that a fact-checker reviewed. A `factcheck` is evidence, "
            "and is never released.",
            share="links",
        ),
    ]
    external_id: Annotated[
        str | None, Field("The id that an imported row came with.", privacy="identifier", share="links")
    ] = None
    url: Annotated[
        str | None, Field("Where it was found. A claim has its fact-check's.", privacy="address", share="links")
    ] = None
    canonical_url: Annotated[
        str | None, Field("The address that its page gives as its own.", privacy="address", share="links")
    ] = None
    licence: Annotated[str | None, Field("Its own, or its source's.", privacy="text", share="links")] = None
    share: Literal["none"] | None = None
    """What a public release may hold of it, unless its source says otherwise."""
    capture: Capture | None = None
    reviewed_in: Annotated[str | None, Field("For a claim, the id of its fact-check.", only="export")] = None
    appearance_of: Annotated[
        str | None, Field("For a post that a fact-checker named, the id of the claim.", only="export")
    ] = None

    title: Annotated[str | None, Field("The headline.", privacy="text")] = None
    text: Annotated[str, Field("Plain text, in NFC.", privacy="text")] = ""
    statement: Annotated[
        str | None,
        Field(
            "The claim, the post or the headline, on one line, with plain quotes, and with no closing punctuation, "
            "section name or outlet name.",
            privacy="text",
            share="statement",
        ),
    ] = None
    author: Annotated[str | None, Field("An article's byline, or a post's author.", privacy="byline")] = None
    published_at: Annotated[str | None, Field("In ISO 8601. It is never a guess.", privacy="fixed", share="links")] = (
        None
    )
    extra: Annotated[
        dict[str, str],
        Field(
            "The other columns of an imported row. A release holds only those that the curator names.", privacy="text"
        ),
    ] = field(default_factory=dict)

    declared_language: str | None = None
    """What an imported row said. A page's `lang` is never read."""
    language: Annotated[str | None, Field("Its ISO 639 code.", privacy="text", share="links")] = None
    script: Annotated[
        str | None, Field("Its ISO 15924 code: `Latn` for romanised Hindi.", privacy="fixed", share="links")
    ] = None
    code_mixed: Annotated[bool | None, Field("Whether it mixes its language with English.")] = None
    about_media: Annotated[
        bool | None,
        Field("For a claim, whether it is about a photo or a video, which its text cannot decide.", share="statement"),
    ] = None

    picture_links: list[PictureLink] = field(default_factory=list)
    picture_candidates: list[PictureLink] = field(default_factory=list)
    """Pictures on a claim's fact-check that may be the one that circulated."""
    fetched: dict[str, str | None] = field(default_factory=dict)
    """The `sha256` of each picture address that the crawler is done with, or None where it gave nothing."""
    images: Annotated[list[Picture], Field("Its pictures, upright and without metadata.", list[bytes])] = field(
        default_factory=list
    )
    picture_findings: dict[str, PictureFindings] = field(default_factory=dict)
    """By `sha256`."""
    picture_fit: Annotated[
        float | None,
        Field("From 0 to 1: how well the first picture fits the text. Null where it was not scored.", from_text=True),
    ] = None
    social: Annotated[
        Social | None,
        Field("A post's account, its figures and its reach. What the source did not give is null, never zero."),
    ] = None

    topic: Annotated[str | None, Field("Such as `politics` or `health`.", privacy="text")] = None
    places: Annotated[list[str], Field("The Indian places that it names.", privacy="text")] = field(
        default_factory=list
    )
    normalised_text: Annotated[
        str | None,
        Field("Its words in their own script and one case, without stop words.", privacy="text", from_text=True),
    ] = None

    given_text_en: str | None = None
    given_back_translation: str | None = None
    text_en: Annotated[str | None, Field("Its English translation.", privacy="text", from_text=True)] = None
    back_translation: Annotated[
        str | None, Field("That translation, turned back into its language.", privacy="text", from_text=True)
    ] = None
    translation_status: Annotated[
        Literal["accepted", "review", "pending", "not_needed"] | None,
        Field("`accepted`, `review`, `pending` or `not_needed`.", from_text=True),
    ] = None
    translation: Annotated[
        dict[str, Any] | None,
        Field("The translator's `engine` and `licence`, the `scores`, and the `reasons` for a review.", only="export"),
    ] = None
    translation_review: Annotated[
        Literal["accepted", "corrected", "rejected"] | None,
        Field("What a reader of the translation decided.", only="export"),
    ] = None

    rating: Annotated[str | None, Field("The fact-checker's own words for the verdict.", only="export")] = None
    claimant: Annotated[str | None, Field("Who made the claim.", only="export")] = None
    appearances: Annotated[list[str], Field("Where the fact-checker saw the claim.", only="export")] = field(
        default_factory=list
    )
    given_label: Label | None = None
    annotated: Label | Literal["cannot_tell"] | None = None
    adjudicated: bool = False
    verdict: Annotated[
        str | None,
        Field(
            "`true`, `mostly_true`, `mixed`, `misleading`, `mostly_false`, `false`, `satire` or `unproven`.",
            privacy="fixed",
            share="links",
        ),
    ] = None
    label: Annotated[
        Label | None, Field("`fake` or `real`. In a release, class 0 is fake and class 1 is real.", share="links")
    ] = None
    label_basis: Annotated[
        str | None,
        Field("`override`, `annotators`, `factcheck`, `imported` or `source`.", privacy="fixed", share="links"),
    ] = None
    evidence: Annotated[list[Evidence], Field("The fact-checks that match it, best first.")] = field(
        default_factory=list
    )
    rationales: Annotated[
        list[Span], Field("The words that annotators marked, in code points of `text`.", from_text=True)
    ] = field(default_factory=list)
    aligned: Annotated[
        bool | None,
        Field(
            "Whether the picture fits the text: by annotators, by an imported set, or by construction in `misaligned`."
        ),
    ] = None

    reason: Annotated[str | None, Field("Why it was dropped.", only="export")] = None
    keep: bool = False
    """The curator's word that no step may drop it, as a duplicate or otherwise."""
    duplicate_of: Annotated[str | None, Field("The id of the copy that stays.", only="export")] = None
    given_split: Split | None = None
    placement: Placement | None = None
    group: Annotated[str | None, Field("Its story. A group lies in one split.", privacy="fixed", share="links")] = None
    split: Annotated[Split | None, Field("`train`, `validation` or `test`.", share="links")] = None

    variants: list[Variant] = field(default_factory=list)
    variants_revision: str | None = None
    misaligned: list[Variant] = field(default_factory=list)
    rejected_variants: list[str] = field(default_factory=list)

    added: dict[str, Any] = field(default_factory=dict)
    """The fields that steps declare for themselves, as users' steps do."""

    @property
    def status(self) -> Literal["kept", "dropped"]:
        return "dropped" if self.reason else "kept"

    @property
    def has_fitting_picture(self) -> bool:
        """A fake's picture is often what is false about it, so it counts only on people's word."""
        return bool(self.images) and (self.label == "real" if self.aligned is None else self.aligned)

    @property
    def revision(self) -> str:
        """A content hash of what its variants are made from."""
        pictures = (picture["sha256"] for picture in self.images)
        return item_id(self.title or "", self.text, self.split or "", self.label or "", *pictures)

    @property
    def current_variants(self) -> list[Variant]:
        return [*(self.variants if self.variants and self.variants_revision == self.revision else ()), *self.misaligned]


_ATTRIBUTES = frozenset(one.name for one in fields(Item))
_PLACES = {name: place for place, name in enumerate((*_OF_STEPS, "", *DECISIONS))}


def item_id(source: str, *identity: str) -> str:
    """An id that depends only on where the item came from."""
    return blake2b("\0".join((source, *identity)).encode(errors="surrogatepass"), digest_size=10).hexdigest()


def day_of(time: str | None) -> int | None:
    """The ordinal of a time's day. A time may give only the year and the month."""
    return date.fromisoformat(f"{time[:10]}-01-01"[:10]).toordinal() if time else None


def is_attribute(name: str) -> bool:
    return name in _ATTRIBUTES


def layer_order(name: str) -> tuple[int, str]:
    return _PLACES.get(name, _PLACES[""]), name


def overlay(layers: Mapping[str, Findings]) -> dict[str, Any]:
    """The attributes that these layers add up to.

    The first reason to drop stands, unless the curator gave one. `keep` sets aside what steps found, and never what a
    publisher or a takedown asked for.
    """
    values: dict[str, Any] = {}
    first = decided = final = None
    for name in sorted(layers, key=layer_order):
        values.update(findings := layers[name])
        if reason := findings.get("drop"):
            if reason in _NEVER_KEPT:
                final = reason
            elif name == "override":
                decided = reason
            first = first or reason
    for key in ("drop", "error", "details"):
        values.pop(key, None)
    if values.get("keep"):
        first = values["duplicate_of"] = None
    values["reason"] = final or decided or first
    if not _ATTRIBUTES.issuperset(values):
        values["added"] = {name: values.pop(name) for name in sorted(values.keys() - _ATTRIBUTES)}
    return values
