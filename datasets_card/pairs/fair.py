"""The `fair` step: pairs of a fake and a real row that style cannot tell apart."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple, get_args

from parakh.corpus.database import EACH, Table, each
from parakh.corpus.folder import Corpus
from parakh.corpus.item import Item, Split
from parakh.corpus.personal.scrubber import Scrubber
from parakh.corpus.plain import plain_form
from parakh.corpus.runner import Runner
from parakh.corpus.steps import Step, StepReport
from parakh.corpus.store import RELEASED
from parakh.corpus.vectors import embedded, load_vectors, unpacked
from parakh.datasets_card.pairs.balance import candidates
from parakh.datasets_card.pairs.matching import Pair

LEAST_PAIRS = 10
# A large language is matched afresh only once this share of it is new. Until then, its new rows have no partner.
_LARGE, _NEW_SHARE = 2_000, 0.05
_ROWS = Table(
    "fair_rows",
    "language, is_fake, split, story, text, traits, considered DEFAULT false, partner",
    indexes=("language, is_fake, considered, partner",),
)


class _Row(NamedTuple):
    number: int
    language: str
    is_fake: bool
    split: str
    story: str
    text: str
    traits: str
    """Those that are not in its text, between bars."""


@dataclass
class FairLanguage:
    pairs: int
    scarcer: int
    """The rows of the scarcer class."""
    advice: str
    """What to collect to get more pairs."""


class Fair(Step):
    name = "fair"
    needs = ("clean", "language", "images", "label", "split", "balance")
    uses = ("claims", "dedup", "embed", "enrich")
    tables = (_ROWS,)
    reads_languages = False

    def __init__(self, corpus: Corpus) -> None:
        super().__init__(corpus)
        self._scrub = Scrubber.of(corpus)

    def depends_on(self) -> object:
        return self.settings.seed, self.settings.release.public_handles

    def erase(self, corpus: Corpus, numbers: Sequence[int]) -> None:
        if corpus.db.has(_ROWS):
            _remove(corpus, numbers)

    def update(self, runner: Runner, changed: Sequence[int]) -> StepReport:
        corpus, db = runner.corpus, runner.corpus.db
        for numbers in runner.batches(self.name, changed, 5000):
            released = [number for (number,) in corpus.store.values(["number"], numbers, RELEASED)]
            with_meaning = embedded(corpus, released)
            rows = {self._row(item, item.number in with_meaning) for item in corpus.store.items(released, self.reads)}
            stored = set(self._stored(corpus, f"item IN {EACH}", each(numbers)))
            with db.transaction():
                _remove(corpus, [row.number for row in stored - rows])
                sql = f"INSERT INTO fair_rows (item, {', '.join(_Row._fields[1:])}) VALUES (?, ?, ?, ?, ?, ?, ?)"
                db.execute_many(sql, sorted(row for row in rows - stored if row.text))
        sizes = db.execute("SELECT language, count(*), sum(NOT considered) FROM fair_rows GROUP BY 1").fetchall()
        for language, size, new in sizes:
            if new > (_NEW_SHARE * size if size >= _LARGE else 0):
                self._match(corpus, list(self._stored(corpus, "language = ?", language)))
        return StepReport(self.name, len(changed))

    def _row(self, item: Item, has_meaning: bool) -> _Row:
        traits = [f"topic {item.topic}", f"script {item.script}", *["meaning"] * has_meaning]
        text = plain_form(self._scrub(item.statement or ""))
        facts = item.language or "und", item.label == "fake", str(item.split), str(item.group)
        return _Row(item.number, *facts, text, "|".join(traits))

    @staticmethod
    def _stored(corpus: Corpus, condition: str, *parameters: object) -> Iterator[_Row]:
        sql = f"SELECT item, {', '.join(_Row._fields[1:])} FROM fair_rows WHERE {condition}"
        return map(_Row._make, corpus.db.execute(sql, *parameters))

    def _match(self, corpus: Corpus, everything: list[_Row]) -> None:
        import numpy as np

        from parakh.corpus import style
        from parakh.datasets_card.pairs.selection import Pool, fair_pairs_of

        rows = _distinct(corpus, everything)
        is_fake, pairs = np.array([row.is_fake for row in rows], bool), []
        if np.bincount(is_fake, minlength=2).min() >= style.LEAST_OF_A_CLASS:
            names, traits = style.trait_matrix(
                [[*style.style_traits(row.text), *row.traits.split("|")] for row in rows]
            )
            # Topics are evened out as far as there is a choice, but do not cost rows as style does.
            of_style = [column for column, name in enumerate(names) if not name.startswith("topic ")]
            log_odds = style.out_of_fold(traits[:, of_style], is_fake, style.folds_of([row.story for row in rows]))
            vectors = unpacked(load_vectors(corpus, [row.number for row in rows])).astype(np.float32)
            vectors /= np.linalg.norm(vectors, axis=1, keepdims=True).clip(min=1)
            splits = np.array([get_args(Split).index(row.split) for row in rows])
            pool = Pool(is_fake, splits, log_odds, traits, np.log([len(row.text) for row in rows]), vectors)
            pairs = fair_pairs_of(pool, self.settings.seed)
        partners = {rows[one].number: rows[other].number for pair in pairs for one, other in (pair, pair[::-1])}
        with corpus.db.transaction():
            corpus.db.execute_many(
                "UPDATE fair_rows SET considered = true, partner = ? WHERE item = ?",
                ((partners.get(row.number), row.number) for row in everything),
            )


def _distinct(corpus: Corpus, rows: list[_Row]) -> list[_Row]:
    """In the order of their ids. Texts that the plain form makes equal count once, or not at all if labels differ."""
    ids = corpus.store.ids(row.number for row in rows)
    by_text: dict[str, list[_Row]] = defaultdict(list)
    for row in sorted(rows, key=lambda row: ids[row.number]):
        by_text[row.text].append(row)
    return [same[0] for same in by_text.values() if len({row.is_fake for row in same}) == 1]


def _remove(corpus: Corpus, numbers: Sequence[int]) -> None:
    partners = f"SELECT partner FROM fair_rows WHERE item IN {EACH}"
    corpus.db.execute(
        f"UPDATE fair_rows SET partner = NULL, considered = false WHERE item IN ({partners})", each(numbers)
    )
    corpus.db.execute(f"DELETE FROM fair_rows WHERE item IN {EACH}", each(numbers))


def fair_numbers(corpus: Corpus) -> list[tuple[int, int]]:
    """The items of each pair, the fake one first. There are none unless there are enough to make a config."""
    sql = "SELECT item, partner FROM fair_rows WHERE is_fake AND partner NOT NULL ORDER BY item"
    pairs = corpus.db.execute(sql).fetchall() if corpus.db.has(_ROWS) else []
    return pairs if len(pairs) >= LEAST_PAIRS else []


def fair_pairs(corpus: Corpus) -> list[Pair]:
    pairs = fair_numbers(corpus)
    known = candidates(corpus, [number for pair in pairs for number in pair])
    return [(known[fake], known[real]) for fake, real in pairs if fake in known and real in known]


def fair_languages(corpus: Corpus) -> dict[str, FairLanguage]:
    """How large the config is in each language that has labelled rows."""
    sizes: dict[str, Counter[bool]] = defaultdict(Counter)
    pairs: Counter[str] = Counter()
    sql = "SELECT language, is_fake, count(*), count(partner) FROM fair_rows GROUP BY 1, 2"
    for language, is_fake, count, paired in corpus.db.execute(sql) if corpus.db.has(_ROWS) else ():
        sizes[language][bool(is_fake)], pairs[language] = count, paired
    enough = pairs.total() >= LEAST_PAIRS
    return {
        language: FairLanguage(pairs[language] * enough, min(size[True], size[False]), _advice(size, pairs[language]))
        for language, size in sizes.items()
    }


def _advice(size: Counter[bool], pairs: int) -> str:
    scarcer = min(size[True], size[False])
    if scarcer >= LEAST_PAIRS and pairs < 0.7 * scarcer:
        return (
            "the two classes are written differently: collect real rows that are worded like the fake ones, such as "
            "claims rated true, and fake rows that are worded like the real ones"
        )
    if max(size.values()) < 2 * scarcer:
        return "collect more rows of both classes"
    return f"collect more {'fake' if size[True] < size[False] else 'real'} rows"
