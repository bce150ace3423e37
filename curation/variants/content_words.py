"""Which words a synonym may replace, and which guesses are no synonyms."""

from functools import cache

import regex

from parakh.corpus.languages import known_languages
from parakh.corpus.text import loose
from parakh.curation.amounts import amounts
from parakh.curation.enrichment.places import places_in
from parakh.curation.language.scripts import words_by_script
from parakh.curation.wording import phrases, stop_words

# A capital may be a name's.
_PLAIN_WORD = regex.compile(r"(?<!\S)[\p{Ll}\p{Lo}][\p{Ll}\p{Lo}\p{M}]{2,}(?=[,.;:!?।]?(?:\s|$))")
_SHARED_LETTERS = 3


Word = regex.Match[str]


def plain_words(text: str) -> list[Word]:
    return list(_PLAIN_WORD.finditer(text))


def content_words(text: str) -> list[Word]:
    return [word for word in plain_words(text) if _is_content(word[0])]


def may_replace(word: str, offer: str) -> bool:
    """A shared stem means another inflection. A shared ending often means another of a series, as weekdays are."""
    if not content_words(offer) or words_by_script(word).keys() != words_by_script(offer).keys():
        return False
    old, new = loose(word), loose(offer)
    shared = min(_SHARED_LETTERS, len(old) - 1, len(new) - 1)
    return old[:shared] != new[:shared] and old[-shared:] != new[-shared:]


def _is_content(word: str) -> bool:
    """Negations, numbers, dates and places carry the claim."""
    key = loose(word)
    negates = any(phrases(name).has(key) for name in ("negations", "near_negations"))
    return not (negates or key in stop_words() or key in _times() or amounts(word).values or places_in(word))


@cache
def _times() -> frozenset[str]:
    calendars = [language.calendar for language in known_languages().values()]
    listed = (names for calendar in calendars for names in (*(calendar.months or ()), *calendar.parts_of_day.values()))
    return frozenset(loose(name) for names in listed for name in names)
