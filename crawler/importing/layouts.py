"""Which column holds what. `table` lists the usual names; each other data file describes one dataset or export."""

from collections.abc import Collection, Mapping
from functools import cache
from pathlib import Path
from typing import NamedTuple

from parakh.corpus.datafiles import Strict, read_toml
from parakh.corpus.errors import ParakhError
from parakh.corpus.item import Kind, Split
from parakh.corpus.settings.values import LanguageCode
from parakh.crawler.importing.columns import spelling
from parakh.crawler.importing.options import Meaning

PLAIN = "table"
_KINDS_OF_TEXT = ("claim", "statement", "article")


class Choice(NamedTuple):
    columns: dict[str, str]
    """For each field."""
    debunk: str | None = None
    """A column that would have been the text, but for the claim beside it."""
    unread_claim: str | None = None


class Layout(Strict):
    recognised_by: list[list[str]] = []
    """Sets of columns, any of which shows that a table has this layout."""
    files: list[str] = ["*"]
    """Patterns for its tables in a folder."""
    kind: Kind | None = None
    language: LanguageCode | None = None
    encoding: str | None = None
    quoted: bool = True
    beside: str | None = None
    """A table in the same folder whose rows add columns to those with the same id."""
    label_in_name: bool = False
    splits: dict[str, Split] = {}
    """Names of files or folders that mean another split here than they usually do."""
    story_pattern: str = r"[^,\s]+"
    columns: dict[str, list[str]]
    """The names that each field may have, best first."""
    labels: dict[str, Meaning] = {}
    """Patterns for labels, of which the first that matches holds."""
    aligned: dict[str, bool] = {}
    """The labels that also say whether a row's picture fits its text."""

    @property
    def names(self) -> set[str]:
        return {name for names in self.columns.values() for name in names}

    def fits(self, columns: Collection[str]) -> bool:
        return any(set(map(spelling, names)) <= set(map(spelling, columns)) for names in self.recognised_by)

    def match(self, columns: Collection[str], chosen: Mapping[str, str]) -> dict[str, str]:
        """The column for each field. The curator's choice stands, and is not used for another field."""
        return self.choose(columns, chosen, wants_articles=False).columns

    def choose(self, columns: Collection[str], chosen: Mapping[str, str], wants_articles: bool) -> Choice:
        found = self._by_name(columns, chosen)
        claim, statement, article = (found.pop(field, None) for field in _KINDS_OF_TEXT)
        text = found.get("text")
        if "text" in chosen:
            return Choice(found)
        # Beside a claim, an article is the fact-check, and the label is not about that.
        is_debunk = text == article and not wants_articles
        if claim and ("rating" in found or not text):
            text = None
        elif not (is_debunk and (claim := claim or statement)):
            if not text and "title" in found:
                found["text"] = found.pop("title")
            return Choice(found, unread_claim=claim)
        if "title" not in chosen:
            found.pop("title", None)  # the fact-checker's headline, which gives the verdict away
        return Choice(found | {"text": claim}, debunk=text)

    def _by_name(self, columns: Collection[str], chosen: Mapping[str, str]) -> dict[str, str]:
        spelt = {spelling(column): column for column in columns}
        found = {field: spelt[spelling(name)] for field, name in chosen.items() if name and spelling(name) in spelt}
        free = {key: column for key, column in spelt.items() if column not in found.values()}
        for field, names in self.columns.items():
            if field not in chosen and (column := next(filter(None, map(free.get, map(spelling, names))), None)):
                found[field] = column
        return found


@cache
def layouts() -> dict[str, Layout]:
    return {path.stem: read_toml(path, Layout) for path in sorted((Path(__file__).parent / "data").glob("*.toml"))}


def require_fields(fields: Collection[str]) -> None:
    known = [field for field in layouts()[PLAIN].columns if field not in _KINDS_OF_TEXT]
    for field in fields:
        if field not in known:
            raise ParakhError(f"There is no field '{field}' to read a column into. The fields are {', '.join(known)}.")
