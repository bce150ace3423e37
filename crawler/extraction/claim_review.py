"""schema.org's ClaimReview: what was claimed, by whom and where, and how a fact-checker rated it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from parakh.corpus.dates import parse_time
from parakh.crawler.extraction.schema_org import Node, as_list, first_text, objects, strings, types_of
from parakh.crawler.markup import web_address

_PICTURE_FILE = re.compile(r"\.(?:jpe?g|png|webp)$", re.IGNORECASE)


@dataclass(frozen=True)
class ClaimReview:
    claim: str
    rating: str | None
    """The rating's name as written. Its number is ignored: 1 is true at one outlet and false at the next."""
    claimant: str | None
    appearances: list[str]
    """Addresses at which the claim was made."""
    published_at: str | None
    url: str | None
    pictures: list[str] = field(default_factory=list)
    """Addresses of the pictures in those appearances."""


def read_claim_review(node: Node) -> ClaimReview | None:
    """One schema.org object as a review; None if it is something else or states no claim."""
    if (kinds := types_of(node)) and "claimreview" not in kinds:
        return None
    reviewed = objects(node.get("itemReviewed"))
    # The name of a reviewed work is not its claim: outlets put a headline or a channel there.
    stated = [item.get("text") for item in reviewed if "claim" in types_of(item)]
    claim = next(filter(None, map(first_text, [node.get("claimReviewed"), *stated])), None)
    if not claim:
        return None
    url = next(filter(None, map(web_address, strings(node.get("url")))), None)
    claimants = (first_text(item.get("author"), "name") for item in reviewed)
    appearances = (web_address(link) for item in reviewed for link in _appearances(item))
    return ClaimReview(
        claim=claim,
        rating=_rating(node),
        claimant=next(filter(None, claimants), None),
        appearances=[link for link in dict.fromkeys(appearances) if link and link != url and _names_a_page(link)],
        published_at=parse_time(first_text(node.get("datePublished")) or ""),
        url=url,
        pictures=list(
            dict.fromkeys(filter(None, (web_address(link) for item in reviewed for link in _pictures(item))))
        ),
    )


def read_claim_reviews(nodes: list[Node]) -> list[ClaimReview]:
    """A page's reviews, each once: some pages give the same one as JSON-LD and as microdata."""
    reviews: dict[tuple[str, str | None], ClaimReview] = {}
    for node in nodes:
        if "claimreview" in types_of(node) and (review := read_claim_review(node)):
            reviews.setdefault((review.claim, review.rating and review.rating.casefold()), review)
    return list(reviews.values())


def _rating(node: Node) -> str | None:
    ratings = node.get("reviewRating")
    names = (first_text(ratings, key) for key in ("alternateName", "name", "ratingValue"))
    return next((name for name in names if name and any(map(str.isalpha, name))), None)


def _appearances(item: Node) -> Iterator[str]:
    yield from strings(item.get("firstAppearance"), "url")
    yield from strings(item.get("appearance"), "url")
    # Markup older than `appearance` keeps the post's address in one of these.
    yield from strings(item.get("url"))
    yield from strings(item.get("sameAs"))
    yield from strings(item.get("mainEntityOfPage"), "@id")
    if not item.get("appearance") and not item.get("firstAppearance"):
        for author in objects(item.get("author")):
            yield from strings(author.get("sameAs"))


def _pictures(item: Node) -> Iterator[str]:
    """Not the image of the claim itself, which outlets fill with their lead picture or the claimant's portrait."""
    for appearance in (*objects(item.get("firstAppearance")), *objects(item.get("appearance"))):
        is_picture = "imageobject" in types_of(appearance)
        for each in [appearance] if is_picture else as_list(appearance.get("image")):
            yield from strings(each, "contentUrl") or strings(each, "url")
    yield from (link for link in _appearances(item) if _PICTURE_FILE.search(link.partition("?")[0]))


def _names_a_page(address: str) -> bool:
    parts = urlsplit(address)
    return bool(parts.path.strip("/") or parts.query)
