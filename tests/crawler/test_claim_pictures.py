import json

import pytest

from benchmarks.extraction import load_pages
from parakh.crawler.extraction.page import extract_page
from tests.support.pages import drawing, encoded, prose, rss, stamped
from tests.support.workspaces import configure

POST = "https://x.com/someone/status/1"
LEAD = "/uploads/shark-story.jpg"


def picture(name, caption="", alt=""):
    caption = caption and f"<figcaption>{caption}</figcaption>"
    return f'<figure><img src="{name if "/" in name else f"/uploads/{name}"}" alt="{alt}">{caption}</figure>'


def page(about_claim="", checking="", appearance=POST, claims=("A shark swam down the flooded road",), head=""):
    item = {"@type": "Claim", "image": "https://checker.example/portrait.jpg", "appearance": appearance}
    review = {"@type": "ClaimReview", "reviewRating": {"alternateName": "False"}, "itemReviewed": item}
    reviews = json.dumps([review | {"claimReviewed": claim} for claim in claims])
    return (
        f'<meta property="og:image" content="{LEAD}">{head}<script type="application/ld+json">{reviews}</script>'
        f"<article><h1>That viral shark</h1>{picture('top.jpg', 'The viral photo')}<p>{prose(1, 40)}</p>"
        f"{picture(LEAD, 'The viral photo')}<p>{prose(2, 40)}</p>{about_claim}"
        f"<h2>What we found</h2><p>{prose(3, 40)}</p>{checking}<p>{prose(4, 40)}</p></article>"
    )


def names(html):
    found = extract_page(html, "https://checker.example/shark").claim_pictures[0]
    return [[url.rpartition("/")[2] for url in urls] for urls in (found.certain, [c.url for c in found.candidates])]


@pytest.mark.parametrize(
    "html",
    [
        page(picture("it.jpg", "The photo that went viral on Monday")),
        page(picture("it.jpg", alt="वायरल पोस्ट का स्क्रीनशॉट")),
        page(picture("https://pbs.twimg.com/media/it.jpg")),
        page(f'<blockquote class="twitter-tweet"><p>{prose(5, 10)}</p>{picture("it.jpg")}</blockquote>'),
        page(f'<p>{prose(5, 10)} The post is <a href="{POST}">here</a>.</p>{picture("it.jpg")}'),
        page(f'<a href="{POST}"><img src="/it.jpg"></a>'),
        page(appearance={"@type": "ImageObject", "contentUrl": "https://pictures.example/it.jpg"}),
        page(appearance={"url": POST, "image": {"url": "https://pictures.example/it.jpg"}}),
    ],
    ids=["caption", "alt", "network", "embed", "beside its link", "linked", "image object", "appearance's image"],
)
def test_a_claim_gets_the_picture_that_the_page_says_circulated(html):
    assert names(html) == [["it.jpg"], []]


@pytest.mark.parametrize(
    "html",
    [
        page(picture("it.jpg")),
        page(picture("it.jpg", alt="That viral shark")),
        page(picture("it.jpg", "Screenshot of the false post")),
        page(checking=picture("it.jpg", "A detail of the viral photo")),
        page(picture("it.jpg", "The viral photo"), claims=("One claim", "Another claim")),
    ],
    ids=["no caption", "headline as alt", "verdict in caption", "in the checking", "two claims"],
)
def test_a_picture_that_may_have_circulated_is_only_a_candidate(html):
    assert names(html) == [[], ["it.jpg"]]


@pytest.mark.parametrize(
    "html",
    [
        page(picture("it.jpg", "The viral photo (L) and the agency's (R)")),
        page(picture("it.jpg", "वायरल तस्वीर की तुलना")),
        page(f"<p>{prose(5, 10)} Below is a comparison of the two.</p>{picture('it.jpg')}"),
        page(picture("shark_fake_stamp.jpg", "The viral photo")),
        page(picture("logo.png", "The viral photo")),
        page(picture("it.jpg", "The original photo, from 2011")),
        page(checking=picture("https://pbs.twimg.com/media/it.jpg")),
        page(appearance={"url": POST, "image": f"https://checker.example{LEAD}"}),
    ],
    ids=["side by side", "in Hindi", "announced", "stamp", "logo", "original", "evidence", "lead"],
)
def test_the_fact_checkers_own_pictures_are_not_even_offered(html):
    assert names(html) == [[], []]


def test_a_crawl_gives_claims_their_pictures_unless_a_stamp_is_seen(workspace, site, stored):
    photo = drawing(1).convert("L")
    site["/uploads/plain.jpg"], site["/uploads/marked.jpg"] = encoded(photo), encoded(stamped(photo, 2))
    site["/uploads/other.jpg"] = encoded(drawing(2))
    pages = {
        "/1": page(picture("plain.jpg", "The viral photo") + picture("other.jpg")),
        "/2": page(picture("marked.jpg", "The viral photo")),
        "/3": page(picture("plain.jpg", "The viral photo"), head='<meta name="robots" content="noimageai">'),
    }
    site.pages |= {path: html.replace(POST, site.url("/post")) for path, html in pages.items()}
    site["/feed"] = rss(*map(site.url, pages))
    configure(workspace, {"kind": "factcheck", "feeds": [site.url("/feed")]})
    for _ in range(2):
        workspace.crawl()
    workspace.curate(only=["images"])
    claims = stored("images", "picture_candidates", "fetched")[3:]
    assert [[image["caption"] for image in images] for images, _, _ in claims] == [[None], [], []]
    assert [[bool(fetched[link["url"]]) for link in offered] for _, offered, fetched in claims] == [[True], [True], []]

    unsure = stored("id")[4]
    workspace.override(unsure, picture="1", reason="The red strokes are part of the post")
    workspace.curate(only=["images"])
    assert [len(images) for images in stored("images")[3:]] == [1, 1, 0]


def test_a_saved_pages_claim_waits_for_its_picture_to_be_asked_for(workspace, site, save, stored):
    site["/it.jpg"] = encoded(drawing(1))
    configure(workspace, {"sites": [site.url()]})
    path = save("a.html", page(picture(site.url("/it.jpg"), "The viral photo")))
    workspace.import_files(path, source="outlet")
    workspace.crawl()
    assert not site.asked("/it.jpg")
    assert workspace.import_files(path, source="outlet", fetch_pictures=True).pictures == 1
    assert all(stored("fetched")[1].values()) and stored("fetched")[1]


def test_saved_fact_checks_offer_the_post_first(eval_data):
    """The names are model-labelled, from each page's captions and text."""
    posts = ["29b902de", "cdc_fb_screenshot", "a5920621", "pic_1_6", "Image_2__2", "yovanovitch-rumor"]
    posts += ["6_05_30_PM", "3900c484", "3740c417", "image-173"]
    pages = (extract_page(saved.html, saved.url) for saved in load_pages(eval_data / "factcheck_pages"))
    offered = ([*one.certain, *(link.url for link in one.candidates)] for page in pages for one in page.claim_pictures)
    firsts = [urls[0] for urls in offered if urls]
    assert all(name in url for name, url in zip(posts, firsts, strict=True))
