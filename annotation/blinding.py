"""Hides the names and hosts of sources, since an item's source is often the reason for its label."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from difflib import get_close_matches
from functools import cache, lru_cache
from typing import Self
from urllib.parse import unquote_plus

import regex

from parakh.corpus.folder import Corpus
from parakh.corpus.item import Item
from parakh.corpus.languages import known_languages
from parakh.corpus.sounds import consonants
from parakh.corpus.text import fold, words

Name = tuple[str, ...]
"""Its words, in lower case."""
Span = tuple[int, int]
"""Gives a folded word a key that is the same in every script."""

# Invisible padding keeps the offsets of what follows, and yet every name looks equally long.
_BLOCKS, _PADDING = "███", "\u2060"
MASK = regex.compile(f"█{{1,3}}{_PADDING}*")

_SEPARATORS = " \n\xa0._+-"
_TOKEN = regex.compile(r"[!-~]{4,}")
_PIECE = regex.compile(r"\S{1,100}")
_HOST = regex.compile(r"(?i)https?://(?:[^/?#@]*@)?(?:www\.)?([^/?#:]+)")
_LATIN_WORD = regex.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|[0-9]+")
_NOT_A_WORD = regex.compile(r"[b-df-hj-np-tv-xz]{3,}|[a-z]{2,}[0-9]+")
_SECOND_LEVELS = ("co", "com", "org", "net", "ac", "edu")
# Shorter names can be ordinary words ("scroll") or phrases ("the Hindu"), unless they are written as names.
_UNMISTAKABLE_WORD, _UNMISTAKABLE_PHRASE = 7, 12
_ALIKE, _MOST_COMPARED = 0.7, 20
_SHORTEST_PHONETIC_KEY = 6


@dataclass(frozen=True)
class Blinder:
    """With no arguments, it hides nothing."""

    hosts: frozenset[str] = frozenset()
    outlets: frozenset[Name] = frozenset()
    """Names that an outlet goes by."""
    sources: frozenset[Name] = frozenset()
    """All the sources' names. That of an import may be any word, such as "train"."""

    @classmethod
    def of(cls, corpus: Corpus) -> Self:
        stored = {source for source, _ in corpus.store.counts("source")}
        listed = [source for source in corpus.sources.values() if source.enabled or source.name in stored]
        publishers = [source for source in listed if source.kind != "social"]
        names = {*stored, *(source.name for source in listed)}
        outlets = {
            *(name for name in map(_outlet_name, names) if sum(not word.isdigit() for word in name) > 1),
            *(_outlet_name(source.name) for source in publishers),
            *_site_names(_hosts(address for source in publishers for address in source.addresses)),
            *(_words(handle) for source in listed for handle in source.bluesky),
            *(_words(url.partition("/@")[2]) for source in listed for url in source.mastodon),
            *map(_words, corpus.settings.annotation.hidden_names),
        }
        hosts = _hosts(address for source in listed for address in source.addresses)
        return cls(hosts, frozenset(outlets - {()}), frozenset(map(_words, names)) - {()})

    def about(self, item: Item) -> Self:
        """Adds where the item itself was found, which sources.toml need not list."""
        pages = _hosts([item.url, item.canonical_url])
        hosts = self.hosts | pages | _hosts(picture["url"] for picture in item.images)
        # A post's site is a platform, which the post may well be about.
        return replace(self, hosts=hosts, outlets=self.outlets.union(() if item.kind == "post" else _site_names(pages)))

    def hide(self, text: str, sparingly: bool = False, made_from: str = "") -> str:
        """The text keeps its length. `sparingly` leaves what may be ordinary words."""
        spans = self._found(text, sparingly)
        if in_original := self._found(made_from, sparingly):
            spans += _counterparts(text, made_from, in_original, spans)
        pieces: list[str] = []
        done = 0
        for start, end in _merged(spans):
            pieces += text[done:start], _BLOCKS[: end - start].ljust(end - start, _PADDING)
            done = end
        return "".join(pieces) + text[done:]

    def gives_away(self, url: str) -> bool:
        return bool(self._found(unquote_plus(url), sparingly=True))

    def _found(self, text: str, sparingly: bool) -> list[Span]:
        return [*self._addresses(text), *self._names(text, sparingly), *self._transcribed_names(text)] if text else []

    def _addresses(self, text: str) -> Iterator[Span]:
        lower = text.lower()
        if present := [host for host in self.hosts if host in lower]:
            named = regex.compile(rf"(?<![a-z0-9-])(?:{'|'.join(map(regex.escape, sorted(present)))})(?![a-z0-9])")
            yield from (token.span() for token in _TOKEN.finditer(text) if named.search(unquote_plus(token[0]).lower()))

    def _names(self, text: str, sparingly: bool) -> Iterator[Span]:
        joined = text.lower()
        for separator in _SEPARATORS:
            joined = joined.replace(separator, "")
        for name in self.outlets if sparingly else self.outlets | self.sources:
            if "".join(name) in joined:
                found = _pattern(name).finditer(text)
                yield from (one.span() for one in found if not sparingly or _is_unmistakable(one[0]))

    def _transcribed_names(self, text: str) -> Iterator[Span]:
        """sources.toml names an outlet in Latin letters, and its articles name it in their own script."""
        if text.isascii() or not (wanted := _phonetic_keys(self.outlets)):
            return
        found = words(text)
        keys = [_phonetic_key(word) for word in found]
        openings, position = {key[0] for key in wanted}, 0
        if openings.isdisjoint(keys):
            return
        spans = [(start := text.index(word, position), position := start + len(word)) for word in found]
        for first in (place for place, key in enumerate(keys) if key in openings):
            for key in wanted:
                last = first + len(key) - 1
                if tuple(keys[first : last + 1]) == key and not found[first].isascii():
                    yield spans[first][0], spans[last][1]


def restored(edited: str, original: str, masks: Sequence[Span]) -> str:
    """`edited` was made from `original` with `masks` over it. Those that it still has get their words back."""
    hidden = [original[start:end] for start, end in masks]

    def words_under(mask: regex.Match[str]) -> str:
        fitting = next((one for one in hidden if len(one) == len(mask[0])), hidden[0])
        hidden.append(hidden.pop(hidden.index(fitting)))  # so that names of one length come back in their order
        return fitting

    return MASK.sub(words_under, edited) if hidden else edited


def _counterparts(text: str, original: str, hidden: list[Span], known: list[Span]) -> list[Span]:
    """What became of the original's hidden words in a text that may have misspelt, marked or moved them."""
    before, after = (list(_PIECE.finditer(one)) for one in (original, text))
    was_hidden, is_hidden = ({place for span in spans for place in range(*span)} for spans in (hidden, known))
    names = {piece[0] for piece in before if not was_hidden.isdisjoint(range(*piece.span()))}
    others = {piece[0] for piece in before} - names
    in_place = {place for place, piece in enumerate(before) if piece[0] in names and len(before) == len(after)}
    compared = sorted(names, key=lambda name: (len(name), name))[:_MOST_COMPARED]
    return [
        piece.span()
        for place, piece in enumerate(after)
        if piece[0] not in others and is_hidden.isdisjoint(range(*piece.span()))
        if place in in_place or get_close_matches(piece[0], compared, 1, _ALIKE)
    ]


def _words(name: str) -> Name:
    found = _LATIN_WORD.findall(name) if name.isascii() else words(name.replace("_", " "))
    return tuple(word.lower() for word in found)


def _outlet_name(source: str) -> Name:
    """Without the language that may end it, as in "alt-news-hi"."""
    name = _words(source)
    return name[:-1] if len(name) > 1 and name[-1] in known_languages() else name


def _hosts(urls: Iterable[str | None]) -> frozenset[str]:
    hosts = (_HOST.match(url) for url in urls if url)
    return frozenset(host[1].lower() for host in hosts if host)


def _site_names(hosts: Iterable[str]) -> Iterator[Name]:
    """Such as "altnews", for hindi.altnews.co.in. A short word may be no name at all, as in india.com."""
    for host in hosts:
        labels = [label for label in host.split(".")[:-1] if label not in _SECOND_LEVELS]
        if labels and (len(labels[-1]) >= _UNMISTAKABLE_WORD or _NOT_A_WORD.fullmatch(labels[-1])):
            yield _words(labels[-1])


@lru_cache(maxsize=2000)
def _pattern(name: Name) -> regex.Pattern[str]:
    """However its letters are spaced or joined, and even as the start of a handle such as @AltNewsHindi."""
    letters = f"[{regex.escape(_SEPARATORS)}]?".join(map(regex.escape, "".join(name)))
    edge = r"(?<=\p{Ll})(?=\p{Lu})"
    return regex.compile(rf"(?:(?<![\p{{L}}\p{{M}}\p{{N}}])|{edge})(?i:{letters})(?:(?![\p{{L}}\p{{M}}])|{edge})")


def _is_unmistakable(written: str) -> bool:
    parts = written.split()
    is_capitalised = not parts[0][0].islower() and not parts[-1][0].islower()
    return is_capitalised or len("".join(parts)) >= (_UNMISTAKABLE_WORD if len(parts) == 1 else _UNMISTAKABLE_PHRASE)


@lru_cache(maxsize=200_000)
def _phonetic_key(word: str) -> str:
    return consonants(fold(word))


@cache
def _phonetic_keys(names: frozenset[Name]) -> set[Name]:
    keys = (tuple(_phonetic_key(word) for word in name if word != "the") for name in names)
    return {key for key in keys if len("".join(key)) >= _SHORTEST_PHONETIC_KEY}


def _merged(spans: Iterable[Span]) -> list[Span]:
    """Neighbours too, or the number of masks would tell the number of words."""
    merged: list[Span] = []
    for start, end in sorted(spans):
        if merged and start <= merged[-1][1] + 1:
            merged[-1] = merged[-1][0], max(end, merged[-1][1])
        else:
            merged.append((start, end))
    return merged
