"""Reads votes from a table as people type it: a row for each vote, or a column for each annotator."""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from difflib import SequenceMatcher
from typing import Any

import regex

from parakh.annotation.statistics.table import Judgement, VoteTable
from parakh.corpus.dates import parse_time
from parakh.corpus.errors import ParakhError
from parakh.corpus.text import fold, normalise

COLUMNS = {
    "item": ("item", "item_id", "task", "task_id", "question", "subject", "id"),
    "annotator": ("annotator", "annotator_id", "rater", "worker", "worker_id", "coder", "user", "email"),
    "label": ("label", "vote", "answer", "rating", "choice", "verdict"),
    "language": ("language", "lang"),
    "made_at": ("made_at", "time", "date", "created_at", "timestamp"),
}

_MOST_LABELS = 100
_LONGEST_COMPARED = 100
_ALIKE = 0.7
_RARE = 0.1
# Signs and question marks are not among these, since "A+", "-1" and "fake?" mean something of their own.
_OPENING, _CLOSING = " \"'“”‘’«»`*_([", " \"'“”‘’«»`*_)].,;:!।॥۔。"
_WHOLE_NUMBER = regex.compile(r"\+?(-?[0-9]+)(?:\.0+)?")
_BETWEEN_WORDS = regex.compile(r"(?<=[\p{L}\p{M}])[\s_\p{Pd}'’/]++(?=\p{L})")
# What R, pandas, databases and spreadsheets write in a cell that has no value.
_NO_VALUE = regex.compile(r"<?na>?|nan|null|#?n/a|#(?:value|ref|name\?|num|null|div/0)")


def read_votes(rows: Iterable[tuple[int, Mapping[str, Any]]], name: str) -> VoteTable:
    """`rows` are the lines of the file called `name`, each with its number."""
    votes: list[Judgement] = []
    undated: list[str] = []
    is_wide = False
    for line, row in rows:
        cells = {"_".join(_cell(column).split()): _cell(value) for column, value in row.items()}
        named = {field: next((cells[n] for n in names if n in cells), None) for field, names in COLUMNS.items()}
        is_wide = named["annotator"] is None and named["label"] is None
        made_at = parse_time(named["made_at"]) if named["made_at"] else None
        if named["made_at"] and not made_at:
            undated.append(f"'{named['made_at']}' on line {line}")
        given = _wide_votes(cells, named, line) if is_wide else _long_votes(named, f"{name}, line {line}")
        votes += (Judgement(*vote, named["language"] or None, made_at) for vote in given)

    table = VoteTable(votes)
    _drop_blanks(table)
    _merge_spellings(table)
    if not table.votes:
        raise ParakhError(f"{name} holds no votes. They belong in a column `label`, or in one for each annotator.")
    if is_wide:
        _drop_other_columns(table, name)
    labels = Counter(vote.label for vote in table.votes)
    if len(labels) > _MOST_LABELS:
        raise ParakhError(f"{name} has {len(labels):,} different labels, and the limit is {_MOST_LABELS}.")
    table.warnings += _likely_slips(labels)
    if undated:
        table.warnings.append(f"{len(undated):,} dates, such as {undated[0]}, could not be read. Write YYYY-MM-DD.")
    return table


def _cell(value: object) -> str:
    """One form for all the ways to type a value: case, width, spacing, digits, 1.0 for 1, and punctuation around it."""
    text = "" if value is None else fold(unicodedata.normalize("NFKC", normalise(str(value))))
    text = " ".join(text.replace("−", "-").split())
    text = text.lstrip(_OPENING).rstrip(_CLOSING) or text
    return number[1] if (number := _WHOLE_NUMBER.fullmatch(text)) else text


def _wide_votes(cells: Mapping[str, str], named: Mapping[str, str | None], line: int) -> Iterator[tuple[str, str, str]]:
    for column, label in cells.items():
        if label and not any(column in names for names in COLUMNS.values()):
            yield named["item"] or f"line {line}", column, label


def _long_votes(named: Mapping[str, str | None], place: str) -> Iterator[tuple[str, str, str]]:
    item, annotator = named["item"], named["annotator"]
    if not item or not annotator or _NO_VALUE.fullmatch(item):
        missing = "item" if annotator or not item else "annotator"
        raise ParakhError(f"{place}: there is no {missing}. The columns are item, annotator and label.")
    if named["label"]:
        yield item, annotator, named["label"]


def _drop_blanks(table: VoteTable) -> None:
    labels = Counter(vote.label for vote in table.votes)
    dashes = () if "+" in labels else ("-", "--", "–", "—", ".")
    for label, count in labels.items():
        if label in dashes or _NO_VALUE.fullmatch(label):
            table.votes = [vote for vote in table.votes if vote.label != label]
            table.warnings.append(f"'{label}' was taken to mean no vote, in {count:,} cells.")


def _merge_spellings(table: VoteTable) -> None:
    """Labels that differ only in how their words are joined, such as "cannot_tell", get the commonest spelling."""
    commonest: dict[str, str] = {}
    spelling = {
        label: commonest.setdefault(_BETWEEN_WORDS.sub("", label), label)
        for label, _ in Counter(vote.label for vote in table.votes).most_common()
    }
    table.votes = [vote._replace(label=spelling[vote.label]) for vote in table.votes]


def _drop_other_columns(table: VoteTable, name: str) -> None:
    """A column that shares no value with any other holds something else than votes."""
    columns: dict[str, set[str]] = defaultdict(set)
    for vote in table.votes:
        columns[vote.label].add(vote.annotator)
    annotators = {column for sharing in columns.values() if len(sharing) > 1 for column in sharing}
    others = list(dict.fromkeys(vote.annotator for vote in table.votes if vote.annotator not in annotators))
    if not annotators:
        raise ParakhError(
            f"{name} needs the columns item, annotator and label, or a column of labels for each annotator. "
            f"'{others[0]}' is neither."
        )
    table.votes = [vote for vote in table.votes if vote.annotator in annotators]
    table.warnings += [f"The column '{one}' was left out, since it shares no label with another." for one in others]


def _likely_slips(labels: Counter[str]) -> Iterator[str]:
    """A rare label may be a real one, so it is pointed out and never merged."""
    words = [(label, count) for label, count in labels.most_common() if not regex.search("[0-9]$", label)]
    for label, count in words:
        for other, often in words:
            is_rare = count < often and count <= max(1, _RARE * often)
            if is_rare and (other in label or SequenceMatcher(None, label[:_LONGEST_COMPARED], other).ratio() > _ALIKE):
                yield f"'{label}' ({count:,}) counts as a label of its own. If it means '{other}', correct the file."
                break
