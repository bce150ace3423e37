"""What Parakh knows about each language: one data file each, in data/languages."""

from functools import cache
from pathlib import Path

from corpus.datafiles import Strict, read_toml


class Language(Strict):
    name: str
    script: str
    """Its own script, as ISO 15924 writes it."""


@cache
def known_languages() -> dict[str, Language]:
    """Languages by their ISO 639 code, which is the name of their file."""
    files = sorted((Path(__file__).parent / "data" / "languages").glob("*.toml"))
    return {path.stem: read_toml(path, Language) for path in files}
