"""Whether an item says a claim and nothing more.

No list can name every way to deny or alter a claim, so whatever is not known to be harmless counts against the item.
"""

from collections import Counter
from functools import cache, cached_property
from typing import Self

import regex

from parakh.corpus.item import Item
from parakh.corpus.languages import known_languages
from parakh.corpus.text import HANDLE, HASHTAG, links, loose, loose_words, titled, without_links
from parakh.curation.wording import phrases, prose

_LEAST_WORDS = 3
_MOST_ASIDE = 2_000  # characters
_TOKEN = regex.compile(
    rf"(?P<aside>{HANDLE.pattern}|{HASHTAG.pattern})"
    r"|(?<![\p{L}\p{M}\p{N}-])[-−–](?=\p{Sc}?\d)"  # a minus sign
    r"|\d+(?:,\d{2,3}(?!\d))*(?:[.:/]\d+)*|\p{L}[\p{L}\p{M}\u200c\u200d]*(?:['’]\p{L}+)?"
    r"|[?？؟⁇⁈⁉%~\p{S}\p{No}\p{Extended_Pictographic}]"
)
# Alarm, grief and pointing; then arrows, shapes, flags, and pictures of things. Other faces and gestures may mock.
_HARMLESS_SYMBOL = regex.compile(
    "[🙏😱😨😰😢😭😡😠🤬😮😲😳😥😔😞😷👇👆👉👈☝💔❤🧡💥💯‼❗❕⚠🚨🚩✅✔☑⭐✨⚡➡⬇⬆⬅▶►•|^`©®™+="
    "\u2190-\u21ff\u25a0-\u25ff\u2600-\u2605\u2794-\u27bf\U0001f1e6-\U0001f1ff\U0001f300-\U0001f392\U0001f3c0-\U0001f43e"
    "\U0001f489\U0001f48a\U0001f4b0-\U0001f4fc\U0001f514\U0001f50a\U0001f525\U0001f534-\U0001f53d\U0001f680-\U0001f6a7]"
)
_CAMEL_CASE = regex.compile(r"(?<=\p{Ll})(?=\p{Lu})|(?<=\p{Lu})(?=\p{Lu}\p{Ll})|(?<=\p{L})(?=\d)")
# Shorter ones turn up inside other words, as "lie" does in "relief".
_SHORTEST_DENIAL_IN_A_TAG = 4


class Wording:
    def __init__(self, text: str) -> None:
        self._text = text

    @classmethod
    def of(cls, item: Item) -> Self:
        return cls(item.text if item.kind == "claim" else titled(item.title, item.text))

    def says_only(self, claim: Wording) -> bool:
        """Case, punctuation, and the links, tags, handles and emoji that deny nothing are set aside."""
        # A tag or a handle that opens or ends the claim may be its subject or its object, so all of it counts.
        wanted = [token for token, _ in claim._tokens]
        if sum(token[0].isalnum() for token in wanted) < _LEAST_WORDS:
            return False
        if len(self._text) > len(claim._text) + _MOST_ASIDE:
            return False
        first, last = self._edges
        spelt = [token for token, _ in self._tokens]
        # A tag at the edge may be one of the claim's own words, as in "#Delhi schools are closed".
        for start in range(max(last - len(wanted), 0), first + 1):
            if spelt[start : start + len(wanted)] == wanted:
                outside = (*self._tokens[:start], *self._tokens[start + len(wanted) :])
                added = {aside for _, aside in outside if aside} | (self._links - claim._links)
                return not any(map(_denies, added))
        return False

    def debunks(self, claim: Wording) -> bool:
        """For a post that is known to have carried the claim, perhaps only in its picture."""
        own, theirs = (set(loose_words(prose(one._text))) for one in (self, claim))
        negations = [len(phrases("negations").found_in(one._text)) for one in (self, claim)]
        denials = [Counter(phrases("denials").found_in(prose(one._text))) for one in (self, claim)]
        return bool(denials[0] - denials[1]) or (negations[0] != negations[1] and len(own ^ theirs) <= 3)

    @cached_property
    def _tokens(self) -> list[tuple[str, str | None]]:
        """Each word, figure and telling symbol, with its written form if it is a tag or a handle."""
        found: list[tuple[str, str | None]] = []
        for token in _TOKEN.finditer(without_links(self._text)):
            if aside := token["aside"]:
                spelt = [loose(aside.removeprefix("RT "))] if "@" in aside else loose_words(_CAMEL_CASE.sub(" ", aside))
                found += ((word, aside) for word in spelt)
            elif token[0][0].isdigit():
                found.append((loose(token[0]).replace(",", ""), None))
            elif token[0][0].isalpha():
                found += ((word, None) for word in loose_words(token[0]))
            elif not _HARMLESS_SYMBOL.match(token[0]):
                found.append(("-" if token[0] in "−–" else token[0], None))
        return found

    @cached_property
    def _edges(self) -> tuple[int, int]:
        """Where the tags and handles before the text end, and where those after it begin."""
        plain = [place for place, (_, aside) in enumerate(self._tokens) if not aside]
        return (plain[0], plain[-1] + 1) if plain else (0, 0)

    @cached_property
    def _links(self) -> set[str]:
        return {link[0] for link in links(self._text)}


def _denies(aside: str) -> bool:
    spelt = _CAMEL_CASE.sub(" ", aside).replace("_", " ")
    if any(phrases(name).found_in(spelt) for name in ("denials", "negations", "negating_particles")):
        return True
    joined = "".join(loose_words(aside))
    return any(denial in joined for denial in _run_together_denials())


@cache
def _run_together_denials() -> frozenset[str]:
    listed = (denial for known in known_languages().values() for denial in known.vocabulary.denials)
    return frozenset(one for one in map("".join, map(loose_words, listed)) if len(one) >= _SHORTEST_DENIAL_IN_A_TAG)
