"""Replaces personal details with marks, and names with salted pseudonyms."""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Sequence
from hashlib import blake2b
from typing import Self

from parakh.corpus.folder import Corpus
from parakh.corpus.item import Span
from parakh.corpus.personal.finder import PSEUDONYM, details
from parakh.corpus.text import fold

_CREDENTIALS = re.compile(r"(?<=://)[^/?#]*@")
# These two sites serve a post by its number alone.
_X_POST = re.compile(r"^(https?://(?:[a-z]+\.)?(?:twitter|x)\.com)/\w+/status(?:es)?/([0-9]+).*")
_MASTODON_POST = re.compile(r"^(https?://[^/]+)/(?:@[^/]+|users/[^/]+/statuses)/([0-9]+)/?$")


class Scrubber:
    def __init__(self, salt: bytes, public_handles: Iterable[str]) -> None:
        self._salt = salt
        self._public = frozenset(map(_account, public_handles))
        self.removed: Counter[str] = Counter()
        """By kind. Only of whole texts, since a statement or a variant repeats its text's."""

    @classmethod
    def of(cls, corpus: Corpus) -> Self:
        return cls(corpus.db.value("SELECT salt FROM workspace"), corpus.settings.release.public_handles)

    def __call__(self, text: str) -> str:
        return self.with_spans(text, (), counted=False)[0]

    def with_spans(self, text: str, spans: Sequence[Span], counted: bool = True) -> tuple[str, list[Span]]:
        """The spans mark the same words as before. One that touches a detail covers all of its replacement."""
        pieces: list[str] = []
        moves: list[tuple[int, int, int, int]] = []
        done = length = 0
        for start, end, kind in details(text):
            replacement = self._handle(text[start:end]) if kind == "ACCOUNT" else f"[{kind}]"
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
                annotator=self.annotator(span["annotator"]),
            )
            for span in spans
        ]
        return "".join(pieces) + text[done:], remapped

    def identifier(self, given: str) -> str:
        """An imported id, unless it is somebody's address or phone number. Other long numbers are posts' ids."""
        is_personal = any(one.kind in ("EMAIL", "UPI", "PHONE", "PAN") for one in details(given))
        return f"id_{self._hash(given)}" if is_personal else given

    def account(self, name: str) -> str:
        """The same as a mention of the account gets in a text."""
        return f"user_{self._hash(_account(name))}"

    def annotator(self, name: str) -> str:
        return f"annotator_{self._hash(f'annotator {name}')}"

    def _handle(self, name: str) -> str:
        return name if _account(name) in self._public or PSEUDONYM.fullmatch(name) else self.account(name)

    def _hash(self, name: str) -> str:
        return blake2b(name.encode(errors="replace"), key=self._salt, digest_size=5).hexdigest()


def anonymous_address(url: str) -> str:
    """A post's address without its account's name, where the site has such a form."""
    return _MASTODON_POST.sub(r"\1/web/statuses/\2", _X_POST.sub(r"\1/i/status/\2", url))


def safe_address(url: str) -> str:
    """Without credentials or personal parameters. The rest must stay, for it is how the item is found again."""
    page, mark, query = _CREDENTIALS.sub("", url, 1).partition("?")
    # Read as part of a link, a bare long number is a page's id.
    kept = (pair for pair in query.split("&") if not (pair and details(f"www./?{pair}")))
    return page + mark + "&".join(kept)


def _account(name: str) -> str:
    return fold(name).strip().removeprefix("@")
