"""What Parakh knows about each language: one folder each, in data/languages or in a workspace's `languages`."""

import re
import sys
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from hashlib import blake2b
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BeforeValidator, Field, RootModel

from parakh.corpus.datafiles import Strict, read_toml, validated
from parakh.corpus.errors import ParakhError

Verdict = Literal["true", "mostly_true", "mixed", "misleading", "mostly_false", "false", "satire", "unproven"]
PartOfDay = Literal["morning", "afternoon", "night"]

PACKAGED = Path(__file__).parent / "data" / "languages"
LANGUAGE_FILE = "language.toml"
TRANSLITERATION_FILE = "transliteration.json.xz"
DEFAULT_LANGUAGES = ("en", "gu", "hi", "mr", "te")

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
    genuine: list[str] = Field(default_factory=list)
    """What a table may call its real class, though no fact-checker rates a claim so."""
    column_names: list[str] = Field(default_factory=list)
    """What a table may call its column of labels."""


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
    plain_tags: WordList = []
    """Words of hashtags that say nothing of a claim, beside those of the topics and the sections."""
    currencies: WordList = []
    """Beside one of these, a long number is an amount and no personal detail."""
    contacts: WordList = []
    """After one of these, it is a personal detail all the same."""
    credentials: WordList = []
    """Words before a password, or the number of an account or a document."""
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
    not_places: WordList = []
    """Phrases that hold the name of a place, and mean something else."""
    abbreviations: WordList = []
    """After one of these, a full stop does not end the sentence."""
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


def _pattern(written: str) -> str:
    try:
        return re.compile(written).pattern
    except re.error as error:
        raise ValueError(f"'{written}' is not a regular expression: {error}") from None


def _script(code: str) -> str:
    if not re.fullmatch("[A-Z][a-z]{3}", code):
        raise ValueError(f"write the script's four-letter ISO 15924 code, such as Deva or Knda, and not '{code}'")
    return code


Patterns = list[Annotated[str, AfterValidator(_pattern)]]


class PictureWords(Strict):
    """How fact-checkers speak of the pictures on their pages. Without these, pictures are only candidates."""

    circulated: Patterns = []
    """The picture is the one that went round, or a screenshot of the post that carried it."""
    comparison: Patterns = []
    """Two pictures set side by side."""
    evidence: Patterns = []
    """What the fact-checker found, and not what was claimed."""
    stamped: Patterns = []
    """In a file's name or an alt text, the fact-checker's own graphic."""
    verdict: Patterns = []
    """A caption that gives the verdict often belongs to a picture that shows it."""
    checking: Patterns = []
    """The heading after which the page turns from the claim to its checking."""


class Language(Strict):
    name: str
    iso3: str = ""
    """Its three-letter code, from which translation models make their language tokens."""
    script: Annotated[str, AfterValidator(_script)]
    """Its own script, as ISO 15924 writes it."""
    foreign_letters: str = ""
    """Letters that only other languages of that script use, as Assamese does ৰ."""
    lookalikes: list[str] = Field(default_factory=list)
    """Groups of letters that a reader takes for one another."""
    read_also: list[str] = Field(default_factory=list)
    """Phrases that open a pointer to another story, set among an article's paragraphs."""
    length: float | None = Field(None, gt=0)
    """The median size of a text relative to its English, as the translation gate measures size."""
    vocabulary: Vocabulary = Field(default_factory=Vocabulary)
    claims: ClaimWords = Field(default_factory=ClaimWords)
    calendar: Calendar = Field(default_factory=Calendar)
    ratings: Ratings = Field(default_factory=Ratings)
    pictures: PictureWords = Field(default_factory=PictureWords)
    places: dict[str, WordList] = {}
    """Spellings of each place, under its English name."""


@dataclass(frozen=True)
class AddedLanguage:
    """A workspace's folder, read whole, so that it can travel to workers on other machines."""

    language: Language
    transliteration: bytes | None


_added: dict[str, AddedLanguage] = {}


@cache
def packaged_languages() -> dict[str, Language]:
    """Languages by their ISO 639 code, which is the name of their folder."""
    return {path.parent.name: read_toml(path, Language) for path in sorted(PACKAGED.glob(f"*/{LANGUAGE_FILE}"))}


@cache
def known_languages() -> dict[str, Language]:
    """Those of the package, and those of the workspace in use."""
    return packaged_languages() | {code: added.language for code, added in _added.items()}


def read_languages(folder: Path) -> dict[str, AddedLanguage]:
    """The languages in a workspace's folder. One that the package has too adds to what the package knows."""
    found = {}
    for own in sorted(folder.glob("[!.]*")):
        if not (re.fullmatch("[a-z]{2,3}", own.name) and (own / LANGUAGE_FILE).is_file()):
            if own.is_dir() or own.suffix == ".toml":
                raise ParakhError(
                    f"{own} is not a language. A language is a folder that is named by its ISO 639 code and holds "
                    f"{LANGUAGE_FILE}, such as {folder / 'kn' / LANGUAGE_FILE}."
                )
            continue
        values = read_toml(own / LANGUAGE_FILE, RootModel[dict[str, Any]]).root
        packaged = packaged_languages().get(own.name)
        given = {"name": packaged.name, "script": packaged.script} if packaged else {}
        language = validated(Language, given | values, str(own / LANGUAGE_FILE))
        if packaged:
            language = Language(**_merged(packaged.model_dump(), language.model_dump(exclude_unset=True)))
        found[own.name] = AddedLanguage(language, _bytes_of(own / TRANSLITERATION_FILE))
    return found


def use_languages(added: Mapping[str, AddedLanguage]) -> None:
    """Make these the languages that this process knows beside those of the package."""
    if added == _added:
        return
    _added.clear()
    _added.update(added)
    # Patterns and word lists all over Parakh are built once from the languages.
    for name, module in list(sys.modules.items()):
        for value in vars(module).values() if name.startswith("parakh.") else ():
            if isinstance(value, type(known_languages)) and value is not packaged_languages:
                value.cache_clear()


def transliteration_counts(code: str) -> bytes | None:
    """The file that scripts/train_transliteration.py made for a language, if it has one."""
    own = _added[code].transliteration if code in _added else None
    return own or (_bytes_of(PACKAGED / code / TRANSLITERATION_FILE) if code in packaged_languages() else None)


def _bytes_of(path: Path) -> bytes | None:
    return path.read_bytes() if path.is_file() else None


def _merged(old: Any, new: Any) -> Any:
    if isinstance(old, dict):
        return old | {key: _merged(old.get(key), value) for key, value in new.items()}
    if not (old and isinstance(old, list)):
        return new
    # Only the months are lists of lists.
    return list(map(_merged, old, new, strict=True)) if isinstance(old[0], list) else old + new


@cache
def languages_digest() -> str:
    """Changes with any language's file, so that an edit wakes the steps."""
    described = "".join(f"{code} {language.model_dump_json()}" for code, language in known_languages().items())
    counts = b"".join(added.transliteration or b"" for added in _added.values())
    return blake2b(described.encode() + counts, digest_size=12).hexdigest()


def english_name(code: str) -> str:
    """What a prompt calls a language."""
    known = known_languages().get(code)
    return known.name if known else _PIVOTS.get(code, code)
