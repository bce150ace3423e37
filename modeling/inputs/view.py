"""Which parts of a row a detector reads, in training and ever after."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Literal

import regex

from parakh.corpus.datafiles import Strict
from parakh.corpus.plain import plain_form
from parakh.corpus.text import normalise, without_links, words
from parakh.modeling.inputs.dataset import Instance
from parakh.modeling.inputs.disguises import undisguised
from parakh.modeling.inputs.examples import Example

Links = Literal["host", "keep", "remove"]
Formatting = Literal["keep", "remove"]

_ADDRESS = regex.compile(r"(?i)(?:https?://(?:www\.)?|www\.|\b(?=pic\.twitter\.com/))([a-z0-9.-]+)[!-~]*")


@dataclass(frozen=True)
class Coverage:
    usable: int
    rows: int

    def remarks(self, field: str) -> list[str]:
        if self.usable == self.rows:
            return []
        remedy = "`parakh hydrate` fetches what a public release leaves out"
        return [f"{self.usable:,} of {self.rows:,} rows have a {field}, and the others are left out. {remedy}."]


class View(Strict):
    """A run that 0.1.0 stored has no `formatting` or `pictures`, and read both."""

    field: Literal["text", "statement"] = "text"
    links: Links = "host"
    formatting: Formatting = "keep"
    undisguise: bool = True
    pictures: bool = True
    source: bool = True
    social: bool = True

    def readable(self, rows: Iterable[Instance]) -> list[Instance]:
        """The rows that have the field, with it as their example's text."""
        if self.field == "text":
            return [row for row in rows if not (row.withheld or row.example.is_empty)]
        return [
            replace(row, example=replace(row.example, text=row.statement, text_en=None), rationales=())
            for row in rows
            if row.statement
        ]

    def shown(self, example: Example) -> Example:
        picture = example.picture if self.pictures else None
        if picture and picture.text and self.formatting == "remove":
            picture = replace(picture, text=self.prepared(picture.text))
        return replace(
            example,
            text=self.prepared(example.text),
            text_en=example.text_en and self.prepared(example.text_en),
            picture=picture,
            source=example.source if self.source else None,
            social=example.social if self.social else {},
        )

    def prepared(self, text: str) -> str:
        if self.undisguise:
            text = undisguised(text)
        if self.links == "remove":
            text = without_links(text)
        elif self.links == "host":
            text = _ADDRESS.sub(r" \1", text)
        elif self.formatting == "remove":
            text = _ADDRESS.sub(lambda link: f" {' '.join(words(link[0]))}", text)
        return plain_form(text) if self.formatting == "remove" else normalise(text)
