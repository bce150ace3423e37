"""One page in, one `Page` out. The HTML is parsed once, and every reader shares the tree."""

from dataclasses import dataclass

from parakh.crawler.extraction.body import fuller_text, read_body
from parakh.crawler.extraction.claim_pictures import ClaimPictures, find_claim_pictures
from parakh.crawler.extraction.claim_review import ClaimReview, read_claim_reviews
from parakh.crawler.extraction.index_pages import is_index
from parakh.crawler.extraction.layout import Layout
from parakh.crawler.extraction.metadata import read_metadata
from parakh.crawler.extraction.pictures import PictureLink, find_pictures
from parakh.crawler.extraction.schema_org import read_nodes
from parakh.crawler.markup import meta_headers, parse_html

__all__ = ["ClaimReview", "Page", "PictureLink", "extract_page"]


@dataclass(frozen=True)
class Page:
    title: str
    text: str
    """One paragraph on each line; empty if the page has no prose."""
    author: str | None
    published_at: str | None
    canonical_url: str | None
    pictures: list[PictureLink]
    is_index: bool
    """A home, section or listing page."""
    reviews: list[ClaimReview]
    claim_pictures: list[ClaimPictures]
    """For each review."""
    meta_headers: list[tuple[str, str]]


def extract_page(html: str, url: str) -> Page:
    root = parse_html(html)
    nodes, declared = read_nodes(root), meta_headers(root)
    metadata = read_metadata(root, nodes, url)
    layout = Layout(root, metadata.headline)
    reviews = read_claim_reviews(nodes)
    return Page(
        title=metadata.title,
        text=fuller_text(read_body(layout, metadata.title), metadata.declared_body),
        author=metadata.author,
        published_at=metadata.published_at,
        canonical_url=metadata.canonical_url,
        pictures=find_pictures(layout, metadata),
        is_index=is_index(layout, metadata, url),
        reviews=reviews,
        meta_headers=declared,
        claim_pictures=find_claim_pictures(layout, metadata, reviews),
    )
