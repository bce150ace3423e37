import gzip
import json
from datetime import datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.extraction import f1, load_pages
from parakh.corpus.text import normalise
from parakh.crawler.extraction.page import PictureLink, extract_page

URL = "https://news.example/town/bridge"
FIRST = "नीलवारा में नदी पर बना नया पुल सोमवार को खोल दिया गया, जिससे चार गाँवों का रास्ता आधा रह गया है और बच्चे समय पर स्कूल पहुँचने लगे हैं।"  # noqa: E501
SECOND = "ఆన్\u200cలైన్ ద్వారా టికెట్లు అమ్ముతున్నారు, दुसर्\u200dया दिवशी गर्दी झाली."
BODY = f"<p>{FIRST}</p><p>{SECOND}</p>"
TEXT = f"{FIRST}\n{SECOND}"
TEASERS = "".join(
    f'<div><a href="/s{n}"><img src="/thumb{n}.jpg"></a><h3><a href="/s{n}">Another story from the town, number {n}</a>'
    "</h3><p>A line or two that tempts the reader to open it and read the rest of that other story.</p></div>"
    for n in range(8)
)


def article(body=BODY, head="", after="", url=URL):
    return extract_page(f"<html><head>{head}</head><body><article><h1>नया पुल</h1>{body}</article>{after}", url)


def json_ld(**node):
    return f'<script type="application/ld+json">{json.dumps({"@type": "NewsArticle", **node})}</script>'


def test_a_short_body_comes_once_with_its_joiners_however_often_it_is_read():
    assert [article().text for _ in range(5)] == [TEXT] * 5


@pytest.mark.parametrize(
    "body",
    [
        f"{FIRST}<br><br>{SECOND}",
        f"<div>{FIRST}</div><div>Advertisement</div><div>{SECOND}</div>",
        f'<p>{FIRST}</p><div class="paywall"><p>{SECOND}</p></div>',
        f'<p>{FIRST}</p><p>यह भी पढ़ें: कल का मौसम</p><p><a href="/x">A link alone</a></p><p>{SECOND}</p>',
        f'{BODY}<div class="shareButtons"><p>Share this story with all of your friends.</p></div>{TEASERS}',
        f'{BODY}<p style="display: none">Words that no reader of the page ever sees.</p>',
        f'<p>{FIRST}</p><div class="entry-content social-enabled"><p>{SECOND}</p></div>',
        f"<p>{FIRST}</p></body></html><p>{SECOND}</p>",
    ],
)
def test_layouts(body):
    assert article(body).text == TEXT


def test_a_bare_line_between_paragraphs_is_text():
    assert article(f"<p>{FIRST}</p>मेयर ने इनकार किया<p>{SECOND}</p>").text == f"{FIRST}\nमेयर ने इनकार किया\n{SECOND}"
    assert article(f"<p>{FIRST}</p>Advertisement<p>{SECOND}</p>Share this").text == TEXT


def test_unnamed_breadcrumbs_and_long_comments_stay_out():
    comments = "".join(f"<p>Reader {n} has a good deal to say about this new bridge.</p>" for n in range(6))
    html = f'<div><ul><li>होम<li>राज्य</ul><h1>नया पुल</h1>{BODY}</div><div id="comments">{comments}</div>'
    assert extract_page(html, URL).text == TEXT


def test_sections_between_adverts_are_joined():
    sections = [f"{FIRST} {n}" * (1 + 4 * (n == 1)) for n in range(3)]
    body = '<div class="ad">Buy</div>'.join(f'<div><div class="text"><p>{each}</p></div></div>' for each in sections)
    assert article(body).text.split("\n") == sections


def test_a_declared_body_stands_in_only_for_a_missing_one():
    assert article("", json_ld(articleBody=TEXT)).text == TEXT
    assert article(head=json_ld(articleBody="A teaser")).text == TEXT


def test_metadata_is_the_pages_own_and_not_a_teasers():
    head = (
        '<title>नया पुल | Outlet</title><link rel="canonical" href="/bridge#top">'
        + json_ld(headline="Another story", datePublished="2020-01-01", author="Someone else")
        + json_ld(headline="नया पुल", datePublished="2024-03-15", author=[{"name": "A"}, {"name": "B &amp; C"}])
        + '<meta property="article:published_time" content="2024-03-15 10:00 IST">'
    )
    page = article(head=head)
    assert (page.title, page.author, page.published_at) == ("नया पुल", "A, B & C", "2024-03-15T10:00:00+05:30")
    assert page.canonical_url == "https://news.example/bridge"


@pytest.mark.parametrize("link", ["/", "javascript:x", "http://["])
def test_a_useless_canonical_address_is_ignored(link):
    assert article(head=f'<link rel="canonical" href="{link}">').canonical_url is None


@pytest.mark.parametrize(
    ("dateline", "date"),
    [
        ("<p>प्रकाशित: १५ मार्च २०२४</p>", "2024-03-15"),
        ('<time datetime="2024-03-15T10:00+05:30">Friday</time>', "2024-03-15T10:00:00+05:30"),
        ('<p>Updated: <time datetime="2024-03-16">Saturday</time></p>', None),
        ("<p>The work began on 2 May 2019.</p>", None),
    ],
)
def test_only_a_dateline_gives_the_date(dateline, date):
    assert article(dateline + BODY, after="<footer>© 2021</footer>").published_at == date


def test_pictures_are_the_articles_own_and_come_once():
    body = f"""
        <div class="author"><img src="/people/a.jpg"></div>
        <figure><img src="data:," data-src="bridge-at-dawn-300x200.jpg"><noscript><img src="bridge-at-dawn.jpg">
        </noscript><figcaption>भोर में पुल</figcaption></figure>{BODY}
        <img src="/s.jpg" srcset="/w_400,q_7/river.jpg 400w, /w_900,q_7/river.jpg 900w" alt="The river">
        <picture><source srcset="//cdn.example/town.webp 2x"><img src="/placeholder.png"></picture>
        <img src="/site-logo.png"><img src="/count.gif" width="1"><img src="/rating_false.png"><img src="file:///a.jpg">
        <a href="https://shop.example/"><img src="/shoes.jpg"></a>{TEASERS}"""
    assert article(body, '<meta property="og:image" content="/bridge-at-dawn.jpg">').pictures == [
        PictureLink("https://news.example/town/bridge-at-dawn-300x200.jpg", "भोर में पुल"),
        PictureLink("https://news.example/w_900,q_7/river.jpg", "The river"),
        PictureLink("https://cdn.example/town.webp", None),
    ]


@pytest.mark.parametrize(("name", "count"), [("bridge.jpg", 1), ("logo.png", 0), ("defaultImg.jpg", 0)])
def test_the_declared_picture_stands_in_when_none_is_shown(name, count):
    assert len(article(head=f'<meta property="og:image" content="/{name}">').pictures) == count


@pytest.mark.parametrize("path", ["/", "/politics", "/category/town/", "/news/page/2"])
@pytest.mark.parametrize("blurb", ["", "<p>All that happens in the town, from our own reporters.</p>"])
def test_index_pages(path, blurb):
    assert extract_page(
        f"<header><h1>Town news</h1>{blurb}</header><main>{TEASERS}</main>", f"https://news.example{path}"
    ).is_index


@pytest.mark.parametrize("url", [URL, "https://news.example/", "https://news.example/?p=7", ""])
@pytest.mark.parametrize("body", [BODY, "<p>पुल खुला।</p>"])
@pytest.mark.parametrize("after", ["", f"<div>{TEASERS}</div>"])
def test_short_articles_without_markup_are_not_index_pages(url, body, after):
    page = article(body, after=after, url=url)
    assert not page.is_index
    assert "पुल" in page.text


@pytest.mark.parametrize("opening", ["<div>", "<ul><li>", "<table><tr><td>", "<b>", "<p itemscope itemprop='a b'>"])
def test_deep_nesting_keeps_what_came_before(opening):
    assert article(BODY + f"{opening}x" * 20_000).text.startswith(TEXT)


PIECES = ["<p>", "</p>", "<h1>", "<a href=/x>", "<li>", "<td>", "<img src=//[>", "<head>", "\0\x0b\ud800\uffff", FIRST]


@settings(deadline=None)
@given(st.lists(st.sampled_from([*PIECES, "&#1;", "&#xffff;", "<script>", "<nav>", "<div class=ad>"]) | st.text()))
def test_any_input_gives_a_page(pieces):
    text = extract_page("".join(pieces), URL).text
    assert text == normalise(text)


def test_benchmark_f1(eval_data):
    pages = load_pages(eval_data / "extraction_benchmark")
    extracted = [extract_page(page.html, page.url) for page in pages]
    assert f1([page.text for page in extracted], [page.body for page in pages]) >= 0.970
    assert not any(page.is_index for page in extracted)


@pytest.mark.parametrize("folder", ["news_pages", "factcheck_pages"])
def test_saved_indian_pages(eval_data, folder):
    for row in map(json.loads, (eval_data / folder / "manifest.jsonl").read_bytes().splitlines()):
        page = extract_page(gzip.decompress((eval_data / folder / row["file"]).read_bytes()).decode(), row["url"])
        expected = row.get("expected", {})
        assert page.is_index == (row["page_type"] == "index"), row["file"]
        assert page.is_index or (page.title and len(page.text) > 200), row["file"]
        assert "Hindi News" not in page.text[:100]  # a breadcrumb
        if "body" in expected:
            assert f1([page.text], [normalise(expected["body"])]) > 0.75, row["file"]
        if "body" in expected and "date" in expected:
            assert datetime.fromisoformat(page.published_at) == datetime.fromisoformat(expected["date"])
