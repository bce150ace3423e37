"""The records that an item's fields hold, such as its pictures and its evidence."""

from typing import Annotated, Literal, NotRequired, TypedDict

from parakh.corpus.fields import Field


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
    """`sha256` names the upright file without metadata, and `original` the file as it came."""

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


class PictureDetails(TypedDict):
    """What a release says of a picture."""

    sha256: Annotated[str, Field(privacy="fixed")]
    phash: Annotated[str | None, Field(privacy="fixed")]
    url: Annotated[str | None, Field(privacy="address")]
    caption: Annotated[str | None, Field(privacy="text")]
    text: Annotated[str | None, Field(privacy="text")]
    width: int
    height: int


class Social(TypedDict, total=False):
    """A post's reach and its account's figures. What the source did not give is absent, never zero."""

    account: Annotated[str, Field(privacy="account")]
    followers: int
    friends: int
    posts: int
    verified: bool
    account_age_days: int
    shares: int
    likes: int
    replies: int
    upvote_ratio: float
    shared_from: Annotated[str, Field(privacy="account")]
    """The account whose post this one shares or quotes."""
    shared_post: Annotated[str, Field(privacy="identifier")]
    """That post's `external_id`."""


class Evidence(TypedDict):
    """A fact-checked claim that matches an item."""

    id: Annotated[str, Field(privacy="fixed")]
    claim: Annotated[str, Field(privacy="text")]
    verdict: Annotated[str | None, Field(privacy="fixed")]
    source: Annotated[str, Field(privacy="text")]
    url: Annotated[str | None, Field(privacy="address")]
    score: float
    firm: bool
    """Whether the item says the claim and nothing more, or is listed as an appearance of it."""
    close: bool
    """Whether the two are one story, though the item may well deny or alter the claim."""


class Span(TypedDict):
    """Code points of `text`, that an annotator marked as `misleading` or `supporting`."""

    start: int
    end: int
    kind: Annotated[str, Field(privacy="text")]
    annotator: Annotated[str, Field(privacy="annotator")]


class Placement(TypedDict):
    """The curator's word on an item's story."""

    beside: str | None
    """The id of an item whose story it joins. With None, it is a story by itself."""
    newest: int
    """The number of the newest item at the time. What steps find between it and items up to that one is set aside."""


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
    picture_fit: NotRequired[float]
    synthetic: NotRequired[bool]
