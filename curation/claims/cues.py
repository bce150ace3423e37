"""The signs that a text is a fact-checker's own words, and not the claim that was checked."""

from enum import IntEnum

from parakh.corpus.text import loose_words, sentences
from parakh.curation.wording import claim_phrases, phrases, prose, stop_words

# In words. A verdict stands close to what it is a verdict on.
_NEAR = 6
_READ = 1_500  # characters
_LONGEST_NOTE = 40  # words


class Cue(IntEnum):
    NONE = 0
    WEAK = 1
    """As many a claim has too: a negation, a question, or a word of denial or hearsay."""
    STRONG = 2


def is_about_media(text: str) -> bool:
    return bool(claim_phrases("media").found_in(prose(text[:_READ])))


def is_editorial_note(text: str) -> bool:
    """A byline or a credit, which stands in brackets or speaks of the article itself."""
    found = loose_words(text[:_READ])
    mentions = claim_phrases("bylines").places_in(found)
    in_brackets = text[0] + text.rstrip(" .।")[-1:] in ("()", "[]") and text.count(text[0]) == 1
    return len(found) <= _LONGEST_NOTE and (in_brackets or len(mentions) > 1)


def debunk_cue(text: str) -> Cue:
    plain = prose(text[:_READ])
    if claim_phrases("checks").found_in(plain) or any(map(_corrects, sentences(plain))):
        return Cue.STRONG
    lists = (*map(phrases, ("negations", "negating_particles", "denials", "hearsay")), claim_phrases("corrections"))
    return Cue.WEAK if "?" in plain or any(listed.found_in(plain) for listed in lists) else Cue.NONE


def _corrects(sentence: str) -> bool:
    """Whether it calls a picture or a report false, or a picture old or misplaced."""
    found = loose_words(sentence)
    media, reports, falsehoods, ages, corrections = (
        claim_phrases(name).places_in(found) for name in ("media", "reports", "falsehoods", "ages", "corrections")
    )
    # "No, the bridge has not fallen" answers a claim.
    first = loose_words(sentence.partition(",")[0]) if "," in sentence else []
    opens_with_no = len(first) == 1 and any(phrases(name).has(first[0]) for name in ("negations", "negating_particles"))
    # "The video of the flood is old" passes a verdict, however long its subject is. "An old temple" does not.
    predicates = [at for at in (*falsehoods, *ages) if stop_words().issuperset(found[at + 1 : at + 2])]
    # So does "The claim that ... is false", at any length.
    last = max(falsehoods, default=0)
    is_said_of_it = last >= len(found) - 2 and not stop_words().isdisjoint(found[last - 1 : last + 2])
    ends_in_verdict = is_said_of_it and any(subject < last for subject in (*media, *reports))
    return (
        opens_with_no
        or any(0 < at - subject <= 2 * _NEAR for subject in media for at in predicates)
        or ends_in_verdict
        or _are_near([*media, *reports], falsehoods, _NEAR)
        or _are_near(media, ages, 3)
        or _are_near(media, corrections, 2 * _NEAR)
    )


def _are_near(places: list[int], others: list[int], reach: int) -> bool:
    return any(abs(one - other) <= reach for one in places for other in others)
