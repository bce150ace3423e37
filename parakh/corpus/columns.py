"""All of Parakh's own columns: the fields of an item, and those that only a row has."""

from collections.abc import Mapping
from typing import Annotated, Literal, TypedDict

from parakh.corpus.fields import Field, fields_of
from parakh.corpus.item import Item
from parakh.corpus.nested import PictureDetails


class _OfRows(TypedDict):
    status: Annotated[Literal["kept", "dropped"], Field("`kept` or `dropped`.", only="export")]
    image_details: Annotated[
        list[PictureDetails],
        Field("For each picture, its `sha256`, `phash`, `url`, `caption`, `text` and size.", only="release"),
    ]
    pair: Annotated[
        str | None,
        Field(
            "Shared by the two rows of a pair, in `fair` and `balanced`.",
            privacy="fixed",
            only="release",
            share="links",
        ),
    ]
    variant_of: Annotated[str | None, Field("For a variant, the id of its original.", privacy="fixed", share="links")]
    augmentation: Annotated[str | None, Field("How the variant was made.", privacy="fixed", share="links")]
    seed: Annotated[int | None, Field("The seed that made the variant.", share="links")]
    synthetic: Annotated[bool, Field("Whether a model wrote it.", share="links")]
    share: Annotated[
        Literal["text", "statement", "links"],
        Field("What the row holds: `text`, `statement` or `links`.", only="release", share="links"),
    ]
    fingerprint: Annotated[
        str, Field("A hash of the scrubbed text, for `hydrate`.", privacy="fixed", only="release", share="links")
    ]


FIELDS: Mapping[str, Field] = fields_of(Item) | fields_of(_OfRows)
"""A workspace's steps may add more."""
