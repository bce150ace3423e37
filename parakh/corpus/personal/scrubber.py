"""Replaces personal details with marks, and names with salted pseudonyms."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from hashlib import blake2b
from itertools import combinations
from typing import Self

from parakh.corpus.folder import Corpus
from parakh.corpus.nested import Span
from parakh.corpus.personal.addresses import is_safe_id, safe_address
from parakh.corpus.personal.finder import PSEUDONYM, Detail, details
from parakh.corpus.text import fold


class Scrubber:
    def __init__(self, salt: bytes, public_handles: Iterable[str]) -> None:
        self._salt = salt
        self._public = frozenset(map(_account, public_handles))
        self.removed: Counter[str] = Counter()
        """By kind. Only of whole texts, since a statement or a variant repeats its text's."""
        self.searched: Mapping[str, list[Detail]] = {}
        """The details of the texts that have been searched already."""

    @classmethod
    def of(cls, corpus: Corpus) -> Self:
        return cls(corpus.salt, corpus.settings.release.public_handles)

    def __call__(self, text: str) -> str:
        return self.with_spans(text, (), counted=False)[0]

    def with_spans(self, text: str, spans: Sequence[Span], counted: bool = True) -> tuple[str, list[Span]]:
        """The spans mark the same words as before. One that touches a detail covers all of its replacement."""
        return self._without(self.searched[text] if text in self.searched else details(text), text, spans, counted)

    def partly(self, text: str) -> Iterator[str]:
        """The text as fewer rules would have scrubbed it: with no detail left in, then each one, and so on."""
        found = details(text)
        distinct = list(dict.fromkeys(text[start:end] for start, end, _ in found))
        for left in (left for size in range(len(distinct) + 1) for left in combinations(distinct, size)):
            yield self._without([one for one in found if text[one.start : one.end] not in left], text, (), False)[0]

    def _without(self, found: list[Detail], text: str, spans: Sequence[Span], counted: bool) -> tuple[str, list[Span]]:
        if not found:
            return text, list(spans)
        pieces: list[str] = []
        moves: list[tuple[int, int, int, int]] = []
        done = length = 0
        for start, end, kind in found:
            replacement = self._handle(text[start:end]) if kind == "ACCOUNT" else "" if kind == "LINK" else f"[{kind}]"
            if replacement != text[start:end]:
                self.removed[kind.lower()] += counted
                pieces += text[done:start], replacement
                length += start - done
                moves.append((start, end, length, length := length + len(replacement)))
                done = end

        def moved(offset: int, is_end: bool) -> int:
            if not (count := bisect_right(moves, offset - 1, key=lambda move: move[0])):
                return offset
            _, end, new_start, new_end = moves[count - 1]
            return new_end + offset - end if offset >= end else new_end if is_end else new_start

        remapped = [
            Span(
                start=moved(span["start"], is_end=False),
                end=moved(span["end"], is_end=True),
                kind=span["kind"],
                annotator=span["annotator"],
            )
            for span in spans
        ]
        return "".join(pieces) + text[done:], remapped

    def address(self, url: str, accounts: Collection[str] = ()) -> str | None:
        """`accounts` are the names that go with it, and so may not stand in it."""
        return safe_address(url, self._private(accounts), self._public)

    def identifier(self, given: str, accounts: Collection[str] = ()) -> str:
        """An imported id as it is, if it is plainly not personal, and otherwise a hash of it."""
        if given.startswith(("http://", "https://")):
            safe = self.address(given, accounts)
            # Without its parameters, it might no longer tell one item from another.
            return safe if safe and ("?" not in given or "?" in safe) else f"id_{self._hash(given)}"
        is_safe = is_safe_id(given, self._private(accounts)) and all(one.kind == "NUMBER" for one in details(given))
        return given if is_safe else f"id_{self._hash(given)}"

    def account(self, name: str) -> str:
        """The same as a mention of the account gets in a text."""
        return f"user_{self._hash(_account(name))}"

    def annotator(self, name: str) -> str:
        return f"annotator_{self._hash(f'annotator {name}')}"

    def _private(self, accounts: Collection[str]) -> set[str]:
        return {_account(name).partition("@")[0] for name in accounts} - self._public - {""}

    def _handle(self, name: str) -> str:
        return name if _account(name) in self._public or PSEUDONYM.fullmatch(name) else self.account(name)

    def _hash(self, name: str) -> str:
        return blake2b(name.encode(errors="replace"), key=self._salt, digest_size=5).hexdigest()


def _account(name: str) -> str:
    return fold(name).strip().removeprefix("@")
