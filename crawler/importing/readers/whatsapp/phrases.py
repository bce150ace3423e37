"""The phrases that WhatsApp writes, read from phrases.toml."""

import re
from functools import cache
from pathlib import Path
from typing import Annotated

from pydantic import BeforeValidator

from parakh.corpus.datafiles import Strict, read_toml
from parakh.corpus.languages import PartOfDay

_AnyOf = Annotated[re.Pattern[str], BeforeValidator(lambda patterns: f"(?i:{'|'.join(patterns)})")]


class Phrases(Strict):
    deleted: _AnyOf
    notices: _AnyOf
    omitted: _AnyOf
    media: _AnyOf
    edited: _AnyOf
    parts_of_day: dict[PartOfDay, list[str]]


@cache
def phrases() -> Phrases:
    return read_toml(Path(__file__).with_suffix(".toml"), Phrases)
