"""What Parakh knows about each language: one data file each, in data/languages."""

from functools import cache
from hashlib import blake2b
from pathlib import Path
from typing import Annotated, Literal

from pydantic import BeforeValidator, Field

from parakh.corpus.datafiles import Strict, read_toml

Verdict = Literal["true", "mostly_true", "mixed", "misleading", "mostly_false", "false", "satire", "unproven"]
PartOfDay = Literal["morning", "afternoon", "night"]

# Not curated, but small models can translate through them.
_PIVOTS = {"de": "German", "fr": "French", "ro": "Romanian"}


class Calendar(Strict):
    published: list[str] = Field(default_factory=list)
    updated: list[str] = Field(default_factory=list)
    """These and `published` tell the two dates under a headline apart."""
    months: Annotated[list[list[str]], Field(min_length=12, max_length=12)] | None = None
    """The spellings of each month, from January on."""
    parts_of_day: dict[PartOfDay, list[str]] = Field(default_factory=dict)
    """Words that do the work of a.m. and p.m. The afternoon includes the evening."""


class Ratings(Strict):
    names: dict[Verdict, list[str]] = Field(default_factory=dict)
    fillers: list[str] = Field(default_factory=list)
    """Words that add nothing: "this claim is false" says "false"."""
    media: list[str] = Field(default_factory=list)
    """What may be called fake or altered. A real video, though, does not make a claim true."""
    negations: list[str] = Field(default_factory=list)
    headings: list[str] = Field(default_factory=list)
    """Words that announce a rating, as in "Our verdict: false"."""


def _entries(listed: object) -> object:
    return [entry for part in listed.split(",") if (entry := part.strip())] if isinstance(listed, str) else listed


WordList = Annotated[list[str], BeforeValidator(_entries)]
"""An array, or one string with commas between its entries."""


class Vocabulary(Strict):
    """Except in `stop_words`, `*` stands for any letters, such as a case ending."""

    stop_words: WordList = []
    """No negation is among them: it carries the claim."""
    negations: WordList = []
    """Words that surely negate."""
    negating_particles: WordList = []
    """Words that negate as a rule, as "no" does, though a translation may well lack them."""
    near_negations: WordList = []
    """Words that may carry what another language says with a negation."""
    negating_prefixes: WordList = []
    """What turns a word into its opposite, as "un" does."""
    denials: WordList = []
    """Words with which a text debunks a claim."""
    hearsay: WordList = []
    """Words with which a text reports a claim, and does not make it."""
    currencies: WordList = []
    """Beside one of these, a long number is an amount and no personal detail."""
    contacts: WordList = []
    """After one of these, it is a personal detail all the same."""
    houses: WordList = []
    """Words before the number of a house or a flat."""
    number_signs: WordList = []
    """What may stand between those and the number, as "no." does."""
    streets: WordList = []
    """Words that end the name of a street or a neighbourhood."""
    buildings: WordList = []
    """Other words that a street address holds."""
    case_endings: WordList = []
    """What may be joined to the name of a place."""
    topics: dict[str, WordList] = {}
    """Words that point to a topic, under its name."""
    numbers: dict[int, WordList] = {}
    """Spellings of each number, its ordinal and its fraction."""
    scales: dict[int, WordList] = {}
    """Words that multiply the number before them."""


class ClaimWords(Strict):
    """What tells a claim from the fact-checker's words around it."""

    claim_headings: WordList = []
    fact_headings: WordList = []
    """These two head the parts of a summary, as in "Claim: ... Fact: ..."."""
    media: WordList = []
    """Photos and videos."""
    reports: WordList = []
    """Other things that circulate, such as a message."""
    falsehoods: WordList = []
    """What a fact-checker calls any of those."""
    ages: WordList = []
    corrections: WordList = []
    """These two say that a photo or a video is old, or of something else."""
    checks: WordList = []
    """Phrases that only a fact-checker uses."""
    bylines: WordList = []
    """Phrases of a note on who wrote an article, or where it first appeared."""
    sections: WordList = []
    """Words in the names of sections and outlets, such as "news"."""


class Language(Strict):
    name: str
    iso3: str = ""
    """Its three-letter code, from which translation models make their language tokens."""
    script: str
    """Its own script, as ISO 15924 writes it."""
    read_also: list[str] = Field(default_factory=list)
    """Phrases that open a pointer to another story, set among an article's paragraphs."""
    length: float | None = Field(None, gt=0)
    """The median size of a text relative to its English, as the translation gate measures size."""
    vocabulary: Vocabulary = Field(default_factory=Vocabulary)
    claims: ClaimWords = Field(default_factory=ClaimWords)
    calendar: Calendar = Field(default_factory=Calendar)
    ratings: Ratings = Field(default_factory=Ratings)


@cache
def known_languages() -> dict[str, Language]:
    """Languages by their ISO 639 code, which is the name of their file."""
    files = sorted((Path(__file__).parent / "data" / "languages").glob("*.toml"))
    return {path.stem: read_toml(path, Language) for path in files}


@cache
def languages_digest() -> str:
    """Changes with any language's file, so that an edit wakes the steps."""
    described = "".join(f"{code} {language.model_dump_json()}" for code, language in known_languages().items())
    return blake2b(described.encode(), digest_size=12).hexdigest()


def english_name(code: str) -> str:
    """What a prompt calls a language."""
    known = known_languages().get(code)
    return known.name if known else _PIVOTS.get(code, code)
