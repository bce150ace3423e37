"""One page in, one `Page` out. The HTML is parsed once, and every reader shares the tree."""

from dataclasses import dataclass

from crawler.extraction.body import fuller_text, read_body
from crawler.extraction.claim_review import ClaimReview, read_claim_reviews
from crawler.extraction.index_pages import is_index
from crawler.extraction.layout import Layout
from crawler.extraction.markup import parse_html
from crawler.extraction.metadata import read_metadata
from crawler.extraction.pictures import PictureLink, find_pictures
from crawler.extraction.schema_org import read_nodes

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


def extract_page(html: str, url: str) -> Page:
    root = parse_html(html)
    nodes = read_nodes(root)
    metadata = read_metadata(root, nodes, url)
    layout = Layout(root, metadata.headline)
    pictures = find_pictures(layout, metadata)
    lists_stories = is_index(layout, metadata, url)
    return Page(
        title=metadata.title,
        text=fuller_text(read_body(layout, metadata.title), metadata.declared_body),
        author=metadata.author,
        published_at=metadata.published_at,
        canonical_url=metadata.canonical_url,
        pictures=pictures,
        is_index=lists_stories,
        reviews=read_claim_reviews(nodes),
    )
