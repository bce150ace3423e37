"""The phrases that WhatsApp writes, read from phrases.toml."""

from functools import cache
from pathlib import Path

from parakh.corpus.datafiles import Strict, read_toml
from parakh.corpus.languages import PartOfDay
from parakh.crawler.phrases import AnyOf


class Phrases(Strict):
    deleted: AnyOf
    notices: AnyOf
    omitted: AnyOf
    media: AnyOf
    edited: AnyOf
    parts_of_day: dict[PartOfDay, list[str]]


@cache
def phrases() -> Phrases:
    return read_toml(Path(__file__).with_suffix(".toml"), Phrases)
