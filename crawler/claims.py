"""Claims from fact-check archives: ClaimReview objects, and the Google Fact Check Tools API's form of them."""

from parakh.corpus.dates import parse_time
from parakh.crawler.arrivals import Arrival, present
from parakh.crawler.social.posts import Json


def read_google_claim(claim: Json) -> list[Arrival]:
    """One claim for each fact-checker who reviewed it. The review's title gives the verdict away, and is left out."""
    return [
        _claim(
            claim["text"],
            review.get("url"),
            rating=review.get("textualRating"),
            claimant=claim.get("claimant"),
            published_at=parse_time(review.get("reviewDate") or claim.get("claimDate") or ""),
            declared_language=(review.get("languageCode") or "").partition("-")[0],
        )
        for review in claim["claimReview"]
    ]


def read_claim_reviews(node: Json) -> list[Arrival]:
    """The claims of a ClaimReview, or of an element of the Data Commons feed."""
    from parakh.crawler.extraction.claim_review import read_claim_review
    from parakh.crawler.extraction.schema_org import objects

    return [
        _claim(
            review.claim,
            review.url or node.get("url"),
            rating=review.rating,
            claimant=review.claimant,
            appearances=review.appearances,
            published_at=review.published_at,
        )
        for review in map(read_claim_review, objects(node.get("item") or node.get("claimreview") or node))
        if review
    ]


def _claim(text: str, url: str | None, **fields: str | list[str] | None) -> Arrival:
    if not all(isinstance(each, str) for each in (text, url or "", fields["rating"] or "", fields["claimant"] or "")):
        raise TypeError("its claim, address, rating and claimant must be text")
    # Not the rating, so that a corrected one updates the claim.
    return Arrival({"kind": "claim", "text": text, **present(url=url, **fields)}, ("claim", url or "", text))
