"""The `takedown` step: it drops the items that takedowns.txt names, and those that bring back a purged text."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from parakh.corpus.addresses import page_key
from parakh.corpus.errors import ParakhError
from parakh.corpus.folder import LOCK_FILE, Corpus
from parakh.corpus.item import Findings, Item
from parakh.corpus.links import COPIES
from parakh.corpus.purged import TextHashes
from parakh.corpus.runner import Runner
from parakh.corpus.staging import STAGING_SUFFIX
from parakh.corpus.steps import Step, StepReport
from parakh.curation.batches import Batch

TAKEDOWNS_FILE = "takedowns.txt"
TAKEN_DOWN = "taken down"
_TEXTS = ("record", "extract", "clean")
_ID = re.compile("[0-9a-f]{20}")
# The list is its own record of who added what, since it is written while another command holds the store.
_SIGNED = re.compile(
    r"(?:# \[undone by (?P<undone_by>[^]]*) at (?P<undone_at>\S+)\] )?(?P<entry>[^#\s]\S*)\s+# (?P<reason>.*?) ?"
    r"\[by (?P<author>[^]]*) at (?P<at>\S+), batch (?P<id>\w+)\]\s*"
)


class Takedowns(Step):
    name = "takedown"
    uses = ("clean",)
    reads_languages = False

    def __init__(self, corpus: Corpus) -> None:
        super().__init__(corpus)
        self._entries = read_entries(corpus.root / TAKEDOWNS_FILE)
        self._pages = _pages(self._entries)
        self._purged_texts = corpus.store.tombstones.text_count()

    def depends_on(self) -> object:
        return sorted(self._entries), self._purged_texts

    def changed(self, corpus: Corpus, since: int) -> list[int]:
        if not (self._entries or self._purged_texts):
            return corpus.store.with_layer(self.name, holding="drop")
        return super().changed(corpus, since)

    def update(self, runner: Runner, changed: Sequence[int]) -> StepReport:
        corpus, store = runner.corpus, runner.corpus.store
        marked = store.with_layer(self.name, holding="drop")
        named, returned = set(store.numbers(self._entries).values()), set()
        looked_at = sorted({*changed, *marked}) if self._pages or self._purged_texts else []
        for numbers in runner.batches(self.name, looked_at, 2000):
            for item in store.items(numbers, _TEXTS):
                if _is_at(item, self._pages):
                    named.add(item.number)
                # A fact-check may be about a purged claim without being a copy of it.
                if self._purged_texts and item.kind != "factcheck" and store.tombstones.has_text(item.text):
                    returned.add(item.number)
        # `dedup` has yet to link the items that are new.
        unlinked = set(changed).difference(store.with_layer("label")) if named else set()
        reached = _with_dependants(corpus, named, unlinked.union(marked))
        findings: dict[int, Findings] = {number: {} for number in marked}
        findings |= {number: {"drop": "taken_down"} for number in reached}
        findings |= {number: {"drop": "purged"} for number in returned}
        store.save(self.name, findings)
        return StepReport(self.name, sum(map(bool, findings.values())))


def checked_entries(corpus: Corpus, entries: Iterable[str]) -> list[str]:
    """As the list would hold them."""
    checked = list(dict.fromkeys(_checked(entry.strip(), "A takedown") for entry in entries))
    corpus.store.required(list(filter(_ID.fullmatch, checked)))
    return checked


def add_entries(corpus: Corpus, entries: Iterable[str], batch: Batch) -> None:
    """An entry that is listed already is added again, so that it outlasts the undoing of either batch."""
    remark = f"{batch.reason} [by {batch.author} at {batch.at}, batch {batch.id}]".lstrip()
    with _editing(corpus) as lines:
        lines += [f"{entry}  # {remark}" for entry in entries]


def takedown_batches(corpus: Corpus) -> list[tuple[Batch, list[str]]]:
    """Each with its entries."""
    found: dict[str, tuple[Batch, list[str]]] = {}
    for line in filter(None, map(_SIGNED.fullmatch, _lines(corpus.root / TAKEDOWNS_FILE))):
        signed = {name: value for name, value in line.groupdict().items() if name != "entry"}
        batch, entries = found.setdefault(line["id"], (Batch(summary=TAKEN_DOWN, **signed), []))  # type: ignore[arg-type]
        entries.append(line["entry"])
        batch.size += 1
    return list(found.values())


def withdraw_entries(corpus: Corpus, batch: Batch) -> None:
    """A batch's lines stay, as comments."""
    with _editing(corpus) as lines:
        for place, signed in enumerate(map(_SIGNED.fullmatch, lines)):
            if signed and signed["id"] == batch.id and not signed["undone_at"]:
                lines[place] = f"# [undone by {batch.undone_by} at {batch.undone_at}] {lines[place]}"


def named_by(corpus: Corpus, entries: Collection[str]) -> set[int]:
    """The items that these entries name today, without their copies."""
    named = set(corpus.store.numbers(entries).values())
    if pages := _pages(entries):
        named.update(item.number for item in corpus.store.items(None, ("record", "extract")) if _is_at(item, pages))
    return _with_dependants(corpus, named)


def read_entries(path: Path) -> list[str]:
    """The first word of each line. A list that cannot be read stops the release: ignoring it would leak."""
    numbered = ((number, line.split()) for number, line in enumerate(_lines(path), 1))
    return [_checked(words[0], f"{path}, line {number}") for number, words in numbered if words and words[0][0] != "#"]


def _lines(path: Path) -> list[str]:
    try:
        return path.read_text(encoding="utf-8-sig").splitlines() if path.exists() else []
    except UnicodeDecodeError:
        raise ParakhError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None


@contextmanager
def _editing(corpus: Corpus) -> Iterator[list[str]]:
    """The list is replaced whole, so that a kill leaves no half of a batch. Its lock is held only for that moment."""
    from filelock import FileLock

    path = (corpus.root / TAKEDOWNS_FILE).resolve()
    with FileLock(corpus.root / f"{LOCK_FILE}-takedowns"):
        read_entries(path)
        yield (lines := _lines(path))
        (partial := path.with_suffix(STAGING_SUFFIX)).write_text("".join(f"{line}\n" for line in lines), "utf-8")
        partial.replace(path)


def _checked(entry: str, origin: str) -> str:
    if _ID.fullmatch(entry.lower()):
        return entry.lower()
    if re.fullmatch(r"(?i)https?://\S+", entry) and page_key(entry):
        return entry
    raise ParakhError(f"{origin}: '{entry}' is neither an item's id nor an address that starts with https://.")


def _pages(entries: Iterable[str]) -> set[str]:
    return {page for entry in entries if (page := page_key(entry))}


def _is_at(item: Item, pages: set[str]) -> bool:
    return bool(pages) and any(page_key(url) in pages for url in (item.url, item.canonical_url) if url)


def similar_to(corpus: Corpus, numbers: Collection[int]) -> set[int]:
    """The items that are nearly copies of these."""
    copies = corpus.links.reached(numbers, COPIES)[0]
    return {end for link in corpus.links.of(copies) if link.kind == "similar" for end in link[:2]} - copies


def reposts(corpus: Corpus, numbers: Collection[int], among: Collection[int]) -> set[int]:
    """Those that are one of these articles or posts again, with other tags or handles, or a line more or less."""
    if not among:
        return set()
    # Others may repeat a claim without taking anything from its fact-checker.
    originals = (item for item in corpus.store.items(sorted(numbers), _TEXTS) if item.kind in ("article", "post"))
    known = {hashed for item in originals for hashed in TextHashes(item.text).all}
    others = corpus.store.items(sorted(among), _TEXTS) if known else ()
    return {
        one.number for one in others if one.kind != "factcheck" and TextHashes(one.text).is_repost(known.__contains__)
    }


def _with_dependants(corpus: Corpus, numbers: set[int], unlinked: Iterable[int] = ()) -> set[int]:
    """With their reposts, a fact-check's claims, and what the curator called copies. `dedup` reaches other copies."""
    numbers = numbers | reposts(corpus, numbers, similar_to(corpus, numbers).union(unlinked) - numbers)
    reviews = (link for link in corpus.links.of(numbers) if link.kind == "reviewed" and link.earlier in numbers)
    return corpus.links.reached(numbers | {link.later for link in reviews}, ["override"])[0]
