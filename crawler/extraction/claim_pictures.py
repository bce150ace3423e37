"""Which of a fact-check's pictures is the one that circulated with the claim.

Most are the fact-checker's own: a lead picture with the verdict on it, comparisons, and the evidence. Any of those
would give the label away, so a claim gets a picture only where the page says what it is.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache
from itertools import islice
from pathlib import PurePosixPath
from urllib.parse import unquote, urlsplit

from parakh.corpus.datafiles import Strict
from parakh.corpus.languages import known_languages
from parakh.corpus.text import words
from parakh.crawler.extraction.claim_review import ClaimReview
from parakh.crawler.extraction.layout import HEADINGS, Layout
from parakh.crawler.extraction.metadata import Metadata
from parakh.crawler.extraction.pictures import PictureLink, picture_identity, shown_pictures
from parakh.crawler.markup import Element, is_small, plain_text, text_of, web_address
from parakh.crawler.phrases import AnyOf

_MOST_CANDIDATES = 4
_LONGEST_HEADING = 5  # words
_INTRODUCTION = 200  # characters before a picture that may describe it
_NETWORK = re.compile(r"(?:^|\.)(?:twimg\.com|fbcdn\.net|cdninstagram\.com|cdn\.bsky\.app|redd\.it|telesco\.pe)$")
_EMBED = re.compile("twitter-tweet|instagram-media|fb-post|bluesky-embed|mastodon-embed|telegram-post")


class _Phrases(Strict):
    circulated: AnyOf
    comparison: AnyOf
    evidence: AnyOf
    stamped: AnyOf
    verdict: AnyOf
    checking: AnyOf


@dataclass(frozen=True)
class ClaimPictures:
    certain: list[str] = field(default_factory=list)
    candidates: list[PictureLink] = field(default_factory=list)
    """For a person to choose from. Only these have captions, since a fact-checker's caption may give the verdict."""


@dataclass(frozen=True)
class _Placed:
    """A picture, and where it stands in the article."""

    link: PictureLink
    image: Element
    alt: str
    before: Element | None
    """The paragraph above it, unless another picture stands between them."""
    is_in_checking: bool


def find_claim_pictures(layout: Layout, metadata: Metadata, reviews: Sequence[ClaimReview]) -> list[ClaimPictures]:
    """For each review. On a page that checks several claims, a picture could belong to any of them."""
    if not reviews:
        return []
    appearances = {address for review in reviews for address in review.appearances}
    judged = [(each.link, _is_certain(each, appearances)) for each in _placed(layout, metadata) if _may_be_it(each)]
    lead = set(map(picture_identity, metadata.lead_pictures))
    found = []
    for review in reviews:
        declared = [url for url in review.pictures if picture_identity(url) not in lead and not _is_named_as_own(url)]
        certain = declared or [link.url for link, is_certain in judged if is_certain and len(reviews) == 1][:1]
        taken = set(map(picture_identity, certain))
        others = (link for link, _ in judged if picture_identity(link.url) not in taken)
        found.append(ClaimPictures(certain, list(islice(others, _MOST_CANDIDATES))))
    return found


def _placed(layout: Layout, metadata: Metadata) -> Iterator[_Placed]:
    """The pictures below the first paragraph, but for the lead picture."""
    lead = set(map(picture_identity, metadata.lead_pictures))
    links = {image: link for image, link in shown_pictures(layout, metadata) if picture_identity(link.url) not in lead}
    before, has_begun, is_in_checking = None, False, False
    for element in layout.body.iter():
        if link := links.get(element):
            if has_begun:
                # Publishing tools fill an empty alt text with the headline, which says nothing of the picture.
                alt, caption = (
                    text if text != metadata.title else None
                    for text in (plain_text(element.get("alt", "")), link.caption)
                )
                yield _Placed(PictureLink(link.url, caption), element, alt or "", before, is_in_checking)
            before = None
        elif (element.tag == "p" or element.tag in HEADINGS) and element is not layout.headline:
            text = text_of(element) if is_small(element, 100) else ""
            if text and len(words(text)) <= _LONGEST_HEADING:
                is_in_checking = is_in_checking or (has_begun and bool(_phrases().checking.search(text)))
            elif text:
                before, has_begun = element, True


def _may_be_it(picture: _Placed) -> bool:
    phrases, described = _phrases(), _description(picture)
    introduction = "" if picture.before is None else text_of(picture.before)[-_INTRODUCTION:]
    if _is_named_as_own(picture.link.url) or phrases.stamped.match(picture.alt):
        return False
    if phrases.comparison.search(described) or phrases.evidence.search(described):
        return False
    # Without a caption of its own, it is what the sentence above it announces.
    if not picture.link.caption and (phrases.comparison.search(introduction) or phrases.evidence.search(introduction)):
        return False
    return not picture.is_in_checking or bool(phrases.circulated.search(described))


def _is_certain(picture: _Placed, appearances: set[str]) -> bool:
    phrases, described = _phrases(), _description(picture)
    if picture.is_in_checking or phrases.verdict.search(described):
        return False
    holders = list(islice(picture.image.iterancestors(), 5))
    is_embedded = any(_EMBED.search(holder.get("class", "")) for holder in holders)
    near = [each for each in (picture.before, *holders[:2]) if each is not None and is_small(each, 30)]
    linked = {web_address(anchor.get("href")) for each in near for anchor in each.iter("a")}
    return bool(
        is_embedded
        or _NETWORK.search(urlsplit(picture.link.url).hostname or "")
        or linked & appearances
        or phrases.circulated.search(described)
    )


def _description(picture: _Placed) -> str:
    return f"{picture.link.caption or ''} {picture.alt} {_name(picture.link.url)} "[:1000]


def _is_named_as_own(url: str) -> bool:
    name, phrases = _name(url), _phrases()
    is_graphic = "/badge" in url or urlsplit(url).path.endswith(".gif")
    return is_graphic or any(each.search(name) for each in (phrases.stamped, phrases.verdict, phrases.comparison))


def _name(url: str) -> str:
    return " ".join(words(PurePosixPath(unquote(urlsplit(url).path)).stem))


@cache
def _phrases() -> _Phrases:
    listed = [language.pictures for language in known_languages().values()]
    return _Phrases(**{name: [one for own in listed for one in getattr(own, name)] for name in _Phrases.model_fields})
