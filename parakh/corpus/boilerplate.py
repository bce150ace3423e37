"""Lines that a site sets among an article's paragraphs: "Also read: ...", "Advertisement"."""

import re
from functools import cache

from parakh.corpus.languages import known_languages
from parakh.corpus.text import fold

# A paragraph of the story may begin with the same words, but it runs longer than a prompt does.
_LONGEST_PROMPT = 250
_LONGEST_PHRASE = 40


def without_boilerplate(text: str) -> str:
    return "\n".join(line for line in text.split("\n") if not _is_prompt(line))


def _is_prompt(line: str) -> bool:
    return len(line) <= _LONGEST_PROMPT and _prompt().match(fold(line[:_LONGEST_PHRASE])) is not None


@cache
def _prompt() -> re.Pattern[str]:
    """A phrase counts when it is the whole line, or when a colon, bar or dash sets it off from a headline."""
    phrases = (re.escape(fold(phrase)) for language in known_languages().values() for phrase in language.read_also)
    return re.compile(rf"[(\[]?(?:{'|'.join(phrases)}) ?(?:[:|–—]|-(?![a-z])|\.\.|…|$)")
