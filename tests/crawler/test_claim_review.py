import gzip
import json
from html import unescape

import pytest

from parakh.corpus.text import normalise
from parakh.crawler.extraction.claim_review import ClaimReview, read_claim_review
from parakh.crawler.extraction.page import extract_page

URL = "https://checks.example/bridge"
REVIEW = {
    "@type": "ClaimReview",
    "url": URL,
    "datePublished": "2024-03-15T10:00:00+5:30",
    "claimReviewed": "पुल गिर गया",
    "reviewRating": {"ratingValue": "1", "alternateName": "झूठ"},
    "itemReviewed": {
        "@type": "Claim",
        "author": {"name": "A page"},
        "firstAppearance": "https://social.example/1?a=1&copy=2",
        "appearance": [{"url": "https://social.example/2"}, "javascript:void(0)", URL],
    },
}
READ = ClaimReview(
    claim="पुल गिर गया",
    rating="झूठ",
    claimant="A page",
    appearances=["https://social.example/1?a=1&copy=2", "https://social.example/2"],
    published_at="2024-03-15T10:00:00+05:30",
    url=URL,
)
JSON = json.dumps(REVIEW, ensure_ascii=False)


def reviews_in(*scripts):
    return extract_page("".join(f'<script type="application/ld+json">{each}</script>' for each in scripts), URL).reviews


@pytest.mark.parametrize(
    "script",
    [
        JSON,
        f"[{JSON}, {JSON}]",
        f'{{"@graph": [{{"@type": "WebPage", "mainEntity": {JSON}}}]}}',
        JSON.replace('"ClaimReview"', '["Review", "https://schema.org/ClaimReview"]'),
        JSON.replace('"पुल गिर गया"', '["<p>पुल&nbsp;गिर&amp;#32;गया</p>"]'),
        JSON.replace("पुल गिर", "पुल\nगिर"),
        JSON[:-1] + ",}",
        f"//<![CDATA[\n{JSON};\n//]]>",
        f"{JSON}\n{JSON}",
    ],
)
def test_markup_as_publishers_write_it(script):
    assert reviews_in("{{{ not JSON", script) == [READ]


def test_unescaped_quotes_do_not_cut_a_claim_short():
    (review,) = reviews_in(JSON.replace("पुल गिर गया", 'The mayor said "no bridge" on Monday'))
    assert (review.claim, review.rating) == ('The mayor said "no bridge" on Monday', "झूठ")


def test_each_claim_on_a_page_keeps_its_own_rating():
    other = {**REVIEW, "claimReviewed": "The road is open", "reviewRating": {"@id": "#rating"}}
    found = reviews_in(JSON, json.dumps([other, {"@id": "#rating", "alternateName": "True"}]))
    assert [(review.claim, review.rating) for review in found] == [("पुल गिर गया", "झूठ"), ("The road is open", "True")]


def test_microdata():
    html = """<div itemscope itemtype="http://schema.org/ClaimReview">
      <div><p itemprop="claimReviewed">The <b>bridge</b> fell</p></div>
      <meta itemprop="datePublished" content="2022-6-9">
      <p itemprop="author" itemscope itemtype="http://schema.org/Organization"><i itemprop="name">The desk</i></p>
      <div itemprop="itemReviewed" itemscope itemtype="http://schema.org/Claim">
        <p itemprop="author" itemscope><a itemprop="name" href="/people/a">A page</a></p></div>
      <p itemprop="reviewRating" itemscope><span itemprop="alternateName">False</span></p></div>"""
    assert extract_page(html, URL).reviews == [
        ClaimReview("The bridge fell", "False", "A page", [], "2022-06-09", None)
    ]


@pytest.mark.parametrize("rating", [{"ratingValue": 1}, {"ratingValue": "5", "alternateName": ""}, None, [], 3])
def test_a_number_is_not_a_rating(rating):
    assert read_claim_review({**REVIEW, "reviewRating": rating}).rating is None


@pytest.mark.parametrize(
    "node",
    [{}, {**REVIEW, "@type": "Review"}, {**REVIEW, "claimReviewed": " "}, {"name": "A headline", "itemReviewed": 7}],
)
def test_no_claim_no_review(node):
    assert read_claim_review(node) is None


def test_every_saved_review(eval_data):
    rows = list(map(json.loads, (eval_data / "claimreview/from_pages.jsonl").read_bytes().splitlines()))
    assert len(rows) == 19
    for row in rows:
        saved = row["claimreview"]
        claim = saved["claimReviewed"] if isinstance(saved["claimReviewed"], str) else saved["claimReviewed"][0]
        (review,) = extract_page(gzip.decompress((eval_data / row["page"]).read_bytes()).decode(), row["url"]).reviews
        assert review == read_claim_review(saved)
        assert review.claim.split() == normalise(unescape(claim)).split()
        assert review.rating == normalise(saved["reviewRating"]["alternateName"])
        assert (review.published_at or "")[:10] == saved.get("datePublished", "")[:10]
