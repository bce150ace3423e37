"""What a public release may hold of each source, and the takedown list."""

import re
from collections.abc import Iterable
from pathlib import Path
from urllib.parse import unquote

from parakh.corpus.database import EACH, each
from parakh.corpus.errors import ParakhError
from parakh.corpus.folder import Corpus
from parakh.corpus.personal.scrubber import anonymous_address
from parakh.corpus.rows import Row

TAKEDOWNS_FILE = "takedowns.txt"

# A list of what stays, so that a new column is withheld until someone decides otherwise.
_WITH_LINKS = frozenset(
    {"id", "external_id", "source", "url", "canonical_url", "licence", "kind", "published_at", "language", "script"}
    | {"verdict", "label", "label_basis", "group", "split", "synthetic", "share", "fingerprint"}
)
_ALLOWED = {"links": _WITH_LINKS, "statement": _WITH_LINKS | {"statement"}}
_ID = re.compile("[0-9a-f]{20}")
_INCIDENTAL = re.compile(r"^https?://(www\.|mobile\.)?|#.*|(?<=[?&])(utm_\w+|fbclid|gclid)=[^&]*&?")
_ADDRESSES = """
    SELECT item, json_extract(cast(value AS TEXT), '$.url'), json_extract(cast(value AS TEXT), '$.canonical_url')
    FROM findings WHERE layer IN ('record', 'extract')
"""


def share_of(corpus: Corpus, name: str) -> str:
    source = corpus.sources.get(name)
    if source and source.share:
        return source.share
    return "statement" if source and source.addresses and source.kind != "social" else "links"


def restricted(row: Row, share: str) -> Row:
    """What the source allows, and nothing derived from the rest."""
    if share not in _ALLOWED:
        return row
    kept: Row = {
        name: value if name in _ALLOWED[share] else [] if type(value) is list else None for name, value in row.items()
    }
    return {**kept, "share": share}


def taken_down(corpus: Corpus) -> set[int]:
    """The items that the list names by id or by address, with the claims of a fact-check among them."""
    entries = _entries(corpus.root / TAKEDOWNS_FILE)
    return _named(corpus, entries) if entries else set()


def take_down(corpus: Corpus, entry: str, reason: str) -> list[str]:
    """Add to the list, and give the ids of the items that the entry names today."""
    entry = _checked(entry.strip(), "A takedown")
    if _ID.fullmatch(entry):
        corpus.store.item(entry)
    path = corpus.root / TAKEDOWNS_FILE
    if entry not in _entries(path):
        unfinished = path.exists() and not path.read_bytes().endswith(b"\n")
        with path.open("a", encoding="utf-8") as file:
            file.write("\n" * unfinished + f"{entry}  # {' '.join(reason.split())}".removesuffix("  # ") + "\n")
    return corpus.db.column(f"SELECT id FROM items WHERE number IN {EACH}", each(_named(corpus, [entry])))


def _entries(path: Path) -> list[str]:
    """The first word of each line. A list that cannot be read stops the release: ignoring it would leak."""
    try:
        lines = path.read_text(encoding="utf-8-sig").splitlines() if path.exists() else []
    except UnicodeDecodeError:
        raise ParakhError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None
    numbered = ((number, line.split()) for number, line in enumerate(lines, 1))
    return [_checked(words[0], f"{path}, line {number}") for number, words in numbered if words and words[0][0] != "#"]


def _checked(entry: str, origin: str) -> str:
    if _ID.fullmatch(entry.lower()):
        return entry.lower()
    if re.fullmatch(r"(?i)https?://\S+", entry):
        return entry
    raise ParakhError(f"{origin}: '{entry}' is neither an item's id nor an address that starts with https://.")


def _named(corpus: Corpus, entries: Iterable[str]) -> set[int]:
    numbers = set(corpus.store.numbers(entries).values())
    if addresses := {_comparable(entry) for entry in entries if not _ID.fullmatch(entry)}:
        for number, *urls in corpus.db.execute(_ADDRESSES):
            if not addresses.isdisjoint(map(_comparable, filter(None, urls))):
                numbers.add(number)
    reviews = (link for link in corpus.links.of(numbers) if link.kind == "reviewed" and link.earlier in numbers)
    return numbers | {link.later for link in reviews}


def _comparable(url: str) -> str:
    bare = _INCIDENTAL.sub("", anonymous_address(unquote(url).lower())).rstrip("?&/")
    return re.sub(r"^twitter\.com/", "x.com/", bare)
