"""Opt-outs that a response carries itself, in its headers or its meta tags."""

import re
from collections.abc import Iterable, Iterator

from parakh.crawler.markup import meta_headers, parse_html

TRAINING_FIELDS = {"content-signal": ("ai-train",), "content-usage": ("train-ai", "bots", "all")}
"""The keys that speak of training in each field. A later one is wider, and holds only where no earlier is given."""

_META = re.compile(r"<(?i:meta)\s[^<>]*")
_SIGNS = ("noai", "noimageai", "tdm-reservation", *TRAINING_FIELDS)
_FOR_ANOTHER_CRAWLER = re.compile(r"\s*(?!parakh|max-|unavailable_after)[\w-]+\s*:")
_ANSWERS = {"y": True, "yes": True, "n": False, "no": False}


def opt_outs(headers: Iterable[tuple[str, str]], html: str = "") -> set[str]:
    """Which of `noai`, `noimageai`, `tdm-reservation`, `content-signal` and `content-usage` apply."""
    found = set()
    for name, value in (*headers, *_meta_tags(html)):
        name, value = name.strip().lower(), value.strip().lower()
        if (name, value) == ("tdm-reservation", "1") or (
            name in TRAINING_FIELDS and allows_training(name, value) is False
        ):
            found.add(name)
        elif name in ("x-robots-tag", "robots", "parakh") and not _FOR_ANOTHER_CRAWLER.match(value):
            found |= {"noai", "noimageai"}.intersection(re.split(r"[\s,:;]+", value))
    return found


def allows_training(field: str, preferences: str) -> bool | None:
    """What a value such as "search=yes, ai-train=no" says. None if it says nothing of training."""
    pairs = (each.partition(";")[0].partition("=") for each in preferences.lower().split(","))
    answers = {key.strip(): _ANSWERS.get(answer.strip(' \t"')) for key, _, answer in pairs}
    return next((answer for key in TRAINING_FIELDS[field] if (answer := answers.get(key)) is not None), None)


def _meta_tags(html: str) -> Iterator[tuple[str, str]]:
    # Few pages opt out, and a search costs far less than a parse.
    tags = "".join(_META.findall(html)).lower()
    if any(sign in tags for sign in _SIGNS):
        yield from meta_headers(parse_html(html))
