"""Cuts a claim out of "Claim: ... Fact: ...", and a headline out of "Sports News: ... | Live Updates"."""

from functools import cache

import regex

from parakh.corpus.languages import known_languages
from parakh.corpus.text import loose_words, words
from parakh.curation.language.mixing import count_english
from parakh.curation.wording import claim_phrases

_LONGEST_AFFIX = 6  # words
_LEAST_LEFT = 3  # words
_MOST_AFFIXES = 4
_PREFIX = regex.compile(r"([^:|]{1,60}?) ?(?::-?(?![0-9/])|\|) ?")
_SUFFIX = regex.compile(r"(?: ?(\|) ?| [-–—] )((?:[^|–—-]|(?<! )-){1,50})$")
_NOT_LATIN = regex.compile(r"[^\P{L}\p{Latin}]")


def claim_alone(text: str) -> str:
    """Only where the form is clear: a heading is set off by a colon or a line break, or runs into what follows it."""
    opening, answer = _headings()
    claim = text[found.end() :] if (found := opening.match(text)) else text
    for heading in answer.finditer(claim, 0, 2_000):
        before = claim[: heading.start()]
        # With no heading before the claim, only one that has run into the text beside it shows a summary box.
        is_box = found or heading["glued"] is not None or not before[-1:].isspace()
        if is_box and len(words(before)) >= _LEAST_LEFT:
            return before.strip(" \n-–—|")
    return claim if len(words(claim)) >= _LEAST_LEFT else text


@cache
def _headings() -> tuple[regex.Pattern[str], regex.Pattern[str]]:
    def any_of(name: str) -> str:
        listed = {one for language in known_languages().values() for one in getattr(language.claims, name)}
        spelt = {form for one in listed for form in (one.capitalize(), one.title(), one.upper())}
        return "|".join(map(regex.escape, sorted(spelt, key=lambda one: (-len(one), one))))

    set_off = r"(?: ?[:：][-–]?|\n| ?[-–—] |(?P<glued>)(?<=\p{Ll})(?=\p{Lu}|[^\P{L}\p{Latin}]|[0-9\p{Sc}\"'“‘#]))\s*"
    opening = rf"\W{{0,3}}(?:{any_of('claim_headings')})(?:{set_off}|(?<=\p{{Ll}}) (?=[^\P{{L}}\p{{Latin}}]|\p{{Lu}}))"
    # A heading in Latin letters may run on from any word. One in another script would be part of that word.
    answer = rf"(?:(?<![\p{{L}}\p{{M}}])|(?<!\p{{Lu}})(?=\p{{Lu}}))(?:{any_of('fact_headings')})"
    return regex.compile(opening), regex.compile(rf"{answer}(?:{set_off}|(?<=\p{{Ll}}) (?=[^\P{{L}}\p{{Latin}}]))")


def without_affixes(headline: str) -> str:
    """Without the names of sections and outlets. A speaker's name, as in "Mayor Rao: ...", is part of what is said."""
    for _ in range(_MOST_AFFIXES):
        suffix = _SUFFIX.search(headline, max(len(headline) - 60, 0))
        if suffix and _is_label(suffix[2], headline[: suffix.start()], after_bar=bool(suffix[1])):
            headline = headline[: suffix.start()]
        elif (prefix := _PREFIX.match(headline)) and _is_label(prefix[1], headline[prefix.end() :], "|" in prefix[0]):
            headline = headline[prefix.end() :]
        else:
            break
    return headline


def _is_label(affix: str, rest: str, after_bar: bool) -> bool:
    found = loose_words(affix)
    if not 0 < len(found) <= _LONGEST_AFFIX or len(words(rest[:200])) < max(_LEAST_LEFT, len(found) * after_bar):
        return False
    sections, is_latin = claim_phrases("sections"), not _NOT_LATIN.search(affix)
    if sections.has(found[-1]) or (len(found) <= 3 and sections.has(found[0])):
        return True
    # A bar is also typed for the danda, but not in Latin letters.
    if after_bar:
        return is_latin
    # A tag in English before a headline in another script, unless it ends in a name.
    return is_latin and bool(_NOT_LATIN.search(rest)) and (found[-1].isdigit() or bool(count_english(found[-1:])))
