"""Lines that a site adds to its articles: "Also read", "Advertisement", "Follow us on ..."."""

from functools import cache

import regex

from corpus.languages import known_languages
from corpus.text import normalise

# A paragraph of the story may begin with the same words, but it runs longer than a prompt does.
_LONGEST_PROMPT = 250


def without_boilerplate(text: str) -> str:
    prompt = _prompt()
    return "\n".join(line for line in text.split("\n") if len(line) > _LONGEST_PROMPT or not prompt.match(line))


@cache
def _prompt() -> regex.Pattern[str]:
    """A phrase counts when it is the whole line, or when a colon, bar or dash sets it off from a headline."""
    phrases = [normalise(phrase) for language in known_languages().values() for phrase in language.read_also]
    return regex.compile(r"[(\[\p{So}\s]*\L<phrases>\s*(?:[.।!…)\]]*$|[:|–—]|-\s)", regex.IGNORECASE, phrases=phrases)
