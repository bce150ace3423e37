"""What claims get from saved fact-check pages, and how well a stamp is seen in a picture.

PARAKH_EVAL_DATA=FOLDER python -m benchmarks.claim_pictures

The saved pages come without their pictures, so the stamps are drawn here, on VERITE's photos.
"""

import os
from pathlib import Path
from statistics import mean

from PIL import Image

from benchmarks.extraction import load_pages
from parakh.crawler.extraction.page import extract_page
from parakh.crawler.verdict_stamps import looks_stamped
from tests.support.pages import encoded, stamped


def main() -> None:
    data = Path(os.environ["PARAKH_EVAL_DATA"])
    pages = (extract_page(page.html, page.url) for page in load_pages(data / "factcheck_pages"))
    claims = [found for page in pages for found in page.claim_pictures]
    certain = sum(bool(found.certain) for found in claims)
    offered = sum(bool(found.candidates and not found.certain) for found in claims)
    print(f"{len(claims)} claims: {certain} with a picture, {offered} with only candidates")
    # The other half of the photos served to set the thresholds.
    photos = [Image.open(path) for path in sorted((data / "labelled/verite").rglob("*.jpg"))[1::2]]
    plain = mean(looks_stamped(encoded(photo)) for photo in photos)
    marked = mean(looks_stamped(encoded(stamped(photo, seed))) for seed, photo in enumerate(photos))
    print(f"{len(photos)} photos look stamped: {plain:.1%} as they are, {marked:.1%} with a stamp")


if __name__ == "__main__":
    main()
