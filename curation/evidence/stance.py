"""Whether an item says a claim and nothing more.

No list can name every way to deny or alter a claim, so whatever is not known to be harmless counts against the item.
"""

from collections import Counter
from functools import cache, cached_property
from typing import Self

import regex

from parakh.corpus.item import Item
from parakh.corpus.languages import known_languages
from parakh.corpus.text import HANDLE, HASHTAG, links, loose, loose_words, titled, without_links, words
from parakh.curation.enrichment.places import places_in
from parakh.curation.language.mixing import count_english
from parakh.curation.wording import Phrases, phrases, prose

_LEAST_WORDS = 3
_MOST_ASIDE = 2_000  # characters
_TOKEN = regex.compile(
    rf"(?P<aside>{HANDLE.pattern}|{HASHTAG.pattern})"
    r"|(?<![\p{L}\p{M}\p{N}-])[-−–](?=\p{Sc}?\d)"  # a minus sign
    r"|\d+(?:,\d{2,3}(?!\d))*(?:[.:/]\d+)*|\p{L}[\p{L}\p{M}\u200c\u200d]*(?:['’]\p{L}+)?"
    r"|[?？؟⁇⁈⁉%~\p{S}\p{No}\p{Extended_Pictographic}]"
    r"|(?<!\S)[:;]-?\)|\(!\)"  # a smile, a wink, and the mark of irony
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
_NAME = regex.compile(r"[A-Z][A-Za-z]{0,13}")
_LONGEST_TAG = 60  # characters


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
                tags = (aside for aside in added if aside.startswith("#"))
                return not any(map(_denies, added)) and all(_only_files(tag, set(wanted)) for tag in tags)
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


def _only_files(tag: str, claims_words: set[str]) -> bool:
    """Whether a hashtag only names a subject, a place or a person, or asks to be shared, and so says nothing itself."""

    def is_known(word: str) -> bool:
        return word in claims_words or word.isdigit() or _is_subject(word) or bool(places_in(word))

    def is_harmless(written: str) -> bool:
        word = loose(written)
        is_name = _NAME.fullmatch(written) and not count_english([word])
        # "#breakingnews" is two words.
        halves = ((word[:at], word[at:]) for at in range(3, len(word) - 2))
        return bool(is_name) or is_known(word) or any(all(map(is_known, pair)) for pair in halves)

    spelt = _CAMEL_CASE.sub(" ", tag[:_LONGEST_TAG])
    return len(tag) <= _LONGEST_TAG and (all(map(is_harmless, words(spelt))) or _is_one_place(spelt))


def _is_one_place(spelt: str) -> bool:
    return list(map(loose_words, places_in(spelt.removeprefix("#")))) == [loose_words(spelt)]


def _is_subject(word: str) -> bool:
    """An open ending counts only in a word of the dictionary: "banking" is a subject, and "banksareopen" a sentence."""
    stems, with_endings = _subjects()
    return stems.has(word) or (with_endings.has(word) and bool(count_english([word])))


@cache
def _subjects() -> tuple[Phrases, Phrases]:
    listed = [
        entry
        for known in known_languages().values()
        for entries in (known.vocabulary.plain_tags, known.claims.sections, *known.vocabulary.topics.values())
        for entry in entries
    ]
    return Phrases(entry.replace("*", "") for entry in listed), Phrases(listed)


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
