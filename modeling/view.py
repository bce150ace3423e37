"""Which parts of a row a detector reads, in training and ever after."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Literal

import regex

from parakh.corpus.datafiles import Strict
from parakh.corpus.text import normalise, without_links
from parakh.modeling.dataset import Dataset, Row
from parakh.modeling.disguises import undisguised
from parakh.modeling.examples import Example
from parakh.modeling.settings import Links, Settings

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
    field: Literal["text", "statement"] = "text"
    links: Links = "host"
    undisguise: bool = True
    source: bool = True
    social: bool = True

    def readable(self, rows: Iterable[Row]) -> list[Row]:
        """The rows that have the field, with it as their example's text."""
        if self.field == "text":
            return [row for row in rows if not (row.withheld or row.example.is_empty)]
        return [
            replace(row, example=replace(row.example, text=row.statement, text_en=None), rationales=())
            for row in rows
            if row.statement
        ]

    def shown(self, example: Example) -> Example:
        return replace(
            example,
            text=self.wording(example.text),
            text_en=example.text_en and self.wording(example.text_en),
            source=example.source if self.source else None,
            social=example.social if self.social else {},
        )

    def wording(self, text: str) -> str:
        if self.undisguise:
            text = undisguised(text)
        if self.links == "remove":
            text = without_links(text)
        elif self.links == "host":
            text = _ADDRESS.sub(r" \1", text)
        return normalise(text)


def choose_view(dataset: Dataset, settings: Settings) -> tuple[View, list[str]]:
    """The view that keeps the audit's shortcuts out, and a sentence for each thing that it does about them."""
    leaks = set() if settings.keep_leaks else set(dataset.leaking_fields)
    texts, statements = (len(View(field=field).readable(dataset.rows)) for field in ("text", "statement"))
    field, notes = settings.field, []
    if field == "auto":
        field = "text"
        if "kind" in leaks and statements:
            field = "statement"
            notes.append("The kind of item predicts the label, so the model reads `statement` and not `text`.")
        elif statements > 2 * texts:
            field = "statement"
            notes.append("Most rows have no text, so the model reads `statement`. `parakh hydrate` fetches the texts.")
    remarks = {
        "source": "The source gives the label away, so it is kept out.",
        "social": "The social figures, or their absence, give the label away, so they and the accounts are kept out.",
        "images": "The audit found a shortcut in the pictures. Judge the score against it.",
        "text": "The audit found a shortcut in the text. Judge the score against it.",
    }
    notes += [remark for leak, remark in remarks.items() if leak in leaks]
    if settings.keep_leaks and dataset.leaking_fields:
        notes.append(f"`keep_leaks` overrides the audit's serious findings about {', '.join(dataset.leaking_fields)}.")
    notes += Coverage(texts if field == "text" else statements, len(dataset.rows)).remarks(field)
    kept = {name: name not in leaks for name in ("source", "social")}
    return View(field=field, links=settings.links, undisguise=settings.undisguise, **kept), notes
